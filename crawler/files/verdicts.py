"""The verdicts on links in sources, where the generator or an include has a say."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache, cached_property
from unicodedata import normalize
from urllib.parse import unquote

from crawler import urls
from crawler.core.graph import Edge, LinkGraph, Node
from crawler.core.scope import Scope
from crawler.core.verdicts import (
    ARRIVES,
    WORKS,
    Case,
    LinkVerdict,
    Rules,
    broken,
    skipped,
    unverified,
    warning,
)
from crawler.files.backend import FolderBackend
from crawler.files.sources.dialects import BuiltPage
from crawler.files.sources.roles import SourceRole
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.anchors import Anchors
from crawler.rules.media import Media
from crawler.rules.results import is_source, media_of

_NEEDS_BUILD = unverified(Reason.NEEDS_BUILD, "not in the sources, but the build may make it")
_UNPUBLISHED = broken(Reason.NOT_FOUND, "the file exists, but this does not lead to it once built")
_NO_INDEX = broken(Reason.NOT_FOUND, "404 Not Found")
_UNDEFINED = warning(Reason.UNDEFINED_REFERENCE, "no link is defined with this label")
_DEAD = broken(Reason.UNDEFINED_REFERENCE, "nothing defines this name")
_UNRESOLVED = skipped(Reason.UNRESOLVED, "a cross-reference that only the generator resolves")


class SourceRules:
    """The verdict rules of a site that has files."""

    def __init__(
        self, graph: LinkGraph, scope: Scope, backend_of: Callable[[str], FolderBackend | None]
    ) -> None:
        self._graph, self._scope, self._backend_of = graph, scope, backend_of
        self._anchors = cache(lambda page: graph.store.anchors(page.number))
        self._family = cache(self._family_of)

    def rules(self) -> Rules:
        return Rules(
            on_url=[self.reference],
            on_content=[self.folder_without_an_index],
            on_link=[self.unpublished, self.moved_by_an_include, self.anchor, self.needs_a_build],
        )

    def reference(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """For a label with no definition, or a cross-reference. Neither is meant to be a URL."""
        if case.node.roles & SourceRole.UNDEFINED:
            return _UNDEFINED
        if case.node.roles & SourceRole.DEAD:
            return _DEAD
        return _UNRESOLVED if case.node.roles & SourceRole.UNRESOLVED else None

    def folder_without_an_index(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """A forge lists a folder for a source's link, but a web host does not for a page's."""
        end = self._graph.end_of(case.node)
        if verdict.reason not in ARRIVES or media_of(end.result) is not Media.FOLDER:
            return None
        is_settled_elsewhere = is_source(case.page.result) or case.role & Role.MARKED
        backend = None if is_settled_elsewhere else self._backend_of(end.url)
        return _NO_INDEX if backend and backend.folder.shows_html else None

    def unpublished(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        is_in_the_repository = case.first.level is Verdict.OK
        return _UNPUBLISHED if case.role & SourceRole.UNPUBLISHED and is_in_the_repository else None

    def moved_by_an_include(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """An included text takes its folder, and that of its pictures, from the page around it."""
        if case.first.reason is not Reason.NOT_FOUND or not self._scope.is_local(case.node.url):
            return None
        folders = {urls.folder_of(each.url) for each in self._includes[1].get(case.page, ())}
        if not case.role & Role.EMBEDDED:
            folders.discard(urls.folder_of(case.page.url))
        return _NEEDS_BUILD if folders or case.role & SourceRole.ADRIFT else None

    def anchor(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """An anchor that a source lacks may come from an include, from GitHub or from the build."""
        if case.first.reason is not Reason.MISSING_ANCHOR:
            return None
        return self._on_anchor(case.node, case.edges[0])

    def needs_a_build(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        return _NEEDS_BUILD if case.role & SourceRole.NEEDS_BUILD else None

    def _built_page(self, url: str) -> BuiltPage | None:
        backend = self._backend_of(url)
        return backend.built.get(url) if backend else None

    def _on_anchor(self, node: Node, edge: Edge) -> LinkVerdict | None:
        page, name = (
            self._graph.end_of(self._graph.page_of(node)),
            unquote(node.url.partition("#")[2]),
        )
        built = self._built_page(page.url)
        if not (built or is_source(page.result)):
            return None
        anchors: Anchors = self._anchors(page) or Anchors()
        if not self._built_page(edge.page.url) and name.lower() in anchors.on_github:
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
        parts = [node for node in graph.nodes if node.roles & SourceRole.INCLUDED]
        for part, edges in graph.edges_to(parts).items():
            part = graph.end_of(part)
            for edge in edges if part.result and part.result.works else ():
                if edge.role & SourceRole.INCLUDED:
                    included[edge.page].append(part)
                    includers[part].append(edge.page)
        return included, includers


def _letters(slug: str) -> str:
    return "".join(filter(str.isalnum, normalize("NFKD", slug.casefold())))
