"""The slow reading, for pages that hold a finding: where each link stands, and its text."""

import re
from collections.abc import Iterator, Set
from functools import cache, partial

from selectolax.lexbor import LexborNode

from crawler.document import Markup, Place, Role
from crawler.parse import marks
from crawler.parse.css import css_references
from crawler.parse.elements import href_of, is_self_contained
from crawler.parse.resolve import Resolver
from crawler.parse.tree import (
    LINKING,
    Reference,
    decode,
    drop_ignored,
    is_css,
    parse_tree,
    references,
    resolver_for,
    with_nested,
)
from crawler.rules.anchors import link_keys

_TEXT_LENGTH = 200
_FEW = 16
_last_word = re.compile(r"[\w.-]{4,}$", re.ASCII).search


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
    return [place._replace(line=None) for place in places] if markup.rendered else places


def locate_in_html(
    html: str,
    url: str,
    encoding: str = "utf-8",
    ignore: tuple[str, ...] = (),
    wanted: Set[str] | None = None,
) -> list[Place]:
    source = marks.source_of(html)

    def read(marked: bytes, selector: str) -> list[Place]:
        tree = parse_tree(marked)
        resolver = resolver_for(url, encoding, tree.tags("base"))
        drop_ignored(tree, ignore)
        return list(_places(tree.css(selector), resolver, wanted))

    # An href nearly always spells out the end of its URL, so look only there if that finds all.
    if wanted and len(wanted) <= _FEW:
        words = [match[0] for link in wanted if (match := _last_word(link[-60:]))]
        if len(words) == len(wanted) and not any(word in url for word in words):
            places = read(marks.mark_near(source, map(str.encode, words)), f"[{marks.MARK}]")
            if wanted <= {key for place in places for key in link_keys(place.url)}:
                return places
    return read(marks.mark_all(source), LINKING)


def _places(
    nodes: list[LexborNode], resolver: Resolver, wanted: Set[str] | None
) -> Iterator[Place]:
    url_of = cache(partial(_wanted_url, resolver, wanted))
    seen = set()
    for tag, node in with_nested(nodes):
        for href, role, lines_below in _references(tag, node):
            if (url := url_of(href, role)) is None:
                continue
            position = marks.position_of(node)
            # The parser clones an `<a>` that is left open, though it was written once.
            if position and (position, href, lines_below) in seen:
                continue
            seen.add((position, href, lines_below))
            line = position[0] + lines_below if position else None
            yield Place(url, marks.unmarked(href), tag, line, _text_of(node))


def _references(tag: str, node: LexborNode) -> list[Reference]:
    if tag == "a" and "style" not in (attributes := node.attributes):
        href = href_of(attributes)
        return [] if href is None else [Reference(href, Role.PAGE)]
    return references(tag, node)


def _wanted_url(resolver: Resolver, wanted: Set[str] | None, href: str, role: int) -> str | None:
    if is_self_contained(href, role):
        return None
    url = resolver.resolve(href := marks.unmarked(href))
    url = href if url is None else url
    return url if wanted is None or not wanted.isdisjoint(link_keys(url)) else None


def _text_of(node: LexborNode) -> str:
    text = node.text().strip() if node.tag == "a" else ""
    if not text:
        described = node.css_first("[alt]") if node.tag == "a" else None
        attributes = (described or node).attributes
        text = (
            attributes.get("alt") or attributes.get("aria-label") or attributes.get("title") or ""
        )
    return " ".join(marks.unmarked(text).split())[:_TEXT_LENGTH]
