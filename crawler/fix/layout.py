"""What the text around a link says: whether it is in a sentence, and may change its length."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from crawler.parse.document import Occurrence, Span
from crawler.rules.media import Media, media_of_name
from crawler.system.files import decoded

_REACH = 1000  # characters on each side of a link, since a minified page is one line
_TOP_LINES = 12
_says_generated = re.compile(
    r"do not (?:edit|modify)(?! this section)"
    r"|this (?:file|page) (?:is|was) (?:auto\S* ?)?generated",
    re.IGNORECASE,
).search
_CELL_OR_BLOCK = re.compile(r"\||</?(?:li|t[dh]|d[dt]|p|div|br|h\d)\b[^<>]*>", re.IGNORECASE)
_LINK = re.compile(
    r"\[(?:[^\[\]]|\[[^\[\]]*\])*\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\])"  # Markdown
    r"|(?::\w+:)?`[^`]*<[^`]*>`_*"  # reStructuredText
    r"|\b(?:xref|link):[^\s\[]*\[[^\]]*\]|<<[^<>]*>>"  # AsciiDoc
    r"|(?i:<a\b.*?(?:</a>|$))"
)
# Tags, entities, the line end of a notebook's cell, and the letter or box of a list item.
_NO_WORD = re.compile(r"<[^<>]*>|&\w+;|\\n|^\W*(?:[a-zA-Z]|[ivx]+)[.)\]]")
_is_grid_border = re.compile(r"[\s*>-]*\+[-=:]{2}[-=:+]*\+\s*").fullmatch
_is_column_rule = re.compile(r"\s*(?:=+(?: +=+)+|--+(?: +--+)+)\s*").fullmatch
_is_underline = re.compile(r"\s*([^\w\s])\1{2,}\s*").fullmatch


class Layout:
    """The lines of one file. Most dead links need none, so it is read on first use."""

    def __init__(self, path: str) -> None:
        self._path, self._media = path, media_of_name(path)

    @cached_property
    def _lines(self) -> list[str]:
        try:
            return re.split(r"\r\n?|\n", decoded(Path(self._path).read_bytes()))
        except OSError:
            return []

    @property
    def has_front_matter(self) -> bool:
        first, *others = self._lines[:_TOP_LINES] or [""]
        has_a_key = any(re.match(r"[\w-]+\s*[:=]", line) for line in others)
        return first.strip() in ("---", "+++") and has_a_key

    @property
    def is_generated(self) -> bool:
        """Whether it says so at its top. An edit there would be lost at the next run."""
        return any(_says_generated(line[:_REACH]) for line in self._lines[:_TOP_LINES])

    def stands_alone(self, link: Occurrence, span: Span) -> bool:
        """Whether its line, list item or cell has no words but those of links."""
        line = self._line(span.line)[max(0, span.column - _REACH) : span.column + _REACH]
        mark = span.written
        if link.line and re.match(r"\s*(?:\[[^\]]*\]|\.\. _[^:]*):", line):  # only its definition
            line, mark = self._line(link.line)[:_REACH], link.text
        parts = [part for part in _CELL_OR_BLOCK.split(line) if mark in part]
        rests = (_NO_WORD.sub("", _LINK.sub("", part)) for part in parts)
        return bool(parts) and not any(character.isalpha() for rest in rests for character in rest)

    def has_room(self, span: Span, replacement: str) -> bool:
        """Some tables are drawn in columns, and some headings must fit the line below them."""
        growth = _width(replacement) - _width(span.written)
        if "\n" in span.written:
            return span.line not in self._last_columns
        if not growth or not self._media.is_source:
            return True
        if span.column <= self._last_columns.get(span.line, 0):
            return False
        if not _is_underline(self._line(span.line + 1)):
            return True
        return self._media is not Media.ASCIIDOC and (
            self._media is not Media.RESTRUCTUREDTEXT or growth < 0
        )

    def _line(self, number: int) -> str:
        return self._lines[number - 1] if 0 < number <= len(self._lines) else ""

    @cached_property
    def _last_columns(self) -> dict[int, int]:
        """For each line of such a table, the column from which on its text may be of any length."""
        return dict(self._table_lines())

    def _table_lines(self) -> Iterator[tuple[int, int]]:
        has_rules = self._media in (Media.RESTRUCTUREDTEXT, Media.QUARTO)
        is_in_a_grid, last_column = False, 0
        for number, line in enumerate(self._lines, 1):
            if is_in_a_grid := (
                bool(_is_grid_border(line)) or (is_in_a_grid and line.lstrip(" >").startswith("|"))
            ):
                yield number, len(line)
            elif has_rules and _is_column_rule(line):
                start = line.rstrip().rfind(" ") + 1
                yield number - 1, start  # in pandoc, the header stands above the first rule
                last_column = start if self._line(number + 1).strip() else 0
            elif last_column:
                yield number, last_column


def _width(text: str) -> int:
    """In the columns of a terminal, as docutils measures it."""
    wide = sum(unicodedata.east_asian_width(character) in "WF" for character in text)
    return len(text) + wide - sum(unicodedata.combining(character) > 0 for character in text)
