"""Bringing a cache file of format 1 up to format 2, in the transaction that opens it."""

import json
import sqlite3
from typing import Any

from crawler import urls
from crawler.config import Config
from crawler.fetch.cache import rows
from crawler.model import Reason
from crawler.parse.document import Document, PageKind
from crawler.rules.anchors import Anchors
from crawler.rules.media import Media
from crawler.rules.results import Failure, Fault, Reply, Result, Skipped, Via, redirect
from crawler.system.compression import pack, unpack

FIRST_USER_AGENT = "Mozilla/5.0 (compatible; link-crawler/0.1.0)"


def migrate_from_1(db: sqlite3.Connection) -> None:
    """The new tables and columns are there already."""
    db.execute("PRAGMA secure_delete = ON")  # a password may be among the settings
    (settings,) = db.execute("SELECT settings FROM audit").fetchone()
    db.execute("UPDATE audit SET settings = ?", (json.dumps(_settings(json.loads(settings))),))
    for (rowid,) in db.execute("SELECT rowid FROM answers").fetchall():
        (packed,) = db.execute("SELECT answer FROM answers WHERE rowid = ?", (rowid,)).fetchone()
        result, page = json.loads(unpack(packed))
        answer = rows.encode_answer(_result(result), page and _document(page))
        update = "UPDATE answers SET answer = ?, reading = '' WHERE rowid = ?"
        db.execute(update, (pack(answer.encode()), rowid))


def _settings(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 listed the defaults too."""
    if "--scope" in old:
        old["--scope"] = [urls.split_login(url)[0] for url in old["--scope"]]
    defaults = {"--user-agent": FIRST_USER_AGENT, "--clean-urls": False}
    return {
        name: value
        for name, value in old.items()
        if value not in ([], defaults.get(name, getattr(Config, name[2:].replace("-", "_"), [])))
    }


def _result(old: dict[str, Any]) -> Result:
    via = Via.HEAD if old["hearsay"] else Via.GET
    if old["fault"] == "private_address":
        return Skipped(Reason.PRIVATE_ADDRESS)
    if old["fault"]:
        return Failure(Fault(old["fault"]), old["status"], old["detail"])
    if old["location"]:
        return redirect(old["status"], old["location"], via, old["sets_cookie"])
    return Reply(old["status"], Media(old["media"]), via)


def _document(old: dict[str, Any]) -> Document:
    """Its links are left out, since a page whose links are needed is read afresh."""
    is_scripted = old["provisional"] or old["barren"]
    kind = PageKind.SCRIPTED if is_scripted else PageKind.ORDINARY
    return Document(anchors=Anchors.unpack(old["anchors"]), kind=kind)
