"""Sitemaps and their indexes, as XML, RSS, Atom or plain text, gzipped or not."""

import gzip
import io
import zlib
from typing import NamedTuple
from xml.parsers import expat

from w3lib.encoding import html_to_unicode

from crawler import limits, urls
from crawler.parse.document import InFile, Occurrence
from crawler.parse.resolve import Resolver

_ENTRIES = (["urlset", "url", "loc"], ["rss", "channel", "item", "link"], ["RDF", "item", "link"])
_ATOM_ENTRY = ["feed", "entry", "link"]


class Sitemap(NamedTuple):
    """What one sitemap lists."""

    pages: list[Occurrence]
    sitemaps: list[Occurrence]
    damage: str = ""  # why the rest of it could not be read
    is_sitemap: bool = True


def read_sitemap(url: str, body: bytes) -> Sitemap | None:
    """None means that it unpacks to more than the limit."""
    if body.startswith(b"\x1f\x8b"):
        try:
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(limits.SITEMAP_BYTES + 1)
        except (OSError, EOFError, zlib.error):
            return Sitemap([], [], "its gzip data is damaged")
    if len(body) > limits.SITEMAP_BYTES:
        return None
    text = html_to_unicode(None, body)[1]
    reader = _Reader(url)
    if urls.is_web(text.lstrip()):
        for number, line in enumerate(text.splitlines(), 1):
            reader.add(reader.sitemap.pages, line, number)
        return reader.sitemap
    return reader.read_xml(text)


def read_sitemap_file(url: str, file: InFile) -> list[Occurrence]:
    sitemap = read_sitemap(url, file.read())
    return sitemap.pages if sitemap else []


def sample_sitemap(file: InFile, count: int) -> list[str]:
    """About `count` of the absolute URLs in a built folder's sitemap."""
    entries = read_sitemap_file(urls.FOLDER_ORIGIN + "/", file)
    found = [entry.url for entry in entries if urls.is_web(entry.href)]
    return found[:: len(found) // count + 1]


class _Reader:
    def __init__(self, url: str) -> None:
        self.sitemap = Sitemap([], [])
        self._resolver = Resolver(url)
        self._open: list[str] = []
        self._text: list[str] = []
        self._line = 0
        self._has_entity = False
        self._is_sitemap = False
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text.append
        # With a default handler, expat hands over a declared entity instead of expanding it.
        self._parser.DefaultHandler = self._other

    def read_xml(self, text: str) -> Sitemap:
        # Generators often leave blank lines before the declaration, which XML forbids.
        xml = text.lstrip()
        self._skipped_lines = text.count("\n", 0, len(text) - len(xml))
        try:
            self._parser.Parse(xml, True)
        except expat.ExpatError as error:
            if self._is_sitemap:
                return self.sitemap._replace(damage=str(error))
        return self.sitemap if self._is_sitemap else Sitemap([], [], is_sitemap=False)

    def add(self, entries: list[Occurrence], href: str, line: int) -> None:
        url = self._resolver.split(href)[0]
        if href.strip() and url and urls.is_web(url):
            entries.append(Occurrence(url, href.strip(), "loc", line))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._open.append(name.rpartition(":")[2])
        self._is_sitemap = self._open[0] in ("urlset", "sitemapindex", "rss", "RDF", "feed")
        self._text.clear()
        self._has_entity = False
        self._line = self._parser.CurrentLineNumber + self._skipped_lines
        if self._open == _ATOM_ENTRY and attributes.get("rel", "alternate") == "alternate":
            self.add(self.sitemap.pages, attributes.get("href", ""), self._line)

    def _other(self, data: str) -> None:
        self._has_entity |= data.startswith("&")

    def _end(self, _: str) -> None:
        if not self._has_entity:
            if self._open in _ENTRIES:
                self.add(self.sitemap.pages, "".join(self._text), self._line)
            elif self._open == ["sitemapindex", "sitemap", "loc"]:
                self.add(self.sitemap.sitemaps, "".join(self._text), self._line)
        self._open.pop()
