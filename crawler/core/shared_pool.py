"""The loop of `loop.py` for many small crawls at once, which come and go.

They share one frontier and one pool of workers, and so each host's limits. A worker belongs to no
crawl, so cancelling a caller ends none. Its waiting jobs are dropped, and its requests cut short.
"""

import asyncio
import contextlib
import itertools
from collections.abc import Set
from dataclasses import dataclass, field
from typing import Generic

from crawler.core.frontier import Frontier, L
from crawler.core.jobs import Job, Retry
from crawler.core.loop import Downloader
from crawler.core.state import CrawlState


@dataclass(slots=True)
class _Crawl:
    state: CrawlState
    unanswered: int = 0
    round_is_over: asyncio.Event = field(default_factory=asyncio.Event)
    error: Exception | None = None
    under_way: set[asyncio.Timeout] = field(default_factory=set)  # one around each attempt


class SharedPool(Generic[L]):
    """Does the jobs of every `crawl` for as long as `work` runs."""

    def __init__(self, client: Downloader[L]) -> None:
        self._client = client
        self._crawls: dict[int, _Crawl] = {}  # by ticket
        self._tickets = itertools.count(1)
        self._frontier = Frontier(client.lane_of, lambda job: job.ticket in self._crawls)

    @property
    def busy_lanes(self) -> Set[L]:
        return self._frontier.busy_lanes

    async def work(self) -> None:
        """Run the workers until this is cancelled."""
        with contextlib.closing(self._frontier):
            async with asyncio.TaskGroup() as group:
                for _ in range(self._client.workers):
                    group.create_task(self._work())

    async def crawl(self, state: CrawlState) -> None:
        """Wait until the state has nothing left to ask."""
        ticket = next(self._tickets)
        crawl = self._crawls[ticket] = _Crawl(state)
        try:
            while jobs := state.next_round():
                crawl.round_is_over.clear()
                self._add(crawl, ticket, jobs)
                await crawl.round_is_over.wait()
                if crawl.error:
                    raise crawl.error
        finally:
            del self._crawls[ticket]
            for attempt in crawl.under_way:
                attempt.reschedule(0)

    def _add(self, crawl: _Crawl, ticket: int, jobs: list[Job]) -> None:
        crawl.unanswered += len(jobs)
        self._frontier.add(job._replace(ticket=ticket) for job in jobs)

    async def _work(self) -> None:
        while True:
            job, lane = await self._frontier.take()
            crawl = self._crawls[job.ticket]
            try:
                async with asyncio.timeout(None) as attempt:
                    crawl.under_way.add(attempt)
                    await self._do(job, lane, crawl)
            except Exception as error:  # it is raised to that crawl's caller, and to no other
                crawl.error = error
            finally:
                crawl.under_way.discard(attempt)
            if crawl.error or not crawl.unanswered:
                crawl.round_is_over.set()
            self._frontier.finish(lane)
            await asyncio.sleep(0)  # a job that needs no request would otherwise never yield

    async def _do(self, job: Job, lane: L, crawl: _Crawl) -> None:
        outcome = await self._client.attempt(job, lane)
        if job.ticket not in self._crawls:
            return
        if isinstance(outcome, Retry):
            self._frontier.retry(outcome)
        else:
            crawl.unanswered -= 1
            self._add(crawl, job.ticket, crawl.state.record(job, outcome))
