"""Markdown, as GitHub shows it."""

import posixpath
import re
from collections.abc import Collection, Set

from crawler import urls
from crawler.parse.decode import Lines, decode
from crawler.parse.document import Body, Document, Metadata, Occurrence, Reading, Section
from crawler.parse.links import LinkCollector, wanted_url
from crawler.parse.resolve import Fragments, Resolver
from crawler.parse.sources.markdown.reader import Markdown

_ABOVE_ROOT = "https://above.folder.invalid/"
_names_a_file = re.compile(r"\.(?:mdx?|markdown|rst|txt|png|jpe?g|gif|svg)$", re.IGNORECASE).search
_is_forge_page = re.compile(
    r"/(?:-|blob|raw|tree|edit|blame|commits|wikis?|releases|actions|workflows|badges|assets)/"
).search


class _Resolver(Resolver):
    """A browser would stop "../" at the root, but above a repository's root is no file of it."""

    def __init__(self, page: str, reading: Reading) -> None:
        super().__init__(page, root=reading.root)
        self._reading = reading
        self._path = page.removeprefix(reading.root).rpartition("/")[0] if reading.root else None

    def split(self, href: str) -> tuple[str | None, str | None]:
        if not (above := self._above_root(href)):
            return super().split(href)
        # On GitHub, `../../issues` leaves the files for the project's other pages.
        is_a_forges = above.startswith("../../") and (
            _is_forge_page(above) or not _names_a_file(above)
        )
        if is_a_forges or self._reading.above_root_is_unknown:
            return urls.normalise(above.lstrip("./"), _ABOVE_ROOT), None
        return self._reading.root + above, None

    def resolve_plain(self, hrefs: Collection[str], found: Fragments) -> list[str]:
        above = dict.fromkeys(filter(self._above_root, hrefs))
        return [*super().resolve_plain([h for h in hrefs if h not in above], found), *above]

    def _above_root(self, href: str) -> str:
        if self._path is None or href[:1] != "." or href.count("..") <= self._path.count("/"):
            return ""
        written = href.partition("#")[0]
        path = posixpath.normpath(posixpath.join(self._path, written)) + "/" * written.endswith("/")
        return path if path.startswith("../") or path == ".." else ""


def scan(body: Body, reading: Reading) -> Document:
    markdown = Markdown(_text_of(body))
    links = LinkCollector(body.url, _Resolver(body.url, reading), reading)
    references = [(link.href, link.role) for link in markdown.links]
    anchors = markdown.anchors()
    if html := markdown.html():
        from crawler.parse.html import inline  # slow to import, and most Markdown has no HTML

        references += inline.references_in(html)
        anchors = anchors._replace(ids=anchors.ids | inline.anchors_in(html))
    if reading.with_links:
        links.add_all(
            pair for pair in references if pair[0][:1] != "#" or pair[0][1:] not in anchors.ids
        )
    return links.added_to(Document(anchors=anchors, meta=Metadata(markdown.title)))


def locate(body: Body, reading: Reading, wanted: Set[str] | None) -> list[Occurrence]:
    text = _text_of(body)
    markdown, resolver, lines = Markdown(text), _Resolver(body.url, reading), Lines(text)
    found = []
    for link in markdown.links:
        if (url := wanted_url(resolver, reading, wanted, link.href, link.role)) is not None:
            start, address = markdown.offset(link.start), markdown.address_of(link)
            line, span = lines.line_at(start), address and lines.span(*address)
            occurrence = Occurrence(url, link.href, link.element, line, link.text, link.role, span)
            found.append((start, occurrence))
    if html := markdown.html():
        from crawler.parse.html.locating import Locator

        in_html = Locator(html, body, "utf-8", reading, wanted, resolver).locate()
        found += [(o.span.start if o.span else len(text), o) for o in in_html]
    return [occurrence for _, occurrence in sorted(found, key=lambda pair: pair[0])]


def sections(body: Body) -> list[Section]:
    return Markdown(_text_of(body)).sections()


def _text_of(body: Body) -> str:
    text = decode(body)[1]
    if "\0" in text[:8000]:  # as git tells a binary file
        raise OSError(0, "it is not text")
    return text
