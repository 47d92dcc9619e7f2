"""The slow reading, for pages that hold a finding: where each link stands, and its text.

selectolax keeps no source positions, so each start tag that may hold a link is first given an
attribute that says where it is.
"""

import re
from collections.abc import Iterator, Set
from functools import cache, partial

from selectolax.lexbor import LexborNode

from crawler.document import Markup, Place, Role
from crawler.parse.css import css_references
from crawler.parse.elements import TAGS
from crawler.parse.resolve import Resolver
from crawler.parse.tree import (
    UNCOMMON,
    decode,
    drop_ignored,
    is_css,
    parse_tree,
    references,
    resolver_for,
)
from crawler.rules.anchors import link_keys

_MARK = "crawler-at"
_MARKED = f"%b {_MARK}=%d,%d ".encode()
# Marking every tag would be simpler, but unclosed `<b>` tags that all differ cost quadratic time.
_LINKING_TAG = re.compile(rf"<(?:a|{'|'.join(TAGS)})(?=[\s/>])".encode())
_STYLED_TAG = re.compile(rb"<[a-z][^\s/<>]*+(?=[^<]*?(?:url\(|image-set\(|background=))")
# These also match in comments, text and attribute values, which must lose the mark again.
_STRAY_MARK = re.compile(rf" {_MARK}=\d+,\d+ ")
_TEXT_LENGTH = 200


def locate(markup: Markup, ignore: tuple[str, ...], wanted: Set[str] | None = None) -> list[Place]:
    """The places of a page's or stylesheet's links in document order: all, or those `wanted`."""
    encoding, text = decode(markup)
    if is_css(markup):
        resolver = Resolver(markup.url, encoding)
        return [
            Place(url, href, "css", line, "")
            for href, role, line in css_references(text)
            if (url := _wanted_url(resolver, wanted, href, role)) is not None
        ]
    places = locate_in_html(text, markup.url, encoding, ignore, wanted)
    return [place._replace(line=None) if markup.rendered else place for place in places]


def locate_in_html(
    html: str,
    url: str,
    encoding: str = "utf-8",
    ignore: tuple[str, ...] = (),
    wanted: Set[str] | None = None,
) -> Iterator[Place]:
    tree = parse_tree(_marked(html))
    resolver = resolver_for(url, encoding, tree.tags("base"))
    drop_ignored(tree, ignore)
    url_of = cache(partial(_wanted_url, resolver, wanted))
    seen = set()
    for outer in tree.css(f":is(a,{UNCOMMON})"):
        for node, href, role, lines_below in references(outer):
            if (link := url_of(href, role)) is None:
                continue
            mark = node.attributes.get(_MARK)
            # The parser clones an `<a>` that is left open, though it was written once.
            if mark and (mark, href, lines_below) in seen:
                continue
            seen.add((mark, href, lines_below))
            line = int(mark.partition(",")[0]) + lines_below if mark else None
            yield Place(link, _unmarked(href), node.tag or "", line, _text_of(node))


def _wanted_url(resolver: Resolver, wanted: Set[str] | None, href: str, role: int) -> str | None:
    if role & Role.EMBEDDED and href.lstrip()[:5].lower().startswith(("data:", "#")):
        return None
    url = resolver.resolve(href := _unmarked(href))
    url = href if url is None else url
    return url if wanted is None or not wanted.isdisjoint(link_keys(url)) else None


def _marked(html: str) -> bytes:
    source = html.encode()
    if b"\r" in source:
        source = source.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    lowered = source.lower()
    ends = [tag.end() for tag in _LINKING_TAG.finditer(lowered)]
    if any(sign in lowered for sign in (b"url(", b"image-set(", b"background=")):
        ends = sorted({*ends, *(tag.end() for tag in _STYLED_TAG.finditer(lowered))})
    pieces, start, line = [], 0, 1
    for end in ends:
        piece = source[start:end]
        line += piece.count(b"\n")
        pieces.append(_MARKED % (piece, line, end))
        start = end
    return b"".join((*pieces, source[start:]))


def _unmarked(text: str) -> str:
    return _STRAY_MARK.sub("", text) if _MARK in text else text


def _text_of(node: LexborNode) -> str:
    attributes = node.attributes
    text = attributes.get("alt") or ""
    if node.tag == "a":
        text = node.text().strip()
        if not text and (image := node.css_first("[alt]")):
            text = image.attributes["alt"] or ""
    text = text or attributes.get("aria-label") or attributes.get("title") or ""
    return " ".join(_unmarked(text).split())[:_TEXT_LENGTH]
