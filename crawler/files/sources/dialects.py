"""What a generator decides about the text of a source: its syntax, and the anchors that it gets."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple, Protocol

_NOT_ASCII_IN_SLUG = re.compile(r"[^A-Za-z0-9_ -]")
_IN_SLUG = ("Lu", "Ll", "Lt", "Lm", "Lo", "Mn", "Mc", "Me", "Nd", "Nl", "Pc")

KRAMDOWN_NOTE_IDS = ("fn:{label}", "fnref:{label}")  # which Python-Markdown has too
MICROMARK_NOTE_IDS = ("user-content-fn-{lower}", "user-content-fnref-{lower}", "footnote-label")


class Syntax(Enum):
    """What a dialect may add to Markdown. `markdown/dialect.py` has their rules."""

    SHORTCODES = auto()  # Hugo's {{< ref "page" >}}
    LIQUID = auto()  # {% link page.md %}
    MACROS = auto()  # templates that may write anything
    HOOKS = auto()  # the project's own code, which takes comments for its instructions
    MDBOOK = auto()  # {{#include file}}
    SNIPPETS = auto()  # --8<-- "file"
    API_BLOCKS = auto()  # ::: module.Class
    VITEPRESS = auto()  # <!--@include: file-->
    MYST = auto()  # (label)= and ```{directive}
    CHUNKS = auto()  # Quarto's and knitr's labelled code
    MDX = auto()
    INDENTED_BLOCKS = auto()  # admonitions, tabs and definitions, whose content is no code
    MARKDOWN_IN_HTML = auto()  # <div markdown>
    ATTRIBUTES = auto()  # {#id} on other things than headings
    TERMS = auto()  # those of a definition list get anchors, as headings do
    PANDOC = auto()  # raw blocks, Markdown in any HTML, and fenced divs
    CHAPTER = auto()  # the first heading becomes the page's title, and loses its slug


class Piece(Enum):
    """What the text of a heading is made of."""

    PROSE = auto()
    CODE = auto()
    ALT = auto()  # of an image
    NOTE_NUMBER = auto()
    NOTE_LABEL = auto()


Pieces = Sequence[tuple[Piece, str]]


def as_shown(pieces: Pieces) -> str:
    return "".join(text for kind, text in pieces if kind not in (Piece.ALT, Piece.NOTE_LABEL))


def as_typeset(pieces: Pieces) -> str:
    return as_shown(_typeset(pieces))


def as_pandoc_reads(pieces: Pieces) -> str:
    text = "".join(text for kind, text in _typeset(pieces) if kind is not Piece.NOTE_NUMBER)
    return re.sub(r"\]\{[^{}]*\}", "", text)  # a span's attributes


def _typeset(pieces: Pieces) -> Pieces:
    """Outside code, dashes and dots become characters that no slug keeps."""
    return [
        (kind, text if kind is Piece.CODE else re.sub(r"-{2,3}|\.{3}", "…", text))
        for kind, text in pieces
    ]


def github_slug(heading: str) -> str:
    def kept(match: re.Match[str]) -> str:
        return match[0] if unicodedata.category(match[0]) in _IN_SLUG else ""

    slug = _NOT_ASCII_IN_SLUG.sub("" if heading.isascii() else kept, heading.lower())
    return slug.replace(" ", "-")


def trimmed_slug(heading: str) -> str:
    return github_slug(heading.strip())


def typeset_slug(heading: str) -> str:
    """Where `--` has become a dash before the slug is made."""
    return trimmed_slug(re.sub("-{2,3}", "", heading))


def docutils_slug(heading: str) -> str:
    spelt_out = {"ß": "sz", "æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ħ": "h", "ł": "l"}
    text = unicodedata.normalize("NFKD", heading.lower().translate(str.maketrans(spelt_out)))
    words = re.sub("[^a-z0-9]+", "-", text.encode("ascii", "ignore").decode())
    return words.lstrip("-0123456789").rstrip("-")


def pandoc_slug(heading: str) -> str:
    words = re.sub(r"[^\w\s.-]", "", "".join(map(str.lower, heading))).split()  # no final sigma
    return re.sub(r"^[\W\d_]+", "", "-".join(words)) or "section"


class Dialect(NamedTuple):
    """It goes to the parser processes, so its functions must be those of a module."""

    syntax: frozenset[Syntax] = frozenset()
    # Where versions of a generator differ there are several, and the first is the one to write.
    slugs: tuple[Callable[[str], str], ...] = (github_slug,)
    wordings: tuple[Callable[[Pieces], str], ...] = ()  # of what text, if not of the plain one
    has_own_ids: bool = True  # False if a heading's `{#id}` is only text
    note_ids: tuple[str, ...] = ()  # of a footnote, with its {label}, {lower} or {number}
    before_number: str = "-"  # in the slug of a repeated heading
    numbers_empty_slugs: bool = False  # even the first
    is_github: bool = False
    knows_slugs: bool = True  # False if another rule may make the headings' anchors
    keeps_letters: bool = False  # True if that rule is known not to spell any out in ASCII
    dropped_signs: frozenset[str] = frozenset()  # that its anchors are known never to have
    knows_anchors: bool = True  # False if a plugin or a setting may add any
    knows_references: bool = True  # False if `[text][label]` may be defined elsewhere
    theme_ids: frozenset[str] = frozenset()  # those that every page gets
    shared_ids: frozenset[str] = frozenset()  # on other pages, to which the build points `#id`
    plain_parts: frozenset[str] = frozenset()  # shortcodes and includes that make no anchor
    attributes: tuple[tuple[str, str], ...] = ()  # AsciiDoc's, as the settings give them


GITHUB = Dialect(is_github=True)


class BuiltPage(Protocol):
    """A source that a generator builds. Only the generator knows where its links lead."""

    @property
    def dialect(self) -> Dialect: ...

    @property
    def is_a_part(self) -> bool:
        """Whether it has no route, and is only shown within other pages."""

    @property
    def is_understood(self) -> bool:
        """Whether we know its generator, in that version, and have read all of its settings."""

    @property
    def text(self) -> str: ...

    def link(self, href: str, role: int) -> tuple[str, int]:
        """An href that means the same in the repository, and its role with what is known of it."""

    def spell(self, url: str, href: str, role: int) -> str | None:
        """A path that leads from here to the file at `url`, in the style of `href`."""
