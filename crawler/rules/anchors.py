"""When a fragment needs an anchor, and when a page has it."""

import re
from collections.abc import Set
from urllib.parse import unquote

_is_line_anchor = re.compile(r"L\d+(C\d+)?(-L?\d+(C\d+)?)?").fullmatch


def anchor_named(fragment: str) -> str:
    """The part of a fragment that must be an anchor; empty for routes, state and the like."""
    name = fragment.partition(":~:")[0]
    return "" if name[:1] in "/!" or "=" in name or name.lower() == "top" else name


def link_keys(url: str) -> set[str]:
    """The URLs under which a link may be reported: itself, its page, and its anchor."""
    page, mark, fragment = url.partition("#")
    return {url, page, f"{page}#{anchor_named(fragment)}"} if mark else {url}


def has_anchor(anchors: Set[str], name: str, *, own: bool) -> bool:
    if name in anchors:
        return True
    # GitHub and its kin prefix the anchors of what users write, and make line anchors by script.
    decoded = unquote(name)
    return (
        decoded in anchors
        or f"user-content-{decoded}" in anchors
        or (not own and _is_line_anchor(name) is not None)
    )
