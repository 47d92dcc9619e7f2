"""The Markdown cells of a Jupyter notebook, with their places in its JSON."""

import json
import re
from array import array
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from crawler.files.sources.cells import BETWEEN_CELLS, Cells
from crawler.files.sources.dialects import Dialect, Syntax
from crawler.files.sources.source import Heading, SourceLink, SourceText, Stretch
from crawler.parse.document import Section
from crawler.rules.anchors import Anchors

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_SOURCE = re.compile(
    rf'[{{,]\s*"source"\s*:\s*({_STRING.pattern}|\[(?:\s*{_STRING.pattern}\s*,?)*+\s*\])'
)
_RUN_OR_ESCAPE = re.compile(r"(?i)([^\\]++)|\\ud[89ab]..\\ud[c-f]..|\\u....|\\.")
# The data of a pasted image holds no link, and reading it takes many times its size.
_DATA = re.compile(r"(?i)data:[\w.+-]+/[^,\s]{1,100},((?:\s?[\w+/=%.-]{60,}+)++)")


def _jupyter_slug(heading: str) -> str:
    return heading.strip().replace(" ", "-")


class Notebook(SourceText):
    """An `.ipynb` file."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        super().__init__(text, dialect)
        try:
            self._sources = list(_markdown_cells(json.loads(text)))
            cells = [_readable("".join(source)) for source in self._sources]
        except (ValueError, LookupError, TypeError, AttributeError):
            raise OSError(0, "it is not a valid notebook") from None
        own = () if Syntax.PANDOC in dialect.syntax else (_jupyter_slug,)
        slugs = own + dialect.slugs if dialect.is_github else dialect.slugs + own
        self._cells = Cells(cells, dialect._replace(slugs=slugs))

    def references(self) -> list[tuple[str, int]]:
        return [each for each in self._cells.references() if not _is_attached(each[0])]

    def links(self) -> list[SourceLink]:
        return [
            link._replace(
                start=self._places.of(link.start)[0],
                address=link.address and self._in_file(link.address),
            )
            for link in self._cells.links()
            if not _is_attached(link.href)
        ]

    def headings(self) -> list[Heading]:
        return [
            Heading(*self._in_file((each.start, each.end)), each.level, each.title, each.anchors)
            for each in self._cells.headings()
        ]

    def title(self) -> str:
        return self._cells.title()

    def sections(self) -> list[Section]:
        return self._cells.sections()

    def anchors(self) -> Anchors:
        return self._cells.anchors()

    def comments(self) -> list[Stretch]:
        found = map(self._in_file, self._cells.comments())
        return [(start, end) for start, end in found if start < end]

    def suppressed(self) -> list[Stretch]:
        return [self._in_file(each) for each in self._cells.suppressed() if each[0] < each[1]]

    def literals(self) -> list[Stretch]:
        return list(map(self._in_file, self._cells.literals()))

    def _in_file(self, stretch: Stretch) -> Stretch:
        start, end = stretch
        return self._places.of(start)[0], self._places.of(max(start, end - 1))[1]

    @cached_property
    def _places(self) -> "_Places":
        places, written = _Places(), _SOURCE.finditer(self.text)
        for source in self._sources:
            match = next((each for each in written if json.loads(each[1]) == source), None)
            if match is None:
                raise OSError(0, "it is not a valid notebook")
            runs = _runs_in(self.text, *match.span(1))
            for run in _kept(runs, _stretches_to_read("".join(source))):
                places.add(*run)
            places.add(match.end(), 0, len(BETWEEN_CELLS))
        return places


# Characters that follow each other in the file: where they begin, the width of each, and how many.
_Run = tuple[int, int, int]


class _Places:
    """Where each character of the cells' text is spelt in the file."""

    def __init__(self) -> None:
        self._offsets, self._places, self._widths = array("q"), array("q"), array("b")
        self._length = 0

    def add(self, place: int, width: int, length: int) -> None:
        self._offsets.append(self._length)
        self._places.append(place)
        self._widths.append(width)
        self._length += length

    def of(self, offset: int) -> Stretch:
        run = bisect(self._offsets, offset) - 1
        start = self._places[run] + (offset - self._offsets[run]) * self._widths[run]
        return start, start + self._widths[run]


def _runs_in(text: str, start: int, end: int) -> Iterator[_Run]:
    for string in _STRING.finditer(text, start, end):
        for match in _RUN_OR_ESCAPE.finditer(text, string.start() + 1, string.end() - 1):
            size = match.end() - match.start()
            yield (match.start(), 1, size) if match.lastindex else (match.start(), size, 1)


def _kept(runs: Iterator[_Run], stretches: list[Stretch]) -> Iterator[_Run]:
    """The parts of a cell's runs that lie within these stretches of its text."""
    offset = place = width = length = 0
    for start, end in stretches:
        while start < end:
            while offset + length <= start:
                offset += length
                place, width, length = next(runs)
            stop = min(end, offset + length)
            yield place + (start - offset) * width, width, stop - start
            start = stop


def _stretches_to_read(cell: str) -> list[Stretch]:
    ends = [0, *(end for data in _DATA.finditer(cell) for end in data.span(1)), len(cell)]
    return list(zip(ends[::2], ends[1::2], strict=True))


def _readable(cell: str) -> str:
    text = "".join(cell[start:end] for start, end in _stretches_to_read(cell))
    return text.encode(errors="replace").decode()  # JSON can spell half a character


def _markdown_cells(notebook: Any) -> Iterator[str | list[str]]:
    for sheet in notebook.get("worksheets", [notebook]):  # before version 4 there were several
        for cell in sheet["cells"]:
            if cell["cell_type"] == "markdown" and cell["source"]:
                yield cell["source"]


def _is_attached(href: str) -> bool:
    return href.startswith("attachment:")
