"""The links and anchors of every page that was read, in a temporary database.

A site has far more occurrences of links than distinct URLs, so occurrences stay out of memory.
"""

import pickle
import sqlite3
from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from crawler.parse.document import Body, Document, Occurrence

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA cache_size = -8000;
PRAGMA journal_mode = OFF;
CREATE TABLE anchors (page INTEGER PRIMARY KEY, names TEXT);
CREATE TABLE pages (page INTEGER PRIMARY KEY, title, canonical, noindex, targets, groups, text);
CREATE TABLE waiting (page INTEGER PRIMARY KEY, document BLOB);
BEGIN;
"""


class PageLinks(NamedTuple):
    targets: Sequence[int]
    groups: bytes  # each role, and how many of the targets in turn have it

    def by_role(self) -> Iterator[tuple[int, Sequence[int]]]:
        groups, start = array("I", self.groups), 0
        for role, count in zip(groups[::2], groups[1::2], strict=True):
            yield role, self.targets[start : start + count]
            start += count


class About(NamedTuple):
    """What a searched page says of itself."""

    title: str = ""
    canonical: str = ""
    noindex: bool = False


class PageStore:
    """Pages and their links' targets are known by their nodes' numbers."""

    def __init__(self) -> None:
        # The file is nameless, so not even a kill leaves it behind.
        self._db = sqlite3.connect("", isolation_level=None)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def put_anchors(self, page: int, anchors: str) -> None:
        self._db.execute("REPLACE INTO anchors VALUES (?, ?)", (page, anchors))

    def put_page(self, page: int, targets: Mapping[int, list[int]], document: Document) -> None:
        numbers, groups = array("I"), array("I")
        for role, group in targets.items():
            numbers.fromlist(group)
            groups.extend((role, len(group)))
        about = document.title, document.canonical, document.noindex
        text = pickle.dumps((document.body, document.occurrences))
        row = page, *about, numbers, groups, text
        self._db.execute("REPLACE INTO pages VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def set_aside(self, page: int, document: Document) -> None:
        self._db.execute("REPLACE INTO waiting VALUES (?, ?)", (page, pickle.dumps(document)))

    def document_set_aside(self, page: int) -> Document:
        row = self._db.execute("SELECT document FROM waiting WHERE page = ?", (page,)).fetchone()
        document: Document = pickle.loads(row[0])
        return document

    def anchors(self, page: int) -> set[str] | None:
        """None if the page was not read."""
        row = self._db.execute("SELECT names FROM anchors WHERE page = ?", (page,)).fetchone()
        return set(row[0].split("\0")) if row else None

    def all_anchors(self) -> Iterator[tuple[int, list[str]]]:
        for page, names in self._db.execute("SELECT page, names FROM anchors"):
            yield page, names.split("\0")

    def links(self, page: int) -> PageLinks | None:
        """None if the page was not searched."""
        row = self._select("targets, groups", page)
        return PageLinks(array("I", row[0]), row[1]) if row else None

    def all_links(self) -> Iterator[tuple[int, PageLinks]]:
        for page, targets, groups in self._db.execute("SELECT page, targets, groups FROM pages"):
            yield page, PageLinks(array("I", targets), groups)

    def about(self, page: int) -> About:
        row = self._select("title, canonical, noindex", page)
        return About(row[0], row[1], bool(row[2])) if row else About()

    def text(self, page: int) -> tuple[Body | None, Sequence[Occurrence]]:
        """Where a searched page's text is kept, and the links that are located in it already."""
        row = self._select("text", page)
        return pickle.loads(row[0]) if row else (None, ())

    def _select(self, columns: str, page: int) -> Any:
        return self._db.execute(f"SELECT {columns} FROM pages WHERE page = ?", (page,)).fetchone()
