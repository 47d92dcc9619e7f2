"""What a visitor would read on a page."""

import re
from collections.abc import Iterator

from selectolax.lexbor import LexborHTMLParser

_UNSEEN = {"script", "style", "noscript", "template"}


def is_shell(tree: LexborHTMLParser) -> bool:
    """Whether the page has scripts and no text, so that its content is yet to be made."""
    return not any(_texts(tree)) and bool(tree.tags("script"))


def leads_anywhere(tree: LexborHTMLParser) -> bool:
    ways = ":is(a[href],area[href],frame[src])"
    return len(tree.css(ways)) > len(tree.css(f"noscript {ways}"))


def words_of(tree: LexborHTMLParser) -> tuple[str, ...]:
    """The words of the title, the text and the images' addresses."""
    titles = (title.text() for title in tree.tags("title")[:1])
    images = (image.attributes.get("src") or "" for image in tree.tags("img"))
    return tuple(re.findall(r"[^\W_]+", " ".join([*titles, *_texts(tree), *images]).lower()))


def _texts(tree: LexborHTMLParser) -> Iterator[str]:
    levels = [tree.body.iter(include_text=True)] if tree.body else []
    while levels:
        node = next(levels[-1], None)
        if node is None:
            levels.pop()
        elif node.is_text_node:
            yield (node.text_content or "").strip()
        elif node.tag not in _UNSEEN:
            levels.append(node.iter(include_text=True))
