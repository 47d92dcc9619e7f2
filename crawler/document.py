"""What a parser makes of a page. These values cross process boundaries, so they are small."""

from typing import NamedTuple


class Role:
    """Bits that say how a URL is used. Plain ints: `IntFlag` is too slow for every link."""

    PAGE = 1  # a visitor navigates to it
    ASSET = 2
    SHEET = 4
    EMBEDDED = 8  # the browser loads it into the page
    INSECURE = 16  # embedded over http in an https page
    ACTS = 32  # following it may change something
    MALFORMED = 64  # not a URL but an href as written
    FRAGMENT = 128  # a URL with a fragment that needs an anchor
    FORWARDS = 256  # the target of a meta refresh
    # The engine adds these.
    ANCHORED = 512  # some link needs its anchors
    LISTED = 1024  # named by a sitemap, or a file of the audited folder
    LINKED = 2048  # named by a document, and not only the end of a redirect


class Place(NamedTuple):
    """One occurrence of a link."""

    url: str
    href: str
    element: str
    line: int | None
    text: str


class Markup(NamedTuple):
    """The bytes of a page or stylesheet, or the path of the file that holds them."""

    url: str
    content: bytes | str
    content_type: str
    rendered: bool = False  # serialised from a browser's DOM, so its lines mean nothing


class Document(NamedTuple):
    links: dict[int, list[str]]  # URLs, by their `Role` bits
    anchors: str = ""  # joined by NUL, which the HTML parser lets into no attribute
    # It is a script shell or forwards visitors at once, so a missing anchor proves nothing.
    provisional: bool = False
    barren: bool = False  # a script shell without even a link
    words: tuple[str, ...] = ()  # its content, kept to recognise a "not found" page
    # Few pages hold a finding, so most are kept as markup, and read for places only if they do.
    markup: Markup | None = None
    places: list[Place] | None = None


class ParseOptions(NamedTuple):
    ignore: tuple[str, ...] = ()  # selectors
    spot_actions: bool = False
    locate: bool = False  # find the places at once, and keep no markup
