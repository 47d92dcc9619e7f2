"""The jobs that wait, in one queue for each host.

Workers wait for a host that is ready, never with a job in hand, so one slow host cannot fill the
pool. Adding a job never blocks, or the pool could deadlock on its own queue.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from crawler.engine.pace import Pace
from crawler.jobs import Job, Observation


@dataclass(eq=False, slots=True)
class Host:
    pace: Pace
    jobs: deque[Job] = field(default_factory=deque)
    refusal: Observation | None = None  # once we give up: the answer to all of its jobs
    active: int = 0
    exclusive: bool = False  # a job that must run alone is running
    shuns_head: bool = False
    offered: bool = False  # it is in the ready queue, or a timer will put it there

    def has_room(self) -> bool:
        if not self.jobs or self.refusal:
            return bool(self.jobs)
        if self.exclusive or self.jobs[0].alone:
            return self.active == 0
        return self.active < self.pace.limit

    def wait(self) -> float:
        return 0 if self.refusal else self.pace.wait()


class Frontier:
    def __init__(self) -> None:
        self.outstanding = 0  # jobs that wait or run
        self._ready: asyncio.Queue[Host] = asyncio.Queue()
        self._timers: set[asyncio.TimerHandle] = set()
        self._idle = asyncio.Event()

    def add(self, host: Host, job: Job, *, first: bool = False, delay: float = 0) -> None:
        self.outstanding += 1
        if delay:
            self._after(delay, lambda: self._enqueue(host, job, first))
        else:
            self._enqueue(host, job, first)

    async def take(self) -> tuple[Host, Job, float]:
        """The next job that may start, and the time. Follow with `release` and `finish`."""
        while True:
            host = await self._ready.get()
            host.offered = False
            if host.has_room() and host.wait() <= 0:  # it may have slowed down since the offer
                break
            self._offer(host)
        job = host.jobs.popleft()
        host.active += 1
        host.exclusive = job.alone
        started = host.pace.start()
        self._offer(host)  # to the back of the line, so hosts take turns
        return host, job, started

    def release(self, host: Host) -> None:
        host.active -= 1
        host.exclusive = False
        self._offer(host)

    def finish(self) -> None:
        self.outstanding -= 1
        if not self.outstanding:
            self._idle.set()

    async def join(self) -> None:
        """Wait until no job is left."""
        while self.outstanding:
            self._idle.clear()
            await self._idle.wait()

    def close(self) -> None:
        for timer in self._timers:
            timer.cancel()

    def _enqueue(self, host: Host, job: Job, first: bool) -> None:
        if first:
            host.jobs.appendleft(job)
        else:
            host.jobs.append(job)
        self._offer(host)

    def _offer(self, host: Host) -> None:
        if not host.offered and host.has_room():
            host.offered = True
            if (wait := host.wait()) > 0:
                self._after(wait, lambda: self._ready.put_nowait(host))
            else:
                self._ready.put_nowait(host)

    def _after(self, delay: float, action: Callable[[], None]) -> None:
        def fire() -> None:
            self._timers.discard(timer)
            action()

        timer = asyncio.get_running_loop().call_later(delay, fire)
        self._timers.add(timer)
