"""The verdicts on links in sources, where the generator or an include has a say."""

from collections.abc import Callable

from crawler import urls
from crawler.core.graph import LinkGraph
from crawler.core.scope import Scope
from crawler.core.verdicts import (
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
from crawler.files.calibration import Calibration
from crawler.files.failed_link import NO_FILE
from crawler.files.html_rules import HtmlRules
from crawler.files.includes import Includes
from crawler.files.sources.dialects import BuiltPage
from crawler.files.sources.roles import SourceRole
from crawler.model import Reason, Verdict
from crawler.parse.document import Role
from crawler.rules.results import Reply

_INCLUDED = unverified(Reason.NEEDS_BUILD, "it may start from a page that includes this one")
_MAPPED = unverified(Reason.NEEDS_BUILD, "no heading has it, but a script maps it to another one")
_SCRIPTED = unverified(Reason.NEEDS_BUILD, "no heading has it, but a script writes such a heading")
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
        self._html = HtmlRules(graph, backend_of)

    def rules(self) -> Rules:
        return Rules(
            on_url=[self.reference, self.missing_file],
            on_content=[self._html.folder_without_an_index],
            on_link=[
                self._html.under_a_base,
                self.unresolved,
                self.moved_by_an_include,
                self._html.of_an_app,
                self._html.compiled,
                self._html.left_to_a_build,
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

    def missing_file(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """No server has answered for a repository, so there is no status to speak of."""
        end = self._graph.end_of(case.node)
        backend = self._backend_of(end.url) if end.result == Reply(404) else None
        is_missing = backend and backend.is_in_a_project and verdict.level is Verdict.BROKEN
        return NO_FILE if is_missing else None

    def unresolved(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        backend = self._backend_of(case.page.url) if case.role & SourceRole.KINDS else None
        if backend is None or (verdict is WORKS and not case.role & Role.MARKED):
            return None
        if backend.folder.base not in self._calibrations:
            self._calibrations[backend.folder.base] = Calibration(self._graph, backend)
        return self._calibrations[backend.folder.base].verdict(case, verdict)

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
            return self._html.anchor(self._graph.by_url[end], name, backend)
        if backend.evidence.is_a_mapped_anchor(name):
            return _MAPPED
        is_open = not backend.built[end].is_understood
        return _SCRIPTED if is_open and backend.evidence.is_a_scripted_heading(name) else None

    def _built_page(self, url: str) -> BuiltPage | None:
        backend = self._backend_of(url)
        return backend.built.get(url) if backend else None
