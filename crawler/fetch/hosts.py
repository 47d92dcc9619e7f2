"""What we have learnt of each host."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from dataclasses import dataclass, field

from crawler import limits, urls
from crawler.config import Config
from crawler.core.jobs import Answer, Flight, Job, Response
from crawler.fetch.outage import SharedCheck, as_outage
from crawler.fetch.retry import is_no_answer_to_head
from crawler.fetch.throttle.backoff import Backoff
from crawler.fetch.throttle.bans import Bans
from crawler.fetch.throttle.boost import Boost
from crawler.fetch.throttle.wait_budget import ThrottledPaths, WaitBudget
from crawler.rules.known_hosts import facts_of
from crawler.rules.results import (
    Failure,
    Fault,
    Reply,
    Result,
    fault_of,
    has_failed,
    is_throttled,
)

_OWN_HOST_START, _OWN_HOST_USUAL, _OWN_HOST_MOST = 8, 32, 128
_OTHER_HOST_MOST = 4
_LOCAL_JOBS = 128  # enough to keep every parser busy
_SLOW_DOWN = Reply(429)
_NO_LIMIT = contextlib.nullcontext()


@dataclass(eq=False, slots=True)
class Host:
    pace: Backoff
    own: bool = False  # its jobs may be the audited site's pages
    comes_last: bool = False  # its jobs wait until those pages are read, and so come all at once
    patience: WaitBudget | None = None  # the audited site is waited for without a bound
    headroom: Boost | None = None  # unless the user has set its limit
    # A limit that the user has set holds for the frontier's requests and side requests together.
    hard_limit: contextlib.AbstractAsyncContextManager[None] = _NO_LIMIT
    home_check: SharedCheck[Answer] = field(default_factory=SharedCheck)  # of its start page
    refusal: Result | None = None  # once we give up: the answer to all of its jobs
    answers_head: bool = True
    retries_help: bool = False
    parsing: int = 0  # jobs that it has answered, and that no longer count as its requests
    throttled: ThrottledPaths = field(default_factory=ThrottledPaths)
    _answered_at: set[str] = field(default_factory=set)  # origins, since each has its own port
    bans: Bans = field(default_factory=Bans)
    _cooled_down_at: float = 0
    _handshake: float = 0  # seconds, as the first connection took; any longer is a wait
    _last_trouble: Result = _SLOW_DOWN
    _side_requests: asyncio.Semaphore = field(init=False)

    def __post_init__(self) -> None:
        self._side_requests = asyncio.Semaphore(min(self.pace.limit, _OTHER_HOST_MOST))

    def limit_for(self, job: Job) -> int:
        """How many requests may be in flight, with this one."""
        if self.headroom and self.headroom.is_open_to(job.url):
            return self.headroom.limit
        return self.pace.limit

    @contextlib.asynccontextmanager
    async def side_turn(self) -> AsyncIterator[None]:
        """Wait as the pace demands, for a request that does not come from the frontier.

        A worker may be waiting for it, so it must not need one of the workers' slots.
        """
        async with self._side_requests:
            while not self.refusal and (wait := self.pace.wait()) > 0:
                await asyncio.sleep(wait)
            self.pace.start()
            yield

    async def request(
        self, job: Job, send: Callable[[Flight], Awaitable[Response]], hang_up: Callable[[], None]
    ) -> tuple[Flight, Response]:
        """Send it and time it. `hang_up` is called once we hold more connections than we should."""
        async with self.hard_limit:
            flight, room = Flight(job.url, time.monotonic()), self.headroom
            with _watching(flight, room, hang_up) if room else contextlib.nullcontext():
                response = await send(flight)
        self._handshake = self._handshake or flight.connecting
        if room:
            before = room.limit
            room.end(flight, time.monotonic(), response, self._handshake)
            if room.limit < before:
                hang_up()
        return flight, response

    def interpret(self, url: str, result: Result) -> Result:
        """Another site that has answered, and now refuses connections, is keeping us out."""
        if result.status:
            self._answered_at.add(urls.origin_of(url))
        elif fault_of(result) is Fault.REFUSED and (
            urls.origin_of(url) in self._answered_at or facts_of(url).shuts_its_port
        ):
            return Failure(Fault.SHUT_PORT)
        return result

    def learn(self, job: Job, flight: Flight, result: Result) -> None:
        started = flight.started
        if job.attempt.method == "HEAD" and is_no_answer_to_head(result):
            self.answers_head = False
        if job.attempt.number and not has_failed(result):
            self.retries_help = True
        is_shut = fault_of(result) is Fault.SHUT_PORT
        self.pace.record(
            started,
            _SLOW_DOWN if is_shut else result,
            is_retry=job.attempt.number > 0,
            handshake=min(flight.connecting, self._handshake),
        )
        if self.patience:
            self._count_the_wait(self.patience, job, started, result)
        if self.own and started > self._cooled_down_at:
            self._watch_for_a_ban(job, result)

    def _watch_for_a_ban(self, job: Job, result: Result) -> None:
        self.bans.record(job, result)
        if result.status != 403 or not self.bans.refuses_many:
            return
        # Without proof, they may be dead links, which some hosts answer so. Then once is enough.
        may_have_overreached = self.headroom and self.headroom.was_used
        if may_have_overreached or (self.bans.are_proved and self.pace.limit > 1):
            self.pace.cool_down(for_good=self.bans.are_proved)
            self.headroom, self._cooled_down_at = None, time.monotonic()
            self.bans.forget_recent()

    def _count_the_wait(
        self, patience: WaitBudget, job: Job, started: float, result: Result
    ) -> None:
        now, next_wait = time.monotonic(), 0.0
        if fault_of(result) is Fault.TIMEOUT:
            patience.spend(started, now)
            self._last_trouble, next_wait = result, now - started
        elif is_throttled(result) or fault_of(result) is Fault.SHUT_PORT:
            self.throttled.add(job.url)
            self._last_trouble = result
        elif result.status:
            patience.excuse(now)
        patience.spend(now, now + self.pace.imposed_wait())
        if not patience.covers(next_wait):
            self.refusal = self.refusal or as_outage(self._last_trouble)


@contextlib.contextmanager
def _watching(flight: Flight, room: Boost, hang_up: Callable[[], None]) -> Iterator[None]:
    """By the clock, since if all requests wait for a worker, no answer comes to tell us."""

    def check() -> None:
        if not flight.has_headers:
            room.give_up()
            hang_up()

    room.begin(flight)
    seconds = room.patience_for(flight)
    timer = asyncio.get_running_loop().call_later(seconds, check) if seconds else None
    try:
        yield
    finally:
        if timer:
            timer.cancel()


def waiting_line(jobs_at_once: int, *, comes_last: bool = False) -> Host:
    """For jobs that make no request themselves, and so need a queue but no pace."""
    return Host(Backoff(jobs_at_once, jobs_at_once), comes_last=comes_last)


class Hosts:
    def __init__(self, config: Config) -> None:
        self.local = Host(Backoff(_LOCAL_JOBS, _LOCAL_JOBS), own=True)  # its jobs need no network
        self._config = config
        self._hosts: dict[tuple[str, bool], Host] = {}

    def of(self, url: str, *, own: bool) -> Host:
        key = urls.site_of(url), own
        if key not in self._hosts:
            self._hosts[key] = self._new_host(url, own)
        return self._hosts[key]

    @property
    def lost_the_site(self) -> bool:
        return any(host.own and host.refusal for host in self._hosts.values())

    def _new_host(self, url: str, own: bool) -> Host:
        config, chosen = self._config, self._config.for_host(url)
        usual = config.concurrency if own else _OTHER_HOST_MOST
        typed = config.host_concurrency or (own and chosen.concurrency)
        most = min(typed or _OWN_HOST_USUAL, chosen.concurrency or usual)
        rate = chosen.rate or config.rate
        pace = Backoff(min(most, _OWN_HOST_START), most, 1 / rate if rate else 0)
        host = Host(pace, own)
        if config.host_concurrency or chosen.concurrency:
            host.hard_limit = asyncio.Semaphore(most)
        elif own:
            host.headroom = Boost(most, _OWN_HOST_MOST)
        if not own:  # one slow link must not use it up
            host.patience = WaitBudget(max(limits.WAITING_SECONDS, 3 * config.timeout))
        return host
