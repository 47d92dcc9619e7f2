"""The links of one page, for the library's user."""

from typing import TYPE_CHECKING

from w3lib.encoding import html_to_unicode

from crawler import urls
from crawler.errors import UsageError
from crawler.model import Link
from crawler.parse.locate import locate_in_html
from crawler.rules.kinds import as_link

if TYPE_CHECKING:
    from yarl import URL


def extract_links(html: str | bytes, base_url: "str | URL") -> list[Link]:
    """Every link and asset of a page, in document order. No I/O is done."""
    base = urls.normalise(str(base_url))
    if base is None:
        raise UsageError(f"bad base URL {str(base_url)!r}: expected an absolute URL")
    encoding, text = ("utf-8", html) if isinstance(html, str) else html_to_unicode(None, html)
    text = text.encode(errors="replace").decode()  # a lone surrogate is no part of any URL
    return [as_link(place, base) for place in locate_in_html(text, base, encoding)]
