"""The comments by which an author excuses links: `crawler-ignore`, `crawler-off`, `crawler-on`."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable

Stretch = tuple[int, int]

SIGN = "crawler-"  # most files lack it, and need no closer look
_DIRECTIVE = re.compile(r"\W*crawler-(ignore|off|on)(?:\s*:|\W*$)")
_BLOCK = re.compile(r"\s*(?:[^\r\n]*\S[^\r\n]*(?:\r\n?|\n|$))*")


class Excuses:
    def __init__(
        self,
        text: str,
        comments: Iterable[Stretch],
        reach: Callable[[str, int, int], Stretch] | None = None,
    ) -> None:
        """`reach` says what a `crawler-ignore` covers, in a format that does not go by lines."""
        stretches, off = [], None
        for start, end in sorted(comments):
            directive = _DIRECTIVE.match(text[start:end])
            if directive and directive[1] == "ignore":
                stretches.append((reach or line_or_block)(text, start, end))
            elif directive and directive[1] == "off":
                off = start if off is None else off
            elif directive and off is not None:
                stretches.append((off, end))
                off = None
        self._ends: list[int] = []  # of stretches that do not overlap, starts and ends in turn
        for start, end in sorted([*stretches, *([] if off is None else [(off, len(text))])]):
            if self._ends and start <= self._ends[-1]:
                self._ends[-1] = max(self._ends[-1], end)
            else:
                self._ends += (start, end)

    def __bool__(self) -> bool:
        return bool(self._ends)

    def __contains__(self, offset: int) -> bool:
        return bisect(self._ends, offset) % 2 == 1


def line_or_block(text: str, start: int, end: int) -> Stretch:
    """A comment's line or, if it stands alone there, what follows up to a blank line."""
    first, last = line_of(text, start, end)
    if text[first:start].strip(" \t>{") or text[end:last].strip(" \t\r}"):
        return first, last
    block = _BLOCK.match(text, last)
    return last, block.end() if block else last


def line_of(text: str, start: int, end: int) -> Stretch:
    last = text.find("\n", end - 1)
    return text.rfind("\n", 0, start) + 1, len(text) if last < 0 else last
