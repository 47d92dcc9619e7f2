"""Source positions, which selectolax does not keep.

Before parsing, start tags are given an attribute that says where they are. The search for them
also matches in comments, text and attribute values, which must lose the mark again.
"""

import re
from collections.abc import Iterable, Iterator

from selectolax.lexbor import LexborNode

from crawler.parse.elements import TAGS

MARK = "crawler-at"
_MARKED = f"%b {MARK}=%d,%d ".encode()
_STRAY_MARK = re.compile(rf" {MARK}=\d+,\d+ ")
_is_position = re.compile(r"(\d{1,9}),(\d{1,9})").fullmatch
_ANY_TAG = re.compile(rb"<[A-Za-z][^\s/<>]*+")
# Marking every tag would be simpler, but unclosed `<b>` tags that all differ cost quadratic time.
_LINKING_TAG = re.compile(rf"<(?:a|{'|'.join(TAGS)})(?=[\s/>])".encode())


def source_of(html: str) -> bytes:
    source = html.encode()
    return source.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in source else source


def mark_all(source: bytes) -> bytes:
    """Mark every tag that may hold a link."""
    lowered = source.lower()
    styled = _tags_before(lowered, (b"url(", b"image-set(", b"background="))
    return _mark(source, {*styled, *(tag.end() for tag in _LINKING_TAG.finditer(lowered))})


def mark_near(source: bytes, words: Iterable[bytes]) -> bytes:
    """Mark the last tag before each occurrence of `words`."""
    return _mark(source, set(_tags_before(source, words)))


def position_of(node: LexborNode) -> tuple[int, int] | None:
    """The line and offset of a marked node."""
    match = _is_position(node.attrs.get(MARK) or "")
    return (int(match[1]), int(match[2])) if match else None


def unmarked(text: str) -> str:
    return _STRAY_MARK.sub("", text) if MARK in text else text


def _tags_before(source: bytes, words: Iterable[bytes]) -> Iterator[int]:
    for word in words:
        start = 0
        while start >= 0 and (at := source.find(word, start)) >= 0:
            if tag := _ANY_TAG.match(source, max(0, source.rfind(b"<", 0, at))):
                yield tag.end()
            start = source.find(b"<", at)


def _mark(source: bytes, ends: Iterable[int]) -> bytes:
    pieces, start, line = [], 0, 1
    for end in sorted(ends):
        piece = source[start:end]
        line += piece.count(b"\n")
        pieces.append(_MARKED % (piece, line, end))
        start = end
    return b"".join((*pieces, source[start:]))
