"""The frontier and the check for an outage, with no sockets."""

import asyncio

import pytest

from crawler.core.frontier import Frontier
from crawler.core.jobs import Attempt, Isolation, Job, Need, Retry
from crawler.fetch.hosts import waiting_line
from crawler.fetch.once import SharedCheck
from crawler.fetch.retry import as_outage
from crawler.rules.results import Fault, Reply


@pytest.fixture
def frontier():
    """A job's host is the first letter of its name. Each host takes two at once."""
    hosts = {letter: waiting_line(2) for letter in "ab"}
    return Frontier(lambda job: hosts[job.url[0]])


def jobs(*names):
    return [Job(name, Need.STATUS) for name in names]


async def is_blocked(awaitable):
    task = asyncio.ensure_future(awaitable)
    for _ in range(5):
        await asyncio.sleep(0)
    return task.cancel()


async def test_hosts_take_turns_and_a_full_one_holds_up_no_other(frontier):
    frontier.add(jobs("a1", "a2", "a3", "b1"))
    taken = [await frontier.take() for _ in range(3)]
    assert [job.url for job, _ in taken] == ["a1", "b1", "a2"]
    assert await is_blocked(frontier.take())
    frontier.finish(taken[0][1])
    assert (await frontier.take())[0].url == "a3"


async def test_a_page_that_waits_for_a_parser_is_no_longer_a_request_to_its_host(frontier):
    frontier.add(jobs("a1", "a2"))
    (_, host), _ = await frontier.take(), await frontier.take()
    host.parsing = 1
    frontier.add(jobs("a3", "a4"))
    assert not await is_blocked(frontier.take())
    assert await is_blocked(frontier.take())


async def test_a_job_that_runs_alone_waits_for_the_others_and_they_for_it(frontier):
    frontier.add(jobs("a1", "a2"))
    _, host = await frontier.take()
    frontier.retry(Retry(Job("a0", Need.STATUS, attempt=Attempt(isolation=Isolation.ALONE))))
    assert await is_blocked(frontier.take())
    frontier.finish(host)
    assert (await frontier.take())[0].url == "a0"
    assert await is_blocked(frontier.take())


async def test_it_is_not_empty_while_a_retry_waits(frontier):
    frontier.add(jobs("a1"))
    job, host = await frontier.take()
    frontier.retry(Retry(job, delay=0.01))
    frontier.finish(host)
    assert await is_blocked(frontier.join())
    await frontier.take()
    frontier.finish(host)
    assert not await is_blocked(frontier.join())


@pytest.mark.parametrize(("status", "fault"), [(403, Fault.SHUT_OUT), (500, Fault.SITE_DOWN)])
def test_the_start_page_says_what_kind_of_outage_it_is(status, fault):
    assert as_outage(Reply(status)).fault is fault


async def test_failures_share_a_check_but_not_one_that_began_before_them():
    answers, begun, go_on = [Reply(200), Reply(500)], asyncio.Event(), asyncio.Event()

    async def start_page():
        begun.set()
        await go_on.wait()
        return answers.pop(0)

    check = SharedCheck()
    early = asyncio.create_task(check.run(start_page))
    await begun.wait()
    late = asyncio.gather(*(check.run(start_page) for _ in range(5)))
    await asyncio.sleep(0)
    go_on.set()
    assert await early == Reply(200)
    assert await late == [Reply(500)] * 5
