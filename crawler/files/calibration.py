"""Testing our idea of a generator against the project's own links, section by section."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from crawler.core.graph import LinkGraph, Node
from crawler.core.verdicts import Case, LinkVerdict
from crawler.files.backend import FolderBackend
from crawler.files.failed_link import FailedLink
from crawler.files.generators.generator import Generator
from crawler.files.generators.inference import WHOLESALE, is_wholesale
from crawler.files.project import folders_above
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role
from crawler.rules.results import has_failed

_KINDS = {
    SourceRole.FILE_NAME: "by a file's name",
    SourceRole.ROOT_ROUTE: "from the root",
    SourceRole.RELATIVE_ROUTE: "by a relative route",
}


class _Section(NamedTuple):
    """The links of one kind on the pages in and under a folder."""

    generator: Generator | None  # None for GitHub
    folder: str
    kind: int


class Calibration:
    """For one folder of sources."""

    def __init__(self, graph: LinkGraph, backend: FolderBackend) -> None:
        self._graph, self._backend, self._base = graph, backend, backend.folder.base

    def verdict(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """For a link on one of this folder's pages."""
        kind = case.role & SourceRole.KINDS
        if not (kind and self._backend.evidence and self._fails(case.node, case.role)):
            return None
        is_navigation = case.page in self._graph.seed_lists  # which has been tested already
        sections = () if is_navigation else self._sections_of(case.page, kind)
        is_a_misfit = not self._misfits.keys().isdisjoint(sections)
        return FailedLink(case, self._backend, is_a_misfit=is_a_misfit).verdict(verdict)

    def notes(self) -> Iterator[str]:
        """One for each outermost section in which the rules do not fit."""
        for section, (failed, count) in self._misfits.items():
            generator, folder, kind = section
            outer = (section._replace(folder=each) for each in folders_above(folder) if folder)
            if self._misfits.keys().isdisjoint(outer):
                rules = f"our rules for {generator.name}" if generator else "GitHub's rules"
                yield (
                    f"{rules} do not fit {folder or 'the project'}: they fail on {failed:,} of"
                    f" {count:,} links {_KINDS[kind]}, so those are not called broken"
                )

    def _fails(self, node: Node, role: int) -> bool:
        result = self._graph.end_of(node).result
        is_missing = result is not None and has_failed(result) and result.status == 404
        return bool(role & Role.MARKED) or (is_missing and node.url.startswith(self._base))

    def _sections_of(self, page: Node, kind: int) -> Iterator[_Section]:
        built = self._backend.built.get(page.url)
        for folder in folders_above(self._backend.folder.path_in(page.url)):
            yield _Section(built.generator if built else None, folder, kind)

    def _links(self) -> Iterator[tuple[Node, int, list[int]]]:
        """Those of this folder's pages, by role, but for the ones that a setting explains."""
        for number, links in self._graph.store.all_links():
            page = self._graph.nodes[number]
            for role, targets in links.targets.items():
                is_a_test = role & SourceRole.KINDS and not role & SourceRole.NEEDS_BUILD
                if is_a_test and page.searched and page.url.startswith(self._base):
                    yield page, role, targets

    @cached_property
    def _misfits(self) -> dict[_Section, tuple[int, int]]:
        """With how many distinct links fail there, and how many there are."""
        if sum(self._fails(node, node.roles) for node in self._graph.nodes) < WHOLESALE:
            return {}  # as is usual, which spares going through every link
        failing, working = (defaultdict[_Section, set[int]](set) for _ in range(2))
        for page, role, targets in self._links():
            kind = role & SourceRole.KINDS
            failed = {target for target in targets if self._fails(self._graph.nodes[target], role)}
            worked = set(targets) - failed
            if kind == SourceRole.FILE_NAME and page.url not in self._backend.built:
                # GitHub's rule for these is certain. Those that work speak for its other rules.
                kind, failed = SourceRole.RELATIVE_ROUTE, set()
            for section in self._sections_of(page, kind):
                failing[section] |= failed
                working[section] |= worked
        counts = {section: (len(failing[section]), len(working[section])) for section in failing}
        return {
            section: (failed, failed + worked)
            for section, (failed, worked) in counts.items()
            if is_wholesale(failed, worked)
        }
