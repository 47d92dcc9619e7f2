"""The verdict on an address that worked on the old site. More is asked of it than of a link."""

from collections.abc import Mapping

from crawler import urls
from crawler.core.graph import LinkGraph, Node
from crawler.core.verdicts import ARRIVES, WORKS, Case, LinkVerdict, Rules, broken, warning
from crawler.coverage import Address
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.landings import is_home_path
from crawler.rules.minhash import has_most_of
from crawler.rules.parameters import without_noise
from crawler.rules.results import RedirectKind, is_real_redirect

_TO_HOME = warning(Reason.REDIRECTS_TO_HOME, "an old page that now redirects to the home page")
_TEMPORARY = warning(Reason.WEAK_REDIRECT, "an old address whose redirect is only temporary")
_QUERY_IGNORED = broken(Reason.VANISHED, "worked on the old site; here its query is ignored")
_QUERY_IN_DOUBT = warning(Reason.VANISHED, "its query is ignored here, and may have named a page")


class FormerRules:
    """The verdict rule of a relaunch. `stand_ins` has the verdicts that took probes to find."""

    def __init__(
        self, graph: LinkGraph, former: Mapping[str, Address], stand_ins: Mapping[str, LinkVerdict]
    ) -> None:
        self._graph, self._former, self._stand_ins = graph, former, stand_ins

    def rules(self) -> Rules:
        return Rules(on_finding=[self.old_address])

    def old_address(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        node, graph = case.node, self._graph
        if not node.roles & Role.EXPECTED:
            return None
        if verdict.level is Verdict.BROKEN:
            return broken(Reason.VANISHED, f"an address of the old site; here {verdict.message}")
        if verdict.reason not in ARRIVES:
            return None
        if stand_in := self._stand_ins.get(node.url):
            return stand_in
        old, end = self._former[node.url], graph.end_of(node)
        redirects = [hop.result for hop in graph.chain(node) if is_real_redirect(hop.result)]
        if not redirects:
            if not _ignores_query(node, graph) or _was(old, end, graph, self._former):
                return None
            return _QUERY_IGNORED if old.title or old.minhash else _QUERY_IN_DOUBT
        is_at_home = end in graph.starts or verdict.reason is Reason.REDIRECTS_TO_HOME
        if is_at_home and not (_was(old, end, graph, self._former) or _means_home(node, end)):
            return _TO_HOME
        if any(result.kind is RedirectKind.TEMPORARY for result in redirects):
            return _TEMPORARY
        if len(redirects) > 1:
            return warning(Reason.WEAK_REDIRECT, f"an old address with {len(redirects)} redirects")
        # One permanent redirect is just right, unless the new site still links to it.
        return None if case.edges else WORKS


def _was(old: Address, end: Node, graph: LinkGraph, former: Mapping[str, Address]) -> bool:
    """Whether the old address showed the page that it leads to now."""
    then = former.get(end.url.partition("?")[0])
    if then and then.minhash and old.minhash:
        return then.title == old.title and has_most_of(old.minhash, then.minhash)
    now = graph.store.about(end.number).minhash
    return has_most_of(old.minhash, now) and has_most_of(now, old.minhash)


def _ignores_query(node: Node, graph: LinkGraph) -> bool:
    """Whether it shows just the page that its path shows without the query."""
    path, has_query, _ = without_noise(node.url).partition("?")
    end, bare = graph.end_of(node), graph.by_url.get(path)
    if not has_query or graph.store.links(end.number) is None:
        return False
    shown = graph.store.about(end.number)
    plain = graph.store.about(graph.end_of(bare).number) if bare else None
    is_alike = plain is not None and (plain.title, plain.minhash) == (shown.title, shown.minhash)
    return is_alike or "?" not in end.url


def _means_home(node: Node, home: Node) -> bool:
    folder = urls.folder_of(urls.path_of(home.url)).removesuffix("/")
    return "?" not in node.url and bool(is_home_path(urls.path_of(node.url).removeprefix(folder)))
