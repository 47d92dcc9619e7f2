"""Build a full-text index of a site in SQLite, and search it.

python examples/search_index.py https://example.org "words to find"
"""

import asyncio
import contextlib
import sqlite3
import sys

import crawler


async def build_index(site: str, db: sqlite3.Connection) -> None:
    db.execute("DROP TABLE IF EXISTS pages")
    db.execute("CREATE VIRTUAL TABLE pages USING fts5(url UNINDEXED, title, text)")
    async with crawler.Crawl(site) as pages:
        async for page in pages:
            page.tree.strip_tags(["script", "style", "nav"])
            title, body = page.tree.css_first("title"), page.tree.body
            row = page.url, title.text() if title else "", body.text(separator=" ") if body else ""
            db.execute("INSERT INTO pages VALUES (?, ?, ?)", row)


def main(site: str, query: str) -> None:
    with contextlib.closing(sqlite3.connect("index.db")) as db, db:
        try:
            asyncio.run(build_index(site, db))
        except crawler.UnreadableError as error:
            print("The index is not complete:", error, file=sys.stderr)
        # In quotes, no word is taken for the syntax of SQLite's queries.
        query = " ".join('"' + word.replace('"', '""') + '"' for word in query.split())
        hits = db.execute("SELECT url, title FROM pages(?) ORDER BY rank LIMIT 10", [query])
        for url, title in hits:
            print(url, title)


main(*sys.argv[1:])
