"""The places in source files where something like a wanted link is written."""

import contextlib
import os
import re
from bisect import bisect
from collections.abc import Iterator, Set
from typing import NamedTuple

from crawler.files.sources import formats
from crawler.files.sources.dialects import GITHUB, Syntax
from crawler.files.written import key_of
from crawler.parse.decode import Lines, decode
from crawler.parse.document import Body, InFile, Span
from crawler.parse.suppressions import Suppressions, may_suppress, suppressed_by
from crawler.rules.media import Media, media_of_name

_TOKEN = re.compile(r"""[^\s"'`<>()\[\]{}|\\]+""")
_ATTRIBUTE_NAME = re.compile(r"[\w-]+=(?=.)")
_TITLE = re.compile(
    r"^(?:title\s*[:=]|=+ |#\+title:)\s*[\"']?(.+?)[\"']?\s*$|^(\w.*)\n[=#*-]{3,}$", re.M
)
# Our own reports and baselines name every broken link, and are nobody's source.
_is_ours = re.compile(r'\{\s*"version": \d+,\s*"(?:known|complete)"|Link audit of |verdict,reason,')
_CONTEXT = 120
_COORDINATES = re.compile(r"^(?:(?!\w+://)[^/#]*[:$])?")  # Antora's, before a path
# The syntax that shows more links, and that means nothing else to any generator.
_ANY_GENERATOR = GITHUB._replace(syntax=frozenset({Syntax.INDENTED_BLOCKS, Syntax.MYST}))
_COMMENT = r"(?s:<!--.*?-->|\{#\s.*?#\})"
# What is shown as it stands, by the file's extension. A source's reader knows its own.
_IN_A_TEMPLATE = r"(?is:<(?P<tag>pre|code)\b.*?</(?P=tag)>)"
_HIGHLIGHTED = re.compile(
    r"(?s)<pre\b.*?</pre>|\{[{%][-<% ]*highlight\b.*?(?:/|end)highlight", re.IGNORECASE
)
_LITERALS = {
    ".org": r"(?is:^[ \t]*#\+begin_(?:src|example).*?#\+end_)|^[ \t]*: .*",
}


class Mention(NamedTuple):
    """One place in a file where an address is written."""

    path: str
    span: Span
    context: str  # the link's text, or else the text around it
    title: str  # of the file
    is_suppressed: bool  # by a comment


def find_mentions(paths: list[str], keys: Set[str]) -> tuple[list[Mention], list[str]]:
    """The mentions whose key is one of `keys`, and the files that could not be read."""
    mentions, unreadable = list[Mention](), []
    for path in paths:
        try:
            content = InFile(path).read()
        except OSError:
            unreadable.append(path)
            continue
        if b"\0" not in content[:8000] or content.startswith((b"\xff\xfe", b"\xfe\xff")):
            text = decode(Body("", Media.TEXT, content))[1]
            if not _is_ours.search(text, 0, 1000):
                mentions += _mentions(path, text, keys)
    return mentions, unreadable


def _mentions(path: str, text: str, keys: Set[str]) -> Iterator[Mention]:
    found = {start: (end, "") for start, end in _tokens(text) if key_of(text[start:end]) in keys}
    media = media_of_name(path)
    if not found and not (
        media.is_source and any(key.partition("#")[0] in text.lower() for key in keys)
    ):
        return
    title = next((a or b for a, b in _TITLE.findall(text[:2000].replace("\r", ""))), "")
    literal = _LITERALS.get(os.path.splitext(path)[1].lower(), _IN_A_TEMPLATE)
    hidden = [match.span() for match in re.finditer(f"(?m){_COMMENT}|{literal}", text)]
    with contextlib.suppress(OSError):  # a damaged source is searched as any text is
        if media.is_source:
            source = formats.reader_of(media)(text, _ANY_GENERATOR)
            title, highlighted = (
                source.title(),
                [each.span() for each in _HIGHLIGHTED.finditer(text)],
            )
            hidden = sorted(source.comments() + source.literals() + highlighted)
            for link in source.links():
                if link.address and not link.tag:
                    start, end = link.address
                    if media is Media.ASCIIDOC:
                        start += len(_COORDINATES.findall(text[start:end])[0])
                    if key_of(text[start:end]) in keys:
                        others = found.get(start, (0, ""))[
                            1
                        ]  # a definition may serve several links
                        found[start] = end, f"{others} {link.text}".strip()
    lines, suppressions = (
        Lines(text),
        Suppressions(suppressed_by(hidden if may_suppress(text) else (), text)),
    )
    for start, (end, link_text) in sorted(found.items()):
        before = bisect(hidden, (start, len(text)))
        if not (before and start < hidden[before - 1][1]):
            context = link_text or _around(text, start, end)
            context = " ".join(context.lower().split())
            yield Mention(path, lines.span(start, end), context, title, start in suppressions)


def _tokens(text: str) -> Iterator[tuple[int, int]]:
    for match in _TOKEN.finditer(text):
        start, token = match.start(), match[0].rstrip(".,;:!?*")
        if "=" in token and (name := _ATTRIBUTE_NAME.match(token)):
            start, token = start + name.end(), token[name.end() :]
        # A plain word is an address only where it is quoted as one.
        if (
            "/" in token
            or "." in token
            or "#" in token
            or text[start - 1 : start] in ('"', "'", "(")
        ):
            yield start, start + len(token)


def _around(text: str, start: int, end: int) -> str:
    """The rest of the line, and the line before, where the text of a link usually is."""
    before = text[max(0, start - _CONTEXT) : start].split("\n")[-2:]
    return " ".join([*before, text[end : end + _CONTEXT].partition("\n")[0]])
