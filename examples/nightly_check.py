"""Check every address in a database, however many there are, and write each verdict back.

The table is `links(url PRIMARY KEY, verdict, message)`. Pass `intranet` after the file's name if
the addresses are private.

    python examples/nightly_check.py links.db
"""

import asyncio
import contextlib
import sqlite3
import sys
from collections.abc import Iterator

import crawler

BATCH = 1000


def addresses(db: sqlite3.Connection) -> Iterator[str]:
    """One batch at a time, so that no query is open while rows are written."""
    query, last = "SELECT url FROM links WHERE url > ? ORDER BY url LIMIT ?", ""
    while rows := db.execute(query, [last, BATCH]).fetchall():
        yield from (url for (url,) in rows)
        (last,) = rows[-1]


async def check_all(db: sqlite3.Connection, config: crawler.Config) -> None:
    update, count = "UPDATE links SET verdict = ?, message = ? WHERE url = ?", 0
    async with crawler.Checker(config) as checker:
        async for url, finding in checker.each(addresses(db)):
            db.execute(update, [finding.verdict.value, finding.message, url])
            count += 1
            if count % BATCH == 0:
                db.commit()


with contextlib.closing(sqlite3.connect(sys.argv[1])) as db, db:
    asyncio.run(check_all(db, crawler.Config(allow_private="intranet" in sys.argv[2:])))
