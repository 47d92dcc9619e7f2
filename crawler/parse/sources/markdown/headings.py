"""The anchors that each dialect makes of headings."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from crawler.parse.sources.source import Heading, numbered
from crawler.rules.dialects import Dialect, Syntax, github_slug

_OWN_ID = re.compile(r"\s*\{(?::|/\*?)?(?:[^{}#]*\s)?#([^\s{}*]+)[^{}]*\}\s*$")
_CLASSES = re.compile(r"\s*\{:?\s*(?:[.-]|[\w-]+=)[^{}]*\}\s*$")
_IN_HTML = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<h([1-6])\b[^<>]*>((?:[^<]++|<(?!/?h[1-6]))*+)</h[1-6]\s*>",
    re.IGNORECASE | re.DOTALL,
)


class WrittenHeading(NamedTuple):
    start: int  # this and `end` count characters
    end: int
    level: int
    text: str  # with the space that an image or a tag leaves at either end


def headings_in_html(markup: str) -> Iterator[WrittenHeading]:
    for match in _IN_HTML.finditer(markup):
        if match[1]:
            text = html.unescape(re.sub(r"<[^<>]*>", "", match[2]))
            yield WrittenHeading(*match.span(), int(match[1]), text)


def with_anchors(written: list[WrittenHeading], dialect: Dialect) -> list[Heading]:
    taken = [""] * dialect.numbers_empty_slugs
    if len(dialect.slugs) == 1 and not any("{" in each.text for each in written):  # as is usual
        made = numbered(
            [dialect.slugs[0](each.text) for each in written], dialect.before_number, taken=taken
        )
        return [Heading(*each[:3], each.text.strip(), (next(made),)) for each in written]
    owns = [_OWN_ID.search(each.text) if "{" in each.text else None for each in written]
    texts = [
        each.text if dialect.is_github else _without_attributes(each.text, dialect)
        for each, own in zip(written, owns, strict=True)
        if dialect.is_github or not own
    ]
    spellings = [
        numbered(map(slug, texts), dialect.before_number, taken=taken) for slug in dialect.slugs
    ]
    headings = []
    for (start, end, level, text), own in zip(written, owns, strict=True):
        title = (text[: own.start()] if own else _without_attributes(text, dialect)).strip()
        anchors = [own[1]] if own else []
        if own and dialect.is_github:  # the file may also be built in a way that we do not see
            anchors.append(github_slug(title))
        if dialect.is_github or not own:
            anchors += [next(slugs) for slugs in spellings]
        headings.append(Heading(start, end, level, title, tuple(dict.fromkeys(anchors))))
    return headings


def _without_attributes(text: str, dialect: Dialect) -> str:
    return _CLASSES.sub("", text) if "{" in text and Syntax.ATTRIBUTES in dialect.syntax else text
