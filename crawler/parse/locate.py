"""The slow reading, for pages that hold a finding: where each link stands, and its text.

selectolax keeps no source positions, so each start tag that may hold a link is first given an
attribute that says where it is.
"""

import re
from collections.abc import Iterator, Set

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
# Marking every tag would be simpler, but unclosed `<b>` tags that all differ cost quadratic time.
_START_TAG = re.compile(
    rf"(<(?:a|{'|'.join(TAGS)})(?=[\s/>])"
    r"|<[a-z][^\s/<>]*+(?=[^<]*?(?:url\(|image-set\(|background\s*=)))",
    re.IGNORECASE,
)
# The pattern also matches in comments, text and attribute values, which must lose the mark again.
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
            if (url := _wanted_url(resolver, href, role, wanted)) is not None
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
    seen = set()
    for outer in tree.css(f":is(a,{UNCOMMON})"):
        for node, href, role, lines_below in references(outer):
            href = _unmarked(href)
            if (link := _wanted_url(resolver, href, role, wanted)) is None:
                continue
            mark = node.attributes.get(_MARK)
            # The parser clones an `<a>` that is left open, though it was written once.
            if mark and (mark, href, lines_below) in seen:
                continue
            seen.add((mark, href, lines_below))
            line = int(mark.partition(",")[0]) + lines_below if mark else None
            yield Place(link, href, node.tag or "", line, _text_of(node))


def _wanted_url(resolver: Resolver, href: str, role: int, wanted: Set[str] | None) -> str | None:
    if role & Role.EMBEDDED and href.lstrip()[:5].lower().startswith(("data:", "#")):
        return None
    url = resolver.resolve(href)
    url = href if url is None else url
    return url if wanted is None or not wanted.isdisjoint(link_keys(url)) else None


def _marked(html: str) -> str:
    pieces = _START_TAG.split(html.replace("\r\n", "\n").replace("\r", "\n"))
    line = 1
    for index in range(1, len(pieces), 2):
        line += pieces[index - 1].count("\n")
        pieces[index] = f"{pieces[index]} {_MARK}={line},{index} "
    return "".join(pieces)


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
