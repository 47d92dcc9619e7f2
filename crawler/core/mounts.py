"""URLs that something else than the network answers, such as a folder of files."""

from collections.abc import Awaitable, Set
from typing import NamedTuple, Protocol

from crawler.core.jobs import Job, Response
from crawler.parse.document import Body, Document, Occurrence, ParseOptions
from crawler.rules.media import Media


class Backend(Protocol):
    """A `Transport` that also reads its own documents, since it may have formats of its own.

    It has finitely many URLs, so it holds no traps, and its answers are never cached.
    """

    async def send(self, job: Job) -> Response: ...

    def options_for(self, url: str, media: Media, usual: ParseOptions) -> ParseOptions:
        """How one of its documents is read."""

    def scan(self, body: Body, options: ParseOptions) -> Awaitable[Document]: ...

    def locate(
        self, body: Body, options: ParseOptions, wanted: Set[str] | None
    ) -> Awaitable[list[Occurrence]]: ...

    def links_in(self, body: Body, options: ParseOptions) -> list[Occurrence]:
        """What `locate` gives for every link, but read in this process."""


class Mount(NamedTuple):
    """A backend, and the URL under which it answers."""

    url: str
    backend: Backend
    searched: frozenset[str] | None = None  # the pages whose links are checked; None for all
    skipped: frozenset[str] = frozenset()  # pages that are only targets
    label: str = ""  # stands for the origin in reports, if that is of our making
    inferred: bool = False  # its URL was worked out, and not given
