"""The HTML that stands inside another kind of document."""

from crawler.parse.document import Body, InFile, Occurrence, ParseOptions
from crawler.parse.html.locating import Locator
from crawler.parse.html.tree import LINKING, hrefs_dropped, parse_tree, references, with_nested
from crawler.rules.media import Media


def references_in(html: str) -> list[tuple[str, int]]:
    nodes = with_nested(parse_tree(html).css(LINKING))
    return [(href, role) for node in nodes for href, role, _ in references(node)]


def hrefs_only_in(html: str, selectors: tuple[str, ...]) -> set[str]:
    return hrefs_dropped(parse_tree(html), selectors)


def occurrences_in(html: str) -> list[Occurrence]:
    """The links in a piece of HTML, with their places. The caller resolves their hrefs."""
    body = Body("https://inline.invalid/", Media.HTML, InFile(""))
    return Locator(html, body, "utf-8", ParseOptions(), None).locate()


def base_in(html: str) -> str:
    base = parse_tree(html).css_first("base[href]")
    return (base.attributes["href"] or "").strip() if base else ""


def anchors_in(html: str) -> set[str]:
    nodes = parse_tree(html).css("[id],[name]")
    return {node.attributes.get(name) or "" for node in nodes for name in ("id", "name")}
