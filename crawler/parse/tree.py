"""From markup to a tree, and from a tree to the references in it."""

import re
from collections.abc import Iterator
from functools import lru_cache

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_to_unicode

from crawler import limits
from crawler.compression import unpack
from crawler.document import Markup, Role
from crawler.parse.css import css_references
from crawler.parse.elements import TAGS, element_references, href_of
from crawler.parse.resolve import Resolver

# Most of a page is these elements. Ruling them out first halves the time of a search.
_NOT_PLAIN = ":not(div,a,span,code,li,p,td,dd,dt,b,tr)"
_OTHER_TAGS = ",".join((*TAGS, "base", "template"))
UNCOMMON = f':is({_NOT_PLAIN}:is({_OTHER_TAGS}),[style*="("],[background])'
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe)\b([^<>]*)/>")


def content_of(markup: Markup) -> bytes:
    if isinstance(markup.content, str):
        with open(markup.content, "rb") as file:
            return file.read(limits.PAGE_BYTES)
    return unpack(markup.content) if markup.packed else markup.content


def is_css(markup: Markup) -> bool:
    return markup.content_type.lstrip().lower().startswith("text/css")


def decode(markup: Markup) -> tuple[str, str]:
    """The encoding and the text."""
    encoding, text = html_to_unicode(markup.content_type, content_of(markup))
    if "xhtml" in markup.content_type:
        # XML closes `<script/>`. To an HTML parser it would swallow the rest of the page.
        text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    return encoding, text


def parse_tree(html: str | bytes) -> LexborHTMLParser:
    # With DOM events on, a long <select> takes quadratic time.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def resolver_for(url: str, encoding: str, nodes: list[LexborNode]) -> Resolver:
    """A resolver that obeys the first `<base href>` among `nodes`."""
    resolver = Resolver(url, encoding)
    for node in nodes:
        if node.tag == "base" and (href := href_of(node.attributes)) is not None:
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


def references(node: LexborNode) -> Iterator[tuple[LexborNode, str, int, int]]:
    """Each reference that a node makes: element, href, role, and lines below the start tag."""
    tag, attributes = (node.tag or "").lower(), node.attributes
    if tag == "a" and "style" not in attributes:  # most are, and each differs from the last
        if (href := href_of(attributes)) is not None:
            yield node, href, Role.PAGE, 0
        return
    for href, role in _in_attributes(tag, *attributes.items()):
        yield node, href, role, 0
    if tag == "style":
        for href, role, line in css_references(node.text()):
            yield node, href, role, line - 1
    elif tag == "template" and "shadowrootmode" in attributes:
        # Other templates are inert, and often hold placeholders.
        for inner in node.template_fragments()[0].css(f":is(a,{UNCOMMON})"):
            yield from references(inner)
    elif tag == "iframe" and (inline := attributes.get("srcdoc")):
        for inner in parse_tree(inline).css(f":is(a,{UNCOMMON})"):
            yield from references(inner)


@lru_cache(maxsize=256)  # a site's template repeats its elements on every page
def _in_attributes(tag: str, *items: tuple[str, str | None]) -> list[tuple[str, int]]:
    attributes = dict(items)
    styled = css_references(attributes.get("style") or "")
    return [*element_references(tag, attributes), *((href, role) for href, role, _ in styled)]
