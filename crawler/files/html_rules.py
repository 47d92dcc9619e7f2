"""The verdicts on links in a project's HTML and CSS, which a program or a build may complete."""

from collections.abc import Callable
from functools import cache, cached_property

from crawler import urls
from crawler.core.graph import LinkGraph, Node
from crawler.core.verdicts import (
    ARRIVES,
    WORKS,
    Case,
    LinkVerdict,
    broken,
    unverified,
)
from crawler.files.apps import public_places
from crawler.files.backend import FolderBackend
from crawler.files.bases import links_under_a_base
from crawler.files.failed_link import NO_FILE, REMOVED
from crawler.files.generators.inference import WHOLESALE
from crawler.model import Reason
from crawler.parse.document import Role
from crawler.rules.anchors import has_anchor
from crawler.rules.media import Media, media_of_name, names_an_image
from crawler.rules.results import is_source, media_of
from crawler.verdict.responses import OF_A_FUNCTION

_OF_A_TEMPLATE = unverified(
    Reason.NEEDS_BUILD, "not in the sources, but its page is a template, whose program may have it"
)
_BUILT = unverified(Reason.NEEDS_BUILD, "not in the sources, but a build may write it")
_NO_INDEX = broken(Reason.NOT_FOUND, "the folder has no index.html")


class HtmlRules:
    """`SourceRules` puts these in order with its own."""

    def __init__(self, graph: LinkGraph, backend_of: Callable[[str], FolderBackend | None]) -> None:
        self._graph, self._backend_of = graph, backend_of
        self._under_a_base: dict[str, set[Node]] = {}  # by their folders' URLs
        self._links_to_many_files = cache(self._has_many_links_to_files)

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

    def under_a_base(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """A built site in `docs` may be published at `/project/`, and link to its files so."""
        backend = self._backend_of_plain(case.page) if verdict == NO_FILE else None
        if backend is None:
            return None
        if backend.folder.base not in self._under_a_base:
            self._under_a_base[backend.folder.base] = links_under_a_base(self._graph, backend)
        if case.node not in self._under_a_base[backend.folder.base]:
            return None
        return None if _was_removed(backend, backend.path_in(case.node.url)) else WORKS

    def of_an_app(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        backend = self._backend_of_plain(case.page) if verdict in (NO_FILE, _NO_INDEX) else None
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
        is_lost = names_an_image(missing) and not backend.apps.may_be_copied(missing)
        places = public_places(file, missing, manifest) if is_lost else ()
        if any(_was_removed(backend, place) for place in places):
            return REMOVED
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
        has_a_build = case.page.url in backend.built or apps.has_a_build(page)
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

    def anchor(self, page: Node, name: str, backend: FolderBackend) -> LinkVerdict | None:
        """For one that is missing on a page that no generator builds."""
        assert backend.apps
        if backend.folder.host.is_known and self._is_in_the_index_beside(page.url, name, backend):
            return WORKS
        file = backend.file_of(page.url) or ""
        has_blanks = media_of_name(file) is Media.HTML and backend.apps.has_blanks(file)
        return _OF_A_TEMPLATE if has_blanks and not self._is_served(page, backend) else None

    def _backend_of_plain(self, page: Node) -> FolderBackend | None:
        """None for a source, or for a page that a generator builds."""
        backend = None if is_source(page.result) else self._backend_of(page.url)
        return backend if backend and page.url not in backend.built else None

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


def _was_removed(backend: FolderBackend, path: str) -> bool:
    return backend.evidence is not None and backend.evidence.was_removed(path, only_lately=True)
