"""Pieces of HTML, such as a footer, that a script puts into pages. Their links start from there."""

import contextlib
import posixpath
import re
from collections.abc import Callable
from functools import cache, cached_property
from urllib.parse import unquote

from crawler import urls
from crawler.core.graph import LinkGraph, Node
from crawler.core.verdicts import WORKS, Case, LinkVerdict
from crawler.files.folder import INDEXES, Folder
from crawler.model import Reason, Verdict
from crawler.parse.decode import decode
from crawler.parse.document import Role
from crawler.rules.media import Media

is_a_whole_page = re.compile(r"<(?:!doctype|html|head|body|title)\b", re.IGNORECASE).search


class PageParts:
    """A part is a file that no visitor is sent to, and that has no frame of its own."""

    def __init__(self, graph: LinkGraph, folder_of: Callable[[str], Folder | None]) -> None:
        self._graph, self._folder_of = graph, folder_of
        self._is_a_part = cache(self._lacks_a_frame)

    def verdict(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        """A part's link works if it would on a page in one of the folders above."""
        folder = self._folder_of(case.page.url) if verdict.level is Verdict.BROKEN else None
        if folder is None or not self._is_a_part(case.page) or case.page.number in self._visited:
            return None
        page, _, name = case.node.url.partition("#")
        if verdict.reason is Reason.MISSING_ANCHOR:
            return WORKS if page == case.page.url and unquote(name) in self._all_anchors else None
        here = urls.folder_of(case.page.url)
        if verdict.reason is not Reason.NOT_FOUND or not page.startswith(here):
            return None
        way, above = page.removeprefix(here), folder.path_in(here)
        while above:
            above = posixpath.dirname(above)
            if folder.file_of(folder.base + posixpath.join(above, way)):
                return WORKS
        return None

    def _lacks_a_frame(self, page: Node) -> bool:
        folder = self._folder_of(page.url)
        assert folder
        body, file = folder.body_of(page.url), folder.file_of(page.url)
        if body and file and body.media is Media.HTML and file[-1] not in INDEXES:
            with contextlib.suppress(OSError):
                return not is_a_whole_page(decode(body)[1])
        return False

    @cached_property
    def _visited(self) -> set[int]:
        """The numbers of the pages to which another page sends its visitors."""
        return {
            target
            for page, links in self._graph.store.all_links()
            for role, targets in links.targets.items()
            for target in targets
            if role & Role.PAGE and target != page
        }

    @cached_property
    def _all_anchors(self) -> set[str]:
        return {name for _, anchors in self._graph.store.all_anchors() for name in anchors.ids}
