"""The results that the library hands to its user."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from crawler.coverage import Coverage

# A link on this many pages is taken to come from a template.
TEMPLATE_PAGES = 10


class Verdict(StrEnum):
    """What became of a link, gravest first."""

    BROKEN = "broken"
    UNVERIFIED = "unverified"
    WARNING = "warning"
    SKIPPED = "skipped"
    OK = "ok"

    @property
    def rank(self) -> int:
        """0 for the gravest."""
        return _RANKS[self]

    @property
    def needs_attention(self) -> bool:
        return self is not Verdict.OK and self is not Verdict.SKIPPED


_RANKS = {verdict: rank for rank, verdict in enumerate(Verdict)}


class Reason(StrEnum):
    """Why a link got its verdict. The values are stable."""

    NOT_FOUND = "not-found"
    HTTP_ERROR = "http-error"
    MISSING_ANCHOR = "missing-anchor"
    SOFT_404 = "soft-404"
    INVALID_URL = "invalid-url"
    REDIRECT_LOOP = "redirect-loop"
    BAD_REDIRECT = "bad-redirect"
    NO_SUCH_HOST = "no-such-host"
    CONNECTION_REFUSED = "connection-refused"
    BAD_CERTIFICATE = "bad-certificate"
    WRONG_CONTENT = "wrong-content"
    OUTSIDE_BASE = "outside-base"
    VANISHED = "vanished"
    FORBIDDEN = "forbidden"

    RATE_LIMITED = "rate-limited"
    BLOCKED = "blocked"
    LOGIN_REQUIRED = "login-required"
    UNAVAILABLE = "unavailable"
    TIMEOUT = "timeout"
    NETWORK = "network"
    TOO_LARGE = "too-large"
    TOO_COMPLEX = "too-complex"
    NEEDS_BUILD = "needs-build"

    MOVED = "moved"
    REDIRECTS_TO_HOME = "redirects-to-home"
    WEAK_REDIRECT = "weak-redirect"
    MIXED_CONTENT = "mixed-content"
    ORPHAN = "orphan"
    PRIVATE_ADDRESS = "private-address"
    TRAP = "trap"
    UNDEFINED_REFERENCE = "undefined-reference"
    EMPTY_LINK = "empty-link"

    EXCLUDED = "excluded"
    EXTERNAL = "external"
    UNCHANGED = "unchanged"
    ROBOTS = "robots"
    SCHEME = "scheme"
    ACTION = "action"
    HOST = "host"
    PLACEHOLDER = "placeholder"
    LIMIT = "limit"
    VARIANTS = "variants"
    TEMPLATE = "template"
    UNRESOLVED = "unresolved"
    BUILD = "build"  # only in reports of earlier versions


class Kind(StrEnum):
    """What sort of address a link has."""

    INTERNAL = "internal"
    EXTERNAL = "external"
    EMAIL = "email"
    PHONE = "phone"
    OTHER = "other"


class Region(StrEnum):
    """The part of a page in which a link stands. All but `BODY` usually come from a template."""

    BODY = "body"
    NAV = "nav"
    HEADER = "header"
    FOOTER = "footer"
    ASIDE = "aside"


@dataclass(frozen=True, slots=True)
class Link:
    """A reference found on a page. If `href` is malformed, `url` repeats it."""

    url: str
    href: str
    text: str
    kind: Kind
    element: str
    line: int | None
    page: str = ""  # the address of the page that holds it


@dataclass(frozen=True, slots=True)
class Origin:
    """The place that a person edits. `column` counts characters from 1."""

    file: str
    line: int
    column: int


@dataclass(frozen=True, slots=True)
class Source:
    """A place where a link stands. `file` is set when a folder is audited."""

    page: str
    line: int | None = None
    element: str | None = None
    href: str | None = None
    text: str | None = None
    file: str | None = None
    title: str | None = None  # of the page
    origin: Origin | None = None
    written: str | None = None  # the link as it stands at its origin
    replacement: str | None = None  # what should stand there instead, if that is proved
    region: Region | None = None  # only on an HTML page
    heading: str | None = None  # the last one above the link in its region

    @property
    def passage(self) -> tuple[str, str] | None:
        """For a link in a live page's text: what stays the same where a list repeats that text."""
        if self.region is not Region.BODY or not self.heading or self.file:
            return None
        return self.heading, self.text or ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """The verdict on one distinct URL, with every place that links to it."""

    url: str
    verdict: Verdict
    reason: Reason | None
    message: str
    status: int | None = None
    internal: bool = False
    redirects: tuple[str, ...] = ()
    suggestion: str | None = None  # a hint for a person
    # The topmost folder of the URL in which the audit found nothing that works.
    missing_folder: str | None = None
    # Against a baseline: whether it holds this finding, and the pages on which it does not.
    known: bool | None = None
    new_pages: tuple[str, ...] = ()
    first_seen: str | None = None  # the `started_at` of the earliest report that had it
    sources: tuple[Source, ...] = ()

    @property
    def pages(self) -> list[str]:
        return list(dict.fromkeys(source.page for source in self.sources))

    @property
    def page_count(self) -> int:
        return len(self.pages)

    @property
    def repeats(self) -> set[Source]:
        """The places on lists, which show a post under its title. Only the post can be edited."""
        titles = "\n".join({source.title or "" for source in self.sources if source.passage})
        headed = ((source, source.passage[0]) for source in self.sources if source.passage)
        return {s for s, heading in headed if heading not in (s.title or "") and heading in titles}

    @property
    def is_missing_file(self) -> bool:
        """Whether the audited site has nothing at this URL."""
        return self.internal and self.reason in (Reason.NOT_FOUND, Reason.SOFT_404)

    @property
    def needs_a_redirect(self) -> bool:
        """Whether it is an address of the audited site that has lost its page."""
        is_sent_home = self.internal and self.reason is Reason.REDIRECTS_TO_HOME
        return is_sent_home or self.reason is Reason.VANISHED

    @property
    def is_an_unlinked_address(self) -> bool:
        """Whether it is an old site's address, which with no link to it is its own source."""
        is_old = self.reason in (Reason.VANISHED, Reason.WEAK_REDIRECT, Reason.REDIRECTS_TO_HOME)
        return is_old and self.pages == [self.url]

    def fails(self, fail_on: str) -> bool:
        if self.known or fail_on == "never":
            return False
        return self.verdict.rank <= Verdict(fail_on).rank


@dataclass(frozen=True, slots=True, kw_only=True)
class Page:
    """A page or a redirect of the site."""

    url: str
    status: int
    title: str = ""
    depth: int | None = None  # None if no links lead here from the start page
    inlinks: int = 0  # how many other pages link to it
    canonical: str | None = None
    noindex: bool = False
    redirects_to: str | None = None
    links: tuple[str, ...] = field(default=(), repr=False)  # to other rows of the same list


class Entry(NamedTuple):
    """One line of a baseline. URLs of the audited site are paths."""

    page: str
    target: str
    reason: str


class Carried(NamedTuple):
    """An entry of an earlier report that was not rechecked, and so is kept for the next."""

    page: str
    target: str
    reason: str
    first_seen: str | None


@dataclass(frozen=True, slots=True)
class Summary:
    """How many pages were read, and how many links got each verdict."""

    pages: int = 0
    links: int = 0
    ok: int = 0
    broken: int = 0
    unverified: int = 0
    warning: int = 0
    skipped: int = 0


@dataclass(frozen=True, slots=True)
class Recheck:
    """Marks a report as an earlier one that was brought up to date."""

    of: str | None  # the `started_at` of the audit
    pages: int  # how many were read again
    problems: tuple[str, ...] = ()  # why that audit was incomplete, which no recheck can cure
    notes: tuple[str, ...] = ()  # that audit's


@dataclass(frozen=True, slots=True)
class Progress:
    """How far an audit has come."""

    pages: int = 0
    checked: int = 0
    waiting: int = 0
    broken: int = 0  # so far; those that depend on the whole site come only at the end
    waiting_for: str = ""  # in words, once nothing has been answered for a few seconds


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """The outcome of an audit."""

    start: tuple[str, ...]
    title: str | None = None  # to head the HTML report
    # The origin where the first start URL landed; empty for a folder without a base URL.
    site: str = ""
    section: str | None = None  # the path that was crawled, if it is not the whole site
    started_at: str | None = None  # ISO 8601
    interrupted: bool = False
    problems: tuple[str, ...] = ()  # why the audit is incomplete
    notes: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()  # what `apply_fixes` wrote
    fail_on: str = "broken"
    seconds: float = 0.0
    summary: Summary = Summary()
    not_checked: dict[str, int] = field(default_factory=dict)
    cache: dict[str, int] | None = None
    fixed: tuple[Entry, ...] | None = None  # None unless it is a comparison or a recheck
    recheck: Recheck | None = None
    settings: dict[str, Any] | None = field(default=None, repr=False)  # which a recheck takes over
    earlier_pages: int | None = None  # what the site had, while it is down to a notice
    carried: tuple[Carried, ...] = field(default=(), repr=False)
    coverage: Coverage | None = field(default=None, repr=False)  # reports before 0.3 have none
    findings: tuple[Finding, ...] = field(default=(), repr=False)

    @property
    def complete(self) -> bool:
        return not self.problems

    @property
    def broken(self) -> list[Finding]:
        return self._with(Verdict.BROKEN)

    @property
    def unverified(self) -> list[Finding]:
        return self._with(Verdict.UNVERIFIED)

    @property
    def warnings(self) -> list[Finding]:
        return self._with(Verdict.WARNING)

    @property
    def exit_status(self) -> int:
        """0 passed, 1 findings that fail, 3 incomplete, 130 interrupted."""
        if self.interrupted:
            return 130
        if any(finding.fails(self.fail_on) for finding in self.findings):
            return 1
        return 0 if self.complete else 3

    def _with(self, verdict: Verdict) -> list[Finding]:
        return [finding for finding in self.findings if finding.verdict is verdict]
