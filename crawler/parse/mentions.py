"""The places in source files where something like a wanted link is written."""

import os
import re
from bisect import bisect
from collections.abc import Iterator, Set
from typing import NamedTuple

from crawler.parse.decode import Lines, decode
from crawler.parse.document import Body, InFile, Span
from crawler.rules.media import Media, syntax_of
from crawler.rules.written import key_of

_TOKEN = re.compile(r"""[^\s"'`<>()\[\]{}|\\]+""")
_ATTRIBUTE_NAME = re.compile(r"[\w-]+=(?=.)")
_TITLE = re.compile(
    r"^(?:title\s*[:=]|=+ |#\+title:)\s*[\"']?(.+?)[\"']?\s*$|^(\w.*)\n[=#*-]{3,}$", re.M
)
# Our own reports and baselines name every broken link, and are nobody's source.
_is_ours = re.compile(r'\{\s*"version": \d+,\s*"(?:known|complete)"|Link audit of |verdict,reason,')
_CONTEXT = 120
_COMMENT = r"(?s:<!--.*?-->|\{#\s.*?#\})"
# What is shown as it stands, by the file's extension. Markdown's parser knows its own.
_IN_A_TEMPLATE = r"(?is:<(?P<tag>pre|code)\b.*?</(?P=tag)>)"
_INDENTED_BLOCK = r"[ \t\r]*\n(?:(?P=indent)[ \t].*\n?|[ \t\r]*\n)*"
_HIGHLIGHTED = re.compile(
    r"(?s)<pre\b.*?</pre>|\{[{%][-<% ]*highlight\b.*?(?:/|end)highlight", re.IGNORECASE
)
_LITERALS = {
    ".rst": r"``[^`]+``|^(?P<indent>[ \t]*+)(?:(?!\.\. ).*::|\.\. (?:code|code-block|sourcecode"
    rf"|doctest|testcode|testoutput)::.*|\.\. (?![_|\[])(?!.*::).*){_INDENTED_BLOCK}",
    ".adoc": r"(?s:^(?P<fence>-{4,}|\.{4,}|/{4,}|```).*?^(?P=fence))|`[^`\n]+`|^//.*",
    ".org": r"(?is:^[ \t]*#\+begin_(?:src|example).*?#\+end_)|^[ \t]*: .*",
}


class Mention(NamedTuple):
    path: str
    span: Span
    context: str  # the link's text, or else the text around it
    title: str  # of the file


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
    is_markdown = syntax_of(path) is Media.MARKDOWN
    if not found and not (is_markdown and ("](<" in text or "))" in text)):
        return
    title = next((a or b for a, b in _TITLE.findall(text[:2000].replace("\r", ""))), "")
    literal = _LITERALS.get(os.path.splitext(path)[1].lower(), _IN_A_TEMPLATE)
    hidden = [match.span() for match in re.finditer(f"(?m){_COMMENT}|{literal}", text)]
    if is_markdown:
        from crawler.parse.sources.markdown.reader import Markdown

        markdown = Markdown(text)
        title, hidden = markdown.title, markdown.hidden()
        hidden = sorted(hidden + [block.span() for block in _HIGHLIGHTED.finditer(text)])
        for link in markdown.links:
            if (address := markdown.address_of(link)) and key_of(link.href) in keys:
                others = found.get(address[0], (0, ""))[1]  # a definition may serve several links
                found[address[0]] = address[1], f"{others} {link.text}"
    lines = Lines(text)
    for start, (end, link_text) in sorted(found.items()):
        before = bisect(hidden, (start, len(text)))
        if not (before and start < hidden[before - 1][1]):
            context = link_text or _around(text, start, end)
            yield Mention(path, lines.span(start, end), " ".join(context.lower().split()), title)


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
