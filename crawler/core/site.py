"""What is known of a site before it is crawled."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from crawler.core.jobs import Answer
from crawler.core.scope import Scope
from crawler.coverage import Address
from crawler.fetch import Client
from crawler.fetch.session import Session
from crawler.files.folder import Folder
from crawler.files.git.published import PublishedTree
from crawler.files.git.repository import Repositories
from crawler.files.tree import FileTree
from crawler.parse.document import Links, Occurrence
from crawler.rules.results import Result
from crawler.system import git
from crawler.verdict.responses import LinkVerdict


class Seeds(NamedTuple):
    """Links that stand on no page: a sitemap's, a folder's files or the user's own."""

    url: str | None
    links: Links
    occurrences: Sequence[Occurrence] = ()
    as_written: Mapping[str, str] = {}  # by URL, a spelling to try if the URL fails


@dataclass(frozen=True)
class Site:
    scope: Scope
    origin: str = ""  # where the first start landed
    section: str | None = None  # the path that is crawled, if it is not the whole site
    start_pages: Mapping[str, Answer] = field(default_factory=dict)  # with the redirects to them
    seeds: Sequence[Seeds] = ()
    # These are asked for once the crawl is over, and the links on their pages are not followed.
    last_seeds: Links | None = None
    failed_sitemaps: Mapping[str, Result] = field(default_factory=dict)
    folders: Mapping[str, Folder] = field(default_factory=dict)  # by the URL of their mount
    targets: Sequence[Path] = ()  # the files and folders that the user named
    repositories: Repositories = field(default_factory=Repositories)
    stands_for: Mapping[Path, Path] = field(default_factory=dict)  # a revision's copy, the checkout
    used_globs: frozenset[str] = frozenset()  # those of `--skip` that matched a file
    lists: Mapping[str, str] = field(default_factory=dict)  # their files, by their seeds' URLs
    former: Mapping[str, Address] = field(default_factory=dict)  # old pages, by their URLs here
    # The rulings on those of them that answer, but not with a page of their own.
    stand_ins: Mapping[str, LinkVerdict] = field(default_factory=dict)
    session: Session | None = None
    problems: Sequence[str] = ()
    notes: Sequence[str] = ()
    not_checked: Mapping[str, int] = field(default_factory=dict)

    def client(self, client: Client) -> Client:
        return client.within(self.scope, self.folders, self.session)

    def published_tree_at(self, folder: Path) -> FileTree:
        """For sources, whose readers see only what git has."""
        repository = self.repositories.of(folder)
        is_kept = repository and not repository.refusal and not repository.ignores(folder)
        return PublishedTree(folder, repository) if repository and is_kept else self.tree_at(folder)

    def tree_at(self, folder: Path) -> FileTree:
        """What git ignores was made on this machine, so only there may symlinks lead anywhere."""
        is_ignored = self.repositories.ignores(folder)
        return FileTree(folder, None if is_ignored else git.root_of(folder))

    def folder_of(self, url: str) -> Folder | None:
        mount = self.scope.mount_of(url)
        return self.folders[mount.url] if mount else None


class Start(Protocol):
    @property
    def names(self) -> tuple[str, ...]:
        """As the report gives them."""

    @property
    def urls(self) -> tuple[str, ...]:
        """Those that get the user's credentials."""

    @property
    def identity(self) -> tuple[str, ...]:
        """What tells it from other starts, wherever the audit is run from."""

    async def open(self, client: Client) -> Site: ...


class StartError(Exception):
    """Something that the audit rests on could not be read. The message says why."""
