"""The module that reads each format. It is imported on first use, since a site needs few."""

from collections.abc import Set
from typing import Protocol

from crawler.parse.document import Body, Document, Occurrence, ParseOptions
from crawler.rules.media import Media


class Reader(Protocol):
    """The functions that the module of each format has."""

    def scan(self, body: Body, options: ParseOptions) -> Document:
        """The quick reading: a document's distinct links and its anchors."""

    def locate(
        self, body: Body, options: ParseOptions, wanted: Set[str] | None
    ) -> list[Occurrence]:
        """The slow reading: where each `wanted` link stands. None wants them all."""


def scan(body: Body, options: ParseOptions) -> Document:
    return reader_of(body.media).scan(body, options)


def locate(body: Body, options: ParseOptions, wanted: Set[str] | None) -> list[Occurrence]:
    return reader_of(body.media).locate(body, options, wanted)


def reader_of(media: Media) -> Reader:
    reader: Reader
    match media:
        case Media.HTML | Media.SVG:
            from crawler.parse import html as reader
        case Media.CSS:
            from crawler.parse import css as reader
        case Media.PDF:
            from crawler.parse import pdf as reader
        case _:
            from crawler.parse import code as reader
    return reader
