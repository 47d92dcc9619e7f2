import contextlib
import json
import resource
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest

from crawler import Audit, Config, UsageError, audit
from tests.sites import SILENCE, Reply, broken, found, links, redirect, status, urlset

CACHED = Config(cache="c.db")


def with_etag(body):
    tag = f'"{hash(body)}"'
    fresh = Reply(body, headers={"ETag": tag})
    return lambda request: status(304) if request.headers.get("If-None-Match") == tag else fresh


def sql(statement):
    with contextlib.closing(sqlite3.connect("c.db")) as db, db:
        return db.execute(statement).fetchall()


def long_chain(length, delay):
    return {"/": links("0", "old"), "/old": redirect("/1", 301)} | {
        f"/{n}": Reply(
            links(f"{n + 1}", f"gone-{n % 7}", f"{n // 2}#x{n % 3}") + "<p id=x0>", delay=delay
        )
        for n in range(length)
    }


async def test_two_equal_links_on_one_line_are_two_places_with_or_without_it(serve):
    site = await serve({"/": with_etag(2 * links("gone"))})
    for config in Config(), CACHED, CACHED:
        (finding,) = (await audit(site.url, config)).broken
        assert [source.line for source in finding.sources] == [1, 1]


async def test_places_that_are_found_at_different_times_are_all_kept(serve, monkeypatch):
    monkeypatch.setattr("crawler.fetch.parsing._LOCATED_IN_FULL", 0)
    site = await serve(
        {
            "/": with_etag(links("gone-early.html", "later")),
            "/later": with_etag(links("last")),
            "/last": with_etag(links("gone-early.html") + "\n" + links("gone-late.html")),
        }
    )
    first = await audit(site.url, replace(CACHED, concurrency=1))
    assert (await audit(site.url, CACHED)).findings == first.findings
    assert [finding.sources[-1].line for finding in first.broken] == [1, 2]
    assert len(site.asked("/last")) == 2


async def test_a_page_that_changed_is_not_given_the_lines_that_it_had(serve, monkeypatch):
    monkeypatch.setattr("crawler.fetch.parsing._LOCATED_IN_FULL", 0)
    monkeypatch.setattr("crawler.fetch.cache.responses._SAVE_SECONDS", 60)
    site = await serve({})
    for line in 1, 3:
        site.pages["/"] = with_etag("\n" * (line - 1) + links("gone"))
        (finding,) = (await audit(site.url, CACHED)).broken
        assert [source.line for source in finding.sources] == [line]


async def test_an_entry_of_a_sitemap_has_its_place_with_or_without_it(serve):
    site = await serve({"/": "Home"})
    site.pages["/sitemap.xml"] = urlset(site / "gone")
    (finding,) = (await audit(site.url)).broken
    assert finding.sources[0].line and (await audit(site.url, CACHED)).broken == [finding]
    assert len(site.asked("/sitemap.xml")) == 2


async def test_a_killed_audit_resumes_to_the_same_report(serve, command):
    site = await serve(long_chain(120, delay=0.02))
    arguments = (site.url, "--cache", "c.db", "--resume", "--format", "json")
    for point in ("/", "/45", "/100"):
        process = await command.start(*arguments)
        await site.until_asked(point)
        process.kill()
        await command.finish(process)
    site.visits.clear()
    resumed = json.loads((await command(*arguments)).out)
    assert not site.asked("/45") and resumed["cache"]["resumed"] > 45
    unbroken = json.loads((await command(site.url, "--format", "json")).out)
    timings = {"seconds": 0, "cache": None, "started_at": None}
    assert resumed | timings == unbroken | timings and unbroken["summary"]["broken"] > 7


async def test_a_full_disk_ends_the_audit_with_a_file_that_resumes(serve, command):
    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))

    site = await serve(long_chain(200, delay=0.005))
    async with Audit(site.url, CACHED):
        await site.until_asked("/5")
    outcome = await command(site.url, "--cache", "c.db", "--resume", preexec_fn=small_disk)
    assert outcome.status == 3 and outcome.err.count("\n") == 1 and "c.db" in outcome.err
    resumed = await audit(site.url, Config(cache="c.db", resume=True))
    assert resumed.complete and resumed.summary.pages == 201 and resumed.cache["resumed"]


async def test_only_the_same_audit_resumes_and_only_when_asked(serve):
    site = await serve({"/": links("gone", "late"), "/late": SILENCE})
    async with Audit(site.url, CACHED) as run:
        async for _ in run:
            run.stop()
    for url, settings, difference in [
        (site / "docs/", {}, "start URL"),
        (site.url, {"exclude": "x"}, "--exclude"),
        (site.url, {"cookie": "id=1"}, "login"),
    ]:
        with pytest.raises(UsageError, match=difference):
            await audit(url, Config(cache="c.db", resume=True, **settings))
    site.pages["/"] = "Mended"
    assert found(await audit(site.url, CACHED)) == {}
    site.pages["/"] = links("new")
    assert broken(await audit(site.url, Config(cache="c.db", resume=True))) == {"/new"}


async def test_a_later_audit_asks_only_for_what_may_have_changed(serve):
    other = await serve({"/good": "Fine", "/hop": redirect("/lost"), "/page": "No anchor"})
    outside = links(*(other / path for path in ("good", "down", "hop", "page#new")))
    site = await serve({"/": with_etag(links("a#x") + outside), "/a": with_etag("<p id=x>")})
    assert len((await audit(site.url, CACHED)).findings) == 3
    other.pages |= {"/down": "Back", "/hop": "Back", "/page": "<p id=new>"}
    site.pages["/a"] = with_etag("Changed")
    report = await audit(site.url, CACHED)
    assert (
        found(report) == {"/a#x": "broken missing-anchor"} and report.broken[0].sources[0].line == 1
    )
    assert report.cache["unchanged"] == 1 and len(other.asked("/good")) == 1
    await audit(site.url, Config(cache="c.db", cache_age=0))
    assert len(other.asked("/good")) == 2


async def test_one_login_does_not_see_for_another(serve):
    site = await serve({"/": with_etag("Hello")})
    uses = [
        (await audit(site.url, Config(cache="c.db", cookie=f"id={who}"))).cache["unchanged"]
        for who in ("a", "b", "a")
    ]
    assert uses == [0, 0, 1]


async def test_rows_that_audits_no_longer_use_are_pruned(serve):
    site = await serve()
    for n in range(5):
        site.pages["/"] = links(f"gone-{n}")
        await audit(site.url, Config(cache="c.db", cache_age=0))
    assert sorted(url[-1] for (url,) in sql("SELECT url FROM answers")) == ["/", "2", "3", "4"]


@pytest.mark.parametrize("kind", ["text", "one byte", "other database", "newer"])
async def test_a_file_that_is_not_our_cache_is_left_untouched(serve, kind):
    site = await serve({"/": "Home"})
    if kind == "newer":
        await audit(site.url, CACHED)
        sql("PRAGMA user_version = 999")
    elif kind == "other database":
        sql("CREATE TABLE orders (id)")
    else:
        Path("c.db").write_text("my notes" if kind == "text" else "\n")
    before = Path("c.db").read_bytes()
    with pytest.raises(UsageError, match=r"c\.db"):
        await audit(site.url, CACHED)
    assert Path("c.db").read_bytes() == before


async def test_a_cache_serves_one_audit_at_a_time(serve, command):
    site = await serve({"/": SILENCE})
    async with Audit(site.url, CACHED):
        outcome = await command(site.url, "--cache", "c.db")
    assert outcome.status == 2 and "in use" in outcome.err
