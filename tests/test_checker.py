"""A checker that lives as long as a service does."""

import asyncio
import gc
import itertools
import tempfile

import psutil
import pytest

from crawler import Checker, Config, UsageError, check, limits
from crawler.api import checker as checking
from crawler.fetch.hosts import Host
from tests.sites import SILENCE, Reply, after, first_then, redirect, status

pytestmark = pytest.mark.with_processes

OPEN = Config(allow_private=True)


def verdicts(findings):
    return [f"{finding.verdict} {finding.reason or ''}".strip() for finding in findings]


async def test_calls_at_once_share_a_hosts_limit_and_the_parsers(serve):
    site = await serve({}, Reply("<h1 id=top-part>Top</h1>", delay=0.02))
    async with Checker(OPEN) as checker:
        calls = (checker.check([site / f"{n}#top-part"]) for n in range(40))
        results = await asyncio.gather(*calls)
        assert len(psutil.Process().children()) <= psutil.cpu_count()
    assert [verdicts(findings) for findings in results] == [["ok"]] * 40
    assert site.busiest <= 4 and not psutil.Process().children()


async def test_a_page_is_read_once_for_all_its_anchors_in_a_call(serve):
    site = await serve({"/": "<h2 id=setup>Setup</h2>", "/old": redirect("/new", 301), "/new": "N"})
    findings = await check([site / "#setup", site / "#steup", site.url, site / "old"], OPEN)
    assert verdicts(findings) == ["ok", "warning missing-anchor", "ok", "warning moved"]
    assert (findings[1].suggestion, findings[3].suggestion) == (site / "#setup", site / "new")
    assert [visit.path for visit in site.visits].count("/") == 1


async def test_what_is_not_settled_by_the_deadline_is_unverified(serve):
    silent, fine = await serve({}, SILENCE), await serve({"/": "Here"})
    async with Checker(OPEN) as checker, asyncio.timeout(10):
        findings = await checker.check([silent / "a", fine.url], deadline=1)
    assert verdicts(findings) == ["unverified timeout", "ok"]
    assert findings[0].url == silent / "a"


async def test_a_call_that_is_cancelled_sends_no_more_and_leaves_the_others_alone(serve):
    released, is_asked = asyncio.Event(), asyncio.Event()

    async def held_back(request):
        is_asked.set()
        return await after(released, "Here")(request)

    site = await serve({}, held_back)
    async with Checker(OPEN) as checker:
        given_up = asyncio.create_task(checker.check([site / f"a{n}" for n in range(50)]))
        await is_asked.wait()
        wanted = asyncio.create_task(checker.check([site / "a0", site / "b"]))
        given_up.cancel()
        await asyncio.wait([given_up])
        released.set()
        assert verdicts(await wanted) == ["ok", "ok"]
    assert len(site.visits) <= 4 + 2


async def test_each_gives_what_is_settled_first_and_reads_only_a_little_ahead(serve):
    silent, site = await serve({}, SILENCE), await serve({}, "Here")
    numbers = itertools.count()

    async def rows():
        yield silent.url
        for number in numbers:
            yield f" {site / str(number)}"

    async with Checker(OPEN) as checker:
        got = []
        async for url, finding in checker.each(rows()):
            got.append((url, finding.verdict))
            if len(got) == 20:
                break
    assert all(url.startswith(f" {site.url}") and verdict == "ok" for url, verdict in got)
    assert next(numbers) < 1000
    assert not [task for task in asyncio.all_tasks() if "crawler/" in repr(task.get_coro().cr_code)]


async def test_each_gives_all_that_it_had_read_before_its_input_failed(serve):
    site, got = await serve({}, "Here"), []

    def rows():
        yield from (site / "a", site / "b")
        raise LookupError("the database went away")

    async with Checker(OPEN) as checker:
        with pytest.raises(LookupError, match="database"):
            async for url, _ in checker.each(rows()):
                got.append(url)
    assert sorted(got) == [site / "a", site / "b"]


@pytest.mark.parametrize(
    "text", ["a\0b", "", " ", "http://[", "\ud800", "https://folder.invalid/x", "#a", "x" * 99_999]
)
async def test_no_string_makes_it_raise(text):
    async with Checker() as checker:
        (finding,) = await checker.check([text])
        assert [pair async for pair in checker.each([text])] == [(text, finding)]
    assert finding.verdict != "ok" and b"\0" not in finding.url.encode()


async def test_a_host_that_was_given_up_on_gets_another_chance(serve, monkeypatch):
    site = await serve({}, first_then(status(429, Retry_After="9999"), "Here"))
    async with Checker(OPEN) as checker:
        assert verdicts(await checker.check([site / "a"])) == ["unverified rate-limited"]
        assert verdicts(await checker.check([site / "b"])) == ["unverified rate-limited"]
        monkeypatch.setattr(limits, "GIVEN_UP_SECONDS", 0)
        assert verdicts(await checker.check([site / "c"])) == ["ok"]
    assert [visit.path for visit in site.visits] == ["/a", "/c"]


async def test_hosts_that_are_done_with_are_forgotten(monkeypatch):
    monkeypatch.setattr(checking, "_ADDRESSES_REMEMBERED", 50)
    addresses = (f"http://127.0.0.1:{port}/" for port in range(20_000, 21_000))
    async with Checker(Config(concurrency=4)) as checker:  # the guard lets none be requested
        assert len([pair async for pair in checker.each(addresses)]) == 1000
        gc.collect()
        assert sum(isinstance(each, Host) for each in gc.get_objects()) < 100


async def test_all_calls_share_one_cache(serve):
    site = await serve({"/": "Here"})
    async with Checker(Config(allow_private=True, cache="links.db")) as checker:
        for _ in range(2):
            assert verdicts(await checker.check([site.url, site / "gone"]))[0] == "ok"
    assert sorted(visit.path for visit in site.visits) == ["/", "/gone", "/gone"]


async def test_it_needs_no_temporary_file(serve, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", "/no/such/folder")
    site = await serve({"/": "<h2 id=setup>Setup</h2>"})
    assert verdicts(await check([site / "#setup"], OPEN)) == ["ok"]


async def test_a_call_cannot_outlive_its_checker(serve):
    site = await serve({}, SILENCE)
    async with Checker(OPEN) as checker:
        call = asyncio.create_task(checker.check([site.url]))
        await asyncio.sleep(0)
    for unfinished in call, checker.check([site.url]):
        with pytest.raises(RuntimeError, match=r"closed|not open"):
            await unfinished


async def test_an_error_in_one_call_leaves_the_checker_working(serve):
    site = await serve({}, "Here")

    def is_excluded(url):
        if url.endswith("/aa"):
            raise ZeroDivisionError
        return False

    async with Checker(Config(allow_private=True, exclude=is_excluded)) as checker:
        with pytest.raises(ZeroDivisionError):
            await checker.check([site / "aa"])
        assert verdicts(await checker.check([site / "bb"])) == ["ok"]


async def test_requests_that_nobody_waits_for_give_up_their_hosts_slots(serve):
    site = await serve({"/fine": "Here"}, SILENCE)
    async with Checker(OPEN) as checker:
        await checker.check([site / str(n) for n in range(4)], deadline=0.3)
        assert verdicts(await checker.check([site / "fine"], deadline=10)) == ["ok"]


async def test_waiting_for_each_with_a_timeout_loses_nothing(serve):
    released = asyncio.Event()
    site = await serve({}, after(released, "Here"))
    async with Checker(OPEN) as checker:
        results = checker.each([site / "a", site / "b"])
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(anext(results), 0.05)
        released.set()
        assert len([pair async for pair in results]) == 2


@pytest.mark.parametrize("address", ["http://ann:lamp-oil-9@{}/old", "http://ann:lamp-oil-9@[{}"])
async def test_a_password_is_not_in_the_finding(serve, address):
    site = await serve({"/old": redirect("/gone", 301)})
    findings = await check([address.format(site.origin.removeprefix("http://"))], OPEN)
    assert findings[0].verdict == "broken" and "lamp-oil" not in repr(findings)


async def test_a_deadline_must_be_a_number():
    async with Checker() as checker:
        with pytest.raises(UsageError, match="deadline"):
            await checker.check([], deadline="5")
