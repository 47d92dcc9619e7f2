"""The rules that may change a link's first verdict, in the order in which they apply.

`responses.judge` gives the first verdict, from the answers alone. Each rule is then given the
verdict so far, and returns another or None. A site with files or with an old site adds rules of
its own, at the end of each stage.
"""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from crawler import urls
from crawler.core.graph import LinkGraph, Node, Unsearched
from crawler.core.scope import Scope
from crawler.core.second_tries import is_of_a_wrong_type
from crawler.core.verdicts import (
    ARRIVES,
    WORKS,
    Case,
    LinkVerdict,
    Rules,
    as_a_warning,
    broken,
    skipped,
    warning,
)
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.actions import is_a_refused_command, split_command
from crawler.rules.media import Media
from crawler.rules.page_names import without_index
from crawler.rules.results import Fault, Reply, fault_of, media_of
from crawler.rules.url_patterns import section_of, url_pattern_of

_STAND_INS = (Fault.SOFT_404, Fault.FALLBACK)
_MIXED = warning(Reason.MIXED_CONTENT, "loaded over http by an https page")
_IS_A_PAGE = broken(Reason.WRONG_CONTENT, "a script, sheet or image is answered with an HTML page")
_IS_A_TEXT = broken(Reason.WRONG_CONTENT, "an image is answered with plain text, or with nothing")
_WRONG_HASH = broken(Reason.WRONG_CONTENT, "its content does not match the integrity hash")
_EMPTY_FACET = skipped(Reason.VARIANTS, "a view that the site's software offers, and that is empty")
_ON_A_FACET = skipped(Reason.VARIANTS, "it stands only on views, and is not dead")


class UsualRules:
    """The rules of every audit. `on_url` gives the verdict on any other URL of the crawl."""

    def __init__(
        self, graph: LinkGraph, scope: Scope, on_url: Callable[[Node], LinkVerdict | None]
    ) -> None:
        self._graph, self._scope, self._on_url = graph, scope, on_url

    def rules(self) -> Rules:
        return Rules(
            on_url=[self.only_listed],
            on_content=[self.page_in_place_of_an_asset, self.wrong_hash],
            on_link=[
                self.optional,
                self.outdated_by_the_audit,
                self.within_the_not_found_page,
                self.menu_link_to_a_facet,
                self.never_followed,
                self.not_for_robots,
                self.mixed_content,
                self.outside_the_base,
            ],
            on_finding=[self.only_on_faceted_pages],
        )

    def only_listed(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """If no page links to it, a redirect is doing its job, and `forbid` does not apply."""
        if not case.node.roles & Role.LISTED or case.node.referrer:
            return None
        if verdict.reason is Reason.FORBIDDEN:
            return skipped(Reason.EXCLUDED, "forbidden, and not linked")
        return WORKS if verdict.reason in ARRIVES else None

    def page_in_place_of_an_asset(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        if not case.role & Role.NO_PAGE:
            return None
        reply = self._reply_to(case, verdict)
        is_a_stand_in = fault_of(self._graph.end_of(case.node).result) in _STAND_INS
        if reply and reply.is_as_declared and reply.media is Media.PLAIN:
            # A sheet may name an image only as a fallback, which no browser of today loads.
            is_shown = media_of(case.page.result) is not Media.CSS
            return _IS_A_TEXT if is_shown and is_of_a_wrong_type(case.node, reply) else None
        return _IS_A_PAGE if is_a_stand_in or (reply and reply.is_as_declared) else None

    def wrong_hash(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        reply = self._reply_to(case, verdict) if case.role & Role.INTEGRITY else None
        if reply is None or not reply.digests:
            return None
        values = self._graph.integrity.get((case.page, case.node.url), ())
        return None if all(_fits(value, reply.digests) for value in values) else _WRONG_HASH

    def optional(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        if verdict.level is Verdict.BROKEN and case.role & Role.OPTIONAL:
            return as_a_warning(verdict, "a browser may do without it")
        return None

    def outdated_by_the_audit(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        if verdict.level is Verdict.BROKEN and case.node in self._graph.stale_pages:
            return as_a_warning(verdict, "the list has become shorter during the audit")
        return None

    def within_the_not_found_page(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """Hosts serve that page at any address, so its link to itself need not work."""
        if verdict.level is not Verdict.BROKEN or not self._is_own(case.node):
            return None
        addresses = [case.page.url, case.node.url.partition("#")[0]]
        if case.page.referrer:  # a page that ordinary pages link to is only an article about 404
            addresses.append(case.page.referrer.url)
        return WORKS if all(without_index(url).endswith("/404") for url in addresses) else None

    def menu_link_to_a_facet(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """Software offers such links on every page, so no author could mend them."""
        is_empty = verdict.reason is Reason.NOT_FOUND and verdict.level is Verdict.BROKEN
        if not (verdict.reason is Reason.MOVED or (is_empty and self._is_own(case.node))):
            return None
        if case.role & (Role.PAGE | Role.IN_BODY) != Role.PAGE or not self._faceted_patterns:
            return None
        end = self._graph.end_of(case.node)
        if self._graph.is_faceted(end) or url_pattern_of(end.url) in self._faceted_patterns:
            return _EMPTY_FACET if is_empty else WORKS
        return None

    def never_followed(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        if case.role & Role.UNFOLLOWED and verdict.level.rank < Verdict.WARNING.rank:
            return as_a_warning(verdict, "no visitor follows this link as it stands")
        return None

    def not_for_robots(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """A program may refuse robots its commands, and the links that it tells them to leave."""
        if not (verdict.level is Verdict.BROKEN and self._is_own(case.node)):
            return None
        end = self._graph.end_of(case.node)
        if not isinstance(end.result, Reply):
            return None
        if is_a_refused_command(end.url, end.result.status):
            return as_a_warning(verdict, "it gives a command, which may be refused only to robots")
        is_marked = case.role & Role.PAGE and not case.role & Role.FOLLOW
        refusals = (403, 404) if split_command(case.node.url)[0] else (403,)
        if is_marked and end.result.status in refusals:
            return as_a_warning(verdict, "it is marked nofollow, and may be refused only to robots")
        return None

    def mixed_content(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """A graver fault comes first, even if a rule has softened it."""
        is_graver = case.first.level in (Verdict.BROKEN, Verdict.UNVERIFIED)
        return _MIXED if case.role & Role.INSECURE and not is_graver else None

    def outside_the_base(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """The link fails, but would work under the path at which the site is published."""
        if not case.role & Role.OUTSIDE:
            return None
        if case.first.reason in (*ARRIVES, Reason.WRONG_CONTENT):  # something answers it as it is
            return None
        meant = self._graph.by_url.get(self._scope.inside_base(case.node.url, case.page.url))
        there = self._on_url(meant) if meant else None
        if there is None or there.reason not in ARRIVES:
            return None
        path = urls.path_of(self._scope.base_of(case.page.url))
        return broken(Reason.OUTSIDE_BASE, f"leaves out the site's path, {path}")

    def only_on_faceted_pages(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """Soften a fault whose links all stand on faceted pages, which software makes.

        A dead link becomes a warning, and a redirect is skipped. Software puts a link on many pages
        of one URL pattern. If a page is the only one of its pattern to have it, a person may have
        written it, so its verdict stands.
        """
        graph, pages = self._graph, {edge.page for edge in case.edges}
        if not (pages and verdict.level.needs_attention and all(map(graph.is_faceted, pages))):
            return None
        if not pages.isdisjoint(self._pieces_of_content):
            return None
        patterns = Counter(url_pattern_of(page.url) for page in pages)
        sections = {section_of(page.url) for page in pages}
        is_a_variant = case.node.held_back and section_of(case.node.url) in sections
        lone = (page for page in pages if patterns[url_pattern_of(page.url)] == 1)
        if not is_a_variant and any(graph.unsearched[page] is Unsearched.FACETED for page in lone):
            return None
        if verdict.level is Verdict.BROKEN:
            remark = "it stands only on views, such as filters or old revisions"
            return as_a_warning(verdict, remark)
        return _ON_A_FACET if verdict.reason in (*ARRIVES, Reason.LOGIN_REQUIRED) else None

    @cached_property
    def _pieces_of_content(self) -> set[Node]:
        """The faceted pages that a content page loads, to show them as parts of itself."""
        graph = self._graph
        loaded = {
            n for n in graph.unsearched if n.roles & Role.EMBEDDED and not n.roles & Role.PAGE
        }
        content = (node for node in graph.nodes if node.searched)
        return graph.linked_from(content, loaded, Role.EMBEDDED)

    def _reply_to(self, case: Case, verdict: LinkVerdict) -> Reply | None:
        """The answer at the end of the link's redirects, if the link is sound so far."""
        result = self._graph.end_of(case.node).result
        return result if verdict.reason in ARRIVES and isinstance(result, Reply) else None

    def _is_own(self, node: Node) -> bool:
        return node.is_web and self._scope.owns(node.url)

    @cached_property
    def _faceted_patterns(self) -> set[str]:
        """The URL patterns of which some page is faceted and none is content."""
        graph = self._graph
        facets = {url_pattern_of(node.url) for node in graph.unsearched if graph.is_faceted(node)}
        content = (node for node in graph.nodes if node.searched)
        return facets - {url_pattern_of(node.url) for node in content} if facets else set()


def _fits(integrity: str, digests: tuple[str, ...]) -> bool:
    """As a browser does, go by the strongest algorithm that the attribute names."""
    given = [value.partition("?")[0] for value in integrity.split()]
    for digest in reversed(digests):
        algorithm, _, actual = digest.partition("-")
        if named := [v[len(algorithm) + 1 :] for v in given if v.startswith(f"{algorithm}-")]:
            spelt = (value.replace("-", "+").replace("_", "/").rstrip("=") for value in named)
            return actual.rstrip("=") in spelt
    return True
