"""The links, anchors and markup of every page that was read, in temporary files.

A site has far more occurrences of links than distinct URLs, so occurrences stay out of memory.
"""

import contextlib
import json
import os
import sqlite3
import tempfile
from array import array
from collections.abc import Iterator, Sequence

from crawler import limits
from crawler.compression import pack, unpack
from crawler.document import Document, Markup, Place
from crawler.errors import StorageError

_UNPACKED_BYTES = 256 * limits.MB  # up to here, disk is cheaper than the time to compress
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA cache_size = -8000;
PRAGMA journal_mode = OFF;
CREATE TABLE anchors (page INTEGER PRIMARY KEY, names TEXT);
CREATE TABLE links (
    page INTEGER PRIMARY KEY, targets BLOB, places TEXT, path BLOB, start, size, type, rendered
);
BEGIN;
"""


class PageStore:
    """Pages and their links' targets are known by the ledger's numbers."""

    def __init__(self) -> None:
        # Both files are nameless, so not even a kill leaves them behind.
        self._markup = tempfile.TemporaryFile(buffering=16384)  # noqa: SIM115
        self._markup_end = 0
        self._db = sqlite3.connect("", isolation_level=None)
        self._db.executescript(_SCHEMA)

    def close(self) -> None:
        self._db.close()
        with contextlib.suppress(OSError):  # nothing in it is needed any more
            self._markup.close()

    def put_anchors(self, page: int, anchors: str) -> None:
        if anchors:
            self._db.execute("REPLACE INTO anchors VALUES (?, ?)", (page, anchors))

    def put_links(self, page: int, targets: list[int], document: Document) -> None:
        markup = document.markup
        evidence: tuple[object, ...]
        if markup is None:
            evidence = json.dumps(document.places or []), None, None, None, None, None
        elif isinstance(markup.content, str):
            evidence = None, os.fsencode(markup.content), None, None, markup.content_type, False
        else:
            content_type = markup.content_type.encode(errors="replace").decode()
            evidence = None, None, *self._append(markup.content), content_type, markup.rendered
        row = (page, array("I", targets).tobytes(), *evidence)
        self._db.execute("REPLACE INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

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
        row = self._db.execute("SELECT * FROM links WHERE page = ?", (page,)).fetchone()
        _, _, places, path, start, size, content_type, rendered = row
        if places:
            return [Place(*place) for place in json.loads(places)]
        if path:
            return Markup(url, os.fsdecode(path), content_type)
        with _as_storage_error():
            self._markup.seek(start)
            content = self._markup.read(size)
            self._markup.seek(self._markup_end)
        return Markup(
            url, unpack(content) if start > _UNPACKED_BYTES else content, content_type, rendered
        )

    def _append(self, content: bytes) -> tuple[int, int]:
        start = self._markup_end
        data = pack(content) if start > _UNPACKED_BYTES else content
        with _as_storage_error():
            self._markup.write(data)
        self._markup_end += len(data)
        return start, len(data)


@contextlib.contextmanager
def _as_storage_error() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StorageError(f"cannot write a temporary file: {error.strerror}") from None
