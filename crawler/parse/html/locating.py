"""The slow reading, for pages that hold a finding: where each link stands, and its text."""

import re
from collections.abc import Iterator, Sequence, Set
from functools import cache, lru_cache, partial
from itertools import chain
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.parse.decode import Lines
from crawler.parse.document import Body, InFile, Occurrence, ParseOptions, Role, Span
from crawler.parse.html import marks
from crawler.parse.html.elements import Attributes, href_of
from crawler.parse.html.empty import name_if_empty
from crawler.parse.html.nesting import with_stops
from crawler.parse.html.outline import HEADINGS
from crawler.parse.html.regions import Regions
from crawler.parse.html.suppressions import SUPPRESSED, with_suppressions_marked
from crawler.parse.html.tree import (
    LINKING,
    decode_html,
    drop_ignored,
    parse_tree,
    references,
    resolver_for,
    with_nested,
)
from crawler.parse.links import wanted_url
from crawler.parse.resolve import Resolver
from crawler.rules.anchors import link_keys

_TEXT_LENGTH = 2000  # reports cut it shorter, once secrets are hidden
_FEW_LINKS = 16
_MARKED, _HEADINGS = f"[{marks.MARK}]", ",".join(HEADINGS)
_LAST_WORD = re.compile(r"(?:%[0-9A-Fa-f]{2})*+([\w.-]{4,})$", re.ASCII)
_LINK_LENGTH = 50_000  # of markup, after which any more of a link's text is left out


def locate(body: Body, options: ParseOptions, wanted: Set[str] | None) -> list[Occurrence]:
    encoding, text = decode_html(body)
    return Locator(text, body, encoding, options, wanted).locate()


class MarkedTree(NamedTuple):
    """A page's tree, in which some links can be located without building a second one."""

    tree: LexborHTMLParser
    links: Set[str] = frozenset()
    marked: Sequence[LexborNode] = ()  # the elements that may hold those


def tree_with_marks(html: str, url: str, links: Set[str]) -> MarkedTree:
    offsets = {link: _offsets_of(word, html) for link in links if (word := _word_for(link, url))}
    rare = {link: found for link, found in offsets.items() if 0 < len(found) <= _FEW_LINKS}
    if tags := set(marks.tags_around(html, sorted(chain.from_iterable(rare.values())))):
        tree = parse_tree(marks.mark(html, tags))
        if len(marked := tree.css(_MARKED)) == len(tags):  # or a mark has landed in some text
            return MarkedTree(tree, rare.keys(), marked)
    return MarkedTree(parse_tree(html))


class Locator:
    """Finds the `wanted` links of a page in document order, or all of them if that is None."""

    def __init__(
        self,
        html: str,
        body: Body,
        encoding: str,
        options: ParseOptions,
        wanted: Set[str] | None,
        resolver: Resolver | None = None,
    ) -> None:
        self._resolver = resolver  # if a scan or a document around this HTML has made one
        self._html, self._url, self._encoding = html, body.url, encoding
        self._with_spans, self._is_rendered = isinstance(body.content, InFile), body.rendered
        self._options, self._wanted = options, wanted
        self._lines = Lines(html)

    def locate(self, ready: MarkedTree | None = None) -> list[Occurrence]:
        is_marked = ready and self._wanted is not None and self._wanted <= ready.links
        found = self._among(ready.marked, ready.tree) if ready and is_marked else []
        if not (is_marked and self._has_all(found)):
            found = self._search()
        return [o._replace(line=None, offset=0) for o in found] if self._is_rendered else found

    def _search(self) -> list[Occurrence]:
        """Try the cheaper way first. It is trusted if it finds every link that is wanted."""
        is_few = self._wanted and len(self._wanted) <= _FEW_LINKS
        words = [_word_for(link, self._url) for link in self._wanted or () if is_few]
        if words and all(words):
            offsets = sorted(at for word in words for at in _offsets_of(word, self._html))
            html = self._as_far_as(max(offsets, default=0))
            tree = self._tree_of(marks.mark(html, set(marks.tags_around(html, offsets))))
            if self._has_all(found := self._among(tree.css(_MARKED), tree)):
                return found
        tree = self._tree_of(with_stops(marks.mark_all(self._html)))
        return list(self._occurrences(tree.css(f":is({LINKING},{_HEADINGS})"), Regions()))

    def _as_far_as(self, offset: int) -> str:
        """The markup up to the last wanted element, unless a selector may need what follows."""
        end = None if self._options.ignored_selectors else offset + _LINK_LENGTH
        return self._html[:end]

    def _has_all(self, found: list[Occurrence]) -> bool:
        ignored = self._options.ignored_parameters
        keys = {key for occurrence in found for key in link_keys(occurrence.url, ignored)}
        return keys.issuperset(self._wanted or ())

    def _tree_of(self, marked: str) -> LexborHTMLParser:
        tree = parse_tree(suppressed := with_suppressions_marked(marked))
        options = self._options
        if self._resolver is None:
            self._resolver = resolver_for(self._url, self._encoding, options, tree.tags("base"))
        drop_ignored(tree, options.ignored_selectors)
        drop_ignored(tree, () if suppressed is marked else (f"[{SUPPRESSED}]",))
        return tree

    def _among(self, marked: Sequence[LexborNode], tree: LexborHTMLParser) -> list[Occurrence]:
        regions, nodes = Regions(), list(marked)
        # Sorting a page's headings is slow, and a link in a menu or footer seldom has any.
        if any(map(regions.may_have_a_heading, nodes)):
            nodes = tree.css(f":is({_MARKED},{_HEADINGS})")
        return list(self._occurrences(nodes, regions))

    def _occurrences(self, nodes: list[LexborNode], regions: Regions) -> Iterator[Occurrence]:
        assert self._resolver
        url_of = cache(partial(wanted_url, self._resolver, self._options, self._wanted))
        page = self._url.partition("#")[0]
        met = set()
        for node in with_nested(nodes):
            tag, attributes = node.tag or "", node.attributes
            if tag in HEADINGS:
                regions.note_heading(node)
            for marked_href, role, lines_below in _references(tag, attributes, node):
                href = marks.unmarked(marked_href)
                is_local = role & Role.FRAGMENT and href[:1] == "#"
                if (is_local or role & Role.EMPTY) and self._wanted is None:
                    continue  # it is no link to list
                if (url := url_of(page + href if is_local else href, role)) is None:
                    continue
                offset = marks.offset_in(attributes)
                # The parser clones an `<a>` that is left open, though it was written once.
                if (key := (offset or node.mem_id, href, lines_below)) in met:
                    continue
                met.add(key)
                line = self._lines.line_at(offset) + lines_below if offset else None
                span = self._span(tag, offset, href, line) if offset and self._with_spans else None
                text, (region, heading) = _text_of(tag, node), regions.place_of(node)
                heading = heading[:_TEXT_LENGTH]
                yield Occurrence(url, href, tag, line, text, role, span, offset, region, heading)

    def _span(self, tag: str, offset: int, href: str, line: int | None) -> Span | None:
        if tag != "style":
            ends = marks.find_href(self._html, offset, href)
            return self._lines.span(*ends) if ends else None
        start = offset
        while (start := self._html.find(href, start + 1)) >= 0:
            if (span := self._lines.span(start, start + len(href))).line >= (line or 0):
                return span if span.line == line else None
        return None


def _word_for(link: str, page: str) -> str:
    """A word to search the markup for, however the link is escaped. It may be empty."""
    word = _telling_word(link)
    return "" if word in page else word  # a relative link could then leave it out


def _offsets_of(word: str, html: str) -> list[int]:
    offsets, offset = [], -1
    while (offset := html.find(word, offset + 1)) >= 0:
        offsets.append(offset)
    return offsets


@lru_cache(maxsize=64)
def _telling_word(link: str) -> str:
    if link.startswith("file:///"):  # it cannot be written as a relative link
        return "file:/"
    match = _LAST_WORD.search(link[-60:])
    return match[1] if match else ""


def _references(
    tag: str, attributes: Attributes, node: LexborNode
) -> Sequence[tuple[str, int, int]]:
    if tag in ("a", "img") and (name := name_if_empty(node)):
        return ((name, Role.MALFORMED | Role.EMPTY, 0),)
    if tag == "a" and "style" not in attributes:
        href = href_of(attributes)
        return () if href is None else ((href, Role.HYPERLINK, 0),)
    return references(node)


def _text_of(tag: str, node: LexborNode) -> str:
    text = _shown_text(node).strip() if tag == "a" else ""
    if not text:
        described = node.css_first("[alt]") if tag == "a" else None
        attributes = (described or node).attributes
        text = (
            attributes.get("alt") or attributes.get("aria-label") or attributes.get("title") or ""
        )
    return " ".join(marks.unmarked(text).split())[:_TEXT_LENGTH]


def _shown_text(link: LexborNode) -> str:
    text = link.text()
    for code in link.css("style,script") if "{" in text else ():
        text = text.replace(code.text(), "")
    return text
