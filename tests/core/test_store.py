"""A large site's pages move from memory to temporary files, which must change no report."""

import asyncio
import contextlib
import errno
import io
import tempfile

import pytest

from crawler import Config, StorageError, audit, site_pages
from crawler.core import store
from crawler.system.table import FileTable
from tests.sites import found, links, pages_of

PAGES = {
    "/": links("a", "b#here", "b#lost", "gone"),
    "/a": "<title>A</title>" + links("b#elsewhere", "./b#lost", "b#here", "gone", "c"),
    "/b": "<p id=here>" + links("a"),
    "/c": "<p id=elsewhere>" + links("gone"),
}


@pytest.mark.parametrize(
    ("limit", "value"), [("MEMORY_BYTES", 0), ("MEMORY_BYTES", 3000), ("_MOST_URLS", 4)]
)
async def test_the_report_is_the_same_whenever_they_move(serve, monkeypatch, limit, value):
    site = await serve(PAGES)
    report, pages = await audit(site.url, Config(all=True)), await site_pages(site.url)
    assert found(report)["/b#lost"] == "broken missing-anchor" and "/b#here" not in found(report)
    assert pages_of(report, "/b#lost") == ["/", "/a"] and pages_of(report, "/b#elsewhere") == ["/a"]

    monkeypatch.setattr(store, limit, value)
    assert (await audit(site.url, Config(all=True))).findings == report.findings
    assert await site_pages(site.url) == pages


def test_a_file_table_may_be_read_between_writes():
    with contextlib.closing(FileTable()) as table:
        table[3], table[0] = "first", "second"
        assert (table.get(3), table.get(1), table.get(9)) == ("first", None, None)
        table[3] = "again"
        assert dict(table.items()) == {0: "second", 3: "again"}


@pytest.fixture
def full_disk(monkeypatch):
    class FullDisk(io.FileIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda **_: io.BufferedRandom(FullDisk("full", "w+"))
    )


@pytest.mark.parametrize("limit", ["MEMORY_BYTES", "_MOST_URLS"])
async def test_a_disk_too_full_for_a_large_site_is_one_error(files, full_disk, monkeypatch, limit):
    folder = files({"index.html": links("gone")})
    assert (await audit(folder)).broken
    monkeypatch.setattr(store, limit, 0)
    with pytest.raises(StorageError, match="No space"):
        await audit(folder)


async def test_a_disk_too_full_for_a_fetched_page_is_one_error(serve, full_disk):
    site = await serve({"/": links("gone")})
    with pytest.raises(StorageError, match="No space"):
        await asyncio.wait_for(audit(site.url), 20)
