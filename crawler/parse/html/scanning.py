"""The quick reading that every page gets: its distinct links, its anchors and what it is."""

import re
from collections import defaultdict
from collections.abc import Iterable

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler import urls
from crawler.parse.document import Body, Document, PageKind, Reading, Role
from crawler.parse.html import content
from crawler.parse.html.elements import href_of, refresh_of
from crawler.parse.html.tree import (
    LINKING,
    NAVIGATION,
    Elements,
    decode_html,
    drop_ignored,
    parse_tree,
    references,
    resolver_for,
    with_nested,
)
from crawler.parse.links import Links
from crawler.parse.resolve import Resolver
from crawler.parse.script import fragments_named
from crawler.rules.actions import element_acts
from crawler.rules.challenges import SEARCHED_BYTES, is_challenge_page
from crawler.rules.parameters import is_variant
from crawler.rules.refresh import AT_ONCE_SECONDS

_MOST_LINKS_OF_A_CHALLENGE = 10
_TITLE_LENGTH = 2000


def scan(body: Body, reading: Reading) -> Document:
    encoding, text = decode_html(body)
    tree = parse_tree(text)
    hyperlinks = tree.tags("a")
    if len(hyperlinks) <= _MOST_LINKS_OF_A_CHALLENGE and is_challenge_page(
        text[:SEARCHED_BYTES].encode()
    ):
        return Document(kind=PageKind.CHALLENGE)
    words = content.words_of(tree) if reading.with_words or reading.not_found else ()
    if reading.not_found and reading.not_found.matches(body.url, words):
        return Document(kind=PageKind.NOT_FOUND)

    elements = Elements(tree)
    resolver = resolver_for(body.url, encoding, reading, elements.named("base"))
    links = Links(body.url, resolver, reading)
    page = _described(tree, text, elements, resolver, links)
    if page.forwards_to.partition("#")[0] not in ("", body.url.partition("#")[0]):
        return Document(forwards_to=page.forwards_to)
    hrefs, anchors = _read_hyperlinks(hyperlinks, elements, reading)
    anchors.update([node.id or "" for node in tree.css("[id]")])
    for node in elements.named("script"):
        anchors |= fragments_named(node.text())
    words = words if reading.with_words else ()
    page = page._replace(anchors="\0".join(anchors), words=words, forwards_to="")
    if not reading.with_links:
        return page

    if reading.ignored_selectors:
        every_href = _every_href(tree)
        drop_ignored(tree, reading.ignored_selectors)
        links.add(every_href.keys() - _every_href(tree).keys(), Role.IGNORED)
        elements = Elements(tree)
        hrefs = _read_hyperlinks(tree.tags("a"), elements, reading)[0]
    is_own_base = resolver.base == urls.without_fragment(body.url)
    for role, group in hrefs.items():
        # A link to an anchor that is here needs no more checking.
        links.add(
            [h for h in group if not (h[:1] == "#" and is_own_base and h[1:] in anchors)], role
        )
    _add_other_links(body.url, tree, elements, anchors, links)
    if Role.ROUTE in links.by_role:
        _drop_anchors_of_this_route(body.url, anchors, links)
    return links.added_to(page)._replace(
        integrity=_integrity(elements, links),
        phrases=content.phrases_of(tree, body.url) if _may_have_variants(body.url, links) else b"",
    )


def _described(
    tree: LexborHTMLParser, html: str, elements: Elements, resolver: Resolver, links: Links
) -> Document:
    """What the page says of itself."""
    robots, refreshes = "", []
    for node in elements.named("meta"):
        attributes = node.attributes
        if (attributes.get("name") or "").lower() == "robots":
            robots += f",{attributes.get('content')}".lower()
        elif (refresh := refresh_of(attributes)) and not _is_in_noscript(node):
            refreshes.append(refresh)
    shell = content.shell_of(tree, html) if elements.named("script") else None
    kind = PageKind.SCRIPTED if refreshes or shell is not None else PageKind.ORDINARY
    if shell is not None and not refreshes and not content.leads_anywhere(shell):
        kind = PageKind.EMPTY_SHELL
    heads = [node.attributes for node in elements.named("link")]
    canonicals = (a.get("href") for a in heads if (a.get("rel") or "").lower() == "canonical")
    titles = (node.text() for node in elements.named("title"))
    targets = (resolver.resolve(href) for delay, href in refreshes if delay <= AT_ONCE_SECONDS)
    directives = set(re.split(r"[\s,]+", robots))
    return Document(
        kind=kind,
        title=" ".join(next(titles, "").split())[:_TITLE_LENGTH],
        canonical=next((links.url_of(href) or "" for href in canonicals if href), ""),
        noindex=bool(directives & {"noindex", "none"}),
        nofollow=bool(directives & {"nofollow", "none"}),
        asks_password=any("src" not in node.attributes for node in elements.named("input")),
        forwards_to=next((url for url in targets if url and urls.is_web(url)), ""),
    )


def _read_hyperlinks(
    nodes: list[LexborNode], elements: Elements, reading: Reading
) -> tuple[dict[int, dict[str, None]], set[str]]:
    """The distinct hrefs of `<a>` elements by role, and their names. They are most links."""
    in_navigation = {
        link.mem_id for tag in NAVIGATION for part in elements.named(tag) for link in part.css("a")
    }
    hrefs: defaultdict[int, dict[str, None]] = defaultdict(dict)
    names = set()
    for node in nodes:
        attributes = node.attributes
        if "name" in attributes:
            names.add(attributes["name"] or "")
        href = attributes.get("href") or href_of(attributes)
        if href is None:
            continue
        role = Role.HYPERLINK
        if node.mem_id in in_navigation:
            role ^= Role.IN_BODY
        if "rel" in attributes and "nofollow" in (attributes["rel"] or "").lower():
            role ^= Role.FOLLOW
        if reading.signed_in and href[:1] != "#" and element_acts(attributes, node.text()):
            role = Role.ACTS
        hrefs[role][href] = None
    return hrefs, names


def _add_other_links(
    page: str, tree: LexborHTMLParser, elements: Elements, anchors: set[str], links: Links
) -> None:
    others, local = list[tuple[str, int]](), list[tuple[str, int]]()
    for tag, node in elements.all:
        for href, role, _ in references(tag, node):
            (local if role & Role.FRAGMENT and href[:1] == "#" else others).append((href, role))
    links.add_all(others)
    if local:  # `<use>` and `usemap` name a part of this page, whatever its `<base>` says
        defined = anchors | {node.attributes.get("name") for node in tree.tags("map")}
        # Sheets of icons are often put into the page by a script.
        by_script = elements.named("script") and not tree.tags("symbol") and not tree.tags("map")
        role = Role.FRAGMENT | (Role.OPTIONAL if by_script else 0)
        page = urls.without_fragment(page)
        links.add({page + href: None for href, _ in local if href[1:] not in defined}, role)


def _drop_anchors_of_this_route(page: str, anchors: set[str], links: Links) -> None:
    """Some apps write a link to a heading as `#/route?id=heading`."""
    here = page.partition("#")[2].partition("?")[0] or "/"

    def is_anchor(url: str) -> bool:
        route, _, name = url.partition("#")[2].partition("?id=")
        return route == here and name in anchors

    links.by_role[Role.ROUTE] = [url for url in links.by_role[Role.ROUTE] if not is_anchor(url)]


def _may_have_variants(page: str, links: Links) -> bool:
    if is_variant(page):
        return True
    origin = urls.origin_of(page) + "/"
    groups = (found for role, found in links.by_role.items() if role & (Role.PAGE | Role.ROUTE))
    return any(
        "?" in "".join(found) and any("?" in url and url.startswith(origin) for url in found)
        for found in groups
    )


def _integrity(elements: Elements, links: Links) -> dict[str, list[str]]:
    hashes = defaultdict(list)
    for tag, name in (("script", "src"), ("link", "href")):
        for attributes in (node.attributes for node in elements.named(tag)):
            if (value := attributes.get("integrity")) and (href := attributes.get(name)):
                hashes[links.url_of(href) or href].append(value)
    return dict(hashes)


def _every_href(tree: LexborHTMLParser) -> dict[str, None]:
    nodes: Iterable[tuple[str, LexborNode]] = with_nested(tree.css(LINKING))
    return {found.href: None for tag, node in nodes for found in references(tag, node)}


def _is_in_noscript(node: LexborNode) -> bool:
    return node.parent is not None and node.parent.tag == "noscript"
