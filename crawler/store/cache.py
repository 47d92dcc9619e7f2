"""The `--cache` file: the answers of this audit and of earlier ones.

It holds no queue. A resumed audit crawls again from the start, with every URL that was settled
answered from here, and so it comes to the same report as an unbroken one.
"""

import hashlib
import json
import os
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from crawler.compression import pack, unpack
from crawler.document import Document, Place
from crawler.errors import StorageError, UsageError
from crawler.jobs import Answer, Fault, Job, Media, Need, Observation

FORMAT_VERSION = 1
_APPLICATION_ID = 0x4C6E6B43
_KEPT_AUDITS = 3
_KEPT_SECONDS = 30 * 86400

_SCHEMA = (
    "CREATE TABLE audit (number, unfinished, settings, salt)",
    "CREATE TABLE answers (viewer, url, audit, checked_at, need, failed, validators, answer)",
    "CREATE UNIQUE INDEX answer_of ON answers (viewer, url)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Memory(NamedTuple):
    """An earlier answer. It stands as it is, unless it has validators to ask the site with."""

    use: str  # "resumed", "trusted" or "unchanged"
    validators: Mapping[str, str]
    packed: bytes


class Cache:
    def __init__(self, path: Path, max_age: float, hide: Callable[[str], str]) -> None:
        self.uses: Counter[str] = Counter(resumed=0, trusted=0, unchanged=0)
        self.resuming = False
        self._path = path
        self._max_age = max_age
        self._hide = hide
        self._rows: list[tuple[Any, ...]] = []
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
        try:
            self._lock()
            number, unfinished, stored, salt = self._db.execute("SELECT * FROM audit").fetchone()
            self._viewer = hashlib.pbkdf2_hmac("sha256", viewer.encode(), salt, 100_000)[:12].hex()
            settings = json.loads(self._hide(json.dumps(settings))) | {"login": self._viewer}
            self.resuming = resume and bool(unfinished)
            if self.resuming:
                self._check_same(json.loads(stored), settings)
            self._number: int = number if self.resuming else number + 1
            self._db.execute(
                "UPDATE audit SET number = ?, unfinished = 1, settings = ?",
                (self._number, json.dumps(settings)),
            )
            self._db.execute("COMMIT")
        except sqlite3.Error as error:
            raise self._explain(error) from None

    def recall(self, job: Job, *, own: bool, conditional: bool) -> Memory | None:
        row = self._db.execute(
            "SELECT audit, checked_at, failed, validators, answer FROM answers"
            " WHERE viewer = ? AND url = ? AND need >= ?",
            (self._viewer, job.url, job.need),
        ).fetchone()
        if row is None:
            return None
        audit, checked_at, failed, validators, packed = row
        if audit == self._number:
            return Memory("resumed", {}, packed) if self.resuming else None
        if failed:
            return None
        if own:
            usable = conditional and validators != "{}"
            return Memory("unchanged", json.loads(validators), packed) if usable else None
        return Memory("trusted", {}, packed) if time.time() - checked_at < self._max_age else None

    def use(self, memory: Memory) -> Answer:
        self.uses[memory.use] += 1
        seen, page = json.loads(unpack(memory.packed))
        seen |= {"media": Media(seen["media"]), "fault": seen["fault"] and Fault(seen["fault"])}
        seen["hearsay"] |= memory.use == "trusted"
        if page:
            page["links"] = {int(role): links for role, links in page["links"].items()}
            page["places"] = page["places"] and [Place(*place) for place in page["places"]]
            page["words"] = ()
        return Answer(Observation(**seen), page and Document(**page))

    def put(self, job: Job, answer: Answer, validators: Mapping[str, str]) -> None:
        seen, page = answer.observation, answer.document
        text = json.dumps(
            [seen._asdict(), page and page._replace(words=())._asdict()], ensure_ascii=False
        )
        asks = json.dumps(validators)
        if any(self._hide(part) != part for part in (job.url, text, asks)):
            return  # the site echoed a secret
        # More than was asked for is known of a failure or a redirect: it has no body to read.
        need = job.need if seen.works else Need.LINKS
        row = (job.url, self._number, time.time(), need, seen.failed, asks, pack(text.encode()))
        self._rows.append((self._viewer, *row))

    def flush(self) -> None:
        rows, self._rows = self._rows, []
        if rows:
            self._write("REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)

    def finish(self) -> None:
        """Mark the audit as done, and prune what recent audits have not used."""
        self.flush()
        now = time.time()
        self._write(
            "DELETE FROM answers WHERE checked_at < ? AND (audit <= ? OR checked_at < ?)",
            [(now - self._max_age, self._number - _KEPT_AUDITS, now - _KEPT_SECONDS)],
        )
        self._write("UPDATE audit SET unfinished = ?", [(False,)])

    def close(self) -> None:
        try:
            self.flush()
        finally:
            self._db.close()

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
            for statement in _SCHEMA:
                execute(statement)
            execute("INSERT INTO audit VALUES (0, 0, '{}', ?)", (os.urandom(16),))
        elif application != _APPLICATION_ID:
            raise UsageError(f"{self._path} is not a crawler cache; it was left as it is")
        elif version > FORMAT_VERSION:
            raise UsageError(f"the cache {self._path} has a newer format; upgrade crawler")

    def _check_same(self, before: dict[str, Any], now: dict[str, Any]) -> None:
        for name, value in now.items():
            if before.get(name) != value:
                change = "" if name == "login" else f" ({before.get(name)} then, {value} now)"
                raise UsageError(
                    f"cannot resume {self._path}: its audit had another {name}{change};"
                    " leave out --resume to start over"
                )

    def _write(self, statement: str, rows: list[tuple[Any, ...]]) -> None:
        try:
            with self._db:
                self._db.execute("BEGIN")
                self._db.executemany(statement, rows)
        except sqlite3.Error as error:
            raise self._explain(error) from None

    def _explain(self, error: sqlite3.Error) -> Exception:
        name = getattr(error, "sqlite_errorname", "")
        if name.startswith("SQLITE_BUSY"):
            return UsageError(f"the cache {self._path} is in use by another audit")
        if name.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
            return StorageError(
                f"cannot write the cache {self._path} ({error}); free some disk space and --resume"
            )
        return UsageError(f"cannot use {self._path} as a cache ({error}); it was left as it is")
