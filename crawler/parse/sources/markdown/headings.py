"""The anchors that GitHub makes of headings."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_OWN_ID = re.compile(r"\s*\{(?::|/\*?)?\s*#([^\s{}]+)[^{}]*\}\s*$")
_NOT_ASCII_IN_SLUG = re.compile(r"[^A-Za-z0-9_ -]")
_IN_SLUG = ("Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "Pc")
_IN_HTML = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<h([1-6])\b[^<>]*>((?:[^<]++|<(?!/?h[1-6]))*+)</h[1-6]\s*>",
    re.IGNORECASE | re.DOTALL,
)


class Heading(NamedTuple):
    start: int  # this and `end` count characters
    end: int
    level: int
    text: str  # with the space that an image or a tag leaves at either end

    @property
    def title(self) -> str:
        return (_OWN_ID.sub("", self.text) if "{" in self.text else self.text).strip()


def headings_in_html(markup: str) -> Iterator[Heading]:
    for match in _IN_HTML.finditer(markup):
        if match[1]:
            text = html.unescape(re.sub(r"<[^<>]*>", "", match[2]))
            yield Heading(*match.span(), int(match[1]), text)


def anchors_of(headings: list[Heading]) -> Iterator[tuple[str, ...]]:
    """For each heading: any id that its author chose, and last the slug."""
    repeats: Counter[str] = Counter()
    for heading in headings:
        slug = numbered = slug_of(heading.text)
        while numbered in repeats:
            repeats[slug] += 1
            numbered = f"{slug}-{repeats[slug]}"
        repeats[numbered] = 0
        own = _OWN_ID.search(heading.text) if "{" in heading.text else None
        yield (own[1], slug_of(heading.title), numbered) if own else (numbered,)


def slug_of(heading: str) -> str:
    def kept(match: re.Match[str]) -> str:
        return match[0] if unicodedata.category(match[0]) in _IN_SLUG else ""

    return _NOT_ASCII_IN_SLUG.sub("" if heading.isascii() else kept, heading.lower()).replace(
        " ", "-"
    )
