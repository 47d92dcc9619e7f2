"""The comments that suppress links: `crawler-ignore`, `crawler-off`, `crawler-on`."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator

Stretch = tuple[int, int]

may_suppress = re.compile(r"[Cc]rawler-").search  # most files need no closer look
_DIRECTIVE = re.compile(r"(?i)\W*?(/?)crawler-(ignore|off|on)(?:-next-line)?(?:\s*:|\W*$)")
_LINE = r"[^\r\n]*\S[^\r\n]*(?:\r\n?|\n|$)"
_ITEM = r"[ \t>]*(?:[-*+]|\d+[.)])\s"
_BLOCK = re.compile(rf"\s*(?:(?=[#=]+ |<[^\n]*/>\s*\n){_LINE}|(?:{_LINE})*)")
_NEXT_ITEM = re.compile(rf"\s*{_LINE}(?:(?!{_ITEM}){_LINE})*")


class Suppressions:
    """The offsets in a text at which links are suppressed."""

    def __init__(self, stretches: Iterable[Stretch]) -> None:
        self._ends: list[int] = []  # of stretches that do not overlap, starts and ends in turn
        for start, end in sorted(stretches):
            if self._ends and start <= self._ends[-1]:
                self._ends[-1] = max(self._ends[-1], end)
            else:
                self._ends += (start, end)

    def __bool__(self) -> bool:
        return bool(self._ends)

    def __contains__(self, offset: int) -> bool:
        return bisect(self._ends, offset) % 2 == 1


def suppressed_by(
    comments: Iterable[Stretch], text: str, reach: Callable[[str, int, int], Stretch] | None = None
) -> Iterator[Stretch]:
    """`reach` says what a `crawler-ignore` covers, in a format that does not go by lines."""
    off = None
    for start, end in sorted(comments):
        if directive := _DIRECTIVE.match(text[start:end]):
            word = "on" if directive[1] and text[start] == "<" else directive[2].lower()
            if word == "ignore":
                yield (reach or _line_or_block)(text, start, end)
            elif word == "off":
                off = start if off is None else off
            elif off is not None:
                yield off, end
                off = None
    if off is not None:
        yield off, len(text)


def _line_or_block(text: str, start: int, end: int) -> Stretch:
    """A comment's line or, if it stands alone there, the next block or item of a list."""
    first, last = line_of(text, start, end)
    if text[first:start].strip(" \t>{") or text[end:last].strip(" \t\r}"):
        return first, last
    above = text[text.rfind("\n", 0, max(0, first - 1)) + 1 : first]
    is_in_a_list = re.match(_ITEM, above) or (
        text[first] in " \t" and re.match(_ITEM, text[last + 1 : last + 80])
    )
    block = (_NEXT_ITEM if is_in_a_list else _BLOCK).match(text, last)
    return last, block.end() if block else last


def line_of(text: str, start: int, end: int) -> Stretch:
    last = text.find("\n", end - 1)
    return text.rfind("\n", 0, start) + 1, len(text) if last < 0 else last
