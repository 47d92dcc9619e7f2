"""The formats, and one table of their traits. Other modules ask for a trait, not for a format."""

import re
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

_Trait = Literal["page", "source", "links", "anchors"]


class Media(StrEnum):
    """Cache files hold these values."""

    HTML = "html"
    MARKDOWN = "markdown"
    CSS = "css"
    SVG = "svg"
    PDF = "pdf"
    SCRIPT = "script"
    TEXT = "text"  # any other file of a repository, which has lines to link to
    FOLDER = "folder"  # a folder of a repository
    OTHER = "other"
    UNKNOWN = "unknown"  # no media type, and no body seen

    @cached_property
    def is_readable(self) -> bool:
        """Whether `parse/readers.py` has a reader for it."""
        return self in _FORMATS

    @cached_property
    def is_page(self) -> bool:
        return self._has("page")

    @cached_property
    def is_source(self) -> bool:
        """Whether people write it, and a forge shows it as a page. To a browser it is text."""
        return self._has("source")

    @cached_property
    def has_links(self) -> bool:
        return self._has("links")

    @cached_property
    def has_anchors(self) -> bool:
        return self._has("anchors")

    def _has(self, trait: _Trait) -> bool:
        return self.is_readable and trait in _FORMATS[self].traits


class _Format(NamedTuple):
    traits: tuple[_Trait, ...]
    extensions: str = ""
    content_types: str = ""


_FORMATS = {
    Media.HTML: _Format(
        ("page", "links", "anchors"), ".html .htm .xhtml", "text/html application/xhtml+xml"
    ),
    Media.MARKDOWN: _Format(
        ("page", "source", "links", "anchors"), ".md .markdown .mdown .mkd .mdx"
    ),
    Media.CSS: _Format(("links",), ".css", "text/css"),
    Media.SVG: _Format(("links", "anchors"), ".svg", "image/svg+xml"),
    Media.PDF: _Format(("links",), ".pdf", "application/pdf"),
    Media.SCRIPT: _Format(
        (), ".js .mjs", "text/javascript application/javascript application/x-javascript"
    ),
    Media.TEXT: _Format(("anchors",)),
}
# The files that generators make pages from, by the syntax of their links if we can read it.
_GENERATOR_INPUTS = {
    Media.MARKDOWN: (".md", ".mdx", ".markdown", ".qmd"),
    Media.OTHER: (".rst", ".adoc", ".org", ".ipynb"),
}
SOURCE_EXTENSIONS = tuple(end for ends in _GENERATOR_INPUTS.values() for end in ends)
PAGE_EXTENSIONS = (".html", ".htm", ".xhtml", ".xhtm", ".php", *SOURCE_EXTENSIONS)

_BY_EXTENSION = {end: media for media, row in _FORMATS.items() for end in row.extensions.split()}
_BY_TYPE = {name: media for media, row in _FORMATS.items() for name in row.content_types.split()}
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


def syntax_of(path: str) -> Media:
    """The format in which a generator reads a file."""
    inputs = _GENERATOR_INPUTS.items()
    return next((media for media, ends in inputs if path.lower().endswith(ends)), Media.OTHER)


def starts_like_html(body: bytes) -> bool:
    return _starts_like_html(body, 0, 4096) is not None
