"""A README at the top that is a symlink. GitHub shows its target, but with links from the top."""

import posixpath
from typing import Self

from crawler.core.graph import LinkGraph, Node
from crawler.core.verdicts import WORKS, Case, LinkVerdict, broken
from crawler.files.backend import FolderBackend
from crawler.files.failed_link import NO_FILE
from crawler.files.folder import Folder
from crawler.files.sources.roles import SourceRole
from crawler.model import Reason

_RELATIVE = SourceRole.FILE_NAME | SourceRole.RELATIVE_ROUTE
_NOT_FROM_THE_TOP = broken(
    Reason.NOT_FOUND, "it leads nowhere on the front page, whose README is a symlink to this file"
)


class FrontPage:
    """Judges the relative links of that README as the visitors of the front page meet them."""

    def __init__(self, graph: LinkGraph, folder: Folder, readme: Node) -> None:
        self._folder, self._readme = folder, readme
        targets = graph.targets_of(readme, _RELATIVE)
        self._targets = {node for node in targets if node.url.startswith(folder.base)}

    @classmethod
    def of(cls, graph: LinkGraph, backend: FolderBackend) -> Self | None:
        """None unless the README lies in another folder, and no generator builds it."""
        folder = backend.folder
        url = folder.readme_of(()) if backend.is_repository and folder.has_sources else None
        if url is None or url in backend.built or url not in graph.by_url:
            return None
        return cls(graph, folder, graph.by_url[url]) if "/" in folder.path_in(url) else None

    def links_to(self, node: Node) -> bool:
        return node in self._targets

    def verdict(self, case: Case, verdict: LinkVerdict) -> LinkVerdict | None:
        if case.page is not self._readme or not (
            case.role & _RELATIVE and self.links_to(case.node)
        ):
            return None
        here = posixpath.dirname(self._folder.path_in(case.page.url))
        as_written = posixpath.relpath(f"/{self._folder.path_in(case.node.url)}", f"/{here}")
        if self._folder.tree.find(tuple(as_written.split("/"))):
            return WORKS if verdict == NO_FILE else None
        return _NOT_FROM_THE_TOP if verdict == WORKS else None
