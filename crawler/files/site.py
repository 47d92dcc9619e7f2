"""A site of which some or all is files."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Self

from crawler import urls
from crawler.core.graph import LinkGraph
from crawler.core.mounts import Mount
from crawler.core.site import Site
from crawler.core.verdicts import Rules
from crawler.files.backend import FolderBackend
from crawler.files.calibration import Calibration
from crawler.files.dead_rules import only_in_a_rule
from crawler.files.folder import Folder
from crawler.files.front_page import FrontPage
from crawler.files.git.published import PublishedTree
from crawler.files.git.repository import Repositories
from crawler.files.page_parts import PageParts
from crawler.files.sources.dialects import BuiltPage
from crawler.files.tree import FileTree
from crawler.files.verdicts import SourceRules
from crawler.system import git

_MANIFESTS = ("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml")


@dataclass(frozen=True)
class FileSite(Site):
    """A `Site` with the folders that are mounted in it, and what git knows of them."""

    backends: Mapping[str, FolderBackend] = field(default_factory=dict)  # by their mounts' URLs
    repositories: Repositories = field(default_factory=Repositories)
    stands_for: Mapping[Path, Path] = field(default_factory=dict)  # a revision's copy, the checkout
    contested: tuple[str, ...] = ()  # public addresses that two folders seem to have
    rule_files: Mapping[str, str] = field(default_factory=dict)  # of hosts, by their seeds' URLs

    @classmethod
    def of(cls, site: Site) -> Self:
        if isinstance(site, cls):
            return site
        return cls(**{each.name: getattr(site, each.name) for each in fields(site)})

    @cached_property
    def folders(self) -> dict[str, Folder]:
        return {url: backend.folder for url, backend in self.backends.items()}

    def with_mount(self, mount: Mount, backend: FolderBackend) -> Self:
        backends = {**self.backends, mount.url: backend}
        return replace(self, scope=self.scope.with_mount(mount), backends=backends)

    def backend_of(self, url: str) -> FolderBackend | None:
        mount = self.scope.mount_of(url)
        return self.backends[mount.url] if mount else None

    def folder_of(self, url: str) -> Folder | None:
        backend = self.backend_of(url)
        return backend.folder if backend else None

    def built_page(self, url: str) -> BuiltPage | None:
        """None unless a generator builds the file at this URL."""
        backend = self.backend_of(url)
        return backend.built.get(url) if backend else None

    def published_tree_at(self, folder: Path) -> FileTree:
        """For sources, whose readers see only what git has."""
        repository = self.repositories.of(folder)
        is_kept = repository and not repository.refusal and not repository.ignores(folder)
        return PublishedTree(folder, repository) if repository and is_kept else self.tree_at(folder)

    def tree_at(self, folder: Path) -> FileTree:
        """What git ignores was made on this machine, so only there may symlinks lead anywhere."""
        is_ignored = self.repositories.ignores(folder)
        return FileTree(folder, None if is_ignored else git.root_of(folder))

    # What every site is asked.

    def rules_for(self, graph: LinkGraph) -> list[Rules]:
        own = [SourceRules(graph, self.scope, self.backend_of).rules()] if self.backends else []
        if self.backends:
            own.append(Rules(on_link=[PageParts(graph, self.folder_of).verdict]))
        if self.rule_files:
            own.append(Rules(on_link=[partial(only_in_a_rule, self.rule_files)]))
        for backend in self.backends.values():
            if front_page := FrontPage.of(graph, backend):
                own.append(Rules(on_link=[front_page.verdict], suspects=[front_page.links_to]))
        return own + super().rules_for(graph)

    def notes_on(self, graph: LinkGraph) -> list[str]:
        sources = (backend for backend in self.backends.values() if backend.evidence)
        return [note for backend in sources for note in Calibration(graph, backend).notes()]

    def has_a_server(self, url: str) -> bool:
        backend = self.backend_of(url)
        return not (backend and backend.is_in_a_project)

    def file_of(self, url: str) -> str | None:
        folder = self.folder_of(url)
        parts = folder.file_of(url) if folder else None
        if not (folder and parts):
            return self.rule_files.get(url)
        return printable_path(folder.tree.path_of(parts))

    def package_of(self, url: str) -> str:
        folder, inner = self.folder_of(url), urls.folder_of(url.partition("?")[0])
        while folder and len(inner) > len(folder.base):
            if any(folder.find(inner + name) for name in _MANIFESTS):
                return inner
            inner = urls.folder_of(inner[:-1])
        return ""

    def as_published(self, url: str) -> str:
        folder = self.folder_of(url)
        return url.removesuffix(".html") if folder and folder.clean_urls else url

    def as_linked_from(self, page: str, url: str) -> str | None:
        backend = self.backend_of(page)
        roots = backend.site_roots if backend and not backend.built.get(page) else ()
        root = next(filter(page.startswith, roots), None)
        if not (backend and root and url.startswith(backend.folder.base)):
            return url
        # Reports show that origin's paths as they are, without a published folder's name.
        base = f"{urls.FOLDER_ORIGIN}/" if backend.top else backend.folder.base
        return base + url.removeprefix(root) if url.startswith(root) else None

    def known_urls(self) -> Iterator[str]:
        return (url for folder in self.folders.values() for url in folder.urls())

    def whole_folders(self) -> Iterator[str]:
        for folder in self.folders.values():
            root = folder.tree.root.resolve()
            for target in (path.resolve() for path in self.targets if path.is_dir()):
                if target.is_relative_to(root):
                    yield folder.url_of(target.relative_to(root).parts, is_folder=True)


def printable_path(path: str) -> str:
    """A name that is not UTF-8 on the disk gets a replacement character."""
    return path if path.isascii() else os.fsencode(path).decode(errors="replace")
