"""What a parser is given, and what it makes of it. These values cross process boundaries."""

import io
from array import array
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import StrEnum
from typing import NamedTuple, Self
from zlib import crc32

from crawler.model import Region
from crawler.rules.anchors import Anchors
from crawler.rules.media import Media
from crawler.rules.soft404 import Look, NotFoundPage
from crawler.system.spool import InSpool

Anchored = tuple[str, list[str]]  # a page's URL, and the anchors of it that links name


class Role:
    """Bits that say how one link uses its URL. Cache files hold these values.

    They are plain ints, here and in the crawl's hot path, because `IntFlag` is too slow.
    """

    PAGE = 1  # a visitor navigates to it
    ASSET = 1 << 1
    SHEET = 1 << 2
    EMBEDDED = 1 << 3  # the browser loads it into the page
    INSECURE = 1 << 4  # embedded over http in an https page
    ACTS = 1 << 5  # in place of PAGE: the element says that following it changes something
    MALFORMED = 1 << 6  # not a URL but an href as written
    FRAGMENT = 1 << 7  # it names an anchor of its page
    UNFOLLOWED = 1 << 8  # no visitor opens it as it stands: a canonical link, or one for a script
    FOLLOW = 1 << 9  # it is not `rel=nofollow`
    IN_BODY = 1 << 10  # it is not in a menu, header or footer
    NO_PAGE = 1 << 11  # a script, sheet or image, for which a page is no answer
    SCRIPT = 1 << 12
    INTEGRITY = 1 << 13  # it gives a hash of the content
    OPTIONAL = 1 << 14  # a browser may do without it
    ROUTE = 1 << 15  # a URL whose fragment names a view of a single-page app
    OUTSIDE = 1 << 16  # it is relative, yet leaves the path under which the site is published
    TEMPLATE = 1 << 17  # not a URL but an href that a template engine will fill in
    IGNORED = 1 << 18  # in place of all others: it is under `--ignore-selector`
    SUPPRESSED = 1 << 20  # with IGNORED: a comment says so, and no selector
    LISTED = 1 << 19  # a sitemap names it, or it is a file of the audited folder
    EMPTY = 1 << 21  # with MALFORMED: not an href but the markup of an element that has none
    EXPECTED = 1 << 24  # it must work even if nothing links to it, as an old site's address must
    # The bits from 30 up are for a mount's backend to use. With one of these two, it says that a
    # link may be at fault though its URL works, so that its verdict rules are asked.
    MARKED = 0b11 << 36
    SPELLING = 0b111 << 41  # with these it says how a link is spelt, which a verdict may go by

    HYPERLINK = PAGE | FOLLOW | IN_BODY
    IMAGE = ASSET | EMBEDDED | NO_PAGE
    STYLESHEET = SHEET | EMBEDDED | NO_PAGE


class PageKind(StrEnum):
    """Cache files hold these values."""

    ORDINARY = "ordinary"
    SCRIPTED = "scripted"  # it has no text or soon forwards, so a missing anchor proves nothing
    EMPTY_SHELL = "empty_shell"  # it has only scripts, and not even a link
    NOT_FOUND = "not_found"  # the site's "not found" page
    FALLBACK = "fallback"  # what any unknown path shows, unless its scripts then show another page
    CHALLENGE = "challenge"


class Span(NamedTuple):
    """Where an address is written in a text. Offsets and columns count characters."""

    start: int
    line: int
    column: int
    written: str


class Occurrence(NamedTuple):
    """One link, as it stands in its document."""

    url: str
    href: str
    element: str
    line: int | None
    text: str = ""
    role: int = 0
    span: Span | None = None  # in HTML, only if it is a file, which may be the link's origin
    offset: int = 0  # in its element's start tag, which tells equal links on one line apart
    region: Region | None = None  # only in HTML
    heading: str = ""  # the last one above it in its region


class Section(NamedTuple):
    """A heading, and the text from there to the next."""

    heading: str
    level: int
    anchors: tuple[str, ...]  # the best to link to comes first
    text: str


class InFile(NamedTuple):
    """Content that lies in a file, which the parser process reads itself."""

    path: str

    def read(self) -> bytes:
        with io.FileIO(self.path) as file:
            return file.readall()


class Body(NamedTuple):
    """The content of a URL, or where to find it."""

    url: str
    media: Media
    content: bytes | InFile | InSpool
    content_type: str = ""
    rendered: bool = False  # serialised from a browser's DOM, so its lines mean nothing

    def read(self) -> bytes:
        return self.content if isinstance(self.content, bytes) else self.content.read()


class ParseOptions(NamedTuple):
    """How the documents of a site are read."""

    ignored_selectors: tuple[str, ...] = ()
    ignored_parameters: tuple[str, ...] = ()
    signed_in: bool = False
    base: str = ""  # where the site is published, if that is under a path
    root: str = ""  # what a leading "/" means, if not the root of the document's own origin
    above_root_is_unknown: bool = False  # whether "../" may lead out of `root` to other files
    readmes: tuple[tuple[str, str], ...] = ()  # folders, and the files that have their anchors
    has_templates: bool = False  # it is a source, whose hrefs may be filled in later
    not_found: NotFoundPage | None = None
    failing: frozenset[str] = frozenset()  # links that a scan locates, if the page has them
    with_links: bool = True
    with_look: bool = False
    with_gist: bool = False
    with_minhash: bool = False
    with_fingerprint: bool = False  # even if no query suggests that it is faceted
    signed_in_elsewhere: frozenset[str] = frozenset()  # other sites, on which a link may act too


class Links:
    """A document's distinct links, by their `Role` bits.

    Those of each role are packed into one string, which is cheaper to send to another process.
    """

    def __init__(
        self,
        by_role: Mapping[int, Sequence[str]],
        fragments: Mapping[int, list[Anchored]] | None = None,
    ) -> None:
        groups = {
            role: [f"{url}#{' '.join(names)}" for url, names in pages]
            for role, pages in (fragments or {}).items()
        } | dict(by_role)
        self._packed = {role: "\0".join(group) for role, group in groups.items() if group}

    def __bool__(self) -> bool:
        return bool(self._packed)

    def __contains__(self, url: str) -> bool:
        return any(url in group and url in group.split("\0") for group in self._packed.values())

    def __iter__(self) -> Iterator[tuple[str, int]]:
        """Each URL with its role, and each anchor as `url#name` with its own."""
        for role, urls in self.by_role().items():
            yield from ((url, role) for url in urls)
        for role, pages in self.fragments().items():
            yield from ((f"{url}#{name}", role) for url, names in pages for name in names)

    def by_role(self) -> dict[int, list[str]]:
        groups = self._packed.items()
        return {role: group.split("\0") for role, group in groups if not role & Role.FRAGMENT}

    def fragments(self) -> dict[int, list[Anchored]]:
        """The links whose roles have `Role.FRAGMENT`, which `by_role` leaves out."""
        found = {}
        for role, group in self._packed.items():
            if role & Role.FRAGMENT:
                parts = (link.partition("#") for link in group.split("\0"))
                found[role] = [(url, names.split(" ")) for url, _, names in parts]
        return found

    def as_stored(self) -> dict[int, list[str]]:
        """For cache files, with anchors as `page#one two`. `Links` takes this form back."""
        return {role: group.split("\0") for role, group in self._packed.items()}


class Lock(StrEnum):
    """The form that a page may show in place of any content. Cache files hold these values."""

    NONE = ""
    PASSWORD = "password"
    SIGN_IN = "sign_in"  # a name and a password
    TO_ITSELF = "to_itself"  # the same, posted to its own address, as a sign-in page's may be
    NOTICE = "notice"  # no form, but words that deny access


class Gist(NamedTuple):
    """Enough of a page's text to tell whether any of it is its own, and not its template's."""

    length: int = 0  # in characters
    packed: bytes = b""

    def passages(self) -> Iterator[tuple[int, int]]:
        """The hash and the length of each of its longest runs of text."""
        numbers = array("I", self.packed)
        return zip(numbers[::2], numbers[1::2], strict=True)


class Metadata(NamedTuple):
    """What a page says of itself."""

    title: str = ""
    canonical: str = ""
    noindex: bool = False
    nofollow: bool = False
    asks_password: bool = False
    is_blank: bool = False  # it has no text, image or link
    minhash: str = ""  # of its text
    gist: Gist = Gist()
    lock: Lock = Lock.NONE
    has_crashed: bool = False  # it was streamed, and says that its server failed meanwhile
    shows_an_error: bool = False  # it is short, and its markup calls a sentence an error
    varies_by_agent: bool = False  # its response says that browsers may get another page
    forwards_to: str = ""  # where a meta refresh sends visitors at once


class Fingerprint(NamedTuple):
    """Hashes of a page's text, by which it is compared with other pages."""

    words: "array[int]"  # without digits, and without those of its own address
    phrases: "array[int]"  # each run of five such words
    captions: "array[int]"  # the text of each link that has a query, with that link's URL
    titles: "array[int]"  # each title that it gives itself, with its own URL

    @classmethod
    def of(cls, *parts: Iterable[str]) -> Self:
        return cls(*(array("I", sorted({crc32(each.encode()) for each in part})) for part in parts))


class Document(NamedTuple):
    """What a scan finds in a page, a sheet or a source."""

    links: Links = Links({})
    anchors: Anchors = Anchors()
    kind: PageKind = PageKind.ORDINARY
    meta: Metadata = Metadata()
    integrity: Mapping[str, list[str]] = {}  # the attributes' values, by URL
    as_written: Mapping[str, str] = {}  # the URLs that lost parameters, by their spellings
    look: Look | None = None  # to compare it with a "not found" page
    fingerprint: Fingerprint | None = None  # if it may be faceted, or have faceted variants
    # Few pages hold a finding, so most are kept as they are, and located only if they do.
    body: Body | None = None
    occurrences: Sequence[Occurrence] = ()  # those that are known already
    headers: tuple[tuple[str, str], ...] = ()  # of its response, if the user's program gets pages
