"""A text on its way to the CommonMark parser, which a dialect's rules rewrite in place."""

import re
from collections.abc import Iterable, Iterator

from crawler.files.sources.dialects import Dialect, trimmed_slug
from crawler.files.sources.source import SourceLink, Stretch, blanked, link_at

# It stands for syntax that a rule has dealt with, where a blank would change a heading or a link.
TAKEN = "\x02"

_FENCE = re.compile(r"(?m)^[ \t>]*+(?:(?:[-*+:]|\d+[.)])[ \t]++)?(`{3,}+(?!.*`)|~{3,}+)(.*)")
_SPAN_OR_COMMENT = re.compile(
    r"(?<![`\\])(`++)(?:[^`\n]++|\n(?![ \t\r]*\n)|(?!\1(?!`))`++)++\1|(<!--(?s:(?!<!--).)*?-->)"
)
_TEXT_BEFORE = re.compile(r"\[([^\[\]]*)\]\($")


class Draft:
    """No rule moves a character that it keeps, so the parser's offsets are those of the file."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self.original, self.text, self.dialect = text, text, dialect
        self.links: list[SourceLink] = []
        self.ids: set[str] = set()
        self.perhaps: set[str] = set()  # ids that a component may make
        self.captions: list[Stretch] = []  # headings that become labels, with no anchor
        self.is_in_doubt = False  # the build may add any anchor
        self.comments: list[Stretch] = []
        self.literals: list[Stretch] = []
        self._prose = text  # without code and comments

    def hide_code(self) -> None:
        """Blank out fenced code, however deep it is indented, and keep the rules out of code."""
        self.hide_literals((opening.start(1), end) for opening, _, end in fences(self.text))
        self._prose = blanked(self.text, [m.span() for m in _SPAN_OR_COMMENT.finditer(self.text)])

    def find(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        """The matches outside code and comments."""
        return list(pattern.finditer(self._prose))

    def blank(self, stretches: Iterable[Stretch], filler: str = " ") -> None:
        if stretches := list(stretches):
            self.text = blanked(self.text, stretches, filler)
            self._prose = blanked(self._prose, stretches, filler)

    def hide_literals(self, stretches: Iterable[Stretch]) -> None:
        self.literals += (stretches := list(stretches))
        self.blank(stretches)

    def hide_comments(self, stretches: Iterable[Stretch]) -> None:
        self.comments += (stretches := list(stretches))
        self.blank(stretches)

    def add_link(self, match: re.Match[str], group: int | str, role: int, tail: str = "") -> None:
        """`tail` is the rest of its address, where that is written apart from the group."""
        before = _TEXT_BEFORE.search(self.text, max(0, match.start() - 300), match.start())
        link = link_at(match, group, role, before[1] if before else "")
        self.links.append(link._replace(href=link.href + tail))

    def may_make_ids_of(self, arguments: str) -> None:
        for name in re.findall(r"""["']([^"'\n]{1,100})["']""", arguments):
            self.perhaps |= {name, trimmed_slug(name)}

    def unindent(self, widths: Iterable[tuple[int, int]]) -> None:
        """Move `width` blanks from each line's `start` to the end of the line before."""
        pieces, position = list[str](), 0
        for start, width in widths:
            if start and width:
                line_break = start - 1 - (self.text[start - 2 : start] == "\r\n")
                pieces += self.text[position:line_break], " " * width, self.text[line_break:start]
                position = start + width
        self.text = "".join((*pieces, self.text[position:]))


def fences(text: str) -> Iterator[tuple[re.Match[str], int, int]]:
    """Each closed block's first line, where its content ends, and where it does."""
    opening = None
    for line in _FENCE.finditer(text) if "```" in text or "~~~" in text else ():
        if opening is None:
            opening = line
        elif _closes(line, opening):
            yield opening, line.start(), line.end(1)
            opening = None


def _closes(line: re.Match[str], opening: re.Match[str]) -> bool:
    is_bare = line[1].startswith(opening[1]) and not line[2].strip()
    return is_bare and _indent(line) < _indent(opening) + 4


def _indent(line: re.Match[str]) -> int:
    return line.start(1) - line.start()
