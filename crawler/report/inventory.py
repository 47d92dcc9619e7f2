"""A site's pages and redirects as text, CSV, JSON, a sitemap or a graph."""

import json
from collections.abc import Callable, Sequence
from xml.sax.saxutils import escape

from crawler import urls
from crawler.errors import UsageError
from crawler.model import Page
from crawler.report.csv import table
from crawler.report.wording import printable, readable

_COLUMNS = ("url", "status", "title", "depth", "inlinks", "canonical", "noindex", "redirects_to")
_SITEMAP_ENTRIES = 50_000  # the protocol's limit


def format_pages(pages: Sequence[Page], format: str = "text") -> str:
    if format not in _WRITERS:
        raise UsageError(f"unknown format {format!r}: expected one of {', '.join(_WRITERS)}")
    return _WRITERS[format](pages)


def _text(pages: Sequence[Page]) -> str:
    def line(page: Page) -> str:
        about = f"→ {readable(page.redirects_to)}" if page.redirects_to else page.title
        depth = "-" if page.depth is None else page.depth
        cells = f"{page.status:>6} {depth:>5} {page.inlinks:>7}", readable(page.url), about
        return (
            printable("  ".join(filter(None, (*cells, "(noindex)" if page.noindex else "")))) + "\n"
        )

    return "status depth inlinks  url\n" + "".join(map(line, pages))


def _csv(pages: Sequence[Page]) -> str:
    rows = (_row(page) | {"noindex": str(page.noindex).lower()} for page in pages)
    return table([_COLUMNS, *(list(row.values()) for row in rows)])


def _json(pages: Sequence[Page]) -> str:
    return "[" + ",".join(f"\n {json.dumps(_row(page))}" for page in pages) + "\n]\n"


def _sitemap(pages: Sequence[Page]) -> str:
    """Only pages that want to be indexed under this URL."""
    others = {page.url for page in pages if not page.redirects_to}
    listed = [
        page.url
        for page in pages
        if not (
            page.redirects_to or page.noindex or "#" in page.url or page.url.endswith("/404.html")
        )
        and (
            page.canonical in (None, page.url)
            or page.canonical not in others
            or _is_home(page.canonical)
        )
    ]
    if not all(map(urls.is_web, listed)):
        raise UsageError("a sitemap needs the folder's public address: pass --base-url")
    if len(listed) > _SITEMAP_ENTRIES:
        raise UsageError(
            f"a sitemap holds at most {_SITEMAP_ENTRIES:,} pages: list one section at a time"
        )
    entries = "".join(f"  <url><loc>{escape(url)}</loc></url>\n" for url in listed)
    start = '<?xml version="1.0" encoding="UTF-8"?>\n<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">'
    return f"{start}\n{entries}</urlset>\n"


def _dot(pages: Sequence[Page]) -> str:
    def quoted(text: str) -> str:
        return '"' + printable(text).replace("\\", "\\\\").replace('"', '\\"') + '"'

    lines = ["digraph site {", "  node [shape=box];"]
    for page in pages:
        label = readable(urls.rest_of(page.url) if urls.is_web(page.url) else page.url)
        lines.append(f"  {quoted(page.url)} [label={quoted(label)}, tooltip={quoted(page.title)}];")
        lines += [f"  {quoted(page.url)} -> {quoted(target)};" for target in page.links]
        if page.redirects_to:
            lines.append(f"  {quoted(page.url)} -> {quoted(page.redirects_to)} [style=dashed];")
    return "\n".join(lines) + "\n}\n"


def _row(page: Page) -> dict[str, object]:
    return {name: getattr(page, name) for name in _COLUMNS}


def _is_home(url: str | None) -> bool:
    """Careless templates name the home page as every page's canonical."""
    return url is not None and urls.is_web(url) and urls.rest_of(url) == "/"


_WRITERS: dict[str, Callable[[Sequence[Page]], str]] = {
    "text": _text,
    "csv": _csv,
    "json": _json,
    "sitemap": _sitemap,
    "dot": _dot,
}
