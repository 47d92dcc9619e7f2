"""Giving a URL, an anchor or a link its verdict, by taking it through the rules."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain
from urllib.parse import unquote

from crawler import urls
from crawler.core.graph import Edge, LinkGraph, Node
from crawler.core.site import Site
from crawler.core.verdicts import (
    WORKS,
    Case,
    Judged,
    LinkVerdict,
    Rule,
    Rules,
    broken,
    skipped,
    warning,
)
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.anchors import Anchors, is_handled
from crawler.rules.chains import Hop
from crawler.rules.media import Media
from crawler.rules.placeholders import has_host_of_one_word
from crawler.rules.results import Failure, Fault, Reply
from crawler.verdict.certificates import intercepting_roots
from crawler.verdict.responses import judge
from crawler.verdict.rules import UsualRules

# Links of these roles may be at fault though their URL works.
_SUSPECT = Role.INSECURE | Role.OUTSIDE | Role.INTEGRITY | Role.EXPECTED | Role.MARKED

NO_ANCHOR = broken(Reason.MISSING_ANCHOR, "the page has no such anchor")
_NO_ANCHOR_SEEN = warning(Reason.MISSING_ANCHOR, "no such anchor, unless a script makes it")
_NAMED_BY_SCRIPT = warning(Reason.MISSING_ANCHOR, "no such anchor, but a script may handle it")


class LinkJudge:
    """Gives verdicts on what a crawl has met, with the usual rules and those of its site."""

    def __init__(self, graph: LinkGraph, site: Site) -> None:
        self._graph, self._scope = graph, site.scope
        tables = [UsualRules(graph, site.scope, self.on_url).rules(), *site.rules_for(graph)]
        self._rules = Rules(*(list(chain(*stage)) for stage in zip(*tables, strict=True)))
        self._lacks_a_script = lru_cache(maxsize=1)(self._is_without_a_script)
        # Pages come in turn, and the scripts of each may name a great many anchors.
        self._handled_on = lru_cache(maxsize=1)(self._handled_by_scripts_of)

    def on_url(self, node: Node) -> LinkVerdict | None:
        """None while an answer is awaited."""
        if node.result and node.result.works:
            return WORKS
        hops = self.hops(node)
        if not hops:
            return None
        is_real = not has_host_of_one_word(node.url) or self._has_a_page_that_works(node)
        verdict = judge(hops, self._scope.config.accepted_at(hops[-1].url), host_is_real=is_real)
        return _apply(self._rules.on_url, Case(node, (), verdict))

    def on_missing_anchor(self, fragment: Node, link: Node, page: Node) -> LinkVerdict:
        graph, scope = self._graph, self._scope
        if scope.is_excluded(fragment.url):
            return skipped(Reason.EXCLUDED, "excluded")
        if page in graph.scripted or not (scope.owns(page.url) or scope.alias_of(link.url)):
            return _NO_ANCHOR_SEEN
        name = unquote(fragment.url.partition("#")[2])
        if self._lacks_a_script(page) or self._is_in_a_part(name, page):
            return _NO_ANCHOR_SEEN
        return _NAMED_BY_SCRIPT if is_handled(name, self._handled_on(page)) else NO_ANCHOR

    def _is_in_a_part(self, name: str, page: Node) -> bool:
        """A script may put a preloaded piece of HTML into a page, or scroll one of its frames."""
        parts = map(self._graph.end_of, self._graph.targets_of(page, Role.ASSET | Role.EMBEDDED))
        found = (self._graph.store.anchors(part.number) for part in parts)
        return any(anchors and name in anchors.ids for anchors in found)

    def depends_on_the_link(self, node: Node, verdict: LinkVerdict) -> bool:
        """Whether the links to a URL must be looked at. For most that work, they need not be."""
        if verdict.level.needs_attention or node.roles & _SUSPECT:
            return True
        if self._rules.suspects and any(is_suspect(node) for is_suspect in self._rules.suspects):
            return True
        result = self._graph.end_of(node).result
        return isinstance(result, Reply) and (
            result.media is Media.FOLDER
            or bool(result.is_as_declared and node.roles & Role.NO_PAGE)
        )

    def on_link(self, node: Node, verdict: LinkVerdict, edge: Edge) -> LinkVerdict:
        """What the verdict on a URL means for the links of one role on one page."""
        if verdict.reason is Reason.EXCLUDED:
            return verdict
        verdict = _apply(self._rules.on_content, Case(node, (edge,), verdict))
        return _apply(self._rules.on_link, Case(node, (edge,), verdict))

    def on_all_links(self, node: Node, verdict: LinkVerdict, edges: list[Edge]) -> Judged:
        """A URL has one finding: that of the links for which its verdict is worst."""
        by_verdict = defaultdict(list)
        for edge in edges:
            by_verdict[self.on_link(node, verdict, edge)].append(edge)
        # Of equally grave verdicts, one that a rule has given says more than the URL's own.
        worst = min(
            by_verdict,
            key=lambda each: (each.level.rank, each is verdict, each.message),
            default=verdict,
        )
        # Verdicts that differ only in their words are one fault, and each link must be shown.
        alike = (each for each in by_verdict if each[:2] == worst[:2])
        chosen = {edge for each in alike for edge in by_verdict[each]}
        edges = [edge for edge in edges if edge in chosen]
        return Judged(_apply(self._rules.on_finding, Case(node, edges, worst)), edges)

    def hops(self, node: Node) -> list[Hop]:
        """Empty while an answer is awaited."""
        hops = []
        for hop in self._graph.chain(node):
            if hop.result is None:
                return []
            result = hop.result
            if (
                isinstance(result, Failure)
                and result.root
                and result.root in self._intercepting_roots
            ):
                result = Failure(Fault.INTERCEPTED)
            hops.append(Hop(hop.url, result, hop.is_web and self._scope.owns(hop.url)))
        return hops

    def _has_a_page_that_works(self, link: Node) -> bool:
        return link.is_web and urls.host_of(link.url) in self._working_hosts

    @cached_property
    def _working_hosts(self) -> set[str]:
        ends = ((node, self._graph.end_of(node).result) for node in self._graph.nodes)
        return {urls.host_of(node.url) for node, end in ends if node.is_web and end and end.works}

    def _is_without_a_script(self, page: Node) -> bool:
        """Whether one of the site's own could not be read, which may name the anchor."""
        own = (n for n in self._graph.targets_of(page, Role.SCRIPT) if n.is_web)
        verdicts = (self.on_url(script) for script in own if self._scope.owns(script.url))
        return any(verdict and verdict.level is Verdict.UNVERIFIED for verdict in verdicts)

    def _handled_by_scripts_of(self, page: Node) -> Anchors:
        holders = (page, *self._graph.scripts_of(page))
        found = (self._graph.store.anchors(node.number) for node in holders)
        return Anchors.of_scripts_in(filter(None, found))

    @cached_property
    def _intercepting_roots(self) -> set[str]:
        return intercepting_roots(self._graph, self._scope)


def _apply(rules: Sequence[Rule], case: Case) -> LinkVerdict:
    verdict = case.first
    for rule in rules:
        verdict = rule(case, verdict) or verdict
    return verdict
