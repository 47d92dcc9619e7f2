import asyncio
import gc
import random
import signal

import psutil
import pytest
from yarl import URL

import crawler
from crawler import Audit, Config, audit, check
from crawler.fetch.http.connections import Connections
from crawler.parse.pool import ParserPool
from crawler.system.tasks import ungrouped
from tests.sites import SILENCE, Reply, broken, links, status

pytestmark = pytest.mark.with_processes


def leftovers():
    me = psutil.Process()
    ours = (t for t in asyncio.all_tasks() if "aiohttp/web" not in t.get_coro().cr_code.co_filename)
    return len(list(ours)), me.children(), me.num_fds(), signal.getsignal(signal.SIGINT)


async def test_findings_stream_before_the_end_and_each_comes_once(serve):
    released = asyncio.Event()

    async def held_back(request):
        await released.wait()
        return links("gone", "#nowhere")

    site = await serve({"/": links("gone", "late"), "/late": held_back})
    streamed = []
    async with Audit(URL(site.url)) as run:
        async for finding in run:
            streamed.append((finding.url, finding.sources[0].line))
            released.set()
        report = await run.report()
    assert streamed == [(site / "gone", 1), (site / "late#nowhere", 2)]
    assert report.broken[0].page_count == 2


async def test_stop_keeps_what_was_found_even_while_a_parser_is_stalled(serve):
    site = await serve(
        {"/": links("hard", "gone", "late"), "/hard": "<div>" * 300_000, "/late": SILENCE}
    )
    async with Audit(site.url) as run:
        async for _ in run:
            run.stop()
        report = await run.report()
    assert (broken(report), report.exit_status, report.complete) == ({"/gone"}, 130, False)
    assert report.not_checked == {"interrupted": 2} and report.broken[0].sources[0].line == 2


@pytest.mark.parametrize("seed", range(3))
async def test_cancelling_at_any_moment_leaves_nothing_running(serve, seed, capfd):
    rng = random.Random(seed)
    pages = {
        f"/{n}": Reply(links(f"{n + 1}", f"{n * 2}", f"gone-{n}"), delay=0.005) for n in range(60)
    }
    site = await serve({"/": links("1"), **pages})
    await audit(site.url)
    await asyncio.sleep(0.1)
    gc.collect()
    before = leftovers()
    for moment in [0, 0.001, *(rng.random() ** 2 / 2 for _ in range(6))]:
        task = asyncio.create_task(audit(site.url))
        await asyncio.sleep(moment)
        task.cancel()
        await asyncio.wait([task])
        assert not psutil.Process().children(), moment
        await asyncio.sleep(0.1)  # for the server to see its connections close
        assert leftovers() == before, moment
    assert capfd.readouterr() == ("", "")


async def test_cancelling_while_a_host_makes_us_wait_leaves_no_timer(serve, monkeypatch):
    loop, timers, is_waiting = asyncio.get_running_loop(), [], asyncio.Event()
    call_later = loop.call_later

    def noting_long_waits(delay, *arguments, **how):
        timer = call_later(delay, *arguments, **how)
        if delay > 40:
            timers.append(timer)
            is_waiting.set()
        return timer

    monkeypatch.setattr(loop, "call_later", noting_long_waits)
    site = await serve({"/": links("busy"), "/busy": status(429, Retry_After="50")})
    async with Audit(site.url):
        await is_waiting.wait()
    assert all(timer.cancelled() for timer in timers)


@pytest.mark.parametrize(("owner", "method"), [(Connections, "close"), (ParserPool, "aclose")])
async def test_cancelling_an_audit_that_is_closing_lets_it_close(serve, monkeypatch, owner, method):
    close, closed = getattr(owner, method), []

    async def cancelled_meanwhile(self):
        task.cancel()
        for _ in range(5):
            await asyncio.sleep(0)
        closed.append(await close(self))

    monkeypatch.setattr(owner, method, cancelled_meanwhile)
    task = asyncio.create_task(audit((await serve({"/": links("gone")})).url))
    await asyncio.wait([task])
    assert task.cancelled() and closed and not psutil.Process().children()


async def test_two_audits_at_once(serve):
    sites = [await serve({"/": links(f"gone-{n}")}) for n in range(2)]
    reports = await asyncio.gather(*(audit(site.url) for site in sites))
    assert list(map(broken, reports)) == [{"/gone-0"}, {"/gone-1"}]


async def test_several_start_urls_are_one_audit(serve):
    site = await serve({"/a/": links("gone"), "/b/": links("gone")})
    report = await audit([site / "a/", site / "b/", site / "c/"])
    assert broken(report) == {"/a/gone", "/b/gone", "/c/"}
    assert report.complete


async def test_check_answers_for_each_url_in_order_and_does_not_crawl(serve):
    site = await serve({"/": links("deeper") + "<p id=x>"})
    urls = [site / "gone", site / "#x", site / "#y", "no url", site / "gone"]
    findings = await check(urls, Config(allow_private=True))
    assert [f.reason for f in findings] == [
        "not-found",
        None,
        "missing-anchor",
        "invalid-url",
        "not-found",
    ]
    assert not site.asked("/deeper") and await check([]) == []


async def test_a_bug_fails_loudly_instead_of_hanging(serve, monkeypatch):
    monkeypatch.setattr("crawler.core.state.CrawlState.record", None)
    with pytest.raises(ExceptionGroup):
        await audit((await serve({"/": links("a")})).url)


def test_every_public_name_loads():
    assert all(getattr(crawler, name) for name in crawler.__all__)


def test_our_own_errors_leave_their_groups_and_a_bug_does_not():
    full, bug = crawler.StorageError("the disk is full"), KeyError()
    nested = ExceptionGroup("", [ExceptionGroup("", [full, full])])
    assert ungrouped(nested, crawler.CrawlerError) is full
    assert isinstance(
        ungrouped(ExceptionGroup("", [full, bug]), crawler.CrawlerError), ExceptionGroup
    )
