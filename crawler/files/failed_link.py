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
from collections.abc import Iterator

from crawler.core.verdicts import WORKS, Case, LinkVerdict, broken, unverified
from crawler.files.backend import FolderBackend
from crawler.files.generators.inference import key_of_route
from crawler.files.generators.resolution import Undecidable
from crawler.files.sources.roles import SourceRole
from crawler.model import Reason
from crawler.parse.document import Role
from crawler.rules.kinds import looks_like_download
from crawler.rules.results import is_source

REMOVED = broken(Reason.NOT_FOUND, "its file has been removed or renamed")
NO_FILE = broken(Reason.NOT_FOUND, "there is no such file")
_NO_PAGE = broken(Reason.NOT_FOUND, "no page has this address")
_UNPUBLISHED = broken(Reason.NOT_FOUND, "the file exists, but this does not lead to it once built")
_names_a_template = re.compile(r"(?i)(?:^|/)_?templates?/|[._-](?:template|tm?pl)\.\w+$").search


class FailedLink:
    """One such link on one page. `is_a_misfit` says that most links like it fail too."""

    def __init__(self, case: Case, backend: FolderBackend, *, is_a_misfit: bool) -> None:
        assert backend.evidence
        self._case, self._backend, self._evidence = case, backend, backend.evidence
        self._is_a_misfit = is_a_misfit
        self._kind = case.role & SourceRole.KINDS
        self._page = backend.folder.path_in(case.page.url)
        self._path = backend.folder.path_in(case.node.url)
        self._built = built = backend.built.get(case.page.url)
        self._link = link = (
            built.unanswered.get((case.node.url, case.role & Role.MARKED)) if built else None
        )
        resolution = link.resolution if link and case.role & SourceRole.NEEDS_BUILD else None
        self._doubt = resolution if isinstance(resolution, Undecidable) else None
        self._is_from_the_root = self._kind == SourceRole.ROOT_ROUTE
        self._written = link.written if link else self._path if self._is_from_the_root else ""

    def verdict(self, usual: LinkVerdict) -> LinkVerdict | None:
        """None if the usual verdict stands."""
        if found := self._on_another_branch():
            return found
        if self._doubt and not self._doubt.is_general:
            return _left_to_the_build(self._doubt.cause)
        if self._doubt or self._is_a_misfit:
            return self._in_doubt()
        cause = next(self._what_may_make_it(), None)
        return _left_to_the_build(cause) if cause else self._dead(usual)

    def _on_another_branch(self) -> LinkVerdict | None:
        if self._built or not self._path.startswith("../"):
            return None
        if self._evidence.is_on_another_branch(self._path):
            return WORKS
        if self._evidence.may_be_on_another_branch(self._path):
            return _left_to_the_build("it may name a branch or a tag that this clone lacks")
        return None

    # Where our rules fit.

    def _what_may_make_it(self) -> Iterator[str]:
        case, evidence, built, page = self._case, self._evidence, self._built, self._page
        # We may have missed a source's generator, or the script that copies an HTML file.
        may_be_misread = not built if is_source(case.page.result) else bool(built)
        if may_be_misread and self._is_from_the_root:
            if evidence.is_a_route_above(page, self._written):
                yield "it names a page if a folder above is a site's root"
            if not built and evidence.may_be_copied(page):
                yield "a script copies its page, perhaps into a site"
        if built:
            is_a_download = case.role & Role.PAGE and looks_like_download(case.node.url)
            may_be_written = case.role & SourceRole.INCLUDED or is_a_download
            if may_be_written and evidence.is_written_by_a_script(self._path):
                yield "a script names it, and may write it"
            return
        is_a_route_in_mdx = page.endswith(".mdx") and self._kind == SourceRole.RELATIVE_ROUTE
        if is_a_route_in_mdx and evidence.has_a_twin(self._path):
            yield "it names a page, and MDX is written for a generator"
        built_files = (each.file for each in self._backend.built.values())
        is_shown_elsewhere = _names_a_template(page) or evidence.may_be_included(page, built_files)
        if is_shown_elsewhere and not evidence.was_removed(self._path):
            yield "its file may be a template, or a part of another page"

    def _dead(self, usual: LinkVerdict) -> LinkVerdict | None:
        case = self._case
        if not case.role & SourceRole.UNPUBLISHED:
            return None
        if case.first.reason is None:
            return _UNPUBLISHED
        is_a_route = self._kind != SourceRole.FILE_NAME and not case.role & Role.EMBEDDED
        return _NO_PAGE if is_a_route and usual == NO_FILE else None

    # Where they may not.

    def _in_doubt(self) -> LinkVerdict:
        if self._is_made_a_route():
            return WORKS
        if gone := self._gone():
            return gone
        if self._has_an_inferred_file():
            return WORKS
        cause = self._doubt.cause if self._doubt else "our rules fail on most links like it"
        return _left_to_the_build(cause)

    def _is_made_a_route(self) -> bool:
        """A plugin turns the name of a file beside the page into that file's route."""
        is_a_name = self._is_a_misfit and self._kind == SourceRole.FILE_NAME
        return is_a_name and self._evidence.lies_beside(self._page, self._written)

    def _gone(self) -> LinkVerdict | None:
        """The first two rules, which hold under any generator."""
        role, evidence, built = self._case.role, self._evidence, self._built
        if self._starts_from_another_page():
            return None
        has_a_cause = bool(self._doubt and built and built.generator.published)
        was_removed = evidence.was_removed(self._path, only_lately=has_a_cause)
        # HTML may stand in a template's block, which only shows it as an example.
        is_a_name = self._kind == SourceRole.FILE_NAME and not role & SourceRole.RAW
        if not (was_removed or (is_a_name and evidence.names_no_file(self._path))):
            return None
        if self._link and evidence.is_mapped_elsewhere(self._written):
            return _left_to_the_build("a script maps it to another address")
        if self._is_from_the_root and self._backend.folder.has_a_rule_for(self._written):
            return _left_to_the_build("its host has a rule for it")
        return REMOVED if was_removed else NO_FILE

    def _starts_from_another_page(self) -> bool:
        """A part's link does, unless it named a file that has just been removed."""
        if self._is_from_the_root or not (self._built and self._built.is_a_part):
            return False
        is_by_name = self._case.role & SourceRole.BY_NAME
        return not (is_by_name and self._evidence.was_removed(self._path, only_lately=True))

    def _has_an_inferred_file(self) -> bool:
        if self._built and self._link and self._is_from_the_root:
            routes = self._built.generator.inferred
            if routes.files_at(key_of_route(self._written), routes.pairs_on(self._built.file)):
                return True
        is_embedded = self._is_a_misfit and bool(self._case.role & Role.EMBEDDED)
        return is_embedded and self._evidence.lies_above(self._page, self._written)


def _left_to_the_build(cause: str) -> LinkVerdict:
    return unverified(Reason.NEEDS_BUILD, f"not in the sources, but {cause}")
