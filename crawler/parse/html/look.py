"""What a page shows, for telling a real page from one that only stands in for it."""

import re
from array import array
from itertools import filterfalse
from urllib.parse import unquote
from zlib import crc32

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler import urls
from crawler.parse.document import Body, Gist
from crawler.parse.html.tree import MENUS, UNSEEN, decode_html, parse_tree
from crawler.rules.probe_paths import PROBE_NAME
from crawler.rules.same_text import SENTENCE, words_of
from crawler.rules.soft404 import TOKEN, Look

_PASSAGES = 6
_DIGITS = b"0123456789"  # a passage that differs only in these is no new text
_FEW_WORDS = 60
_SHOWN = "a[href],img,iframe,embed,video,audio,source"
_NOT_RUN = ("json", "template", "importmap", "speculationrules")  # in a script's type
_BETWEEN_WORDS = re.compile(r"(?<=[a-z])(?=[A-Z\d])|(?<=\d)(?=[A-Za-z])")
# What changes with each request: a time, a date, a duration, a fraction or a long id.
_PASSING = re.compile(
    r"\b\d[\d.,]* ?m?s\b|\b\d[\d:.,/tz+-]{4,}\b|\b0[.,]\d+\b|\b(?=[a-z-]*\d)[a-z\d-]{6,}\b"
)


def gist_of(tree: LexborHTMLParser, unseen: list[LexborNode]) -> Gist:
    """Every page gets this, so nearly all of it is done in C. It takes the tree apart."""
    for node in reversed(unseen):  # so that none goes before what it holds
        node.decompose()
    texts = _texts_left(tree, [])
    longest = sorted(texts, key=len)[-_PASSAGES:]
    passages = array("I")
    for text in longest:
        passages.extend((crc32(text.encode().translate(None, _DIGITS)), len(text)))
    return Gist(sum(map(len, texts)), passages.tobytes())


def read_look(body: Body) -> Look:
    from crawler.rules.error_pages import sounds_missing  # slow to import, and seldom needed
    from crawler.rules.landings import is_sign_in

    tree = parse_tree(decode_html(body)[1])
    scripts = tree.tags("script")
    may_change = not body.rendered and any(map(_is_run, scripts))
    data = {word for script in scripts for word in TOKEN.findall(script.text()) if _is_word(word)}
    title = " ".join(node.text() for node in tree.tags("title")[:1])
    typed = [field.text() for field in tree.tags("textarea")]  # as a wiki's editor shows its page
    texts = [title, *typed, *_texts_left(tree, list(UNSEEN))]
    text = " ".join(texts)
    labels = {label for link in tree.tags("a") for label in _texts_in(link)}
    unlinked = TOKEN.findall(" ".join(filterfalse(labels.__contains__, texts)).lower())
    headings = [node.text().strip() for node in tree.css("h1,h2")]
    headline = "\n".join([title, *headings])
    images = " ".join(image.attributes.get("src") or "" for image in tree.tags("img"))
    addresses = " ".join(map(_lasting_address, tree.css(_SHOWN)))

    tree.strip_tags(list(MENUS))
    hrefs = (node.attributes.get("href") or "" for node in tree.css("a[href]"))
    leads_to_sign_in = any(is_sign_in(urls.normalise(href, body.url) or "") for href in hrefs)
    asks_password = tree.css_first("input[type=password i]") is not None
    message = "\n".join(_texts_left(tree, ["a"]))
    length = len(words_of(message))
    shown, linked = TOKEN.findall(_lasting(text, body.url)), TOKEN.findall(addresses.lower())
    return Look(
        url=body.url,
        words=frozenset(words_of(f"{text} {images}")),
        headline=frozenset(words_of(headline)),
        sequence=(*shown, *linked),
        without_counts=(*filterfalse(str.isdigit, shown), *linked),
        unlinked=f" {' '.join(unlinked)} ",
        data=frozenset(map(str.lower, data)),
        may_change=may_change,
        sounds_missing=sounds_missing(
            f"{headline}\n{message}" if length < _FEW_WORDS else headline
        ),
        is_headed_so=sounds_missing(headline),
        is_headed_by_its_name=any(PROBE_NAME in heading.lower() for heading in headings),
        repeats_its_name=PROBE_NAME in message.lower(),
        has_a_sentence=length >= SENTENCE,
        asks_password=asks_password and length < _FEW_WORDS,
        leads_to_sign_in=leads_to_sign_in and length < _FEW_WORDS,
    )


def _texts_left(tree: LexborHTMLParser, without: list[str]) -> list[str]:
    tree.strip_tags(without)
    return [] if tree.body is None else _texts_in(tree.body)


def _texts_in(node: LexborNode) -> list[str]:
    return node.text(separator="\0", strip=True, skip_empty=True).split("\0")


def _lasting(text: str, url: str) -> str:
    """In small letters, with a sign in place of whatever may change with each request."""
    names, text = TOKEN.findall(unquote(urls.rest_of(url))), text.lower()
    echoes = set(map(str.lower, names))
    for name in names:  # a wiki shows `OpenDay2` as "Open Day 2"
        text = text.replace(_BETWEEN_WORDS.sub(" ", name).lower(), name.lower())

    def masked(passing: re.Match[str]) -> str:
        return passing[0] if echoes.issuperset(TOKEN.findall(passing[0])) else " passing0 "

    return _PASSING.sub(masked, text)


def _lasting_address(node: LexborNode) -> str:
    """A query may hold a token, but the numbers in a path tell one page's links from another's."""
    address = node.attributes.get("href" if node.tag == "a" else "src") or ""
    path, _, query = address.partition("?")
    return f"{unquote(path)} {' '.join(filter(_is_word, TOKEN.findall(unquote(query))))}"


def _is_run(script: LexborNode) -> bool:
    return not any(kind in (script.attributes.get("type") or "") for kind in _NOT_RUN)


def _is_word(token: str) -> bool:
    """A random id has digits, or capitals in its middle."""
    return token.isalpha() and token[1:] == token[1:].lower()
