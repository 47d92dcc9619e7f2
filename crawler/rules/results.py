"""The results of requests. They are stored as they are, and verdicts are derived from them."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import ClassVar, TypeGuard

from crawler.model import Reason
from crawler.rules.media import Media


class Via(StrEnum):
    """How we know. Only GET is what a visitor sends."""

    GET = "get"
    HEAD = "head"
    CACHE = "cache"


class RedirectKind(StrEnum):
    """How a redirect is made, and so whether the link should change."""

    PERMANENT = "permanent"
    TEMPORARY = "temporary"
    REFRESH = "refresh"  # a `Refresh` header or a meta refresh
    ALIAS = "alias"  # of our own making, between two names of one thing


class Fault(StrEnum):
    """What a status code cannot say. Cache files hold these values."""

    NO_SUCH_HOST = "no_such_host"
    DNS_FAILURE = "dns_failure"
    OFFLINE = "offline"
    REFUSED = "refused"
    NO_ROUTE = "no_route"
    BAD_CERTIFICATE = "bad_certificate"
    UNKNOWN_ISSUER = "unknown_issuer"
    TLS_FAILURE = "tls_failure"
    PROXY_FAILURE = "proxy_failure"
    DROPPED = "dropped"
    GARBLED = "garbled"
    TIMEOUT = "timeout"
    THROTTLED = "throttled"
    BAD_LOCATION = "bad_location"
    CHALLENGE = "challenge"
    TOO_LARGE = "too_large"
    TOO_COMPLEX = "too_complex"
    RENDER_FAILURE = "render_failure"
    DATA_FAILURE = "data_failure"
    SOFT_404 = "soft_404"
    UNREADABLE_FILE = "unreadable_file"
    NOT_IN_GIT = "not_in_git"
    SHUT_OUT = "shut_out"
    BANNED = "banned"
    SITE_DOWN = "site_down"
    SIGNED_OUT = "signed_out"
    INVALID_URL = "invalid_url"
    INVALID_CONTACT = "invalid_contact"
    SHUT_PORT = "shut_port"
    INTERCEPTED = "intercepted"
    DENIED = "denied"  # by a look-up
    PRIVATE = "private"
    PROBE_FAILED = "no_control"
    NEEDS_A_BROWSER = "needs_a_browser"
    FALLBACK = "fallback"
    NO_ROBOTS = "no_robots"
    BAD_HEADER = "bad_header"
    ALL_ALIKE = "all_alike"
    SAYS_GONE = "says_gone"
    LACKS_A_SCHEME = "lacks_a_scheme"
    LOCKED = "locked"
    CRASHED = "crashed"
    PARTLY_CRASHED = "partly_crashed"
    ONLY_AN_ERROR = "only_an_error"
    EMPTY_LINK = "empty_link"
    OF_A_FUNCTION = "of_a_function"


@dataclass(frozen=True)
class Reply:
    """A response that is no redirect."""

    status: int
    media: Media = Media.OTHER
    via: Via = Via.GET
    retry_after: float | None = None
    is_as_declared: bool = False  # the body was seen to be what its type says: HTML, or plain text
    digests: tuple[str, ...] = ()  # of the body, as `integrity` attributes spell them
    sounds_missing: bool = False  # its words say so, but a made-up path on its host differs

    @cached_property  # equal replies are one object, and every step asks this
    def works(self) -> bool:
        return 200 <= self.status <= 300


@dataclass(frozen=True, slots=True)
class Redirect:
    """An answer that leads to another URL."""

    status: int
    location: str  # absolute
    kind: RedirectKind
    via: Via = Via.GET
    sets_cookie: bool = False
    probe_end: str | None = None  # where a made-up sibling ends, if it was asked for
    works: ClassVar[bool] = False


@dataclass(frozen=True, slots=True)
class Failure:
    """No usable answer came, for the reason in `fault`."""

    fault: Fault
    status: int = 0
    detail: str = ""
    root: str = ""  # tells apart the unknown authorities that certificates come from
    works: ClassVar[bool] = False


@dataclass(frozen=True, slots=True)
class Skipped:
    """No request was made."""

    reason: Reason
    status: ClassVar[int] = 0
    works: ClassVar[bool] = False


Result = Reply | Redirect | Failure | Skipped

reply = lru_cache(maxsize=64)(Reply)  # nearly all are equal, and a frozen class is slow to make


@lru_cache(maxsize=64)
def shared(result: Result) -> Result:
    """One object for all equal results, which saves memory, since nearly every link just works."""
    return result


def has_failed(result: Result) -> bool:
    return isinstance(result, Reply | Failure) and not result.works


def is_throttled(result: Result) -> bool:
    return isinstance(result, Reply) and result.status in (429, 503)


def is_real_redirect(result: Result | None) -> TypeGuard[Redirect]:
    """Whether a server would send it, unlike an alias between two spellings of one file."""
    return isinstance(result, Redirect) and result.kind is not RedirectKind.ALIAS


# A page with one of these looks like a missing one, but it was read, and its links count.
MAY_BE_REAL = frozenset(
    {Fault.FALLBACK, Fault.ALL_ALIKE, Fault.SAYS_GONE, Fault.ONLY_AN_ERROR, Fault.PARTLY_CRASHED}
)


def fault_of(result: Result | None) -> Fault | None:
    return result.fault if isinstance(result, Failure) else None


def media_of(result: Result | None) -> Media | None:
    """The media type of what works."""
    return result.media if isinstance(result, Reply) and result.works else None


def is_source(result: Result | None) -> bool:
    return (media_of(result) or Media.OTHER).is_source


def redirect(status: int, location: str, via: Via = Via.GET, sets_cookie: bool = False) -> Redirect:
    kind = RedirectKind.PERMANENT if status in (301, 308) else RedirectKind.TEMPORARY
    return Redirect(status, location, kind, via, sets_cookie)


def alias(location: str) -> Redirect:
    return Redirect(302, location, RedirectKind.ALIAS)


def too_large(limit: int, status: int = 0) -> Failure:
    return Failure(Fault.TOO_LARGE, status, f"over {limit >> 20} MB")


def in_words(result: Result) -> str:
    """For the log."""
    if isinstance(result, Redirect):
        return f"{result.status} to {result.location}"
    if isinstance(result, Failure):
        return f"{result.fault.name.lower().replace('_', ' ')} {result.detail}".strip()
    return result.reason.value if isinstance(result, Skipped) else str(result.status)
