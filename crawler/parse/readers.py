"""The module that reads each format. It is imported on first use, since a site needs few."""

from collections.abc import Set
from typing import Protocol, cast

from crawler.parse.document import Body, Document, Occurrence, Reading, Section
from crawler.rules.media import Media


class Reader(Protocol):
    def scan(self, body: Body, reading: Reading) -> Document:
        """The quick reading: a document's distinct links and its anchors."""

    def locate(self, body: Body, reading: Reading, wanted: Set[str] | None) -> list[Occurrence]:
        """The slow reading: where each `wanted` link stands. None wants them all."""


class PageReader(Reader, Protocol):
    def sections(self, body: Body) -> list[Section]:
        """A page's headings, which are read only to mend a link."""


def sections(body: Body) -> list[Section]:
    return cast(PageReader, reader_of(body.media)).sections(body)


def scan(body: Body, reading: Reading) -> Document:
    return reader_of(body.media).scan(body, reading)


def locate(body: Body, reading: Reading, wanted: Set[str] | None) -> list[Occurrence]:
    return reader_of(body.media).locate(body, reading, wanted)


def reader_of(media: Media) -> Reader:
    reader: Reader
    match media:
        case Media.HTML | Media.SVG:
            from crawler.parse import html as reader
        case Media.MARKDOWN:
            from crawler.parse.sources import markdown as reader
        case Media.CSS:
            from crawler.parse import css as reader
        case Media.PDF:
            from crawler.parse import pdf as reader
        case _:
            from crawler.parse import code as reader
    return reader
