"""The links and anchors of every page that was read, in a temporary file.

A site has far more occurrences of links than distinct URLs, so occurrences stay out of memory.
"""

import json
import sqlite3
from array import array
from collections.abc import Iterator, Sequence

from crawler.document import Document, Markup, Place

_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA journal_mode = OFF;
CREATE TABLE links (page INTEGER PRIMARY KEY, targets BLOB);
CREATE TABLE anchors (page INTEGER PRIMARY KEY, names TEXT);
CREATE TABLE evidence (page INTEGER PRIMARY KEY, places, content, type, packed, rendered);
BEGIN;
"""


class PageStore:
    """Pages and their links' targets are known by the ledger's numbers."""

    def __init__(self) -> None:
        # SQLite unlinks a nameless database at once, so not even a kill leaves it behind.
        self._db = sqlite3.connect("", isolation_level=None)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()

    def put_anchors(self, page: int, anchors: str) -> None:
        if anchors:
            self._db.execute("REPLACE INTO anchors VALUES (?, ?)", (page, anchors))

    def put_links(self, page: int, targets: list[int], document: Document) -> None:
        self._db.execute("REPLACE INTO links VALUES (?, ?)", (page, array("I", targets).tobytes()))
        places = None if document.places is None else json.dumps(document.places)
        markup = document.markup[1:] if document.markup else (None,) * 4
        self._db.execute("REPLACE INTO evidence VALUES (?, ?, ?, ?, ?, ?)", (page, places, *markup))

    def anchors(self, page: int) -> set[str]:
        row = self._db.execute("SELECT names FROM anchors WHERE page = ?", (page,)).fetchone()
        return set(row[0].split("\0")) if row else set()

    def all_anchors(self) -> Iterator[tuple[int, list[str]]]:
        for page, names in self._db.execute("SELECT page, names FROM anchors"):
            yield page, names.split("\0")

    def links(self, page: int) -> Sequence[int] | None:
        """None if the page was not searched."""
        row = self._db.execute("SELECT targets FROM links WHERE page = ?", (page,)).fetchone()
        return array("I", row[0]) if row else None

    def all_links(self) -> Iterator[tuple[int, Sequence[int]]]:
        for page, targets in self._db.execute("SELECT page, targets FROM links"):
            yield page, array("I", targets)

    def evidence(self, page: int, url: str) -> list[Place] | Markup:
        """The places of a page's links, or the markup in which to find them."""
        row = self._db.execute("SELECT * FROM evidence WHERE page = ?", (page,)).fetchone()
        if row is None or row[2] is None:
            return [Place(*place) for place in json.loads(row[1] or "[]")] if row else []
        return Markup(url, *row[2:])
