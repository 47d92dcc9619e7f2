"""What is known of a site before it is crawled."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple, Protocol

from crawler import urls
from crawler.core.graph import LinkGraph
from crawler.core.jobs import Response
from crawler.core.revisit import Revisit
from crawler.core.scope import Scope
from crawler.core.verdicts import Rules
from crawler.parse.document import Links, Occurrence, Role
from crawler.rules.probe_paths import ProbePlace
from crawler.rules.results import Result


class Seeds(NamedTuple):
    """Links that stand on no page: a sitemap's, a folder's files or the user's own."""

    url: str | None
    links: Links
    occurrences: Sequence[Occurrence] = ()
    as_written: Mapping[str, str] = {}  # by URL, a spelling to try if the URL fails

    def listed(self) -> list[str]:
        """The pages, if these are a sitemap's."""
        return self.links.by_role().get(Role.LISTED, [])


class SessionState(Protocol):
    """How the login has fared."""

    problem: str  # why the session could not be renewed

    @property
    def may_have_no_effect(self) -> bool: ...


@dataclass(frozen=True)
class Site:
    """What a start gives to the crawl and the report. A site with files overrides the methods."""

    scope: Scope
    origin: str = ""  # where the first start landed
    section: str | None = None  # the path that is crawled, if it is not the whole site
    start_pages: Mapping[str, Response] = field(default_factory=dict)  # with the redirects to them
    # The answers to the probe of each top folder, with the redirects on the way.
    probes: Mapping[ProbePlace, list[tuple[str, Response]]] = field(default_factory=dict)
    scripted_links: Sequence[str] = ()  # those that the start pages' scripts write
    seeds: Sequence[Seeds] = ()
    # These are asked for once the crawl is over, and the links on their pages are not followed.
    last_seeds: Links | None = None
    # It returns the site with its sitemaps' seeds. The crawl can begin without those.
    add_sitemaps: "Callable[[Site], Awaitable[Site]] | None" = None
    failed_sitemaps: Mapping[str, Result] = field(default_factory=dict)
    targets: Sequence[Path] = ()  # the paths that the user named
    used_globs: frozenset[str] = frozenset()  # those of `--skip` that matched
    lists: Mapping[str, str] = field(default_factory=dict)  # their files, by their seeds' URLs
    # Each makes verdict rules that follow the usual ones.
    more_rules: Sequence[Callable[[LinkGraph], Rules]] = ()
    excused: frozenset[str] = frozenset()  # pages that may be unreadable, as they were before
    session: SessionState | None = None
    revisit: Revisit | None = None
    problems: Sequence[str] = ()
    notes: Sequence[str] = ()
    not_checked: Mapping[str, int] = field(default_factory=dict)

    @property
    def is_partly_read(self) -> bool:
        """Whether the crawl takes the links of only some pages, as a recheck does."""
        return self.revisit is not None and self.revisit.pages is not None

    async def whole(self) -> "Site":
        """The site with its sitemaps, which are read now if they have not been."""
        return (
            await self.add_sitemaps(replace(self, add_sitemaps=None)) if self.add_sitemaps else self
        )

    def rules_for(self, graph: LinkGraph) -> list[Rules]:
        """The verdict rules that this site adds to the usual ones."""
        return [make(graph) for make in self.more_rules]

    def notes_on(self, graph: LinkGraph) -> list[str]:
        """What those rules have to say of the crawl as a whole."""
        return []

    def has_a_server(self, url: str) -> bool:
        """Whether the status of an answer means anything, as it does not for a repository."""
        return True

    def file_of(self, url: str) -> str | None:
        """The path of the file that a person would open for a page."""
        return self.lists.get(url)

    def package_of(self, url: str) -> str:
        """The URL of the package that a page belongs to, where a site holds several."""
        return ""

    def as_published(self, url: str) -> str:
        """A page's address as visitors see it."""
        return url

    def as_linked_from(self, page: str, url: str) -> str | None:
        """The address that an HTML page's link from the root needs, or None if there is none."""
        return url

    def known_urls(self) -> Iterable[str]:
        """The URLs that are known to exist without a request."""
        passed = self.revisit.passed if self.revisit else ()
        return (
            url for url in passed if urls.is_web(url) and "#" not in url and self.scope.owns(url)
        )

    def whole_folders(self) -> Iterable[str]:
        """The URLs under which the seeds name every page."""
        return ()
