"""The SQLite file of a cache."""

import contextlib
import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from crawler.errors import CrawlerError, StorageError, UsageError
from crawler.fetch.cache.migration import migrate_from_1
from crawler.system.git import refuse_tracked_symlink

FORMAT_VERSION = 4
_APPLICATION_ID = 0x4C6E6B43
_KEPT_AUDITS = 3
_KEPT_SECONDS = 30 * 86400

_FORMAT_1 = (
    "CREATE TABLE audit (number, unfinished, settings, salt)",
    "CREATE TABLE answers (viewer, url, audit, checked_at, need, failed, validators, answer)",
    "CREATE UNIQUE INDEX answer_of ON answers (viewer, url)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
)
_FORMAT_2 = (
    "ALTER TABLE answers ADD COLUMN reading",
    "CREATE TABLE places (viewer, url, occurrences, UNIQUE (viewer, url))",
)
_OF_URL = "WHERE viewer = ? AND url = ?"


class CacheRow(NamedTuple):
    """What is stored for one URL."""

    url: str
    audit: int
    checked_at: float
    need: int
    failed: bool
    validators: str
    answer: bytes
    options: str


class CacheFile:
    """An open cache file. What is put in it is saved by `flush`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._writes: list[tuple[str, tuple[Any, ...]]] = []
        self._unsaved: dict[str, CacheRow] = {}  # by URL
        self._error: CrawlerError | None = None
        refuse_tracked_symlink(path, "write")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(path.absolute(), timeout=0, isolation_level=None)
        except (OSError, sqlite3.Error):
            raise UsageError(f"cannot open the cache {path}") from None

    def begin(self, settings: dict[str, Any], viewer: str, resume: bool) -> None:
        """Lock the file, and start an audit or go on with the unfinished one.

        `settings` must be the same to resume. Answers are shared only within one `viewer`,
        which may hold secrets.
        """
        with self._explained():
            self._lock()
            number, unfinished, stored, salt = self._db.execute("SELECT * FROM audit").fetchone()
            self._viewer = hashlib.pbkdf2_hmac("sha256", viewer.encode(), salt, 100_000)[:12].hex()
            settings = settings | {"login": self._viewer}
            self.resuming = resume and bool(unfinished)
            if self.resuming:
                self._check_same(json.loads(stored), settings)
            self.audit: int = number if self.resuming else number + 1
            self.began_empty = not self._db.execute("SELECT 1 FROM answers").fetchone()
            self._db.execute(
                "UPDATE audit SET number = ?, unfinished = 1, settings = ?",
                (self.audit, json.dumps(settings)),
            )
            self._db.execute("COMMIT")

    def get(self, url: str) -> CacheRow | None:
        if url in self._unsaved:
            return self._unsaved[url]
        with self._explained():
            row = self._db.execute(
                f"SELECT * FROM answers {_OF_URL}", (self._viewer, url)
            ).fetchone()
        return row and CacheRow(*row[1:])

    def occurrences(self, url: str) -> bytes | None:
        with self._explained():
            query = f"SELECT occurrences FROM places {_OF_URL}"
            row = self._db.execute(query, (self._viewer, url)).fetchone()
        return bytes(row[0]) if row else None

    def put(self, row: CacheRow) -> None:
        self._unsaved[row.url] = row
        self._write("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", self._viewer, *row)
        self._write(f"DELETE FROM places {_OF_URL}", self._viewer, row.url)

    def put_occurrences(self, url: str, packed: bytes) -> None:
        self._write("REPLACE INTO places VALUES (?, ?, ?)", self._viewer, url, packed)

    def renew(self, url: str) -> None:
        update = f"UPDATE answers SET audit = ?, checked_at = ? {_OF_URL}"
        self._write(update, self.audit, time.time(), self._viewer, url)

    def flush(self) -> None:
        writes, self._writes, self._unsaved = self._writes, [], {}
        if writes and not self._error:
            with self._explained(), self._db:
                self._db.execute("BEGIN")
                for statement, values in writes:
                    self._db.execute(statement, values)

    def finish(self, max_age: float) -> None:
        """Mark the audit as done, and prune what recent audits have not used."""
        now = time.time()
        self._write(
            "DELETE FROM answers WHERE checked_at < ? AND (audit <= ? OR checked_at < ?)",
            *(now - max_age, self.audit - _KEPT_AUDITS, now - _KEPT_SECONDS),
        )
        self._write(
            "DELETE FROM places WHERE (viewer, url) NOT IN (SELECT viewer, url FROM answers)"
        )
        self._write("UPDATE audit SET unfinished = 0")
        self.flush()

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._db.close()

    def _write(self, statement: str, *values: Any) -> None:
        if self._error:  # it was met while saving in the background
            raise self._error
        self._writes.append((statement, values))

    def _lock(self) -> None:
        execute = self._db.execute
        # SQLite takes a file of one byte for an empty database, and would overwrite it.
        if self._path.stat().st_size == 1:
            raise UsageError(f"{self._path} is not a crawler cache; it was left as it is")
        execute("PRAGMA locking_mode = EXCLUSIVE")  # held until the file is closed
        execute("BEGIN EXCLUSIVE")
        (application,) = execute("PRAGMA application_id").fetchone()
        (version,) = execute("PRAGMA user_version").fetchone()
        if not (application or version or execute("SELECT 1 FROM sqlite_master").fetchone()):
            for statement in (*_FORMAT_1, *_FORMAT_2):
                execute(statement)
            execute("INSERT INTO audit VALUES (0, 0, '{}', ?)", (os.urandom(16),))
        elif application != _APPLICATION_ID:
            raise UsageError(f"{self._path} is not a crawler cache; it was left as it is")
        elif version > FORMAT_VERSION:
            raise UsageError(f"the cache {self._path} has a newer format; upgrade crawler")
        elif version == 1:
            for statement in _FORMAT_2:
                execute(statement)
            migrate_from_1(self._db)
        # The rows of formats 2 and 3 are valid still, but their readers must keep out.
        execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def _check_same(self, before: dict[str, Any], now: dict[str, Any]) -> None:
        for name in sorted(before | now, key=lambda name: name == "login"):
            then, value = (settings.get(name, "the default") for settings in (before, now))
            if then != value:
                change = "" if name == "login" else f" ({then} then, {value} now)"
                raise UsageError(
                    f"cannot resume {self._path}: its audit had another {name}{change};"
                    " leave out --resume to start over"
                )

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            name, path = getattr(error, "sqlite_errorname", ""), self._path
            if name.startswith("SQLITE_BUSY"):
                self._error = UsageError(f"the cache {path} is in use by another audit")
            elif name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                self._error = StorageError(
                    f"cannot write the cache {path} ({error}); free some disk space and --resume"
                )
            else:
                self._error = UsageError(
                    f"cannot use {path} as a cache ({error}); it was left as it is"
                )
            raise self._error from None
