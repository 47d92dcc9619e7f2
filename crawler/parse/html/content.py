"""What a visitor would read on a page."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from urllib.parse import unquote_plus

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler import urls
from crawler.parse.document import Fingerprint
from crawler.parse.html.tree import parse_tree

_FEW_TEXTS = 4
_NOSCRIPT = re.compile(r"<noscript\b.*?(?:</noscript\s*>|$)", re.IGNORECASE | re.DOTALL)
_UNSEEN = {"script", "style", "noscript", "template", "textarea"}
_PHRASE_WORDS = 5
_BETWEEN_TITLES = re.compile(r"\s[^\w\s]{1,2}\s")  # as in "Rye | Recipes :: Bakery"
_PARAGRAPHS, _SHORT, _TEXTS = 12, 80, 60
_ID = re.compile(r"(?<![a-z0-9-])[a-z-]*+[0-9][a-z0-9-]*+")  # with the letters of a hash or a UUID
# Chinese, Japanese and Thai are written without spaces, so there a character counts as a word.
_WORD = r"[\u0e00-\u0e7f\u3040-\u9fff]|[^\W\d_\u0e00-\u0e7f\u3040-\u9fff]+"


def shows_links(links: list[LexborNode]) -> bool:
    """A quick way to see that most pages have text: the last of many links has some."""
    if len(links) < _FEW_TEXTS or not links[-1].text(deep=False).strip():
        return False
    node: LexborNode | None = links[-1]
    while node is not None and node.tag not in _UNSEEN:
        node = node.parent
    return node is None


def shell_of(tree: LexborHTMLParser, html: str) -> LexborHTMLParser | None:
    """For a page with scripts: its tree without `<noscript>`, if that has no text."""
    texts = list(islice(_texts(tree), _FEW_TEXTS))
    # The parser runs no scripts, so it moves the text of a `<noscript>` in the head to the body.
    if len(texts) == _FEW_TEXTS or (texts and not tree.tags("noscript")):
        return None
    scripted = parse_tree(_NOSCRIPT.sub("", html))
    return None if any(_texts(scripted)) else scripted


def leads_anywhere(tree: LexborHTMLParser) -> bool:
    return tree.css_first("a[href],area[href],frame[src]") is not None


def has_text(tree: LexborHTMLParser) -> bool:
    return any(_texts(tree))


def prose_of(tree: LexborHTMLParser) -> str:
    """Its first paragraphs, which a new theme leaves alone, or else its first texts."""
    main = tree.css_first("main,[role=main]")
    paragraphs = main.css("p") if main else tree.tags("p")
    text = " ".join([paragraph.text() for paragraph in paragraphs[:_PARAGRAPHS]])
    if len(text) < _SHORT and (root := main or tree.body):
        return " ".join(islice(_texts_in(root), _TEXTS))
    return text


def fingerprint_of(
    tree: LexborHTMLParser, url: str, url_of: Callable[[str], str | None]
) -> Fingerprint:
    """`url_of` resolves an href of the page."""
    words_in = re.compile(_WORD).findall  # slow to compile, and most sites never need it
    echoes = set(words_in(unquote_plus(urls.rest_of(url)).lower()))
    distinct, phrases = set[str](), set[str]()
    for text in (*(title.text() for title in tree.tags("title")[:1]), *_texts(tree)):
        words = [word for word in words_in(_ID.sub(" ", text.lower())) if word not in echoes]
        distinct.update(words)
        starts = range(len(words) - _PHRASE_WORDS + 1)
        phrases.update(" ".join(words[start : start + _PHRASE_WORDS]) for start in starts)
    return Fingerprint.of(distinct, phrases, _captions(tree, url_of), _titles(tree, url))


def _captions(tree: LexborHTMLParser, url_of: Callable[[str], str | None]) -> Iterator[str]:
    for link in tree.css("a[href*='?']"):
        yield _named(url_of(link.attributes["href"] or "") or "", link.text())


def _titles(tree: LexborHTMLParser, url: str) -> Iterator[str]:
    for title in (node.text() for node in tree.css("title,h1,h2")):
        for part in (title, *_BETWEEN_TITLES.split(title)):
            if part.strip():
                yield _named(url, part)


def _named(url: str, name: str) -> str:
    return " ".join([url, *name.casefold().split()])


def _texts(tree: LexborHTMLParser) -> Iterator[str]:
    return _texts_in(tree.body) if tree.body else iter(())


def _texts_in(root: LexborNode) -> Iterator[str]:
    nodes = _with_descendants(root)
    for node in nodes:
        if (text := node.text_content) is not None:
            if text := text.strip():
                yield text
        elif node.tag in _UNSEEN:
            for _ in islice(_with_descendants(node), 1, None):  # pass over all that it holds
                next(nodes)


def _with_descendants(node: LexborNode) -> Iterator[LexborNode]:
    return node.traverse(include_text=True, skip_empty=True)
