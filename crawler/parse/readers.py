"""The module that reads each format. It is imported on first use, since a site needs few."""

from collections.abc import Set
from typing import Protocol, cast

from crawler.files.sources import formats, pages
from crawler.files.sources.dialects import Dialect
from crawler.parse.document import Body, Document, Occurrence, ParseOptions, Section
from crawler.rules.media import Media


class Reader(Protocol):
    def scan(self, body: Body, options: ParseOptions) -> Document:
        """The quick reading: a document's distinct links and its anchors."""

    def locate(
        self, body: Body, options: ParseOptions, wanted: Set[str] | None
    ) -> list[Occurrence]:
        """The slow reading: where each `wanted` link stands. None wants them all."""


class PageReader(Reader, Protocol):
    def sections(self, body: Body) -> list[Section]: ...


def sections(body: Body, dialect: Dialect) -> list[Section]:
    """A page's headings, which are read only to mend a link."""
    if body.media.is_source:
        return formats.read(body, dialect).sections()
    return cast(PageReader, reader_of(body.media)).sections(body)


def scan(body: Body, options: ParseOptions) -> Document:
    return _reader_for(body, options).scan(body, options)


def locate(body: Body, options: ParseOptions, wanted: Set[str] | None) -> list[Occurrence]:
    return _reader_for(body, options).locate(body, options, wanted)


def _reader_for(body: Body, options: ParseOptions) -> Reader:
    return pages if options.dialect else reader_of(body.media)


def reader_of(media: Media) -> Reader:
    reader: Reader
    match media:
        case Media.HTML | Media.SVG:
            from crawler.parse import html as reader
        case _ if media.is_source:
            formats.reader_of(media)
            reader = pages
        case Media.CSS:
            from crawler.parse import css as reader
        case Media.PDF:
            from crawler.parse import pdf as reader
        case _:
            from crawler.parse import code as reader
    return reader
