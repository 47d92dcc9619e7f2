"""The slow reading, for pages that hold a finding: where each link stands, and its text."""

import re
from collections.abc import Iterator, Sequence, Set
from functools import cache, lru_cache, partial

from selectolax.lexbor import LexborNode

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
_LAST_WORD = re.compile(r"(?:%[0-9A-Fa-f]{2})*+([\w.-]{4,})$", re.ASCII)
_LINK_LENGTH = 50_000  # of markup, after which any more of a link's text is left out


def locate(body: Body, options: ParseOptions, wanted: Set[str] | None) -> list[Occurrence]:
    encoding, text = decode_html(body)
    return Locator(text, body, encoding, options, wanted).locate()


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

    def locate(self) -> list[Occurrence]:
        found = self._search()
        return [o._replace(line=None, offset=0) for o in found] if self._is_rendered else found

    def _search(self) -> list[Occurrence]:
        """Try the cheaper way first. It is trusted if it finds every link that is wanted."""
        if words := self._telling_words():
            offsets = self._offsets_of(words)
            html = self._as_far_as(max(offsets, default=0))
            marked = marks.mark(html, set(marks.tags_around(html, offsets)))
            if self._has_all(found := self._in_tree(marked, f"[{marks.MARK}]")):
                return found
        return self._in_tree(with_stops(marks.mark_all(self._html)), LINKING)

    def _telling_words(self) -> list[str]:
        """For each wanted link, a word to search the markup for, however the link is escaped.

        It is empty if some link has no such word.
        """
        if not self._wanted or len(self._wanted) > _FEW_LINKS:
            return []
        words = list(map(_telling_word, self._wanted))
        return words if all(word and word not in self._url for word in words) else []

    def _offsets_of(self, words: list[str]) -> list[int]:
        offsets = []
        for word in words:
            offset = -1
            while (offset := self._html.find(word, offset + 1)) >= 0:
                offsets.append(offset)
        return sorted(offsets)

    def _as_far_as(self, offset: int) -> str:
        """The markup up to the last wanted element, unless a selector may need what follows."""
        end = None if self._options.ignored_selectors else offset + _LINK_LENGTH
        return self._html[:end]

    def _has_all(self, found: list[Occurrence]) -> bool:
        ignored = self._options.ignored_parameters
        keys = {key for occurrence in found for key in link_keys(occurrence.url, ignored)}
        return keys.issuperset(self._wanted or ())

    def _in_tree(self, marked: str, selector: str) -> list[Occurrence]:
        tree = parse_tree(suppressed := with_suppressions_marked(marked))
        bases = tree.tags("base")
        resolver = self._resolver or resolver_for(self._url, self._encoding, self._options, bases)
        drop_ignored(tree, self._options.ignored_selectors)
        drop_ignored(tree, () if suppressed is marked else (f"[{SUPPRESSED}]",))
        return list(self._occurrences(tree.css(f":is({selector},{','.join(HEADINGS)})"), resolver))

    def _occurrences(self, nodes: list[LexborNode], resolver: Resolver) -> Iterator[Occurrence]:
        url_of = cache(partial(wanted_url, resolver, self._options, self._wanted))
        page = self._url.partition("#")[0]
        met, regions = set(), Regions()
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
    text = node.text().strip() if tag == "a" else ""
    if not text:
        described = node.css_first("[alt]") if tag == "a" else None
        attributes = (described or node).attributes
        text = (
            attributes.get("alt") or attributes.get("aria-label") or attributes.get("title") or ""
        )
    return " ".join(marks.unmarked(text).split())[:_TEXT_LENGTH]
