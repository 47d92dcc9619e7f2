"""Links and images without a target, which content systems leave when that has been deleted."""

import re
import textwrap

from selectolax.lexbor import LexborNode

from crawler.parse.html.marks import MARK, unmarked
from crawler.parse.html.tree import MENUS
from crawler.rules.actions import gives_a_command, split_command
from crawler.rules.same_text import SENTENCE
from crawler.rules.tokens import is_token

_NAME_LENGTH = 80
# A content system swaps this for the target's address, unless that has gone. It names no anchor.
_is_a_placeholder = re.compile(r"#[\w-]+\?\w+=").match
_INLINE = {"b", "i", "u", "em", "strong", "span", "small", "sub", "sup", "mark"}
# Any other attribute may name a file, or be how a script finds the element.
ONLY_FOR_SHOW = {"alt", "title", "class", "width", "height", "loading", "decoding", MARK}
_OF_A_LINK = {"href", "rel", "target", "title", "hreflang", MARK}
_OF_A_BUTTON = _OF_A_LINK | {"download", "class"}


def name_if_empty(node: LexborNode) -> str | None:
    """For an `<a>` or an `<img>`. It has no URL, so its markup stands in for one in reports."""
    attributes = node.attributes
    if node.tag == "img":
        has_sources = node.parent is not None and node.parent.tag == "picture"
        if has_sources or not ONLY_FOR_SHOW.issuperset(attributes) or _is_inside(node, ("dialog",)):
            return None
        return f'<img alt="{_shortened(attributes.get("alt") or "")}">'
    if page := _offered_by_a_wiki(node):
        return f"<a>?</a> {page}"
    is_a_download = "download" in attributes  # which is often a button, and never a menu's item
    usual = _OF_A_BUTTON if is_a_download else _OF_A_LINK
    href = attributes.get("href")
    if (href and href != "#" and not _is_a_placeholder(href)) or attributes.keys() - usual:
        return None
    if href == "#":
        is_meant_as_a_link = _is_a_lost_reference(node)
    else:
        is_meant_as_a_link = is_a_download or _is_in_running_text(node)
    text = _shortened(node.text()) if is_meant_as_a_link else ""
    start = '<a href="">' if "href" in attributes and href in (None, "", "#") else "<a>"
    return f"{start}{text}</a>" if text else None


def _offered_by_a_wiki(link: LexborNode) -> str:
    """The name of a missing page. Wikis put a question mark by it, which opens their editor."""
    href = link.attributes.get("href") or ""
    if not ("?" in href and link.text().strip() == "?" and _is_in_running_text(link)):
        return ""
    page, _, command = href.partition("?")[0].rpartition("/")
    if page and command == "edit":
        return _shortened(page.rpartition("/")[2])
    values = [value for name, value in split_command(href)[1] if not is_token(name)]
    return _shortened(values[-1]) if values and gives_a_command(href) else ""


def _is_a_lost_reference(link: LexborNode) -> bool:
    """Outside a paragraph's sentence, a link to "#" is a button or leads to the page's top."""
    if link.parent is None or link.parent.tag != "p":
        return False
    words_around = link.parent.text(deep=False).split()
    is_amid_words = sum(map(str.isalpha, words_around)) >= SENTENCE
    return is_amid_words and "top" not in link.text().lower().split() and _is_in_running_text(link)


def _is_in_running_text(link: LexborNode) -> bool:
    """Menus use such a link for the current page, and then it stands alone in its item."""
    block = link.parent
    while block is not None and block.tag in _INLINE:
        block = block.parent
    if block is None or not (block.tag == "p" or block.text(deep=False).strip()):
        return False
    return not _is_inside(block, (*MENUS, "pre", "code"))


def _is_inside(node: LexborNode | None, tags: tuple[str, ...]) -> bool:
    while node is not None and node.tag not in tags:
        node = node.parent
    return node is not None


def _shortened(text: str) -> str:
    """At the end of a word, since a secret that was cut in two could not be hidden."""
    plain = unmarked(text).replace("#", " ")
    return textwrap.shorten(plain, _NAME_LENGTH, break_on_hyphens=False, placeholder="…")
