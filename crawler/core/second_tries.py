"""The answers that are asked for again, once the queue is empty and before they become findings."""

from collections.abc import Mapping
from typing import NamedTuple

from crawler.core.graph import LinkGraph, Node
from crawler.core.jobs import Need, Purpose
from crawler.core.scope import Scope
from crawler.parse.document import Role
from crawler.rules.anchors import ScriptTrait
from crawler.rules.chains import Hop, suspect_redirects
from crawler.rules.media import Media
from crawler.rules.results import (
    Fault,
    Redirect,
    RedirectKind,
    Reply,
    Result,
    Via,
    fault_of,
    has_failed,
    media_of,
)

_SECOND_TRIES_OF_A_LOOP = 2


class SecondTry(NamedTuple):
    """A request to make again, because its first answer is in doubt."""

    node: Node
    need: Need = Need.STATUS
    purpose: Purpose = Purpose.SECOND_TRY
    spelling: str = ""


def about_answers(
    graph: LinkGraph, scope: Scope, unsuccessful: list[Node], as_written: Mapping[str, str]
) -> list[SecondTry]:
    chains = (graph.chain(node) for node in unsuccessful if not node.hops)
    found = [doubt for chain in chains for doubt in doubts(chain, scope, as_written)]
    # Servers call many things HTML or text, so only the body tells those from an image. And some
    # give a page only if they are asked for one, as they were if a hyperlink came first.
    found += [
        SecondTry(node)
        for node in graph.nodes
        if node.roles & Role.NO_PAGE
        and is_of_a_wrong_type(node, graph.end_of(node).result)
        and (
            _is_secondhand(node)
            or not (node.sent_referer or node.second_tries or scope.owns(node.url))
        )
    ]
    return _one_for_each_node(found)


def is_of_a_wrong_type(asset: Node, result: Result | None) -> bool:
    """For a script, a sheet or an image. Of these, only an image cannot be plain text."""
    media = media_of(result)
    is_an_image = not asset.roles & (Role.SCRIPT | Role.SHEET)
    return media is Media.HTML or (media is Media.PLAIN and is_an_image)


def doubts(chain: list[Node], scope: Scope, as_written: Mapping[str, str]) -> list[SecondTry]:
    """The hops of a chain that may answer differently when asked again."""
    *redirects, last = chain
    if last in redirects:  # a loop, or a gate that lets us in if we hold its cookie
        again = (hop for hop in redirects if hop.second_tries < _SECOND_TRIES_OF_A_LOOP)
        return [SecondTry(hop, purpose=Purpose.FOLLOW_BACK) for hop in again]
    hops = [(hop, hop.result) for hop in redirects if isinstance(hop.result, Redirect)]
    if any(result.sets_cookie for _, result in hops[1:]):  # a gate that several links share
        temporary = (hop for hop, result in hops if result.kind is RedirectKind.TEMPORARY)
        if gates := [SecondTry(hop) for hop in temporary if not hop.second_tries]:
            return gates
    if last.result and last.result.works:
        return _catch_alls(chain, scope)
    if last.result is None or not has_failed(last.result) or fault_of(last.result) is Fault.TIMEOUT:
        return []
    if secondhand := [SecondTry(hop) for hop in redirects if _is_secondhand(hop)]:
        return secondhand
    # The server may need a parameter that we left out, or a `Referer` that we did not send.
    lacked_referer = last.roles & Role.EMBEDDED and not last.sent_referer
    if not last.second_tries and (
        last.url in as_written or (lacked_referer and last.result.status)
    ):
        return [SecondTry(last, spelling=as_written.get(last.url, ""))]
    return []


def about_anchors(graph: LinkGraph, scope: Scope, lacking: list[Node]) -> list[SecondTry]:
    # A page may have gained the anchor since it was cached, or a script may handle the fragment.
    found = [SecondTry(page) for page in lacking if _is_secondhand(page)]
    found += [SecondTry(p, Need.LINKS) for p in lacking if _has_unknown_scripts(p, graph, scope)]
    found += [
        SecondTry(script, Need.ANCHORS, Purpose.LINK)
        for page in lacking
        for script in graph.scripts_of(page)
        if script.asked < Need.ANCHORS and scope.owns(script.url)
    ]
    return _one_for_each_node(found)


def _has_unknown_scripts(page: Node, graph: LinkGraph, scope: Scope) -> bool:
    """As a page of the site may, if it lies beyond the crawl."""
    is_unread = page.asked < Need.LINKS and scope.owns(page.url) and not scope.is_local(page.url)
    anchors = graph.store.anchors(page.number) if is_unread else None
    return anchors is not None and ScriptTrait.UNREAD in anchors.scripts


def _catch_alls(chain: list[Node], scope: Scope) -> list[SecondTry]:
    """The redirects of other sites that still need a probe beside them."""
    hops = [Hop(n.url, n.result, n.is_web and scope.owns(n.url)) for n in chain if n.result]
    redirects = ((hop.url, hop.result) for hop in suspect_redirects(hops))
    wanted = {
        url
        for url, result in redirects
        if isinstance(result, Redirect) and result.probe_end is None
    }
    return [SecondTry(node, purpose=Purpose.CATCH_ALL) for node in chain if node.url in wanted]


def _one_for_each_node(found: list[SecondTry]) -> list[SecondTry]:
    return list({doubt.node: doubt for doubt in found}.values())


def _is_secondhand(node: Node) -> bool:
    result = node.result
    return (
        isinstance(result, Reply | Redirect) and result.via is not Via.GET and not node.second_tries
    )
