"""One request, and what came of it."""

from collections.abc import Mapping
from enum import Enum, IntEnum, auto
from typing import NamedTuple, Protocol

from crawler.parse.document import Document, InFile
from crawler.rules.media import Media
from crawler.rules.results import Result


class Need(IntEnum):
    """How much of a URL to read. Each includes those before it. Cache files hold these values."""

    NOTHING = 0
    STATUS = 1
    ANCHORS = 2
    LINKS = 3
    DIGEST = 4  # a hash of the body too
    BODY = 5  # the body as it is, unparsed

    def parses(self, media: Media, *, pdf: bool) -> bool:
        if self is Need.BODY or not media.is_readable:
            return False
        if not media.has_links:
            return self is Need.ANCHORS or self is Need.DIGEST
        if not media.has_anchors:
            return self >= Need.LINKS and (pdf or media is not Media.PDF)
        return self >= Need.ANCHORS


class Purpose(Enum):
    """Why a request is made, which decides whether it may be cached, looked up or sent again."""

    LINK = auto()
    START = auto()  # a start page, or a redirect on the way to one
    SECOND_TRY = auto()  # a link whose first answer is in doubt, so the cache may not give it
    FOLLOW_BACK = auto()  # a link that redirects in a loop, which cookies may end
    CATCH_ALL = auto()  # a link whose redirect is known, to see if a made-up sibling shares it
    REPEAT = auto()  # a page again, to compare with what it or another spelling of it gave
    PROBE = auto()  # a path that should not exist
    OUTAGE_CHECK = auto()  # the start page, to see whether the whole site is failing
    SIGN_IN = auto()  # it carries a password, so it is never sent twice
    QUERY = auto()  # a POST that only reads, so it may be sent again
    SUPPORT = auto()  # anything else that is no link: robots.txt, a sitemap, a script's request


class Isolation(Enum):
    """How a retry rules out that our own connections caused a failure."""

    NONE = auto()
    NEW_CONNECTION = auto()
    ALONE = auto()  # a new connection, with no other request to its host beside it


class Attempt(NamedTuple):
    """How a job is tried this time."""

    method: str = "GET"
    number: int = 0
    isolation: Isolation = Isolation.NONE
    timeouts: int = 0  # of the attempts before it


GET, HEAD = Attempt("GET"), Attempt("HEAD")


class Job(NamedTuple):
    """A URL to ask for, and how much of it to read."""

    url: str
    need: Need
    purpose: Purpose = Purpose.LINK
    attempt: Attempt = GET
    headers: Mapping[str, str] = {}
    data: bytes | None = None
    spelling: str = ""  # what to send in place of `url`, with parameters that `url` leaves out
    anonymous: bool = False  # it is sent without the login
    with_fingerprint: bool = False  # of its text, which the parser otherwise decides on
    is_hop: bool = False  # only redirects lead to it
    was_looked_up: bool = False
    known: Result | None = None  # what a look-up said, or the redirect that needs a probe
    ticket: int = 0  # of the crawl that it belongs to, where several share a frontier

    def for_the_page(self, otherwise: Result | None = None) -> "Retry":
        """Queue the job for its own URL, since a look-up could not settle it.

        `otherwise` becomes the answer if that URL gives none either.
        """
        return Retry(self._replace(was_looked_up=True, known=otherwise), first=False)


class Retry(NamedTuple):
    """A job that goes back to the frontier, so that no worker sleeps while it waits."""

    job: Job
    delay: float = 0
    first: bool = True  # it goes before the host's other jobs


class Response(NamedTuple):
    """What came of a job. The parsing layer turns its `content` into a `document`."""

    result: Result
    document: Document | None = None
    content: bytes | InFile | None = None  # None if the body was not read, or has been parsed
    headers: Mapping[str, str] = {}
    start: str = ""  # the first part of another site's page, or of a probe's error page
    is_cached: bool = False

    @property
    def body(self) -> bytes:
        """The content, for a job that asked for `Need.BODY`. It is empty if there is none."""
        return self.content if isinstance(self.content, bytes) else b""


class Transport(Protocol):
    """Where answers come from: the network, a folder, or a layer around another transport."""

    async def send(self, job: Job) -> Response | Retry:
        """Make one attempt. It raises for no fault of the site."""
