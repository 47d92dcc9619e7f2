"""The rulings on links in sources, where the renderer or an include has a say."""

from collections import defaultdict
from functools import cache, cached_property
from unicodedata import normalize
from urllib.parse import unquote

from crawler import urls
from crawler.core.graph import Edge, LinkGraph, Node
from crawler.core.scope import Scope
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.anchors import Anchors
from crawler.rules.results import is_source
from crawler.verdict.responses import WORKS, LinkVerdict, broken, skipped, unverified, warning

_NEEDS_BUILD = unverified(Reason.NEEDS_BUILD, "not in the sources, but the build may make it")
_UNPUBLISHED = broken(Reason.NOT_FOUND, "the file exists, but this does not lead to it once built")
_UNDEFINED = warning(Reason.UNDEFINED_REFERENCE, "no link is defined with this label")
_UNRESOLVED = skipped(Reason.UNRESOLVED, "a cross-reference that only the generator resolves")


def on_reference(node: Node) -> LinkVerdict | None:
    """The ruling on a name that stands where an address would."""
    if node.roles & Role.UNDEFINED:
        return _UNDEFINED
    return _UNRESOLVED if node.roles & Role.UNRESOLVED else None


class BuiltLinks:
    def __init__(self, graph: LinkGraph, scope: Scope) -> None:
        self._graph, self._scope = graph, scope
        self._anchors = cache(lambda page: graph.store.anchors(page.number))
        self._family = cache(self._family_of)

    def on_link(self, node: Node, verdict: LinkVerdict, edge: Edge) -> LinkVerdict | None:
        """None if the ruling on the URL stands."""
        if edge.role & Role.NEEDS_BUILD:
            return _NEEDS_BUILD
        if verdict.reason is Reason.MISSING_ANCHOR:
            return self._on_anchor(node, edge)
        if verdict.reason is Reason.NOT_FOUND and self._may_start_elsewhere(edge):
            return _NEEDS_BUILD if self._scope.is_local(node.url) else None
        return (
            _UNPUBLISHED if edge.role & Role.UNPUBLISHED and verdict.level is Verdict.OK else None
        )

    def _on_anchor(self, node: Node, edge: Edge) -> LinkVerdict | None:
        page, name = (
            self._graph.end_of(self._graph.page_of(node)),
            unquote(node.url.partition("#")[2]),
        )
        built = self._scope.built_page(page.url)
        if not (built or is_source(page.result)):
            return None
        anchors: Anchors = self._anchors(page) or Anchors()
        if not self._scope.built_page(edge.page.url) and name.lower() in anchors.on_github:
            return WORKS  # whoever follows this link stays on GitHub
        family = [self._anchors(each) for each in self._family(page)]
        if any(each and name in each.ids for each in family):
            return WORKS
        is_open = any(each is None or each.made_by_build or name in each.perhaps for each in family)
        # An included file was read in its own dialect, which may spell slugs otherwise.
        relatives = (each for each in family if each and each is not anchors)
        is_open = is_open or any(_letters(name) in map(_letters, each.ids) for each in relatives)
        is_a_part = built and built.is_a_part and page not in self._includes[1]  # of what page?
        return _NEEDS_BUILD if is_open or is_a_part else None

    def _may_start_elsewhere(self, edge: Edge) -> bool:
        """An included text takes its folder, and that of its pictures, from the page around it."""
        folders = {urls.folder_of(each.url) for each in self._includes[1].get(edge.page, ())}
        if not edge.role & Role.EMBEDDED:
            folders.discard(urls.folder_of(edge.page.url))
        return bool(folders or edge.role & Role.ADRIFT)

    def _family_of(self, page: Node) -> set[Node]:
        """The page, the pages that include it, and all that any of those include."""
        included, includers = self._includes
        family = {page}
        for relatives in (includers, included):
            waiting = list(family)
            while waiting:
                new = set(relatives.get(waiting.pop(), ())) - family
                family |= new
                waiting += new
        return family

    @cached_property
    def _includes(self) -> tuple[dict[Node, list[Node]], dict[Node, list[Node]]]:
        """What each page includes, and what includes each."""
        graph, included, includers = self._graph, defaultdict(list), defaultdict(list)
        parts = [node for node in graph.nodes if node.roles & Role.INCLUDED]
        for part, edges in graph.edges_to(parts).items():
            part = graph.end_of(part)
            for edge in edges if part.result and part.result.works else ():
                if edge.role & Role.INCLUDED:
                    included[edge.page].append(part)
                    includers[part].append(edge.page)
        return included, includers


def _letters(slug: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", slug.casefold())))
