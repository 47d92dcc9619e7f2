"""The blocks of AsciiDoc whose text is not searched for macros."""

import re

from crawler.files.sources.source import Stretch

_LINES = r"(?:[ \t]*+\S.*\n?)++"
_BLOCK = re.compile(
    r"(?m)^(?:(?P<comment>(?P<slashes>/{4,}) *\n(?s:.*?)^(?P=slashes) *$|//(?!/).*)"
    r"|(?P<fence>-{4,}|\.{4,}|\+{4,}|```)(?:(?<=`)\w*)? *\n(?s:.*?)^(?P=fence) *$"
    r"|(?P<cell>[\d.+*<^>]*[al]?\|)?"
    r"\[(?P<style>source|listing|literal|pass)\b.*\n(?:[.\[].*[^.\n] *\n)*+"
    rf"(?![-.`+]{{3}}){_LINES}"
    r"|(?P<table>\|={3,}) *$"
    r"|(?P<indent>[ \t]++)(?=\S)"
    r"|(?P<title>\w.*\n[-+]{4,} *$))"
)
_PARAGRAPH = re.compile(_LINES)
_TERM = r"(?!//).*?\S(?:::|;;)"
_ITEM = re.compile(rf"(?m)^[ \t]*+(?:[-*.•]+ |\d+\. |{_TERM}(?: |$))")
_is_a_bare_term = re.compile(rf"{_TERM} *").fullmatch
# A block may begin right below a blank line, a heading, or a plus that joins it to an item.
_ends_a_block = re.compile(r"(?:\+|={1,6} .*)?[ \t]*").fullmatch
_SEPARATOR = re.compile(r"(?<!\\)\|")
# In a cell of the style "a", as outside tables, an indented paragraph is literal. All of "l" is.
_has_blocks = re.compile(r"(?<!\S)[\d.+*<^>]*[al]\Z").search
_has_columns_with_blocks = re.compile(
    r"""cols=(?:["'][^"']*?)?(?<![a-z])[\d<^>.*%~]*[al]\b"""
).search


class Hidden:
    """Where a file has comments, literal text, and among that, HTML which is passed through."""

    def __init__(self, text: str) -> None:
        self.comments: list[Stretch] = []
        self.literals: list[Stretch] = []
        self.html: list[Stretch] = []
        self._text = text
        self._table: re.Match[str] | None = None  # the line that opened it
        position = 0
        while match := _BLOCK.search(text, position):
            position = self._read(match)

    def _read(self, match: re.Match[str]) -> int:
        """Returns where the search goes on."""
        start, end = match.span()
        if match["comment"]:
            self.comments.append((start, end))
        elif match["table"]:
            self._table = None if self._table else match
        elif match["title"]:
            if not is_underlined(*match["title"].split("\n")):  # the line opens a block
                return self._text.index("\n", start)
        elif match["cell"]:
            start = match.end("cell")
            if not (self._table and self._is_in_a_cell_of_blocks(start)):
                return start
            self.literals.append((start, end := self._end_of_literal(start)))
        elif match["indent"]:
            if self._begins_a_literal(start):
                self.literals.append((start, end := self._end_of_literal(start)))
        else:
            self.literals.append((start, end))
            if match["style"] == "pass" or match[0][0] == "+":
                self.html.append((start, end))
        return end

    def _begins_a_literal(self, start: int) -> bool:
        """Whether the indented line at `start` does."""
        text, (above, line) = self._text, self._line_above(start)
        if not _ends_a_block(line) or _ITEM.match(text, start):
            return False
        if self._table:
            return self._is_in_a_cell_of_blocks(start)
        while above and not line.strip():
            above, line = self._line_above(above)
        return not _is_a_bare_term(line)  # whose description may be indented

    def _is_in_a_cell_of_blocks(self, start: int) -> bool:
        assert self._table
        cell = self._text.rfind("|", self._table.start(), start)
        settings = self._line_above(self._table.start())[1]
        is_marked = _has_blocks(self._text, max(0, cell - 20), cell)
        return bool(is_marked or _has_columns_with_blocks(settings))

    def _end_of_literal(self, start: int) -> int:
        paragraph = _PARAGRAPH.match(self._text, start)
        end = paragraph.end() if paragraph else start + 1
        next_cell = self._table and _SEPARATOR.search(self._text, start, end)
        return next_cell.start() if next_cell else end

    def _line_above(self, start: int) -> tuple[int, str]:
        end = max(0, start - 1)
        above = self._text.rfind("\n", 0, end) + 1
        return above, self._text[above:end]


def is_underlined(title: str, line: str) -> bool:
    return abs(len(title.rstrip()) - len(line.rstrip())) < 2 and len(set(line.rstrip())) == 1
