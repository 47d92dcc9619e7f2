"""Source positions, which selectolax does not keep.

Before parsing, start tags are given an attribute that says where they are. The search for them
also matches in comments, text and attribute values, which must lose the mark again.
"""

import html
import re
from collections.abc import Iterable, Iterator

from crawler.parse.html.elements import TAGS, Attributes

MARK = "crawler-at"
_STRAY_MARK = re.compile(rf" {MARK}=\d+ ")
_ANY_TAG = re.compile(r"<[A-Za-z][^\s/<>]*+")
_CUSTOM = r"[a-z]\w*+-[\w-]*+"
# Marking every tag would be simpler, but unclosed `<b>` tags that all differ cost quadratic time.
_LINKING_TAG = re.compile(
    rf"<(?!/)(?:a|{'|'.join(TAGS)}|{_CUSTOM})(?=[\s/>])", re.IGNORECASE | re.ASCII
)
# They look behind, because searching for one sign is far quicker than for words in either case.
_IN_ANY_TAG = (
    re.compile(r"\((?i:(?<=url\()|(?<=image-set\())", re.ASCII),
    re.compile(r"=(?i:(?<=background=))", re.ASCII),
)
_ATTRIBUTE = re.compile(
    r"""[\s/]*+([^\s/>][^\s/>=]*+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?"""
)
_HOLDS_ONE_URL = {"href", "xlink:href", "src", "data-src", "data", "poster", "background", "usemap"}
_TAGS_LOOKED_BACK = 8


def mark_all(source: str) -> str:
    """Mark every tag that may hold a link."""
    signs = sorted(match.start() for sign in _IN_ANY_TAG for match in sign.finditer(source))
    styled = tags_around(source, signs)
    return mark(source, {*styled, *(tag.end() for tag in _LINKING_TAG.finditer(source))})


def mark(source: str, name_ends: Iterable[int]) -> str:
    pieces, start = [], 0
    for end in sorted(name_ends):
        pieces.append(f"{source[start:end]} {MARK}={end} ")
        start = end
    return "".join((*pieces, source[start:]))


def offset_in(attributes: Attributes) -> int:
    """Where the name of a marked element's start tag ends, or 0 if it has no mark."""
    value = attributes.get(MARK) or ""
    return int(value) if value.isascii() and value.isdigit() and len(value) < 10 else 0


def unmarked(text: str) -> str:
    return _STRAY_MARK.sub("", text) if MARK in text else text


def tags_around(source: str, offsets: Iterable[int]) -> Iterator[int]:
    """Find the start tags in which these rising offsets may lie, by where their names end."""
    searched = 0
    for offset in offsets:
        at = offset
        for _ in range(_TAGS_LOOKED_BACK):
            if (at := source.rfind("<", searched, at)) < 0:
                break
            if tag := _ANY_TAG.match(source, at):
                yield tag.end()
                if source[at - 1 : at] in ("", ">", "\n") or tag[0].lower() == "<style":
                    break
        searched = offset


def find_href(source: str, name_end: int, href: str) -> tuple[int, int] | None:
    """Where a start tag spells out `href`, which is as the parser decoded it."""
    values, position = [], name_end
    while match := _ATTRIBUTE.match(source, position):
        position = match.end()
        if (group := match.lastindex) and group > 1:
            name, start, value = match[1].lower(), match.start(group), match[group]
            if name in _HOLDS_ONE_URL and (href == value or href == html.unescape(value)):
                return start + len(value) - len(value.lstrip()), start + len(value.rstrip())
            values.append((name, start, value))
    for name, start, value in values:
        if name.endswith(("srcset", "style", "content")) and value.count(href) == 1:
            return start + value.index(href), start + value.index(href) + len(href)
    return None
