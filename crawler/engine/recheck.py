"""Second looks, taken when the frontier has run dry and before anything is called broken."""

from crawler.engine.anchors import anchor_checks
from crawler.engine.graph import by_depth
from crawler.engine.ledger import Ledger, Target
from crawler.jobs import Fault
from crawler.rules.scope import Scope
from crawler.store.pages import PageStore

_LOOKS_AT_A_LOOP = 2
_NOT_REQUESTED = {
    Fault.EXCLUDED,
    Fault.EXTERNAL,
    Fault.ROBOTS,
    Fault.SCHEME,
    Fault.ACTION,
    Fault.PLACEHOLDER,
    Fault.PRIVATE_ADDRESS,
}


def take_second_looks(ledger: Ledger, store: PageStore, scope: Scope, *, cached: bool) -> None:
    doubted = [
        hop
        for target in ledger.setbacks
        if target.hops == 0
        for hop in doubtful_hops(ledger.chain(target))
    ]
    if cached:  # the page may have gained the anchor since
        checks = anchor_checks(ledger, store, scope)
        doubted += [page for _, page, missing in checks if missing and _is_hearsay(page)]
    for target in dict.fromkeys(doubted):
        ledger.ask_again(target)
    if doubted:
        return
    # Pages are not read level by level, so one may have been met first by a long way round.
    if any(target.depth > ledger.max_depth for target in ledger.held):
        for target, depth in by_depth(ledger, store):
            target.depth = min(target.depth, depth)
    ledger.release_held()


def doubtful_hops(chain: list[Target]) -> list[Target]:
    """The redirects of a chain that may answer differently when asked again, with GET."""
    *redirects, last = chain
    if last in redirects:  # a loop, or a gate that lets us in now that we hold its cookie
        return [hop for hop in redirects if hop.second_looks < _LOOKS_AT_A_LOOP]
    if any(hop.seen and hop.seen.sets_cookie for hop in redirects[1:]):  # a gate shared by links
        return [
            hop for hop in redirects if hop.seen and not (hop.seen.permanent or hop.second_looks)
        ]
    if last.seen and last.seen.failed and last.seen.fault not in _NOT_REQUESTED:
        return [hop for hop in redirects if _is_hearsay(hop)]
    return []


def _is_hearsay(target: Target) -> bool:
    return bool(target.seen and target.seen.hearsay and not target.second_looks)
