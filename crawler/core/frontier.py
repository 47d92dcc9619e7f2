"""The jobs that wait, in one queue for each host.

Workers wait for a host that is ready, never with a job in hand, so one slow host cannot fill the
pool. Adding a job never blocks, or the pool could deadlock on its own queue.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Set
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from crawler.core.jobs import Isolation, Job, Retry

_LONG_PAUSE = 5  # seconds


class Lane(Protocol):
    """What decides when the jobs of one queue may start. It is usually a host."""

    own: bool  # its jobs may be the audited site's pages
    comes_last: bool  # its jobs wait until those pages are read, and so come all at once

    def has_room(self, job: Job, active: int, *, one_is_alone: bool) -> bool:
        """Whether the job may run beside those that are `active`."""

    def wait(self) -> float:
        """Seconds until the next job may start."""

    def start(self) -> None:
        """Note that a job has started."""

    def in_best_order(self, jobs: Iterable[Job]) -> Iterable[Job]:
        """The waiting jobs, with those first that are likeliest to be answered."""


L = TypeVar("L", bound=Lane)


@dataclass(eq=False, slots=True)
class _Queue(Generic[L]):
    lane: L
    jobs: deque[Job] = field(default_factory=deque)
    active: int = 0
    exclusive: bool = False  # a job that must run alone is running
    offered: bool = False  # it is among the ready queues, or a timer will put it there

    def has_room(self) -> bool:
        if not self.jobs:
            return False
        return self.lane.has_room(self.jobs[0], self.active, one_is_alone=self.exclusive)


class Frontier(Generic[L]):
    """Hands out the waiting jobs, each as soon as its lane has room."""

    def __init__(
        self, lane_of: Callable[[Job], L], is_wanted: Callable[[Job], bool] | None = None
    ) -> None:
        """A job for which `is_wanted` has become false is dropped without taking a turn."""
        self._lane_of, self._is_wanted = lane_of, is_wanted
        self._queues: dict[L, _Queue[L]] = {}
        self._ready: asyncio.Queue[_Queue[L]] = asyncio.Queue()
        self._timers: set[asyncio.TimerHandle] = set()
        self._unfinished = 0
        self._on_the_site = 0  # the queued and running jobs that may bring more links
        self._held: set[_Queue[L]] = set()  # until there are none
        self._empty = asyncio.Event()

    @property
    def busy_lanes(self) -> Set[L]:
        """Those that have a job waiting or running."""
        return self._queues.keys()

    def add(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            self._unfinished += 1
            self._enqueue(job, first=False)

    def retry(self, retry: Retry) -> None:
        self._unfinished += 1
        if retry.delay:
            self._after(retry.delay, lambda: self._enqueue(retry.job, retry.first))
        else:
            self._enqueue(retry.job, retry.first)

    async def take(self) -> tuple[Job, L]:
        """The next job that may start. Call `finish` once what follows from it has been added."""
        while True:
            queue = await self._ready.get()
            queue.offered = False
            self._drop_unwanted(queue)
            if (
                queue.has_room() and queue.lane.wait() <= 0
            ):  # it may have slowed down since the offer
                break
            self._offer(queue)
        job = queue.jobs.popleft()
        queue.active += 1
        queue.exclusive = job.attempt.isolation is Isolation.ALONE
        queue.lane.start()
        self._offer(queue)  # to the back of the line, so hosts take turns
        return job, queue.lane

    def finish(self, lane: L) -> None:
        queue = self._queues[lane]
        queue.active -= 1
        queue.exclusive = False
        self._offer(queue)
        self._count_as_done(lane)

    async def join(self) -> None:
        """Wait until no job is left."""
        while self._unfinished:
            self._empty.clear()
            await self._empty.wait()

    def close(self) -> None:
        for timer in self._timers:
            timer.cancel()

    def _count_as_done(self, lane: L) -> None:
        self._on_the_site -= lane.own
        while self._held and not self._on_the_site:
            self._offer(self._held.pop())
        self._unfinished -= 1
        if not self._unfinished:
            self._empty.set()

    def _drop_unwanted(self, queue: _Queue[L]) -> None:
        while self._is_wanted and queue.jobs and not self._is_wanted(queue.jobs[0]):
            queue.jobs.popleft()
            self._count_as_done(queue.lane)

    def _enqueue(self, job: Job, first: bool) -> None:
        lane = self._lane_of(job)
        queue = self._queues.get(lane) or self._queues.setdefault(lane, _Queue(lane))
        self._on_the_site += lane.own
        if first:
            queue.jobs.appendleft(job)
        else:
            queue.jobs.append(job)
        self._offer(queue)

    def _offer(self, queue: _Queue[L]) -> None:
        if not (queue.jobs or queue.active or queue.offered):
            self._held.discard(queue)
            del self._queues[queue.lane]  # or a million hosts would leave a million queues
        elif queue.lane.comes_last and self._on_the_site:
            self._held.add(queue)
        elif not queue.offered and queue.has_room():
            queue.offered = True
            if (wait := queue.lane.wait()) > 0:
                self._after(wait, lambda: self._resume(queue, wait))
            else:
                self._ready.put_nowait(queue)

    def _resume(self, queue: _Queue[L], waited: float) -> None:
        if waited >= _LONG_PAUSE:  # few such pauses fit in an audit, so the order matters
            queue.jobs = deque(queue.lane.in_best_order(queue.jobs))
        self._ready.put_nowait(queue)

    def _after(self, delay: float, action: Callable[[], None]) -> None:
        def fire() -> None:
            self._timers.discard(timer)
            action()

        timer = asyncio.get_running_loop().call_later(delay, fire)
        self._timers.add(timer)
