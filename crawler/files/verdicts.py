"""The verdicts on links in sources, where the generator or an include has a say."""

import re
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
from crawler.files.calibration import NO_FILE, Calibration
from crawler.files.sources.dialects import BuiltPage
from crawler.files.sources.roles import SourceRole
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.anchors import Anchors
from crawler.rules.media import Media
from crawler.rules.results import Reply, is_source, media_of

_LONGEST_PREFIX = 100  # characters, such as those of the headings above
_INCLUDED = unverified(Reason.NEEDS_BUILD, "it may start from a page that includes this one")
_OTHER_SLUG = unverified(Reason.NEEDS_BUILD, "another rule for anchors may make this of a heading")
_MADE_ANCHOR = unverified(
    Reason.NEEDS_BUILD, "no heading has it, but an include, a component or a plugin may make it"
)
_NO_INDEX = broken(Reason.NOT_FOUND, "the folder has no index.html")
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
        self._calibrations: dict[str, Calibration] = {}  # by their folders' URLs
        self._family = cache(self._family_of)

    def rules(self) -> Rules:
        return Rules(
            on_url=[self.reference, self.missing_file],
            on_content=[self.folder_without_an_index],
            on_link=[self.unresolved, self.moved_by_an_include, self.of_an_app, self.anchor],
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

    def missing_file(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """No server has answered for a repository, so there is no status to speak of."""
        end = self._graph.end_of(case.node)
        backend = self._backend_of(end.url) if end.result == Reply(404) else None
        is_missing = backend and backend.folder.has_sources and verdict.level is Verdict.BROKEN
        return NO_FILE if is_missing else None

    def unresolved(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        backend = self._backend_of(case.page.url) if case.role & SourceRole.KINDS else None
        if backend is None:
            return None
        if backend.folder.base not in self._calibrations:
            self._calibrations[backend.folder.base] = Calibration(self._graph, backend)
        return self._calibrations[backend.folder.base].verdict(case, verdict)

    def of_an_app(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        if (
            verdict not in (NO_FILE, _NO_INDEX)
            or is_source(case.page.result)
            or self._built_page(case.page.url)
        ):
            return None
        backend = self._backend_of(case.page.url)
        parts = backend.folder.file_of(case.page.url) if backend else None
        if not (
            backend and backend.apps and parts and case.node.url.startswith(backend.folder.base)
        ):
            return None
        file, missing = "/".join(parts), backend.folder.path_in(case.node.url)
        if (manifest := backend.apps.manifest_for(file)) is None:
            return None
        if verdict == NO_FILE and backend.apps.answers(file, missing, manifest):
            return WORKS
        return unverified(
            Reason.NEEDS_BUILD, f"not in the sources, but the app of {manifest} may have it"
        )

    def moved_by_an_include(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """An included text takes its folder and its names from the page around it."""
        if verdict == _DEAD and case.page in self._includes[1]:
            return _INCLUDED
        if case.first.reason is not Reason.NOT_FOUND or not self._scope.is_local(case.node.url):
            return None
        folders = {urls.folder_of(each.url) for each in self._includes[1].get(case.page, ())}
        if not case.role & Role.EMBEDDED:
            folders.discard(urls.folder_of(case.page.url))
        return _INCLUDED if folders or case.role & SourceRole.ADRIFT else None

    def anchor(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """An anchor that a source lacks may come from an include, from GitHub or from the build."""
        if case.first.reason is not Reason.MISSING_ANCHOR:
            return None
        return self._on_anchor(case.node, case.edges[0])

    def _built_page(self, url: str) -> BuiltPage | None:
        backend = self._backend_of(url)
        return backend.built.get(url) if backend else None

    def _on_anchor(self, node: Node, edge: Edge) -> LinkVerdict | None:
        page, name = (
            self._graph.end_of(self._graph.page_of(node)),
            unquote(node.url.partition("#")[2]),
        )
        built = self._built_page(page.url)
        if not (built or is_source(page.result) or page in self._includes[1]):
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
        if is_open or is_a_part:
            return _MADE_ANCHOR
        is_in_doubt = built and not built.dialect.knows_slugs
        names = (known for each in family if each for known in (*each.ids, *each.perhaps))
        return _OTHER_SLUG if is_in_doubt and any(_is_alike(name, n) for n in names) else None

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


def _is_alike(anchor: str, slug: str) -> bool:
    """Whether two rules could have made them of one heading, with a prefix or a number or so."""
    if not slug.isascii() and anchor.isascii():
        return True  # its letters may have been spelt out in ASCII
    wanted, there = (_letters(re.sub(r"[-_]\d+$", "", each)) for each in (anchor, slug))
    words = {*map(_letters, re.split(r"[\W_]+", anchor))} - {""}
    ends = (anchor[dash.end() :] for dash in re.finditer("-", anchor[:_LONGEST_PREFIX]))
    has_a_prefix = there != "" and there in map(_letters, ends)
    return wanted == there or has_a_prefix or words <= {*map(_letters, re.split(r"[\W_]+", slug))}
