"""From markup to a tree, and from a tree to the references in it."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import urljoin

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from crawler import urls
from crawler.parse.css import css_references
from crawler.parse.decode import decode
from crawler.parse.document import Body, ParseOptions
from crawler.parse.html.elements import TAGS, element_references, href_of
from crawler.parse.resolve import Resolver

MENUS = ("nav", "header", "footer", "aside")
UNSEEN = ("script", "style", "noscript", "template", "textarea")  # whose text is not the page's
# The elements other than `<a>` that can matter. Most of a page is the few tags under `:not`, and
# ruling those out first halves the time of the search.
_PLAIN_TAGS = (
    "a,div,code,span,li,p,dd,dt,path,td:not([background]),section,ul,h3,dl,br,wbr,b,h2,i,em,strong"
    ",button,polygon,text"
)
_NEEDED = {
    "input": "[type=password i]",
    "meta": ':is([http-equiv],[property],[name=robots i],[name*=":image" i])',
}
_TAGS = ",".join(
    tag + _NEEDED.get(tag, "") for tag in dict.fromkeys((*TAGS, *MENUS, *UNSEEN, "base", "title"))
)
_STYLED = '[style]:is([style*="url(" i],[style*="image-set(" i])'
UNCOMMON = f":not({_PLAIN_TAGS}):is({_TAGS},[background],[src]),{_STYLED},[role=navigation]"
LINKING = f":is(a,{UNCOMMON})"
_SELF_CLOSED = re.compile(r"<(script|style|title|textarea|iframe)\b([^<>]*)/>")


class Reference(NamedTuple):
    """An href as it is written, with its role."""

    href: str
    role: int
    lines_below: int = 0  # its start tag


def decode_html(body: Body) -> tuple[str, str]:
    encoding, text = decode(body)
    if "xhtml" in body.content_type:
        # XML closes `<script/>`. To an HTML parser it would swallow the rest of the page.
        text = _SELF_CLOSED.sub(r"<\1\2></\1>", text)
    return encoding, text


def parse_tree(html: str) -> LexborHTMLParser:
    # With DOM events on, a long <select> takes quadratic time.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def resolver_for(
    url: str, encoding: str, options: ParseOptions, bases: list[LexborNode]
) -> Resolver:
    """A resolver that obeys the first of the `<base>` elements that has an href."""
    resolver = Resolver(url, encoding, options.root)
    for node in bases:
        if (href := href_of(node.attributes)) is not None:
            base = resolver.resolve(href)
            if base and not base.startswith(("data:", "javascript:")):
                is_own = urls.is_web(base) and urls.origin_of(base) == urls.origin_of(url)
                return Resolver(base, encoding, options.root if is_own else "")
            break
    return resolver


def drop_ignored(tree: LexborHTMLParser, selectors: tuple[str, ...]) -> None:
    matches = {node.mem_id: node for selector in selectors for node in tree.css(selector)}
    for node in matches.values():
        for name in list(node.attributes):
            del node.attrs[name]
        for inner in list(node.iter(include_text=True)):
            inner.decompose(recursive=False)


def hrefs_dropped(tree: LexborHTMLParser, selectors: tuple[str, ...]) -> set[str]:
    """Drop those elements, and return the hrefs that stood nowhere else."""

    def every_href() -> set[str]:
        return {found.href for node in with_nested(tree.css(LINKING)) for found in references(node)}

    before = every_href()
    drop_ignored(tree, selectors)
    return before - every_href()


def with_nested(nodes: list[LexborNode]) -> Iterator[LexborNode]:
    """Each node, and those in the documents that it holds, which a search passes by."""
    for node in nodes:
        yield node
        # Other templates are inert, and often hold placeholders.
        if (tag := node.tag) == "template" and "shadowrootmode" in node.attributes:
            for content in node.template_fragments()[:1]:
                yield from with_nested(content.css(LINKING))
        elif tag == "iframe" and (inline := node.attributes.get("srcdoc")):
            yield from with_nested(_inline_document(inline).css(LINKING))


def references(node: LexborNode) -> list[Reference]:
    if (tag := node.tag or "") == "style":
        return _in_style_block(node.text())
    return in_attributes(tag, tuple(node.attributes.items()))


def inside(node: LexborNode) -> list[Reference]:
    """The references in a style block, or in the document that a node holds."""
    held = [node] if node.tag == "style" else list(with_nested([node]))[1:]
    return [found for each in held for found in references(each)]


def _inline_document(html: str) -> LexborHTMLParser:
    """A frame's `srcdoc`. Its `<base>` is applied here, since the page's resolver cannot."""
    tree = parse_tree(html)
    base = tree.css_first("base[href]")
    if base is not None:
        for node in tree.css(":not(base):is([href],[src])"):
            name = "href" if "href" in node.attributes else "src"
            if href := node.attributes[name]:
                try:
                    node.attrs[name] = urljoin(base.attributes["href"] or "", href)
                except ValueError:
                    continue  # it stays as it is, and is reported as malformed
    return tree


@lru_cache(maxsize=512)  # a site's template repeats its elements on every page
def in_attributes(tag: str, items: tuple[tuple[str, str | None], ...]) -> list[Reference]:
    attributes = dict(items)
    found = [Reference(*pair) for pair in element_references(tag.lower(), attributes)]
    if style := attributes.get("style"):
        found += [Reference(href, role) for href, role, _ in css_references(style)]
    return found


@lru_cache(maxsize=8)
def _in_style_block(css: str) -> list[Reference]:
    return [Reference(href, role, line - 1) for href, role, line in css_references(css)]
