"""What a visitor would read on a page."""

import re
from collections.abc import Iterator
from itertools import islice

from selectolax.lexbor import LexborHTMLParser

from crawler.parse.tree import parse_tree

_FEW_TEXTS = 4
_NOSCRIPT = re.compile(r"<noscript\b.*?(?:</noscript\s*>|$)", re.IGNORECASE | re.DOTALL)
_UNSEEN = {"script", "style", "noscript", "template"}


def shell_of(tree: LexborHTMLParser, html: str) -> LexborHTMLParser | None:
    """If the page has scripts and no text outside `<noscript>`, its tree without those."""
    texts = list(islice(filter(None, _texts(tree)), _FEW_TEXTS))
    # The parser runs no scripts, so it moves the text of a `<noscript>` in the head to the body.
    if len(texts) == _FEW_TEXTS or not tree.tags("script") or (texts and not tree.tags("noscript")):
        return None
    scripted = parse_tree(_NOSCRIPT.sub("", html))
    return None if any(_texts(scripted)) else scripted


def leads_anywhere(tree: LexborHTMLParser) -> bool:
    return tree.css_first("a[href],area[href],frame[src]") is not None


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
