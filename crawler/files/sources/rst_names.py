"""The named references of reStructuredText, and whether anything defines their names.

A false alarm is far worse than a miss. So a name counts as defined wherever the file seems to
define it, even in code, and a reference counts only where docutils is sure to see one.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from crawler.files.sources.rst_layout import (
    depth_of_text,
    end_of,
    end_of_deeper,
    end_of_head,
    indent_of,
    margin_of,
)
from crawler.files.sources.source import Stretch, blanked

_WORD = r"[^\W_]++"
_NAME = rf"{_WORD}(?:[-._+:]{_WORD}){{0,100}}+"
_BEFORE = r"""(?<![^\s"'(<\[{/:-])"""
_AFTER = r"""(?![^\s"')>\]}/:.,;!?\0-])"""
_START = re.compile(
    rf"{_BEFORE}(?:(?P<name>{_NAME}_){_AFTER}"
    rf"|(?P<sign>\*\*|\*(?!\*)|``|_`|\|(?!\|)|(?::{_NAME}:)?`(?!`))(?=\S))"
)
_ENDS = {
    "*": re.compile(rf"(?<![\s\0])\*{_AFTER}"),
    "**": re.compile(rf"(?<![\s\0])\*\*{_AFTER}"),
    "``": re.compile(rf"(?<!\s)``{_AFTER}"),
    "_`": re.compile(rf"(?<![\s\0])`{_AFTER}"),
    "|": re.compile(rf"(?<![\s\0])\|_{{0,2}}{_AFTER}"),
    "`": re.compile(rf"(?<!(?<!\0)[\s\0])`(?::{_NAME}:)?_{{0,2}}{_AFTER}"),
}
_QUOTES = {"()", "<>", "[]", "{}", '""', "''"}
# Punctuation beyond ASCII delimits markup as these do, by its category in Unicode.
_PUNCTUATION = {"Ps": "(", "Pe": ")", "Pi": '"', "Pf": '"', "Pd": "/", "Po": "/"}
_PARAGRAPH = re.compile(r"(?m)^(?:[ \t]*+\S.*\n?)++")
_may_have_a_reference = re.compile(r"_(?!\w)").search
is_a_named_reference = re.compile(rf"{_NAME}_|`[^`]+`_").fullmatch


_is_an_admonition = re.compile(
    r"note|warning|tip|hint|important|caution|attention|danger|error|seealso"
).fullmatch
_holds_prose = re.compile(
    r"admonition|version(?:added|changed|removed)|deprecated|figure|list-table|topic|sidebar"
    r"|container|epigraph"
).fullmatch

DIRECTIVE = re.compile(r"\.\. +(?:\|[^|]{1,200}\|\s+)?(\w[\w:.+-]{0,100}?) ?::(?!\S)")
# What follows such a line may be code, or markup that we do not read.
_UNSURE = re.compile(
    r"(?m)^[ \t]*+(?:.*?(?:(?<!\S)\.\. (?! *\[[#*\w.-]+\] )|>>>)|.*(?P<literal>::)[ \t]*$)"
)
_REST_OF_A_PARAGRAPH = r"(?:\n[ \t]*+\S.*)*+"
_QUOTED_LITERAL = rf"\n[ \t]*\n\s*+[!-/:-@\[-`{{-~].*{_REST_OF_A_PARAGRAPH}"

# These find targets, inline targets, links with and without a text, notes, and directives' names.
_DEFINITIONS = (
    re.compile(r"\.\.\s+_(?=`([^`]{1,500})`|((?:\\.|[^\\]){1,500}?) ?:(?!\S))"),
    re.compile(r"_`(?=((?:\\.|[^`\\]){1,500})`)"),
    re.compile(r"`(?=((?:\\.|[^`\\]){1,500}?)\s<[^<>]+>`_)"),
    re.compile(r"`<([^<>]+?)_?>`_"),
    re.compile(r"\.\.\s+\[#?([^\]\s]{1,500})\]"),
    re.compile(r"(?i)(?::name:|contents ?::)\s+(?=(.{1,500}))"),
)
_TITLE = re.compile(r"(?m)^(.*)\n[ \t]*+([!-/:-@\[-`{-~])\2*+[ \t]*$")
_TABLE = re.compile(
    r"(?m)^(?:[^\w\n]|\d)*?\+-[-+]++[ \t]*\n(?:[ \t]*+[+|].*\n?)+"
    r"|^(?:[^\w\n=]|\d)*+=++(?: ++=++)++[ \t]*\n(?s:.*?)(?:^[ \t]*+=[= ]*+\n(?![ \t]*\S)|\Z)"
)
_has_markup = re.compile(r"[*`|\\_\[]").search


class Names:
    """The names that a file may define."""

    def __init__(self, text: str) -> None:
        found = ["".join(m.groups("")) for each in _DEFINITIONS for m in each.finditer(text)]
        titles = [match[1] for match in _TITLE.finditer(text)]
        self._names = {"contents", *map(_normalized, found + titles)}
        # We cannot tell the text of a title with markup, nor which lines make up a table's cell.
        unclear = [*filter(_has_markup, titles), *_TABLE.findall(text)]
        self._words = {word for each in unclear for word in _words(each)}
        self._letters = {"".join(_words(title)) for title in titles if _has_markup(title)}
        self._in_roles = {word for title in titles if ":`" in title for word in _words(title)}

    def may_have(self, reference: str) -> bool:
        name = _normalized(reference.removesuffix("_").strip("`|"))
        words = _words(name)
        return (
            name in self._names
            or name.isdigit()  # a footnote that is numbered automatically
            or self._words.issuperset(words)
            or "".join(words) in self._letters
            or not self._in_roles.isdisjoint(words)  # a role may add words of its own
        )


def named_references(text: str, prose: str, aliases: list[Stretch]) -> Iterator[Stretch]:
    """`prose` is the text without comments, literal blocks and targets, which hold `aliases`."""
    unsure = [*(match.span() for match in _TABLE.finditer(text)), *_unsure_in(text, prose)]
    sure = blanked(text, unsure)
    yield from (alias for alias in aliases if sure[alias[0]] != " ")
    for paragraph in _PARAGRAPH.finditer(blanked(prose, unsure)):
        if _may_have_a_reference(paragraph[0]):
            for start, end in _references_in(paragraph[0]):
                yield paragraph.start() + start, paragraph.start() + end


def _unsure_in(text: str, prose: str) -> Iterator[Stretch]:
    position = 0
    while match := _UNSURE.search(prose, position):
        start, position = match.start(), end_of(".*", prose, match.end())
        if match["literal"]:
            end = end_of_deeper(text, position, depth_of_text(text, start, position))
            is_indented = bool(text[position:end].strip())
            yield position, end if is_indented else end_of(_QUOTED_LITERAL, text, end)
            position = end
            continue
        directive = DIRECTIVE.match(prose, match.end() - len(".. "))
        has_a_block_on_its_line = re.search(r"\.\. |>>>", prose[match.end() : position])
        name = directive[1].lower() if directive and not has_a_block_on_its_line else ""
        depth = indent_of(text[start:position])
        if not (_is_an_admonition(name) or _holds_prose(name)):
            head = end_of(_REST_OF_A_PARAGRAPH, prose, position)
            yield start, (position := end_of_deeper(text, head, depth))
            continue
        head = end_of_head(text, position, depth)
        if _holds_prose(name) or re.search(r"\s:[\w-]+:(?!\S)", prose[start:head]):
            yield start, head  # an argument or an option is no prose
        if directive and prose[directive.end() : position].rstrip().endswith("::"):
            yield position, end_of(_QUOTED_LITERAL, text, position)


def _references_in(paragraph: str) -> list[Stretch]:
    """Markup does not nest, so this goes from each start of markup to its end, as docutils does."""
    text = re.sub(r"(?s)\\(.?)", "\0\\1", paragraph)
    text = re.sub(r"[^\0-\x7f\w]", _as_ascii, text)
    found, position = [], 0
    while start := _START.search(text, position):
        position, sign = start.end(), start["sign"]
        if start["name"]:
            found.append(start.span())
        elif text[max(0, start.start() - 1) : start.start()] + text[position] not in _QUOTES:
            end = _ENDS.get(sign, _ENDS["`"]).search(text, position)
            if not end or end.start() == position:
                return []  # with markup left open, we may have misread the rest too
            if "\n" in text[position : end.end()] and not _is_one_block(text, position, end.end()):
                return []
            if end[0] == f"{sign}_":
                found += _name_in_phrase(text, start.start(), end.end())
            elif sign == "`" and end[0] == "`__" and text[end.start() - 1] == ">":
                found += _name_in_phrase(text, start.start(), end.end() - 1)
            position = end.end()
    return found


def _is_one_block(text: str, start: int, end: int) -> bool:
    """Whether no item or definition begins on the lines that this stretch runs over."""
    lines = text[text.rfind("\n", 0, start) + 1 : end].split("\n")
    return all(
        margin_of(above) == margin_of(line) == indent_of(line) for above, line in pairwise(lines)
    )


def _name_in_phrase(text: str, start: int, end: int) -> list[Stretch]:
    """The phrase is the name, unless it ends with an address or a name in angle brackets."""
    if text[end - 3] != ">":
        return [(start, end)]
    alias = re.compile(r"(?<=[\s`])<(?!\s)([^<>:/@\0]+_)>`_\Z").search(text, start, end)
    return [alias.span(1)] if alias else []


def _as_ascii(character: re.Match[str]) -> str:
    return _PUNCTUATION.get(unicodedata.category(character[0]), character[0])


def _normalized(name: str) -> str:
    return " ".join(re.sub(r"\\\s|\\(.)", r"\1", name).lower().split())


def _words(text: str) -> list[str]:
    return re.findall(_WORD, text.lower())
