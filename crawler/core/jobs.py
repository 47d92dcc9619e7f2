"""One request, and what came of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import NamedTuple, Protocol

from crawler.core.scope import Scope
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
    LINK = auto()
    START = auto()  # a start page, or a redirect on the way to one
    RECHECK = auto()  # a link whose first answer is in doubt, so the cache may not give it
    FOLLOW_BACK = auto()  # a link that redirects in a loop, which cookies may end
    CATCH_ALL = auto()  # a link whose redirect is known, to see if a made-up sibling shares it
    REPEAT = auto()  # a page again, to compare with what it or another spelling of it gave
    PROBE = auto()  # a path that should not exist
    OUTAGE_CHECK = auto()  # the start page, to see whether the whole site is failing
    SIGN_IN = auto()  # it carries a password, so it is never sent twice
    QUERY = auto()  # a POST that only reads, so it may be sent again
    SUPPORT = auto()  # anything else that is no link: robots.txt, a sitemap, a script's request


class Isolation(Enum):
    NONE = auto()
    NEW_CONNECTION = auto()
    ALONE = auto()  # a new connection, with no other request to its host beside it


class Attempt(NamedTuple):
    method: str = "GET"
    number: int = 0
    isolation: Isolation = Isolation.NONE
    timeouts: int = 0  # of the attempts before it


GET, HEAD = Attempt("GET"), Attempt("HEAD")


class Job(NamedTuple):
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
    known: Result | None = None  # what a look-up said, or the redirect that needs a control

    def for_the_page(self, otherwise: Result | None = None) -> "Retry":
        """After a look-up. `otherwise` is the answer if the page gives none."""
        return Retry(self._replace(was_looked_up=True, known=otherwise), first=False)


class Retry(NamedTuple):
    job: Job
    delay: float = 0
    first: bool = True  # it goes before the host's other jobs


@dataclass(eq=False, slots=True)
class Flight:
    """A request that is under way. The fetcher notes how far it has come."""

    url: str
    started: float
    connecting: float = 0  # seconds until it could be sent
    has_headers: bool = False


class Response(NamedTuple):
    """A fetcher's result. `content` is None if the body was not read."""

    result: Result
    content: bytes | InFile | None = None
    headers: Mapping[str, str] = {}
    start: str = ""  # of another site's page


class Answer(NamedTuple):
    """The last word on a job, after retries and parsing."""

    result: Result
    document: Document | None = None
    body: bytes = b""  # only for `Need.BODY`
    headers: Mapping[str, str] = {}
    start: str = ""  # of another site's page


class Fetcher(Protocol):
    """The client, as its own parts see it: the reader, the login and the browser."""

    scope: Scope

    async def fetch(self, job: Job) -> Answer: ...
