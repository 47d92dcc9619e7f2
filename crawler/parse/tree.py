"""From markup to a tree, and from a tree to the references in it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from crawler.document import Markup
from crawler.parse.css import css_references
from crawler.parse.elements import TAGS, element_references, href_of
from crawler.parse.resolve import Resolver

# The elements other than `<a>` that can matter. Most of a page is the few tags under `:not`, and
# ruling those out first halves the time of the search.
_PLAIN_TAGS = "div,a,span,code,li,p,td,dd,dt,section,h3,ul,dl,b,tr"
_NEEDED = {
    "script": ":is([src],[href])",
    "input": "[src]",
    "meta": ':is([http-equiv],[property],[name*=":image" i])',
}
_TAGS = ",".join(tag + _NEEDED.get(tag, "") for tag in (*TAGS, "base", "template"))
_STYLED = '[style]:is([style*="url(" i],[style*="image-set(" i])'
UNCOMMON = f":not({_PLAIN_TAGS}):is({_TAGS}),{_STYLED},[background]"
LINKING = f":is(a,{UNCOMMON})"
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe)\b([^<>]*)/>")


class Reference(NamedTuple):
    href: str
    role: int
    lines_below: int = 0  # its start tag


def is_css(markup: Markup) -> bool:
    return markup.content_type.lstrip().lower().startswith("text/css")


def decode(markup: Markup) -> tuple[str, str]:
    """The encoding and the text."""
    content = markup.content
    if isinstance(content, str):
        with open(content, "rb", buffering=0) as file:
            content = file.readall()
    encoding, text = html_to_unicode(markup.content_type, content)
    if "xhtml" in markup.content_type:
        # XML closes `<script/>`. To an HTML parser it would swallow the rest of the page.
        text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    return encoding, text


def parse_tree(html: str | bytes) -> LexborHTMLParser:
    # With DOM events on, a long <select> takes quadratic time.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def resolver_for(url: str, encoding: str, bases: list[LexborNode]) -> Resolver:
    """A resolver that obeys the first of the `<base>` elements that has an href."""
    resolver = Resolver(url, encoding)
    for node in bases:
        if (href := href_of(node.attributes)) is not None:
            base = resolver.resolve(href)
            if base and not base.startswith(("data:", "javascript:")):
                return Resolver(base, encoding)
            break
    return resolver


def drop_ignored(tree: LexborHTMLParser, selectors: tuple[str, ...]) -> None:
    matches = {node.mem_id: node for selector in selectors for node in tree.css(selector)}
    for node in matches.values():
        for name in list(node.attributes):
            del node.attrs[name]
        for inner in list(node.iter(include_text=True)):
            inner.decompose(recursive=False)


def with_nested(nodes: list[LexborNode]) -> Iterator[tuple[str, LexborNode]]:
    """Each node with its tag, and those in the documents that it holds and a search passes by."""
    for node in nodes:
        tag = node.tag or ""
        yield tag, node
        # Other templates are inert, and often hold placeholders.
        if tag == "template" and "shadowrootmode" in node.attributes:
            for content in node.template_fragments()[:1]:
                yield from with_nested(content.css(LINKING))
        elif tag == "iframe" and (inline := node.attributes.get("srcdoc")):
            yield from with_nested(parse_tree(inline).css(LINKING))


def references(tag: str, node: LexborNode) -> list[Reference]:
    if tag == "style":
        return _in_style_block(node.text())
    return _in_attributes(tag, *node.attributes.items())


@lru_cache(maxsize=512)  # a site's template repeats its elements on every page
def _in_attributes(tag: str, *items: tuple[str, str | None]) -> list[Reference]:
    attributes = dict(items)
    found = [Reference(*pair) for pair in element_references(tag.lower(), attributes)]
    if style := attributes.get("style"):
        found += [Reference(href, role) for href, role, _ in css_references(style)]
    return found


@lru_cache(maxsize=8)
def _in_style_block(css: str) -> list[Reference]:
    return [Reference(href, role, line - 1) for href, role, line in css_references(css)]
