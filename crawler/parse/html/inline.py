"""The HTML that stands inside another kind of document."""

from crawler.parse.html.tree import LINKING, parse_tree, references, with_nested


def references_in(html: str) -> list[tuple[str, int]]:
    nodes = with_nested(parse_tree(html).css(LINKING))
    return [(href, role) for node in nodes for href, role, _ in references(node)]


def anchors_in(html: str) -> set[str]:
    nodes = parse_tree(html).css("[id],[name]")
    return {node.attributes.get(name) or "" for node in nodes for name in ("id", "name")}
