"""The verdict on a source's link that our idea of its generator cannot resolve.

That idea is only a hypothesis, and the project's own links test it. The first of these decides:

1. git's history shows that its file was removed, so it is broken.
2. It names a source or a picture in a folder that exists, so it is broken.
3. Most links of its kind in its section fail too, so our rules are wrong, and it is in doubt.
4. Nothing in the project could make its page, so it is broken.
5. Something could, so it is in doubt.

For a link in doubt, we try the routes that were inferred from the site's other links. If one leads
to a file, the link works. Otherwise it is left to the build, with the reason.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from crawler.core.graph import LinkGraph, Node
from crawler.core.verdicts import WORKS, Case, LinkVerdict, broken, unverified
from crawler.files.backend import FolderBackend
from crawler.files.generators.generator import Generator
from crawler.files.generators.inference import WHOLESALE, is_wholesale, key_of_route
from crawler.files.generators.resolution import Undecidable
from crawler.files.project import folders_above
from crawler.files.sources.roles import SourceRole
from crawler.model import Reason
from crawler.parse.document import Role
from crawler.rules.kinds import looks_like_download
from crawler.rules.results import has_failed, is_source

REMOVED = broken(Reason.NOT_FOUND, "its file has been removed or renamed")
NO_FILE = broken(Reason.NOT_FOUND, "there is no such file")
_NO_PAGE = broken(Reason.NOT_FOUND, "no page has this address")
_UNPUBLISHED = broken(Reason.NOT_FOUND, "the file exists, but this does not lead to it once built")
_names_a_template = re.compile(r"(?i)(?:^|/)_?templates?/|[._-](?:template|tm?pl)\.\w+$").search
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
        kind, evidence = case.role & SourceRole.KINDS, self._backend.evidence
        if not (kind and evidence and self._fails(case.node, case.role)):
            return None
        built, path = (
            self._backend.built.get(case.page.url),
            self._backend.folder.path_in(case.node.url),
        )
        link = built.unanswered.get((case.node.url, case.role & Role.MARKED)) if built else None
        doubt = link.resolution if link and case.role & SourceRole.NEEDS_BUILD else None
        doubt = doubt if isinstance(doubt, Undecidable) else None
        if not built and path.startswith("../"):
            if evidence.is_on_another_branch(path):
                return WORKS
            if evidence.may_be_on_another_branch(path):
                return _left_to_the_build("it may name a branch or a tag that this clone lacks")
        if doubt and not doubt.is_general:
            return _left_to_the_build(doubt.cause)
        is_navigation = case.page in self._graph.seed_lists  # which has been tested already
        is_a_misfit = not is_navigation and not self._misfits.keys().isdisjoint(
            self._sections_of(case.page, kind)
        )
        written = link.written if link else path if kind == SourceRole.ROOT_ROUTE else ""
        page = self._backend.folder.path_in(case.page.url)
        if not (doubt or is_a_misfit):
            # We may have missed a source's generator, or the script that copies an HTML file.
            may_be_misread = not built if is_source(case.page.result) else bool(built)
            may_have_another_root = may_be_misread and kind == SourceRole.ROOT_ROUTE
            if may_have_another_root and evidence.is_a_route_above(page, written):
                return _left_to_the_build("it names a page if a folder above is a site's root")
            is_in_mdx = not built and page.endswith(".mdx") and kind == SourceRole.RELATIVE_ROUTE
            if is_in_mdx and evidence.has_a_twin(path):
                return _left_to_the_build("it names a page, and MDX is written for a generator")
            if may_have_another_root and not built and evidence.may_be_copied(page):
                return _left_to_the_build("a script copies its page, perhaps into a site")
            is_a_download = case.role & Role.PAGE and looks_like_download(case.node.url)
            may_be_written = case.role & SourceRole.INCLUDED or is_a_download
            if built and may_be_written and evidence.is_written_by_a_script(path):
                return _left_to_the_build("a script names it, and may write it")
            if not built and self._is_shown_elsewhere(page) and not evidence.was_removed(path):
                return _left_to_the_build("its file may be a template, or a part of another page")
            return self._dead(case, kind, verdict)
        if is_a_misfit and kind == SourceRole.FILE_NAME and evidence.lies_beside(page, written):
            return WORKS  # a plugin turns such names into routes
        is_a_part = built is not None and built.is_a_part
        if case.role & SourceRole.BY_NAME and evidence.was_removed(path, only_lately=True):
            is_a_part = False  # it named that file, whichever page showed it
        if not (is_a_part and kind != SourceRole.ROOT_ROUTE):
            has_a_cause = bool(doubt and built and built.generator.published)
            was_removed = evidence.was_removed(path, only_lately=has_a_cause)
            # HTML may stand in a template's block, which only shows it as an example.
            is_a_name = kind == SourceRole.FILE_NAME and not case.role & SourceRole.RAW
            if was_removed or (is_a_name and evidence.names_no_file(path)):
                if link and evidence.is_mapped_elsewhere(link.written):
                    return _left_to_the_build("a script maps it to another address")
                if kind == SourceRole.ROOT_ROUTE and self._backend.folder.has_a_rule_for(written):
                    return _left_to_the_build("its host has a rule for it")
                return REMOVED if was_removed else NO_FILE
        if built and link and kind == SourceRole.ROOT_ROUTE:
            routes = built.generator.inferred
            if routes.files_at(key_of_route(link.written), routes.pairs_on(built.file)):
                return WORKS
        if is_a_misfit and case.role & Role.EMBEDDED and evidence.lies_above(page, written):
            return WORKS
        return _left_to_the_build(doubt.cause if doubt else "our rules fail on most links like it")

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

    def _is_shown_elsewhere(self, page: str) -> bool:
        assert self._backend.evidence
        built = (each.file for each in self._backend.built.values())
        return bool(_names_a_template(page)) or self._backend.evidence.may_be_included(page, built)

    def _dead(self, case: Case, kind: int, verdict: LinkVerdict) -> LinkVerdict | None:
        if not case.role & SourceRole.UNPUBLISHED:
            return None
        if case.first.reason is None:
            return _UNPUBLISHED
        is_a_route = kind != SourceRole.FILE_NAME and not case.role & Role.EMBEDDED
        return _NO_PAGE if is_a_route and verdict == NO_FILE else None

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


def _left_to_the_build(cause: str) -> LinkVerdict:
    return unverified(Reason.NEEDS_BUILD, f"not in the sources, but {cause}")
