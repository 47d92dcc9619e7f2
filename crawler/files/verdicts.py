"""The verdicts on links in sources, where the generator or an include has a say."""

from collections.abc import Callable
from functools import cache, cached_property

from crawler import urls
from crawler.core.graph import LinkGraph, Node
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
from crawler.files.anchors import MissingAnchors
from crawler.files.backend import FolderBackend
from crawler.files.bases import links_under_a_base
from crawler.files.calibration import Calibration
from crawler.files.failed_link import NO_FILE, REMOVED
from crawler.files.generators.inference import WHOLESALE
from crawler.files.includes import Includes
from crawler.files.sources.dialects import BuiltPage
from crawler.files.sources.roles import SourceRole
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.anchors import has_anchor
from crawler.rules.media import Media, media_of_name
from crawler.rules.results import Reply, is_source, media_of
from crawler.verdict.responses import OF_A_FUNCTION

_INCLUDED = unverified(Reason.NEEDS_BUILD, "it may start from a page that includes this one")
_OF_A_TEMPLATE = unverified(
    Reason.NEEDS_BUILD, "not in the sources, but its page is a template, whose program may have it"
)
_BUILT = unverified(Reason.NEEDS_BUILD, "not in the sources, but a build may write it")
_MAPPED = unverified(Reason.NEEDS_BUILD, "no heading has it, but a script maps it to another one")
_SCRIPTED = unverified(Reason.NEEDS_BUILD, "no heading has it, but a script writes such a heading")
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
        self._includes = Includes(graph)
        self._anchors = MissingAnchors(graph, self._includes, self._built_page)
        self._calibrations: dict[str, Calibration] = {}  # by their folders' URLs
        self._under_a_base: dict[str, set[Node]] = {}
        self._links_to_many_files = cache(self._has_many_links_to_files)

    def rules(self) -> Rules:
        return Rules(
            on_url=[self.reference, self.missing_file],
            on_content=[self.folder_without_an_index],
            on_link=[
                self.under_a_base,
                self.unresolved,
                self.moved_by_an_include,
                self.of_an_app,
                self.compiled,
                self.left_to_a_build,
                self.anchor,
            ],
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
        if not (backend and backend.folder.shows_html):
            return None
        return OF_A_FUNCTION if backend.folder.may_be_computed(end.url) else _NO_INDEX

    def missing_file(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """No server has answered for a repository, so there is no status to speak of."""
        end = self._graph.end_of(case.node)
        backend = self._backend_of(end.url) if end.result == Reply(404) else None
        is_missing = backend and backend.is_in_a_project and verdict.level is Verdict.BROKEN
        return NO_FILE if is_missing else None

    def under_a_base(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """A built site in `docs` may be published at `/project/`, and link to its files so."""
        is_in_html = not (is_source(case.page.result) or self._built_page(case.page.url))
        backend = self._backend_of(case.page.url) if verdict == NO_FILE and is_in_html else None
        if backend is None:
            return None
        if backend.folder.base not in self._under_a_base:
            self._under_a_base[backend.folder.base] = links_under_a_base(self._graph, backend)
        if case.node not in self._under_a_base[backend.folder.base]:
            return None
        return None if _was_removed(backend, backend.path_in(case.node.url)) else WORKS

    def unresolved(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        backend = self._backend_of(case.page.url) if case.role & SourceRole.KINDS else None
        if backend is None or (verdict is WORKS and not case.role & Role.MARKED):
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
        file = backend.file_of(case.page.url) if backend else None
        if not (
            backend and backend.apps and file and case.node.url.startswith(backend.folder.base)
        ):
            return None
        missing = backend.path_in(case.node.url)
        is_static = bool(backend.top)  # its host's settings say so, and so no program makes pages
        was_a_file = is_static or media_of_name(missing) is Media.HTML
        if was_a_file and case.role & Role.PAGE and _was_removed(backend, missing):
            return REMOVED
        if (manifest := backend.apps.manifest_for(file)) is None:
            is_clicked = case.role & Role.PAGE and not case.role & Role.EMBEDDED
            may_be_a_route = is_clicked and "." not in urls.name_of(case.node.url) and not is_static
            is_filled_in = case.role & Role.PAGE and backend.apps.has_blanks(file)
            is_open = is_filled_in or (may_be_a_route and backend.apps.is_a_template(file))
            if not is_open or self._is_served(case.page, backend):
                return None
            return None if _was_removed(backend, missing) else _OF_A_TEMPLATE
        if verdict == NO_FILE and backend.apps.answers(file, missing, manifest):
            return WORKS
        if case.role & Role.PAGE and self._pages_are_files(case):
            return None
        return unverified(
            Reason.NEEDS_BUILD, f"not in the sources, but the app of {manifest} may have it"
        )

    def compiled(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """A build may write the scripts and sheets that an HTML file of the sources loads."""
        is_loaded = case.role & (Role.SCRIPT | Role.SHEET) and not is_source(case.page.result)
        is_missing = verdict == NO_FILE or verdict.reason is Reason.NEEDS_BUILD
        backend = self._backend_of(case.page.url) if is_loaded and is_missing else None
        if not (backend and backend.apps and backend.evidence):
            return None
        apps = backend.apps
        page, missing = backend.path_in(case.page.url), backend.path_in(case.node.url)
        has_a_build = self._built_page(case.page.url) or apps.has_a_build(page)
        if has_a_build and apps.has_a_source(missing):
            return WORKS
        if verdict != NO_FILE:
            return None
        if apps.may_be_built(missing):
            return _BUILT
        is_an_output = has_a_build and apps.keeps_none_like(missing)
        return _BUILT if is_an_output and not backend.evidence.was_removed(missing) else None

    def left_to_a_build(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """A build may add files to a published folder, which git ignores or has yet to see."""
        end = self._graph.end_of(case.node).url
        backend = self._backend_of(end) if verdict in (NO_FILE, REMOVED) else None
        if not (backend and backend.top and backend.apps):
            return None
        is_open = backend.may_be_stale or backend.apps.is_an_output(backend.path_in(end))
        return _BUILT if is_open else None

    def _pages_are_files(self, case: Case) -> bool:
        """Then the site's bundler makes only scripts and sheets.

        For a link to an HTML file, the pages beside this one may show that too.
        """
        if media_of_name(case.node.url) is Media.HTML:
            return urls.folder_of(case.page.url) in self._folders_of_linked_files
        return self._links_to_many_files(case.page)

    @cached_property
    def _folders_of_linked_files(self) -> set[str]:
        pages = (n for n in self._graph.nodes if n.is_a_page and not is_source(n.result))
        return {urls.folder_of(page.url) for page in pages if self._links_to_many_files(page)}

    def _has_many_links_to_files(self, page: Node) -> bool:
        ends = {self._graph.end_of(link) for link in self._graph.targets_of(page, Role.PAGE)}
        return sum(end.is_a_page and not is_source(end.result) for end in ends) >= WHOLESALE

    def moved_by_an_include(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """The links of an included file are resolved on the page that includes it."""
        if verdict == _DEAD and self._includes.is_included(case.page):
            return _INCLUDED
        if case.first.reason is not Reason.NOT_FOUND or not self._scope.is_local(case.node.url):
            return None
        folders = {urls.folder_of(each.url) for each in self._includes.includers_of(case.page)}
        if not case.role & Role.EMBEDDED:
            folders.discard(urls.folder_of(case.page.url))
        return _INCLUDED if folders or case.role & SourceRole.ADRIFT else None

    def anchor(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """An anchor that a source lacks may come from an include, from GitHub or from the build."""
        if case.first.reason is not Reason.MISSING_ANCHOR:
            return None
        found = self._anchors.verdict(case.node, case.edges[0].page)
        name = case.node.url.partition("#")[2]
        end = self._graph.end_of(self._graph.page_of(case.node)).url
        backend = None if found else self._backend_of(end)
        if not (backend and backend.evidence and backend.apps):
            return found
        if end not in backend.built:
            if backend.folder.host.is_known and self._is_in_the_index_beside(end, name, backend):
                return WORKS
            file, page = backend.file_of(end) or "", self._graph.by_url[end]
            has_blanks = media_of_name(file) is Media.HTML and backend.apps.has_blanks(file)
            return _OF_A_TEMPLATE if has_blanks and not self._is_served(page, backend) else None
        if backend.evidence.is_a_mapped_anchor(name):
            return _MAPPED
        is_open = not backend.built[end].is_understood
        return _SCRIPTED if is_open and backend.evidence.is_a_scripted_heading(name) else None

    def _is_in_the_index_beside(self, readme: str, name: str, backend: FolderBackend) -> bool:
        """A source's link to a folder is taken to its README, but may be meant for a web host."""
        folders = (self._graph.by_url.get(url) for url, each in backend.readmes if each == readme)
        indexes = (self._graph.store.anchors(folder.number) for folder in folders if folder)
        return any(index and has_anchor(index, name, own=True) for index in indexes)

    def _is_served(self, page: Node, backend: FolderBackend) -> bool:
        """Whether a static host shows the file as it is to those who follow the site's links."""
        return backend.folder.host.is_known and page in self._reachable

    @cached_property
    def _reachable(self) -> set[Node]:
        """Not the graph's own `depths`, since rules are asked during the crawl too."""
        return {node for node, _ in self._graph.by_depth()}

    def _built_page(self, url: str) -> BuiltPage | None:
        backend = self._backend_of(url)
        return backend.built.get(url) if backend else None


def _was_removed(backend: FolderBackend, path: str) -> bool:
    return backend.evidence is not None and backend.evidence.was_removed(path, only_lately=True)
