"""A page's links to anchors that it lacks, which its scripts may take over."""

from collections.abc import Set

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.parse.code import button_entries, cancels_a_click


def left_to_scripts(tree: LexborHTMLParser, missing: Set[str]) -> set[str]:
    """What `Anchors.handled_by_script` should hold for the names that are missing."""
    return _named_in_data(tree, missing) | _buttons(tree.tags("a"), missing)


def _named_in_data(tree: LexborHTMLParser, missing: Set[str]) -> set[str]:
    """Those such as `#ads` for `<section data-page=ads>`."""
    parts = (node.attributes for node in tree.css("section,article,main,div"))
    values = {value for part in parts for key, value in part.items() if key[:5] == "data-"}
    return {name for name in missing if name.partition("/")[0] in values}


def _buttons(links: list[LexborNode], missing: Set[str]) -> set[str]:
    """A class that ordinary links have too, as in a menu, does not make a link a button."""
    hrefs = {f"#{name}" for name in missing}
    leading_nowhere = hrefs | {"#", None}
    ordinary = (link for link in links if link.attributes.get("href") not in leading_nowhere)
    usual = {name for link in ordinary for name in _hooks_of(link)}
    found = set[str]()
    for link in links:
        if (href := link.attributes.get("href") or "") in hrefs:
            found |= button_entries(href[1:], _hooks_of(link) - usual)
            if cancels_a_click(link.attributes.get("onclick") or ""):
                found.add(href[1:])
    return found


def _hooks_of(link: LexborNode) -> set[str]:
    attributes = link.attributes
    names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}".split()
    return {*names, *(name for name in attributes if name.startswith("data-"))}
