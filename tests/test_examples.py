"""The programs in examples/, each run as a user would run it."""

import asyncio
import contextlib
import inspect
import re
import sqlite3
import sys
from pathlib import Path

import aiohttp
from aiohttp.test_utils import unused_port

import crawler
from tests.sites import links

EXAMPLES = Path(__file__).parent.parent / "examples"


async def test_audit_site(serve, command):
    site = await serve({"/": links("gone")})
    outcome = await command(site.url, program=[EXAMPLES / "audit_site.py"])
    assert outcome == (1, f"{site / 'gone'} not-found\n    {site.url}:1\n", "")


async def test_stream_findings(serve, command):
    site = await serve({"/": links("gone")})
    outcome = await command(site.url, "r.json", program=[EXAMPLES / "stream_findings.py"])
    assert site / "gone" in outcome.out and crawler.read_report("r.json").broken


async def test_search_index(serve, command):
    site = await serve({"/": links("care"), "/care": "<title>Care</title><p>Trim the wick."})
    outcome = await command(site.url, "the.wick", program=[EXAMPLES / "search_index.py"])
    assert outcome == (0, f"{site / 'care'} Care\n", "")


async def test_link_service(serve):
    intranet, port = await serve(), unused_port()
    service = await asyncio.create_subprocess_exec(
        sys.executable,
        "-u",
        EXAMPLES / "link_service.py",
        str(port),
        stdout=asyncio.subprocess.PIPE,
    )
    try:
        assert b"Running" in await service.stdout.readline()
        comment = links(intranet.url, "http://[", "/rules")
        async with aiohttp.request("POST", f"http://127.0.0.1:{port}/vet", data=comment) as answer:
            assert [each["verdict"] for each in await answer.json()] == ["warning", "broken"]
    finally:
        service.terminate()
        await service.communicate()
    assert service.returncode == 0 and not intranet.visits


async def test_nightly_check(serve, command):
    site = await serve({"/": "Here"})
    with contextlib.closing(sqlite3.connect("links.db", isolation_level=None)) as db:
        db.execute("CREATE TABLE links (url PRIMARY KEY, verdict, message)")
        db.executemany("INSERT INTO links (url) VALUES (?)", [[site.url], [site / "gone"]])
        await command("links.db", "intranet", program=[EXAMPLES / "nightly_check.py"])
        rows = db.execute("SELECT verdict FROM links ORDER BY url").fetchall()
    assert rows == [("ok",), ("broken",)]


async def test_app_links(command):
    example = (EXAMPLES / "test_app_links.py").read_text()
    Path("test_sound.py").write_text(example)
    Path("test_renamed.py").write_text(example.replace('id="wicks"', 'id="the-wick"'))
    outcome = await command("-q", program=["-m", "pytest"])
    assert "1 failed, 1 passed" in outcome.out and "/care#wicks" in outcome.out


def test_the_manual_names_every_public_name():
    manual = (EXAMPLES.parent / "docs" / "library.md").read_text()
    names = [name for name in crawler.__all__ if not inspect.ismodule(getattr(crawler, name))]
    assert [name for name in names if not re.search(rf"`(await )?{name}\b", manual)] == []
