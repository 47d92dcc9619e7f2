"""One request, and what came of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple, Protocol

from crawler.document import Document


class Need(IntEnum):
    """How much of a URL to read. Up to `LINKS`, each includes those before it."""

    NOTHING = 0
    STATUS = 1
    ANCHORS = 2
    LINKS = 3
    BYTES = 4  # the body as it is, whatever its media type

    def reads(self, media: "Media") -> bool:
        if media is Media.HTML:
            return self >= Need.ANCHORS
        return self >= (Need.LINKS if media is Media.CSS else Need.BYTES)


class Media(StrEnum):
    HTML = auto()
    CSS = auto()
    OTHER = auto()
    UNKNOWN = auto()  # no media type, and no body seen


class Fault(StrEnum):
    """What a status code cannot say."""

    NO_SUCH_HOST = auto()
    DNS_FAILURE = auto()
    OFFLINE = auto()
    REFUSED = auto()
    NO_ROUTE = auto()
    BAD_CERTIFICATE = auto()
    UNKNOWN_ISSUER = auto()
    TLS_FAILURE = auto()
    PROXY_FAILURE = auto()
    DROPPED = auto()
    GARBLED = auto()
    TIMEOUT = auto()
    BAD_LOCATION = auto()
    CHALLENGE = auto()
    TOO_LARGE = auto()
    TOO_COMPLEX = auto()
    RENDER_FAILURE = auto()
    SOFT_404 = auto()
    UNREADABLE_FILE = auto()
    SHUT_OUT = auto()
    SITE_DOWN = auto()
    # No request is made for these.
    INVALID_URL = auto()
    INVALID_CONTACT = auto()
    PRIVATE_ADDRESS = auto()
    EXCLUDED = auto()
    EXTERNAL = auto()
    ROBOTS = auto()
    SCHEME = auto()
    ACTION = auto()
    PLACEHOLDER = auto()


class Observation(NamedTuple):
    """What was seen at one URL. Verdicts are derived from these, in `rules.verdict`."""

    status: int = 0
    media: Media = Media.OTHER
    fault: Fault | None = None
    detail: str = ""
    location: str = ""  # absolute; set only for a redirect
    retry_after: float | None = None
    sets_cookie: bool = False
    hearsay: bool = False  # from HEAD or the cache, not from a GET such as a visitor sends
    alias: bool = False  # a redirect of our own making, between two names of one thing

    @property
    def works(self) -> bool:
        return self.fault is None and 200 <= self.status <= 300

    @property
    def failed(self) -> bool:
        return not self.works and not self.location

    @property
    def throttled(self) -> bool:
        return self.fault is None and self.status in (429, 503)

    @property
    def permanent(self) -> bool:
        return self.status in (301, 308)


def too_large(limit: int) -> Observation:
    return Observation(fault=Fault.TOO_LARGE, detail=f"over {limit >> 20} MB")


class Response(NamedTuple):
    """A fetcher's result. The body is bytes, the path of a file, or None if it was not read."""

    observation: Observation
    body: bytes | str | None = None
    content_type: str = ""
    validators: Mapping[str, str] = {}  # request headers that ask for it only if changed
    rendered: bool = False


class Answer(NamedTuple):
    """The last word on a job, after retries and parsing."""

    observation: Observation
    document: Document | None = None
    body: bytes = b""  # only for `Need.BYTES`


@dataclass(slots=True)
class Job:
    url: str
    need: Need
    reply: Callable[["Job", Answer], None]
    head: bool = False
    words: bool = False  # keep the page's words, to compare it with another
    attempt: int = 0
    firsthand: bool = False  # the cache may not answer
    reconnect: bool = False  # no kept-alive connection may carry it
    alone: bool = False  # no other request to its host may run beside it
    probe: bool = False  # it checks no link but tests the site, so the cache has no part in it


class Fetcher(Protocol):
    """Makes one attempt at one URL. It follows no redirect and raises for no fault of the web."""

    async def fetch(self, job: Job, headers: Mapping[str, str]) -> Response: ...
