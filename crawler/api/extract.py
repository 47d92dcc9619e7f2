"""The links of a text that the caller already has."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from crawler import limits, urls
from crawler.errors import UsageError
from crawler.model import Link
from crawler.parse import readers
from crawler.parse.document import Body, Document, Occurrence, ParseOptions
from crawler.rules.kinds import kind_of
from crawler.rules.media import Media

if TYPE_CHECKING:
    from yarl import URL


def extract_links(
    html: str | bytes, base_url: "str | URL", *, markdown: bool = False
) -> list[Link]:
    """Every link and asset of a page, in document order. No I/O is done."""
    return links_in(html, base_url, Media.MARKDOWN if markdown else Media.HTML)


def links_in(html: str | bytes, base_url: "str | URL", media: Media) -> list[Link]:
    base = urls.normalise(str(base_url))
    if base is None:
        raise UsageError(f"bad base URL {str(base_url)!r}: expected an absolute URL")
    if isinstance(html, str):  # a lone surrogate is no part of any URL
        body = Body(base, media, html.encode(errors="replace"), "text/html; charset=utf-8")
    else:
        body = Body(base, media, html)
    try:
        found = occurrences_in(body, ParseOptions())
    except OSError as error:
        raise UsageError(f"cannot list the links: {error.strerror}") from None
    return [as_link(occurrence, base) for occurrence in found]


def occurrences_in(body: Body, options: ParseOptions) -> list[Occurrence]:
    """Every link of a page or a source, read in this process."""
    if not body.media.is_source:
        return readers.locate(body, options, None)
    from crawler.files.sources import pages

    return pages.locate(body, options, None)


def scan_markdown(body: Body, options: ParseOptions) -> Document:
    """For the files that GitHub's API gives. Only the parser process loads the reader."""
    from crawler.files.sources import pages

    return pages.scan(body, options)


def as_link(
    occurrence: Occurrence, page: str, redact: Callable[[str], str] = str, site: str = ""
) -> Link:
    """A link is internal if it is on `site`, or else on the page's site."""
    url, href, element, line, text, *_ = occurrence
    text = redact(text)[: limits.LINK_TEXT_LENGTH]  # a secret that was cut would not be found
    kind = kind_of(url, href, site or page)
    return Link(redact(url), redact(href), text, kind, element, line, redact(page))
