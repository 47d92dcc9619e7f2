"""What someone who looks after a site is told while an audit runs, and by a scheduled job."""

import asyncio
import os
import re
import sys
from pathlib import Path

from crawler import Audit, Config
from crawler.api import watching
from tests.sites import after, links

MANUAL = Path(__file__).parents[2] / "docs" / "upkeep.md"


async def progress_once(run, is_wanted):
    async with asyncio.timeout(20):
        while not is_wanted(run.progress):
            await asyncio.sleep(0.01)
    return run.progress


async def test_progress_counts_the_broken_links_and_names_what_is_awaited(serve, monkeypatch):
    monkeypatch.setattr(watching, "_STILL_SECONDS", 0.1)
    site = await serve({"/": links("gone", "slow"), "/slow": after(asyncio.Event(), "Late")})
    async with Audit(site.url) as run:
        now = await progress_once(run, lambda now: now.broken and now.waiting_for)
    assert (now.broken, now.waiting_for) == (1, f"an answer from {site / 'slow'}")


async def test_an_old_site_that_is_down_is_told_before_the_crawl_ends(serve):
    old = await serve()
    await old.stop()
    site = await serve({"/": links("slow"), "/slow": after(asyncio.Event(), "Late")})
    async with Audit(site.url, Config(was=old.url)) as run:
        await progress_once(run, lambda now: now.pages)
        assert any("the old site was not read" in note for note in run.notes)


async def test_the_manuals_scheduled_job_reports_each_fault_once(serve, command):
    site = await serve({"/": links("known")})
    await command(site.url, "-o", "last.json")
    script = re.search(r"#!/bin/sh.*?(?=```)", MANUAL.read_text(), re.DOTALL)[0]
    Path("check-links").write_text(script.replace("https://example.org", site.url))
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    async def mail():
        pipes = {"stdout": asyncio.subprocess.PIPE, "stderr": asyncio.subprocess.STDOUT}
        job = await asyncio.create_subprocess_exec("sh", "check-links", env=environment, **pipes)
        return (await job.communicate())[0].decode()

    assert await mail() == ""
    site.pages["/"] = links("known", "fresh")
    text = await mail()
    assert "/fresh" in text and "/known" not in text
    assert await mail() == ""
