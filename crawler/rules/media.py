"""One table of formats and their traits. Other modules ask for a trait, not for a format."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import Self

_SOURCE = "page source links anchors"


class Media(StrEnum):
    """A row is a value, which cache files hold, then traits, extensions and content types."""

    HTML = "html", "page links anchors", ".html .htm .xhtml", "text/html application/xhtml+xml"
    MARKDOWN = "markdown", _SOURCE, ".md .markdown .mdown .mkd"
    MDX = "mdx", _SOURCE, ".mdx"
    QUARTO = "quarto", _SOURCE, ".qmd .rmd"
    RESTRUCTUREDTEXT = "restructuredtext", _SOURCE, ".rst"
    ASCIIDOC = "asciidoc", _SOURCE, ".adoc .asciidoc"
    NOTEBOOK = "notebook", _SOURCE, ".ipynb"
    CSS = "css", "links", ".css", "text/css"
    SVG = "svg", "links anchors", ".svg", "image/svg+xml"
    PDF = "pdf", "links", ".pdf", "application/pdf"
    SCRIPT = (
        "script",
        "code",
        ".js .mjs",
        "text/javascript application/javascript application/x-javascript",
    )
    TEXT = "text", "code anchors"  # any other file of a repository, which has lines to link to
    PLAIN = "plain", "", "", "text/plain"  # as a careless server may call any file
    FOLDER = "folder"  # a folder of a repository
    OTHER = "other"
    UNKNOWN = "unknown"  # no media type, and no body seen

    def __new__(cls, value: str, *_: str) -> Self:
        member = str.__new__(cls, value)
        member._value_ = value
        return member

    def __init__(self, value: str, traits: str = "", extensions: str = "", types: str = "") -> None:
        self.is_readable = bool(traits)  # `parse/readers.py` has a reader for it
        self.is_page = "page" in traits
        self.is_source = "source" in traits  # a forge shows it as a page, and a browser as text
        self.is_code = "code" in traits
        self.has_links = "links" in traits
        self.has_anchors = "anchors" in traits
        self.extensions, self.content_types = extensions.split(), types.split()


# Documents that people write links in, and that have no reader.
_UNREAD = ".org .textile .rdoc .pod .creole .mediawiki .wiki .tex .typ .mdoc .dita .texi"
UNREAD_EXTENSIONS = tuple(_UNREAD.split())
SOURCE_EXTENSIONS = (
    *(end for media in Media if media.is_source for end in media.extensions),
    ".org",
)
PAGE_EXTENSIONS = (".html", ".htm", ".xhtml", ".xhtm", ".php", *SOURCE_EXTENSIONS)

IMAGE_EXTENSIONS = (".avif", ".gif", ".ico", ".jpeg", ".jpg", ".png", ".svg", ".webp")

# What a browser asks for. Some hosts give a page in place of an image if they may.
ACCEPT_PAGE = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
ACCEPT_IMAGE = "image/avif,image/webp,image/apng,image/svg+xml,image/*,*/*;q=0.8"
ACCEPT_SHEET = "text/css,*/*;q=0.1"

_BY_EXTENSION = {end: media for media in Media for end in media.extensions}
_BY_TYPE = {name: media for media in Media for name in media.content_types}
_BY_TYPE |= dict.fromkeys(("", "*/*", "unknown/unknown", "application/unknown"), Media.UNKNOWN)
# The patterns of the MIME Sniffing standard, and a few more tags that pages begin with.
_starts_like_html = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:(?:!doctype html|html|head|script|iframe|h[1-3]|div|font|table|a"
    rb"|style|title|b|body|br|p|meta|link|main|nav|header)[\s>]|!--.*?-->\s*<(?!svg))",
    re.IGNORECASE | re.DOTALL,
).match


@lru_cache(maxsize=64)
def media_of_type(content_type: str) -> Media:
    name = content_type.partition(";")[0].partition(",")[0].strip().lower()
    return _BY_TYPE.get(name, Media.OTHER)


def media_of_name(name: str) -> Media:
    return _BY_EXTENSION.get(name[name.rfind(".") :].lower(), Media.OTHER)


def names_an_image(href: str) -> bool:
    return href.partition("?")[0].lower().endswith(IMAGE_EXTENSIONS)


def is_binary(start: bytes) -> bool:
    """By the control characters that the MIME Sniffing standard looks for."""
    return re.search(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]", start) is not None


def starts_like_html(body: bytes) -> bool:
    return _starts_like_html(body, 0, 4096) is not None
