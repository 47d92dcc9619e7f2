"""mdBook, which builds the chapters that SUMMARY.md lists."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from crawler.files.generators.generator import Generator, base_of
from crawler.files.generators.resolution import Found, Resolution
from crawler.files.project import folder_of, join, stem_of
from crawler.files.settings.values import GeneratorSetting, parse
from crawler.files.sources.dialects import (
    GITHUB,
    Dialect,
    Piece,
    Pieces,
    Syntax,
    as_shown,
    as_typeset,
)
from crawler.files.sources.markdown.reader import Markdown
from crawler.files.sources.roles import SourceRole

_is_plain = re.compile(
    r"links|index|mermaid|toc|katex|gettext|linkcheck2?|alerts|pagetoc"
).fullmatch
_README = re.compile(r"(?i)(?<![^/])readme(?=\.\w+$)")
_WHOLE_FILE = re.compile(r"(?<!\\)\{\{\s*#include\s+([^\s:}]+\.md)\s*\}\}")
_NOTE_IDS = ("footnote-{label}", "fr-{label}-1", "{label}")  # the last in older versions


def _is_a_vowel_sign(character: str) -> bool:
    """Rust takes these marks for letters, and Python does not."""
    is_a_mark = unicodedata.category(character) in ("Mn", "Mc") and character < "\ufe00"
    return is_a_mark and unicodedata.combining(character) in (0, *range(10, 104))


def _with_capitals(heading: str) -> str:
    kept = re.sub(
        r"[^\w\s-]", lambda mark: mark[0] if _is_a_vowel_sign(mark[0]) else "", heading.strip()
    )
    return re.sub(r"\s", "-", kept)


def _slug(heading: str) -> str:
    return _with_capitals(heading).lower()


def _older_slug(heading: str) -> str:
    """Before version 0.5, only the letters of ASCII lost their capitals."""
    return _with_capitals(heading).encode().lower().decode()


def _bare(pieces: Pieces) -> Pieces:
    """Any braces at the end hold attributes."""
    if not pieces or pieces[-1][0] is not Piece.PROSE:
        return pieces
    return [*pieces[:-1], (Piece.PROSE, re.sub(r"\{[^{}<>]*\}\s*$", "", pieces[-1][1]))]


def _as_typeset(pieces: Pieces) -> str:
    return as_typeset(_bare(pieces))


def _as_shown(pieces: Pieces) -> str:
    return as_shown(_bare(pieces))


def _dialect(own: GeneratorSetting) -> Dialect:
    html, syntax = own["output"]["html"], {Syntax.MDBOOK}
    if not all(_is_plain(name) for name, _ in own["preprocessor"].items()):
        syntax.add(Syntax.MACROS)
    if not html["definition-lists"].is_off:
        syntax.add(Syntax.TERMS)
    smart = html["smart-punctuation"]  # the default from version 0.5 on
    wordings = [] if smart.is_off else [_as_typeset]
    if not smart:
        wordings.append(_as_shown)
    return Dialect(frozenset(syntax), (_slug, _older_slug), tuple(wordings), note_ids=_NOTE_IDS)


class MdBook(Generator):
    """One book, as its `book.toml` and `SUMMARY.md` describe it."""

    usual_folders = "src"
    name = "mdBook"

    def read(self) -> None:
        own = parse(self.project.text(self.settings), self.settings)
        self.root = join(self.home, own["book"]["src"].needed("src"))
        html = own["output"]["html"]
        self.base, self.dialect = base_of(html["site-url"].text()), _dialect(own)
        self.is_understood = Syntax.MACROS not in self.dialect.syntax  # a preprocessor's
        self.folders.append(("", self.root))
        self._summary = join(self.root, "SUMMARY.md")
        listed = Markdown(self.project.text(self._summary), GITHUB).references()
        chapters = [join(unquote(href.partition("#")[0])) for href, _ in listed if href]
        self._has_indexes = not own["build"]["use-default-preprocessors"].is_off or bool(
            own["preprocessor"]["index"]
        )
        names, is_listed = self.project.under(self.root), set(chapters).__contains__
        for name in names:
            if is_listed(name):
                self.publish(join(self.root, name), f"{stem_of(self._renamed(name))}.html")
            elif not name.endswith(".md"):
                self.publish(join(self.root, name), name)
        self.add_parts(self._included)
        self.pages[self._summary] = ""
        self.add_route("", join(self.root, chapters[0]) if chapters else None)
        self.add_route("print.html")
        self.add_route("toc.html")
        self._add_moves(html["redirect"])

    def dialect_of(self, page: str) -> Dialect:
        moved = self._moved_anchors.get(page)
        return self.dialect._replace(theme_ids=frozenset(moved)) if moved else self.dialect

    def resolve(self, page: str, path: str, role: int) -> Resolution:
        if page == self._summary:  # its links name files, and not routes
            if path.endswith(".md") and self.project.has(file := join(self.root, path)):
                return Found(self.project.real(file))  # which becomes a chapter by being listed
            role |= SourceRole.BY_NAME
        return super().resolve(page, path, role)

    def can_name(self, file: str, role: int) -> bool:
        """A link to README.md becomes one to README.html, though the page is index.html."""
        return super().can_name(file, role) and bool(
            role & SourceRole.BY_NAME or self._renamed(file) == file
        )

    def cause_of_doubt(self, page: str, path: str, role: int, route: str | None) -> str:
        """A link to `a.md` becomes one to `a.html`, which a book beside this one may have."""
        if path[0] != "/" and not self.project.has(join(folder_of(page), path)) and route is None:
            path = re.sub(r"\.md$", ".html", path)
        return super().cause_of_doubt(page, path, role, route)

    def route_named(self, page: str, path: str, role: int) -> str | None:
        return super().route_named(page, re.sub(r"\.md$", ".html", path), role)

    def files_named(self, page: str, path: str, role: int) -> list[str]:
        return super().files_named(
            page, path, role & ~SourceRole.RAW
        )  # it rewrites HTML's links too

    def spellings(self, page: str, file: str, like: str) -> Iterator[str]:
        for path in super().spellings(page, file, like):
            yield from (path, self._renamed(path))

    def _renamed(self, path: str) -> str:
        is_a_chapter = self._has_indexes and path.endswith((".md", ".markdown"))
        return _README.sub("index", path) if is_a_chapter else path

    def _included(self, file: str, _page: str) -> list[str]:
        return [
            join(folder_of(file), name) for name in _WHOLE_FILE.findall(self.project.text(file))
        ]

    def _add_moves(self, redirects: GeneratorSetting) -> None:
        self._moved_anchors: dict[str, set[str]] = defaultdict(set)
        moves = {}
        for old, setting in redirects.items():
            (route, _, anchor), new = old.partition("#"), setting.text().partition("#")[0]
            if anchor:  # a script of the page sends it on
                self._moved_anchors[self.file_at(join(route)) or ""].add(anchor)
            elif "://" in new:
                moves[route] = new
            elif new.startswith("/"):
                moves[route] = new.removeprefix(self.base or "/")
            else:
                moves[route] = join(folder_of(route), new)
        self.add_redirect_pages(moves)
