"""The anchors that each dialect makes of headings."""

import html
import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from crawler.files.sources.dialects import Dialect, Pieces, Syntax, github_slug
from crawler.files.sources.source import Heading, numbered

_OWN_ID = re.compile(r'\s*\{(?::|/\*?)?(?:(?:[^{}#"]|"[^{}"]*")*\s)?#([^\s{}*]+)[^{}]*\}\s*$')
_CLASSES = re.compile(r"\s*\{(?::|\s*(?:[.-]|[\w-]+=))[^{}]*\}\s*$")
_IN_HTML = re.compile(
    r"<!--(?:(?!<!--).)*?-->|<h([1-6])\b[^<>]*>((?:[^<]++|<(?!/?h[1-6]))*+)</h[1-6]\s*>",
    re.IGNORECASE | re.DOTALL,
)


class WrittenHeading(NamedTuple):
    """A heading before any anchor is made of it."""

    start: int  # this and `end` count characters
    end: int
    level: int
    text: str  # with the space that an image or a tag leaves at either end
    pieces: Pieces = ()  # only for a dialect that has `wordings`


def headings_in_html(markup: str) -> Iterator[WrittenHeading]:
    for match in _IN_HTML.finditer(markup):
        if match[1]:
            text = html.unescape(re.sub(r"<[^<>]*>", "", match[2]))
            yield WrittenHeading(*match.span(), int(match[1]), text)


def has_own_id(heading: str) -> bool:
    return _OWN_ID.search(heading) is not None


def with_anchors(written: list[WrittenHeading], dialect: Dialect) -> list[Heading]:
    if dialect.wordings and not dialect.is_github:
        return _worded(written, dialect)
    taken = [""] if dialect.numbers_empty_slugs else []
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
    for (start, end, level, text, _), own in zip(written, owns, strict=True):
        title = (text[: own.start()] if own else _without_attributes(text, dialect)).strip()
        anchors = [own[1]] if own else []
        if own and dialect.is_github:  # the file may also be built in a way that we do not see
            anchors.append(github_slug(title))
        if dialect.is_github or not own:
            anchors += [next(slugs) for slugs in spellings]
        headings.append(Heading(start, end, level, title, tuple(dict.fromkeys(anchors))))
    return headings


def _worded(written: list[WrittenHeading], dialect: Dialect) -> list[Heading]:
    owns = [_OWN_ID.search(each.text) if dialect.has_own_ids else None for each in written]
    # Only pandoc keeps its slugs clear of the ids that were given by hand.
    counted = [
        (each, own)
        for each, own in zip(written, owns, strict=True)
        if not own or Syntax.PANDOC in dialect.syntax
    ]
    made: dict[int, list[str]] = {each.start: [] for each in written}
    for wording, slug in product(dialect.wordings, dialect.slugs):
        slugs = (
            own[1] if own else slug(_without_attributes(wording(each.pieces), dialect))
            for each, own in counted
        )
        for (each, _), anchor in zip(counted, numbered(slugs, dialect.before_number), strict=True):
            made[each.start].append(anchor)
    return [
        Heading(*each[:3], each.text[: own.start()].strip(), (own[1],))
        if own
        else Heading(
            *each[:3],
            _without_attributes(each.text, dialect).strip(),
            tuple(dict.fromkeys(made[each.start])),
        )
        for each, own in zip(written, owns, strict=True)
    ]


def _without_attributes(text: str, dialect: Dialect) -> str:
    return _CLASSES.sub("", text) if "{" in text and Syntax.ATTRIBUTES in dialect.syntax else text
