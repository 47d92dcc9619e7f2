"""The quick reading that every page gets: its distinct links and its anchors."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import repeat

from selectolax.lexbor import LexborNode

from crawler import urls
from crawler.compression import pack
from crawler.document import Document, Markup, ParseOptions, Role
from crawler.parse import content
from crawler.parse.css import css_references
from crawler.parse.elements import href_of, refresh_target
from crawler.parse.locate import locate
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
from crawler.rules.actions import element_acts
from crawler.rules.anchors import anchor_named
from crawler.rules.soft404 import Apology


def scan(
    markup: Markup,
    options: ParseOptions,
    want_links: bool = True,
    want_words: bool = False,
    apology: Apology | None = None,
) -> Document | None:
    """Read a page or stylesheet. None means that it is the site's "not found" page."""
    encoding, text = decode(markup)
    if is_css(markup):
        found = ((href, role) for href, role, _ in css_references(text))
        document = Document(_group(markup.url, Resolver(markup.url, encoding), found))
        return _with_evidence(document, markup, options)

    tree = parse_tree(text)
    shell = content.is_shell(tree)
    words = content.words_of(tree) if want_words or apology else ()
    if apology and apology.matches(markup.url, words):
        return None
    hrefs, anchors = _read_hyperlinks(tree.tags("a"))
    anchors.update([node.id or "" for node in tree.css("[id]")])
    others = tree.css(UNCOMMON)
    forwards = any(refresh_target(n.attributes) for n in others if "http-equiv" in n.attrs)
    document = Document(
        links={},
        anchors="\0".join(anchors),
        provisional=shell or forwards,
        barren=shell and not forwards and not content.leads_anywhere(tree),
        words=words if want_words else (),
    )
    if not want_links:
        return document

    resolver = resolver_for(markup.url, encoding, others)
    if options.ignore:
        drop_ignored(tree, options.ignore)
        hrefs, others = _read_hyperlinks(tree.tags("a"))[0], tree.css(UNCOMMON)
    if resolver.base == markup.url:
        hrefs = [href for href in hrefs if href[:1] != "#" or href[1:] not in anchors]
    pairs = [(href, role) for node in others for _, href, role, _ in references(node)]
    pairs += zip(hrefs, repeat(Role.PAGE))
    if options.spot_actions:
        acting = (
            node for node in tree.css("a[href]") if element_acts(node.attributes, node.text())
        )
        pairs += [(href_of(node.attributes) or "", Role.PAGE | Role.ACTS) for node in acting]
    document = document._replace(links=_group(markup.url, resolver, pairs))
    return _with_evidence(document, markup, options)


def _read_hyperlinks(nodes: list[LexborNode]) -> tuple[list[str], set[str]]:
    """The distinct hrefs and names of `<a>` elements. They are most links, hence this short cut."""
    hrefs: dict[str | None, None] = {}
    names = set()
    for node in nodes:
        attributes = node.attributes
        hrefs[attributes.get("href") or href_of(attributes)] = None
        if "name" in attributes:
            names.add(attributes["name"] or "")
    return [href for href in hrefs if href is not None], names


def _group(page: str, resolver: Resolver, pairs: Iterable[tuple[str, int]]) -> dict[int, list[str]]:
    groups: defaultdict[int, dict[str, None]] = defaultdict(dict)  # dicts, as ordered sets
    secure = urls.is_secure(page) and not page.startswith(urls.FOLDER_ORIGIN)
    for href, role in pairs:
        if role & Role.EMBEDDED and href.lstrip()[:5].lower().startswith(("data:", "#")):
            continue
        url, fragment = resolver.split(href)
        if url is None:
            groups[Role.MALFORMED][href] = None
            continue
        if secure and role & Role.EMBEDDED and url.startswith("http://"):
            role |= Role.INSECURE
        groups[role][url] = None
        if fragment and role & Role.PAGE and (name := anchor_named(fragment)) and urls.is_web(url):
            groups[Role.FRAGMENT][f"{url}#{name}"] = None
    return {role: list(group) for role, group in groups.items()}


def _with_evidence(document: Document, markup: Markup, options: ParseOptions) -> Document:
    if options.locate:
        return document._replace(places=locate(markup, options.ignore))
    if not document.links:
        return document
    if isinstance(markup.content, bytes):
        markup = markup._replace(content=pack(markup.content), packed=True)
    return document._replace(markup=markup)
