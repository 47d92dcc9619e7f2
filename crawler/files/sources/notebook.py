"""The Markdown cells of a Jupyter notebook, with their places in its JSON."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from crawler.files.sources.dialects import Dialect, Syntax
from crawler.files.sources.markdown.reader import Markdown
from crawler.files.sources.source import Heading, SourceLink, SourceText, Stretch
from crawler.parse.document import Section
from crawler.rules.anchors import Anchors

_STRING = r'"(?:[^"\\]++|\\.)*+"'
_SOURCE = re.compile(rf'[{{,]\s*"source"\s*:\s*({_STRING}|\[(?:\s*{_STRING}\s*,?)*+\s*\])')
_CHARACTER = re.compile(r"(?i)\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.")
# The comment ends a list, which would otherwise run on into the next cell.
_BETWEEN_CELLS = "\n\n<!---->\n\n"
_OPEN_FENCE = re.compile(r"(?m)^ {0,3}```")


def _jupyter_slug(heading: str) -> str:
    return heading.strip().replace(" ", "-")


class Notebook(SourceText):
    """An `.ipynb` file."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        super().__init__(text, dialect)
        try:
            self._cells = list(_markdown_cells(json.loads(text)))
            joined = "".join(_closed("".join(cell)) for cell in self._cells)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise OSError(0, "it is not a valid notebook") from None
        own = () if Syntax.PANDOC in dialect.syntax else (_jupyter_slug,)
        slugs = own + dialect.slugs if dialect.is_github else dialect.slugs + own
        readable = joined.encode(errors="replace").decode()  # JSON can spell half a character
        self._markdown = Markdown(readable, dialect._replace(slugs=slugs))

    def references(self) -> list[tuple[str, int]]:
        return [each for each in self._markdown.references() if not _is_attached(each[0])]

    def links(self) -> list[SourceLink]:
        return [
            link._replace(
                start=self._offsets[link.start][0],
                address=link.address and self._in_file(link.address),
            )
            for link in self._markdown.links()
            if not _is_attached(link.href)
        ]

    def headings(self) -> list[Heading]:
        return [
            Heading(*self._in_file((each.start, each.end)), each.level, each.title, each.anchors)
            for each in self._markdown.headings()
        ]

    def title(self) -> str:
        return self._markdown.title()

    def sections(self) -> list[Section]:
        return self._markdown.sections()

    def anchors(self) -> Anchors:
        return self._markdown.anchors()._replace(line_count=None)

    def comments(self) -> list[Stretch]:
        found = map(self._in_file, self._markdown.comments())
        return [(start, end) for start, end in found if start < end]

    def suppressed(self) -> list[Stretch]:
        last = len(self._offsets)
        stretches = ((start, min(end, last)) for start, end in self._markdown.suppressed())
        return [self._in_file((start, end)) for start, end in stretches if start < end]

    def literals(self) -> list[Stretch]:
        return list(map(self._in_file, self._markdown.literals()))

    def _in_file(self, stretch: Stretch) -> Stretch:
        return self._offsets[stretch[0]][0], self._offsets[max(stretch[0], stretch[1] - 1)][1]

    @cached_property
    def _offsets(self) -> list[Stretch]:
        """Where each character of the Markdown is spelt in the file."""
        offsets, sources = list[Stretch](), _SOURCE.finditer(self.text)
        for cell in self._cells:
            source = next((each for each in sources if json.loads(each[1]) == cell), None)
            if source is None:
                raise OSError(0, "it is not a valid notebook")
            for string in re.compile(_STRING).finditer(self.text, *source.span(1)):
                found = _CHARACTER.finditer(self.text, string.start() + 1, string.end() - 1)
                offsets += (character.span() for character in found)
            text = "".join(cell)
            offsets += [(source.end(), source.end())] * (len(_closed(text)) - len(text))
        return offsets


def _markdown_cells(notebook: Any) -> Iterator[str | list[str]]:
    for sheet in notebook.get("worksheets", [notebook]):  # before version 4 there were several
        for cell in sheet["cells"]:
            if cell["cell_type"] == "markdown" and cell["source"]:
                yield cell["source"]


def _closed(cell: str) -> str:
    """A cell's end also ends its code."""
    return cell + "\n```" * (len(_OPEN_FENCE.findall(cell)) % 2) + _BETWEEN_CELLS


def _is_attached(href: str) -> bool:
    return href.startswith("attachment:")
