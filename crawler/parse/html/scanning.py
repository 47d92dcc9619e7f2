"""The quick reading that every page gets: its distinct links, its anchors and what it is."""

from collections import defaultdict
from itertools import filterfalse

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler import urls
from crawler.parse.document import Body, Document, PageKind, Reading, Role
from crawler.parse.html import content
from crawler.parse.html.elements import href_of, refresh_of
from crawler.parse.html.locating import locate_in
from crawler.parse.html.tree import (
    LINKING,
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
_IN_MENU = Role.HYPERLINK ^ Role.IN_BODY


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
    resolver = resolver_for(body.url, encoding, reading, [e.node for e in elements.named("base")])
    links = Links(body.url, resolver, reading)
    page = _described(tree, text, elements, resolver, links)
    if page.forwards_to.partition("#")[0] not in ("", body.url.partition("#")[0]):
        return Document(forwards_to=page.forwards_to)
    hrefs, anchors = _read_hyperlinks(hyperlinks, elements, reading)
    anchors.update([node.id or "" for node in tree.css("[id]")])
    for _, node, attributes in elements.named("script"):
        if "src" not in attributes:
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
    # A link to an anchor that is here needs no more checking.
    here = {f"#{name}" for name in anchors} if is_own_base else set()
    for role, group in hrefs.items():
        links.add(list(filterfalse(here.__contains__, group)), role)
    _add_other_links(body.url, tree, elements, anchors, links)
    if Role.ROUTE in links.by_role:
        _drop_anchors_of_this_route(body.url, anchors, links)
    failing = links.among(reading.failing)
    return links.added_to(page)._replace(
        integrity=_integrity(elements, links),
        phrases=content.phrases_of(tree, body.url) if _may_have_variants(body.url, links) else b"",
        occurrences=locate_in(text, encoding, body, reading, failing) if failing else (),
    )


def _described(
    tree: LexborHTMLParser, html: str, elements: Elements, resolver: Resolver, links: Links
) -> Document:
    """What the page says of itself."""
    robots, refreshes = "", []
    for _, node, attributes in elements.named("meta"):
        if (attributes.get("name") or "").lower() == "robots":
            robots += f",{attributes.get('content')}".lower()
        elif (refresh := refresh_of(attributes)) and not _is_in_noscript(node):
            refreshes.append(refresh)
    shell = content.shell_of(tree, html) if elements.named("script") else None
    kind = PageKind.SCRIPTED if refreshes or shell is not None else PageKind.ORDINARY
    if shell is not None and not refreshes and not content.leads_anywhere(shell):
        kind = PageKind.EMPTY_SHELL
    heads = [link.attributes for link in elements.named("link")]
    canonicals = (a.get("href") for a in heads if (a.get("rel") or "").lower() == "canonical")
    titles = (title.node.text() for title in elements.named("title"))
    targets = (resolver.resolve(href) for delay, href in refreshes if delay <= AT_ONCE_SECONDS)
    directives = set(robots.replace(",", " ").split())
    return Document(
        kind=kind,
        title=" ".join(next(titles, "").split())[:_TITLE_LENGTH],
        canonical=next((links.url_of(href) or "" for href in canonicals if href), ""),
        noindex=bool(directives & {"noindex", "none"}),
        nofollow=bool(directives & {"nofollow", "none"}),
        asks_password=any("src" not in field.attributes for field in elements.named("input")),
        forwards_to=next((url for url in targets if url and urls.is_web(url)), ""),
    )


def _read_hyperlinks(
    nodes: list[LexborNode], elements: Elements, reading: Reading
) -> tuple[dict[int, dict[str, None]], set[str]]:
    """The distinct hrefs of `<a>` elements by role, and their names. They are most links."""
    in_menus = {link.mem_id: link for part in elements.navigation for link in part.css("a")}
    in_body = [node for node in nodes if node.mem_id not in in_menus] if in_menus else nodes
    hrefs: defaultdict[int, dict[str, None]] = defaultdict(dict)
    names = set()
    for group, usual in (in_body, Role.HYPERLINK), (in_menus.values(), _IN_MENU):
        plain = hrefs[usual]
        for node in group:
            attributes = node.attributes
            if "name" in attributes:
                names.add(attributes["name"] or "")
            if (href := attributes.get("href")) and not ("rel" in attributes or reading.signed_in):
                plain[href] = None
            elif (href := href_of(attributes)) is not None:
                hrefs[_role_of(node, href, usual, reading)][href] = None
    return hrefs, names


def _role_of(link: LexborNode, href: str, usual: int, reading: Reading) -> int:
    attributes = link.attributes
    if reading.signed_in and href[:1] != "#" and element_acts(attributes, link.text()):
        return Role.ACTS
    return usual ^ Role.FOLLOW if "nofollow" in (attributes.get("rel") or "").lower() else usual


def _add_other_links(
    page: str, tree: LexborHTMLParser, elements: Elements, anchors: set[str], links: Links
) -> None:
    others, local = list[tuple[str, int]](), list[tuple[str, int]]()
    for element in elements.all:
        for href, role, _ in references(element):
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
    routes = (url for url in links.by_role[Role.ROUTE] if "?" in url)
    return any(url.startswith(origin) for url in (*links.pages_with_a_query, *routes))


def _integrity(elements: Elements, links: Links) -> dict[str, list[str]]:
    hashes = defaultdict(list)
    for tag, name in (("script", "src"), ("link", "href")):
        for _, _, attributes in elements.named(tag):
            if (value := attributes.get("integrity")) and (href := attributes.get(name)):
                hashes[links.url_of(href) or href].append(value)
    return dict(hashes)


def _every_href(tree: LexborHTMLParser) -> dict[str, None]:
    elements = with_nested(tree.css(LINKING))
    return {found.href: None for element in elements for found in references(element)}


def _is_in_noscript(node: LexborNode) -> bool:
    return node.parent is not None and node.parent.tag == "noscript"
