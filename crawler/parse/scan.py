"""The quick reading that every page gets: its distinct links and its anchors."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from selectolax.lexbor import LexborNode

from crawler import urls
from crawler.document import Document, Markup, ParseOptions, Role
from crawler.parse import content
from crawler.parse.css import css_references
from crawler.parse.elements import href_of, is_self_contained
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
    with_nested,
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
    places = locate(markup, options.ignore) if options.locate and want_links else None
    if is_css(markup):
        hrefs_by_role = _by_role(css_references(text))
        return Document(
            _links(markup.url, Resolver(markup.url, encoding), hrefs_by_role), places=places
        )

    tree = parse_tree(text)
    words = content.words_of(tree) if want_words or apology else ()
    if apology and apology.matches(markup.url, words):
        return None
    hrefs, anchors = _read_hyperlinks(tree.tags("a"))
    anchors.update([node.id or "" for node in tree.css("[id]")])
    others = list(with_nested(tree.css(UNCOMMON)))
    resolver = resolver_for(markup.url, encoding, [node for tag, node in others if tag == "base"])
    shell = content.shell_of(tree, text)
    if options.ignore:
        drop_ignored(tree, options.ignore)
        hrefs, others = _read_hyperlinks(tree.tags("a"))[0], list(with_nested(tree.css(UNCOMMON)))

    hrefs_by_role = _by_role(found for tag, node in others for found in references(tag, node))
    forwards = Role.PAGE | Role.FORWARDS in hrefs_by_role
    if resolver.base == markup.url:  # a link to an anchor that is here needs no more checking
        hrefs = [href for href in hrefs if href[:1] != "#" or href[1:] not in anchors]
    hrefs_by_role[Role.PAGE] += hrefs
    if options.spot_actions:
        acting = (
            node for node in tree.css("a[href]") if element_acts(node.attributes, node.text())
        )
        hrefs_by_role[Role.PAGE | Role.ACTS] += [href_of(node.attributes) or "" for node in acting]
    return Document(
        links=_links(markup.url, resolver, hrefs_by_role) if want_links else {},
        anchors="\0".join(anchors),
        provisional=shell is not None or forwards,
        barren=shell is not None and not forwards and not content.leads_anywhere(shell),
        words=words if want_words else (),
        places=places,
    )


def _read_hyperlinks(nodes: list[LexborNode]) -> tuple[list[str], set[str]]:
    """The distinct hrefs and names of `<a>` elements. They are most links, hence this short cut."""
    hrefs: dict[str | None, None] = {}
    names = set()
    for node in nodes:
        attributes = node.attributes
        hrefs[attributes.get("href") or href_of(attributes)] = None
        if "name" in attributes:
            names.add(attributes["name"] or "")
    hrefs.pop(None, None)
    return list(hrefs), names  # type: ignore[arg-type]


def _by_role(found: Iterable[tuple[str, int, int]]) -> defaultdict[int, list[str]]:
    hrefs = defaultdict(list)
    for href, role, _ in found:
        hrefs[role].append(href)
    return hrefs


def _links(page: str, resolver: Resolver, hrefs: dict[int, list[str]]) -> dict[int, list[str]]:
    links: defaultdict[int, list[str]] = defaultdict(list)
    secure = urls.is_secure(page) and not page.startswith(urls.FOLDER_ORIGIN)
    for role, written in hrefs.items():
        resolved, malformed = _resolve(resolver, written, role)
        links[Role.MALFORMED] += malformed
        links[role] += dict(resolved)
        if role & Role.PAGE:
            links[Role.FRAGMENT] += [
                f"{url}#{name}"
                for url, fragment in resolved
                if fragment and (name := anchor_named(fragment))
            ]
        if role & Role.EMBEDDED and secure:
            links[role | Role.INSECURE] += [url for url in links[role] if url.startswith("http://")]
    return {role: found for role, found in links.items() if found}


def _resolve(
    resolver: Resolver, hrefs: Collection[str], role: int
) -> tuple[list[tuple[str, str]], list[str]]:
    """The URL and fragment of each href, and the hrefs that are malformed."""
    resolved, others = resolver.split_plain(hrefs)
    malformed = []
    for href in others:
        if not is_self_contained(href, role):
            url, fragment = resolver.split(href)
            if url is None:
                malformed.append(href)
            else:
                resolved.append((url, fragment if fragment and urls.is_web(url) else ""))
    return resolved, malformed
