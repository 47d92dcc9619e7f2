"""The ruling on one link: its URL's, unless the link's role or its page changes that."""

import re
from functools import cached_property, lru_cache
from urllib.parse import unquote

from crawler import urls
from crawler.core.graph import Edge, LinkGraph, Node, Unsearched
from crawler.core.site import Site
from crawler.files.verdicts import BuiltLinks, on_reference
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.anchors import Anchors
from crawler.rules.media import Media
from crawler.rules.results import Failure, Fault, Reply, is_real_redirect, is_source
from crawler.rules.url_patterns import section_of, url_pattern_of
from crawler.verdict.certificates import intercepting_roots
from crawler.verdict.responses import (
    WORKS,
    Hop,
    LinkVerdict,
    as_a_warning,
    broken,
    judge,
    skipped,
    warning,
)

# Links of these roles may be at fault though their URL works.
_SUSPECT = Role.INSECURE | Role.OUTSIDE | Role.INTEGRITY | Role.FORMER
_SUSPECT |= Role.UNPUBLISHED | Role.NEEDS_BUILD
_LANDS = (None, Reason.MOVED, Reason.REDIRECTS_TO_HOME)

NO_ANCHOR = broken(Reason.MISSING_ANCHOR, "the page has no such anchor")
_NO_ANCHOR_SEEN = warning(Reason.MISSING_ANCHOR, "no such anchor, unless a script makes it")
_NAMED_BY_SCRIPT = warning(Reason.MISSING_ANCHOR, "no such anchor, but a script may handle it")
_MIXED = warning(Reason.MIXED_CONTENT, "loaded over http by an https page")
_IS_A_PAGE = broken(Reason.WRONG_CONTENT, "a script, sheet or image is answered with an HTML page")
_WRONG_HASH = broken(Reason.WRONG_CONTENT, "its content does not match the integrity hash")
_NO_INDEX = broken(Reason.NOT_FOUND, "404 Not Found")
_EMPTY_FACET = skipped(Reason.VARIANTS, "a view that the site's software offers, and that is empty")
_ON_A_FACET = skipped(Reason.VARIANTS, "it stands only on views, and is not dead")
_is_not_found_page = re.compile(r"/404(?:\.html?|/|/index\.html)?$").search


class LinkJudge:
    def __init__(self, graph: LinkGraph, site: Site) -> None:
        self._graph, self._site, self._scope = graph, site, site.scope
        self._built = BuiltLinks(graph, site.scope)
        self._lacks_a_script = lru_cache(maxsize=1)(self._is_without_a_script)
        self._script_names: dict[Node, set[str]] = {}

    def on_url(self, node: Node) -> LinkVerdict | None:
        """None while an answer is awaited."""
        if node.result and node.result.works:
            return WORKS
        if verdict := on_reference(node):
            return verdict
        hops = self.hops(node)
        if hops and self._lands_on_the_error_page(hops):
            hops[-1] = hops[-1]._replace(result=Failure(Fault.SOFT_404, hops[-1].result.status))
        verdict = judge(hops, self._scope.config.accepted_at(hops[-1].url)) if hops else None
        # A redirect stub that lies in the folder, and that no page links to, is doing its job.
        is_only_a_file = node.roles & Role.LISTED and node.referrer is None
        return WORKS if is_only_a_file and verdict and verdict.reason in _LANDS else verdict

    def on_missing_anchor(self, fragment: Node, link: Node, page: Node) -> LinkVerdict:
        graph, scope = self._graph, self._scope
        if scope.is_excluded(fragment.url):
            return skipped(Reason.EXCLUDED, "excluded")
        if page in graph.scripted or not (scope.owns(page.url) or scope.alias_of(link.url)):
            return _NO_ANCHOR_SEEN
        if self._lacks_a_script(page):
            return _NO_ANCHOR_SEEN
        is_named = unquote(fragment.url.partition("#")[2]) in self._named_by_scripts(page)
        return _NAMED_BY_SCRIPT if is_named else NO_ANCHOR

    def depends_on_the_link(self, node: Node, verdict: LinkVerdict) -> bool:
        if verdict.level.needs_attention or node.roles & _SUSPECT:
            return True
        result = self._graph.end_of(node).result
        return isinstance(result, Reply) and (
            result.media is Media.FOLDER or bool(result.is_markup and node.roles & Role.NO_PAGE)
        )

    def on_link(self, node: Node, verdict: LinkVerdict, edge: Edge) -> LinkVerdict:
        """What the ruling on a URL means for the links of one role on one page."""
        if verdict.reason is Reason.EXCLUDED:
            return verdict
        if self._site.folders and (of_a_source := self._built.on_link(node, verdict, edge)):
            return of_a_source
        if verdict.reason in _LANDS:
            verdict = self._on_content(node, edge) or verdict
        elif edge.role & Role.OUTSIDE and self._works_inside_base(node, edge.page):
            path = urls.path_of(self._scope.base_of(edge.page.url))
            return broken(Reason.OUTSIDE_BASE, f"leaves out the site's path, {path}")
        if verdict.level is Verdict.BROKEN and (excuse := self._excuse(node, verdict, edge)):
            return excuse
        if edge.role & Role.UNFOLLOWED and verdict.level.rank < Verdict.WARNING.rank:
            return as_a_warning(verdict, "no visitor follows this link as it stands")
        if verdict.level is Verdict.BROKEN:
            return verdict
        if verdict.reason is Reason.MOVED and self._is_a_tool(node, edge):
            return WORKS
        is_mixed = edge.role & Role.INSECURE and verdict.level is not Verdict.UNVERIFIED
        return _MIXED if is_mixed else verdict

    def on_faceted_pages(self, node: Node, verdict: LinkVerdict, edges: list[Edge]) -> LinkVerdict:
        """What only views link to is a warning, unless that link is one page's own."""
        pages = {edge.page for edge in edges}
        if not (
            pages and verdict.level.needs_attention and all(map(self._graph.is_faceted, pages))
        ):
            return verdict
        facet, *others = pages
        is_a_variant = node.held_back and section_of(node.url) == section_of(facet.url)
        if not (others or is_a_variant) and self._graph.unsearched[facet] is Unsearched.FACETED:
            return verdict
        if verdict.level is Verdict.BROKEN:
            return as_a_warning(
                verdict, "it stands only on views, such as filters or old revisions"
            )
        return _ON_A_FACET if verdict.reason in (*_LANDS, Reason.LOGIN_REQUIRED) else verdict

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

    def _lands_on_the_error_page(self, hops: list[Hop]) -> bool:
        last = hops[-1]
        page = self._scope.not_found.get(urls.site_of(last.url)) if last.own else None
        if not (page and last.result.works and last.url.partition("?")[0] == page.redirects_to):
            return False
        if not any(is_real_redirect(hop.result) for hop in hops):
            return False
        return urls.path_of(hops[0].url).rstrip("/") != urls.path_of(last.url).rstrip("/")

    def _on_content(self, node: Node, edge: Edge) -> LinkVerdict | None:
        result = self._graph.end_of(node).result
        if not isinstance(result, Reply):
            return None
        if result.media is Media.FOLDER and not is_source(edge.page.result):
            folder = self._site.folder_of(self._graph.end_of(node).url)
            return _NO_INDEX if folder and folder.shows_html else None
        if edge.role & Role.NO_PAGE and result.is_markup:
            return _IS_A_PAGE
        values = self._graph.integrity.get((edge.page, node.url), ())
        is_checked = edge.role & Role.INTEGRITY and result.digests
        return (
            _WRONG_HASH
            if is_checked and not all(_fits(v, result.digests) for v in values)
            else None
        )

    def _excuse(self, node: Node, verdict: LinkVerdict, edge: Edge) -> LinkVerdict | None:
        """Why a link to something broken is not itself broken, if it is not."""
        if edge.role & Role.OPTIONAL:
            return as_a_warning(verdict, "a browser may do without it")
        if node in self._graph.stale_pages:
            return as_a_warning(verdict, "the list has become shorter during the audit")
        if not node.is_web or not self._scope.owns(node.url):
            return None
        if _is_not_found_page(edge.page.url) and _is_not_found_page(node.url.partition("#")[0]):
            return WORKS  # hosts serve that page at any address
        return (
            _EMPTY_FACET
            if verdict.reason is Reason.NOT_FOUND and self._is_a_tool(node, edge)
            else None
        )

    def _is_a_tool(self, node: Node, edge: Edge) -> bool:
        """Whether it is a link in the menus, to one of a family of views."""
        if edge.role & (Role.PAGE | Role.IN_BODY) != Role.PAGE or not self._faceted_patterns:
            return False
        end = self._graph.end_of(node)
        return self._graph.is_faceted(end) or url_pattern_of(end.url) in self._faceted_patterns

    def _works_inside_base(self, node: Node, page: Node) -> bool:
        meant = self._graph.by_url.get(self._scope.inside_base(node.url, page.url))
        verdict = self.on_url(meant) if meant else None
        return verdict is not None and verdict.reason in _LANDS

    def _is_without_a_script(self, page: Node) -> bool:
        """Whether one of the site's own could not be read, which may name the anchor."""
        own = (n for n in self._graph.targets_of(page, Role.SCRIPT) if n.is_web)
        verdicts = (self.on_url(script) for script in own if self._scope.owns(script.url))
        return any(verdict and verdict.level is Verdict.UNVERIFIED for verdict in verdicts)

    def _named_by_scripts(self, page: Node) -> set[str]:
        if page not in self._script_names:
            holders = (page, *self._graph.scripts_of(page))
            anchors = (self._graph.store.anchors(node.number) or Anchors() for node in holders)
            self._script_names.clear()  # pages come in turn, and each may have a great many
            self._script_names[page] = {name for each in anchors for name in each.handled_by_script}
        return self._script_names[page]

    @cached_property
    def _intercepting_roots(self) -> set[str]:
        return intercepting_roots(self._graph, self._scope)

    @cached_property
    def _faceted_patterns(self) -> set[str]:
        """Those of which some page is a view and none is content."""
        facets = {
            url_pattern_of(n.url) for n in self._graph.unsearched if self._graph.is_faceted(n)
        }
        content = (node for node in self._graph.nodes if node.searched)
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
