"""The jobs that wait, in one queue for each host.

Workers wait for a host that is ready, never with a job in hand, so one slow host cannot fill the
pool. Adding a job never blocks, or the pool could deadlock on its own queue.
"""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from crawler.core.jobs import Isolation, Job, Retry
from crawler.fetch.hosts import Host

_LONG_PAUSE = 5  # seconds


@dataclass(eq=False, slots=True)
class _Queue:
    host: Host
    jobs: deque[Job] = field(default_factory=deque)
    active: int = 0
    exclusive: bool = False  # a job that must run alone is running
    offered: bool = False  # it is among the ready queues, or a timer will put it there

    def has_room(self) -> bool:
        if not self.jobs or self.host.refusal:
            return bool(self.jobs)
        if self.exclusive or self.jobs[0].attempt.isolation is Isolation.ALONE:
            return self.active == 0
        return self.active - self.host.parsing < self.host.limit_for(self.jobs[0])

    def wait(self) -> float:
        return 0 if self.host.refusal else self.host.pace.wait()

    def put_throttled_paths_last(self) -> None:
        if throttled := self.host.throttled:
            self.jobs = deque(sorted(self.jobs, key=lambda job: throttled.likeness(job.url)))


class Frontier:
    def __init__(self, host_of: Callable[[Job], Host]) -> None:
        self._host_of = host_of
        self._queues: dict[Host, _Queue] = {}
        self._ready: asyncio.Queue[_Queue] = asyncio.Queue()
        self._timers: set[asyncio.TimerHandle] = set()
        self._unfinished = 0
        self._on_the_site = 0  # the queued and running jobs that may bring more links
        self._held: set[_Queue] = set()  # until there are none
        self._empty = asyncio.Event()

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

    async def take(self) -> tuple[Job, Host]:
        """The next job that may start. Call `finish` once what follows from it has been added."""
        while True:
            queue = await self._ready.get()
            queue.offered = False
            if queue.has_room() and queue.wait() <= 0:  # it may have slowed down since the offer
                break
            self._offer(queue)
        job = queue.jobs.popleft()
        queue.active += 1
        queue.exclusive = job.attempt.isolation is Isolation.ALONE
        queue.host.pace.start()
        self._offer(queue)  # to the back of the line, so hosts take turns
        return job, queue.host

    def finish(self, host: Host) -> None:
        queue = self._queues[host]
        queue.active -= 1
        queue.exclusive = False
        self._offer(queue)
        self._on_the_site -= host.own
        while self._held and not self._on_the_site:
            self._offer(self._held.pop())
        self._unfinished -= 1
        if not self._unfinished:
            self._empty.set()

    async def join(self) -> None:
        """Wait until no job is left."""
        while self._unfinished:
            self._empty.clear()
            await self._empty.wait()

    def close(self) -> None:
        for timer in self._timers:
            timer.cancel()

    def _enqueue(self, job: Job, first: bool) -> None:
        host = self._host_of(job)
        queue = self._queues.get(host) or self._queues.setdefault(host, _Queue(host))
        self._on_the_site += host.own
        if first:
            queue.jobs.appendleft(job)
        else:
            queue.jobs.append(job)
        self._offer(queue)

    def _offer(self, queue: _Queue) -> None:
        if queue.host.comes_last and self._on_the_site:
            self._held.add(queue)
        elif not queue.offered and queue.has_room():
            queue.offered = True
            if (wait := queue.wait()) > 0:
                self._after(wait, lambda: self._resume(queue, wait))
            else:
                self._ready.put_nowait(queue)

    def _resume(self, queue: _Queue, waited: float) -> None:
        if waited >= _LONG_PAUSE:  # we can afford few of these
            queue.put_throttled_paths_last()
        self._ready.put_nowait(queue)

    def _after(self, delay: float, action: Callable[[], None]) -> None:
        def fire() -> None:
            self._timers.discard(timer)
            action()

        timer = asyncio.get_running_loop().call_later(delay, fire)
        self._timers.add(timer)
