"""What the reader of every source format gives. All offsets count characters."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from crawler.files.sources.dialects import Dialect
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role, Section
from crawler.parse.suppressions import Stretch as Stretch
from crawler.parse.suppressions import suppressed_by
from crawler.rules.anchors import Anchors

# GitHub shows a video that is written as an image, so a page is a fair answer too.
PICTURE = Role.ASSET | Role.EMBEDDED
DOCUMENT = Role.HYPERLINK | SourceRole.BY_NAME
ATTACHMENT = Role.ASSET | SourceRole.BY_NAME  # a file to download, or to show as code
INCLUSION = ATTACHMENT | SourceRole.INCLUDED
UNRESOLVED = Role.MALFORMED | SourceRole.UNRESOLVED
DEAD_REFERENCE = Role.MALFORMED | SourceRole.DEAD
UNDEFINED = Role.MALFORMED | SourceRole.UNDEFINED

_SHOWN = re.compile(r"[^\r\n]")


class SourceLink(NamedTuple):
    """One link of a source, as it is written."""

    href: str
    role: int
    start: int
    address: Stretch | None  # where a person edits it, which for a reference is its definition
    text: str = ""
    tag: str = ""  # if it is written as HTML

    @property
    def element(self) -> str:
        return self.tag or ("img" if self.role & Role.EMBEDDED else "a")


class Heading(NamedTuple):
    """A heading, with its place and its anchors."""

    start: int
    end: int
    level: int
    title: str
    anchors: tuple[str, ...]  # the best to link to comes first


class SourceText(ABC):
    """One file, as its generator reads it. Making one raises `OSError` if the file is damaged."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        self.text, self.dialect = text, dialect

    @abstractmethod
    def links(self) -> list[SourceLink]: ...

    @abstractmethod
    def headings(self) -> list[Heading]: ...

    @abstractmethod
    def anchors(self) -> Anchors: ...

    @abstractmethod
    def comments(self) -> list[Stretch]: ...

    @abstractmethod
    def literals(self) -> list[Stretch]:
        """Where text is shown as it stands, as code is."""

    def references(self) -> list[tuple[str, int]]:
        """Each link's href and role, for a reader that finds those sooner than their places."""
        return [(link.href, link.role) for link in self.links()]

    def suppressed(self) -> Iterable[Stretch]:
        return suppressed_by(self.comments(), self.text)

    def as_html(self) -> str:
        """Roughly, for selectors to look at. Empty if the format has no such form."""
        return ""

    def title(self) -> str:
        return "".join(heading.title for heading in self.headings()[:1])

    def sections(self) -> list[Section]:
        headings = self.headings()
        ends = [*(heading.start for heading in headings[1:]), len(self.text)]
        return [
            Section(heading.title, heading.level, heading.anchors, self.text[heading.end : end])
            for heading, end in zip(headings, ends, strict=False)
        ]


def link_at(match: re.Match[str], group: int | str, role: int, text: str = "") -> SourceLink:
    """The link whose address is a group of a match."""
    return SourceLink(match[group], role, match.start(group), match.span(group), text)


def blanked(text: str, stretches: Iterable[Stretch], filler: str = " ") -> str:
    """With these stretches overwritten, so that all offsets and lines stay the same."""
    pieces, position = list[str](), 0
    for start, end in sorted(stretches):
        if end > position:
            start = max(start, position)
            piece = text[start:end]
            is_one_line = "\n" not in piece and "\r" not in piece
            pieces.append(text[position:start])
            pieces.append(filler * len(piece) if is_one_line else _SHOWN.sub(filler, piece))
            position = end
    return "".join((*pieces, text[position:]))


def numbered(
    slugs: Iterable[str], separator: str, first: int = 1, taken: Iterable[str] = ()
) -> Iterator[str]:
    """Each slug, with a number if an earlier one has taken it."""
    next_number = dict.fromkeys(taken, first)
    for slug in slugs:
        unique = slug
        while unique in next_number:
            unique = f"{slug}{separator}{next_number[slug]}"
            next_number[slug] += 1
        next_number[unique] = first
        yield unique


def without_punctuation(url: str) -> str:
    """A bare URL without what ends its sentence or closes its brackets."""
    unclosed = {")": url.count(")") - url.count("("), "]": url.count("]") - url.count("[")}
    end = len(url)
    while url[end - 1] in "?!.,:;*_~'\">" or unclosed.get(url[end - 1], 0) > 0:
        unclosed[url[end - 1]] = unclosed.get(url[end - 1], 0) - 1
        end -= 1
    return url[:end]
