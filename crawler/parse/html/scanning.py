"""The quick reading that every page gets: its distinct links, its anchors and what it is."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler import urls
from crawler.parse.code import data_entries_in, handled_by
from crawler.parse.document import (
    Body,
    Document,
    Gist,
    Lock,
    Metadata,
    Occurrence,
    PageKind,
    ParseOptions,
    Role,
)
from crawler.parse.html import content, notices
from crawler.parse.html.buttons import left_to_scripts
from crawler.parse.html.elements import href_of, refresh_of
from crawler.parse.html.empty import name_if_empty
from crawler.parse.html.forms import hidden_fields_of, lock_of
from crawler.parse.html.locating import Locator, tree_with_marks
from crawler.parse.html.look import gist_of, read_look
from crawler.parse.html.summary import Elements, ElementSummary
from crawler.parse.html.suppressions import SUPPRESSED, with_suppressions_marked
from crawler.parse.html.tree import (
    decode_html,
    hrefs_dropped,
    parse_tree,
    resolver_for,
)
from crawler.parse.links import LinkCollector, has_template
from crawler.parse.resolve import Resolver
from crawler.rules.actions import element_acts
from crawler.rules.anchors import Anchors, ScriptTrait, anchor_named
from crawler.rules.challenges import SEARCHED_BYTES, is_challenge_page
from crawler.rules.media import Media
from crawler.rules.minhash import minhash_of
from crawler.rules.parameters import is_variant
from crawler.rules.refresh import AT_ONCE_SECONDS
from crawler.rules.streams import lacks_a_part, streamed_status

_MOST_LINKS_OF_A_CHALLENGE = 10
_TITLE_LENGTH = 2000
_FOR_A_SCRIPT = frozenset(("data-remote", "hx-get", "data-hx-get", "data-turbo-stream"))
_HOOKS = ("data-", "onclick", "role", "aria-controls")  # by which a script takes a link over
_TELLING = _FOR_A_SCRIPT | {"rel"}  # attributes that may change a link's role
_EMPTY = Role.MALFORMED | Role.EMPTY
_IN_MENU = Role.HYPERLINK ^ Role.IN_BODY

_Hrefs = defaultdict[int, dict[str, None]]  # the distinct ones of each role, in order


def scan(body: Body, options: ParseOptions) -> Document:
    page = _scan(body, options)
    if body.media is Media.SVG:  # it is parsed as an `<svg>` element in a page, but is no page
        return Document(page.links, page.anchors, as_written=page.as_written)
    return page


def _scan(body: Body, options: ParseOptions) -> Document:
    encoding, text = decode_html(body)
    marked = with_suppressions_marked(text) if options.with_links else text
    # A bad link in a template is on every page, so those that are known to fail are located now.
    ready = tree_with_marks(marked, body.url, options.failing if marked is text else set())
    tree = ready.tree
    hyperlinks = tree.tags("a")
    if len(hyperlinks) <= _MOST_LINKS_OF_A_CHALLENGE and is_challenge_page(
        text[:SEARCHED_BYTES].encode()
    ):
        return Document(kind=PageKind.CHALLENGE)

    elements = Elements(tree)
    resolver = resolver_for(body.url, encoding, options, elements.of_kind("base"))
    refreshes = _refreshes(elements)
    is_open = options.has_templates and any(has_template(href) for _, href in refreshes)
    if refreshes and not is_open and (target := _forwarded_to(body.url, refreshes, resolver)):
        return Document(meta=Metadata(forwards_to=target))
    hrefs, anchors = _read_hyperlinks(hyperlinks, elements, options)
    anchors.update([node.id or "" for node in tree.css("[id]")])
    scripts = [node.text() for node in elements.of_kind("inline script")]
    status = streamed_status("\n".join(scripts)) if scripts else 0
    if status == 404:
        return Document(kind=PageKind.NOT_FOUND)
    inline = handled_by(scripts)
    handled_by_script, script_traits = {*inline.handled_by_script}, {*inline.scripts}
    if has_scripts := _has_scripts(elements):
        handled_by_script |= data_entries_in(text)
    if "script" in elements and not options.with_links:
        script_traits.add(ScriptTrait.UNREAD)
    kind, summary = _kind_of(tree, text, elements, hyperlinks, bool(refreshes)), elements.summary
    title = "".join([node.text() for node in elements.of_kind("title")[:1]])

    links = LinkCollector(body.url, resolver, options, cache(partial(hidden_fields_of, tree)))
    is_pruned = options.with_links and (options.ignored_selectors or marked is not text)
    if options.with_links:
        if is_pruned:
            links.add(hrefs_dropped(tree, (f"[{SUPPRESSED}]",)), Role.IGNORED | Role.SUPPRESSED)
            links.add(hrefs_dropped(tree, options.ignored_selectors), Role.IGNORED)
            elements = Elements(tree)
            hrefs = _read_hyperlinks(tree.tags("a"), elements, options)[0]
        if "base" in elements and has_scripts:
            _excuse_tabs(tree, hrefs, anchors)
        _add_hyperlinks(body.url, hrefs, anchors, links)
        if has_scripts and (missing_here := _missing_here(hrefs)):
            handled_by_script |= left_to_scripts(tree, missing_here)
        _add_other_links(body.url, tree, elements, anchors, links)
    has_facets = options.with_fingerprint or (
        options.with_links and _may_have_facets(body.url, links)
    )
    failing = links.among(options.failing)
    located: Sequence[Occurrence] = ()
    if failing:
        locator = Locator(text, body, encoding, options, failing, resolver)
        located = locator.locate(None if is_pruned else ready)
    fingerprint = content.fingerprint_of(tree, body.url, links.url_of) if has_facets else None
    is_blank = not (hyperlinks or summary.references or title.strip() or content.has_text(tree))
    minhash = minhash_of(content.prose_of(tree)) if options.with_minhash else ""

    # This comes last, since it takes the tree apart.
    gist, shows_an_error = Gist(), False
    lock = lock_of(parse_tree(text), body.url) if summary.asks_password else Lock.NONE
    if options.with_gist:
        whole = parse_tree(text) if is_pruned else tree
        gist = gist_of(whole, (Elements(whole) if is_pruned else elements).unseen())
        if gist.length < notices.LONGEST_PAGE:
            lock = Lock.NOTICE if notices.denies_access(whole) else lock
            status = 500 if notices.declares_a_crash(whole) else status
            shows_an_error = notices.shows_an_error(whole) or lacks_a_part(text)
            if has_scripts and notices.has_only_menus(whole):
                script_traits.add(ScriptTrait.MAKE_THE_PAGE)
    missing = options.not_found
    if missing and missing.may_be(gist.length) and missing.is_shown_by(read_look(body)):
        return Document(kind=PageKind.NOT_FOUND if missing.is_sure else PageKind.FALLBACK)
    meta = Metadata(
        title=" ".join(title.split())[:_TITLE_LENGTH],
        canonical=summary.canonical and (links.url_of(summary.canonical) or ""),
        noindex="noindex" in summary.robots or "none" in summary.robots,
        nofollow="nofollow" in summary.robots or "none" in summary.robots,
        asks_password=summary.asks_password,
        is_blank=is_blank,
        minhash=minhash,
        gist=gist,
        lock=lock,
        has_crashed=status == 500,
        shows_an_error=shows_an_error,
    )
    document = Document(
        anchors=Anchors(anchors, handled_by_script, scripts=script_traits),
        kind=kind,
        meta=meta,
        integrity=_integrity(summary, links) if summary.integrity else {},
        look=read_look(body) if options.with_look else None,
        fingerprint=fingerprint,
        occurrences=located,
    )
    return links.added_to(document)


def _refreshes(elements: Elements) -> list[tuple[int, str]]:
    nodes = elements.of_kind("refresh")
    return [r for node in nodes if not _is_in_noscript(node) and (r := refresh_of(node.attributes))]


def _forwarded_to(page: str, refreshes: list[tuple[int, str]], resolver: Resolver) -> str:
    """The other page to which a refresh sends visitors at once, if any."""
    targets = (resolver.resolve(href) for delay, href in refreshes if delay <= AT_ONCE_SECONDS)
    target = next((url for url in targets if url and urls.is_web(url)), "")
    return "" if urls.without_fragment(target) == urls.without_fragment(page) else target


def _kind_of(
    tree: LexborHTMLParser, html: str, elements: Elements, links: list[LexborNode], refreshes: bool
) -> PageKind:
    if refreshes:
        return PageKind.SCRIPTED
    may_be_a_shell = not content.shows_links(links) and _has_scripts(elements)
    shell = content.shell_of(tree, html) if may_be_a_shell else None
    if shell is None:
        return PageKind.ORDINARY
    return PageKind.SCRIPTED if content.leads_anywhere(shell) else PageKind.EMPTY_SHELL


def _read_hyperlinks(
    nodes: list[LexborNode], elements: Elements, options: ParseOptions
) -> tuple[_Hrefs, set[str]]:
    """The distinct hrefs of `<a>` elements by role, and their names. They are most links."""
    in_body, in_menus = _by_place(nodes, elements)
    hrefs: _Hrefs = defaultdict(dict)
    names, is_signed_in = set(), options.signed_in or options.signed_in_elsewhere
    for group, usual in (in_body, Role.HYPERLINK), (in_menus, _IN_MENU):
        plain = hrefs[usual]
        for node in group:
            attributes = node.attributes
            if "name" in attributes:
                names.add(attributes["name"] or "")
            href = attributes.get("href")
            is_plain = href != "#" and _TELLING.isdisjoint(attributes) and not is_signed_in
            if href and is_plain and not ("?" in href and (href[0] == "#" or node.text() == "?")):
                plain[href] = None
            elif name := name_if_empty(node):
                hrefs[_EMPTY][name] = None
            elif (href := href_of(attributes)) is not None:
                hrefs[_role_of(node, href, usual, options)][href] = None
    return hrefs, names


def _by_place(
    links: list[LexborNode], elements: Elements
) -> tuple[list[LexborNode], list[LexborNode]]:
    """The links outside menus, and those inside."""
    in_menus = {link.mem_id: link for menu in elements.of_kind("menu") for link in menu.css("a")}
    return [link for link in links if link.mem_id not in in_menus], list(in_menus.values())


def _role_of(link: LexborNode, href: str, usual: int, options: ParseOptions) -> int:
    attributes = link.attributes
    has_session = options.signed_in or any(s in href.lower() for s in options.signed_in_elsewhere)
    if has_session and href[:1] != "#" and element_acts(attributes, link.text()):
        return Role.ACTS
    if not _FOR_A_SCRIPT.isdisjoint(attributes) and attributes.get("data-remote") != "false":
        usual |= Role.UNFOLLOWED
    return usual ^ Role.FOLLOW if "nofollow" in (attributes.get("rel") or "").lower() else usual


def _excuse_tabs(tree: LexborHTMLParser, hrefs: _Hrefs, anchors: set[str]) -> None:
    """A script that opens a part of this page looks for it here, whatever the `<base>` says."""
    for link in tree.css("a[href^='#']"):
        if (href := link.attributes["href"] or "")[1:] in anchors:
            for group in hrefs.values():
                group.pop(href, None)
            if not any(name.startswith(_HOOKS) for name in link.attributes):
                hrefs[Role.HYPERLINK | Role.OPTIONAL][href] = None  # a script may still find it


def _add_hyperlinks(page: str, hrefs: _Hrefs, anchors: set[str], links: LinkCollector) -> None:
    # A link to an anchor that is here needs no more checking.
    here = ["#" + name for name in anchors] if links.base == urls.without_fragment(page) else ()
    for role, group in hrefs.items():
        for href in group.keys() & here:
            del group[href]
        links.add(group, role)
    if Role.ROUTE in links.by_role:
        _drop_anchors_of_this_route(page, anchors, links)


def _missing_here(hrefs: _Hrefs) -> set[str]:
    """The anchors that are left once `_add_hyperlinks` has dropped those that the page has."""
    fragments = (href[1:] for group in hrefs.values() for href in group if href[:1] == "#")
    return set(filter(None, map(anchor_named, fragments)))


def _add_other_links(
    page: str, tree: LexborHTMLParser, elements: Elements, anchors: set[str], links: LinkCollector
) -> None:
    others: list[tuple[str, int]] = []
    local: list[tuple[str, int]] = []
    for href, role, _ in elements.references():
        if not href and _has_scripts(elements):  # which may fill it in, or never show it
            role |= Role.OPTIONAL
        (local if role & Role.FRAGMENT and href[:1] == "#" else others).append((href, role))
    images = map(name_if_empty, elements.of_kind("image without a file"))
    links.add_all([*others, *((name, _EMPTY) for name in images if name)])
    if local:  # `<use>` and `usemap` name a part of this page, whatever its `<base>` says
        defined = anchors | {node.attributes.get("name") for node in tree.tags("map")}
        # Sheets of icons are often put into the page by a script.
        by_script = _has_scripts(elements) and not tree.tags("symbol") and not tree.tags("map")
        role = Role.FRAGMENT | (Role.OPTIONAL if by_script else 0)
        page = urls.without_fragment(page)
        links.add({page + href: None for href, _ in local if href[1:] not in defined}, role)


def _drop_anchors_of_this_route(page: str, anchors: set[str], links: LinkCollector) -> None:
    """Some apps write a link to a heading as `#/route?id=heading`."""
    here = page.partition("#")[2].partition("?")[0] or "/"

    def is_anchor(url: str) -> bool:
        route, _, name = url.partition("#")[2].partition("?id=")
        return route == here and name in anchors

    links.by_role[Role.ROUTE] = [url for url in links.by_role[Role.ROUTE] if not is_anchor(url)]


def _may_have_facets(page: str, links: LinkCollector) -> bool:
    if is_variant(page):
        return True
    origin = urls.origin_of(page) + "/"
    return any(url.startswith(origin) for url in links.pages_with_a_query)


def _integrity(summary: ElementSummary, links: LinkCollector) -> dict[str, list[str]]:
    hashes = defaultdict(list)
    for href, value in summary.integrity:
        hashes[links.url_of(href) or href].append(value)
    return dict(hashes)


def _has_scripts(elements: Elements) -> bool:
    return "script" in elements or "inline script" in elements


def _is_in_noscript(node: LexborNode) -> bool:
    return node.parent is not None and node.parent.tag == "noscript"
