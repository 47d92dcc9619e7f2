"""What we have learnt of each host."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from crawler import limits, urls
from crawler.client.headroom import Headroom
from crawler.client.jobs import Answer, Job, Response
from crawler.client.outage import SharedCheck, as_outage
from crawler.client.pace import Pace
from crawler.client.patience import Patience, ThrottledPaths
from crawler.client.retry import is_no_answer_to_head
from crawler.config import Config
from crawler.rules.hosts import facts_of
from crawler.rules.observations import (
    Failure,
    Fault,
    Observation,
    Reply,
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
    pace: Pace
    own: bool = False  # its jobs may be the audited site's pages
    comes_last: bool = False  # its jobs wait until those pages are read, and so come all at once
    patience: Patience | None = None  # the audited site is waited for without a bound
    headroom: Headroom | None = None  # unless the user has set its limit
    # If the user has, it holds for the frontier's requests and those beside it together.
    hard_limit: contextlib.AbstractAsyncContextManager[None] = _NO_LIMIT
    home_check: SharedCheck[Answer] = field(default_factory=SharedCheck)  # of its start page
    refusal: Observation | None = None  # once we give up: the answer to all of its jobs
    answers_head: bool = True
    retries_help: bool = False
    parsing: int = 0  # jobs that it has answered, and that no longer count as its requests
    throttled: ThrottledPaths = field(default_factory=ThrottledPaths)
    _answered_at: set[str] = field(default_factory=set)  # origins, since each has its own port
    _handshake: float = 0  # seconds, as the first connection took; any longer is a wait
    _last_trouble: Observation = _SLOW_DOWN
    _side_requests: asyncio.Semaphore = field(init=False)

    def __post_init__(self) -> None:
        self._side_requests = asyncio.Semaphore(min(self.pace.limit, _OTHER_HOST_MOST))

    @property
    def limit(self) -> int:
        """How many requests may be in flight."""
        if self.headroom and self.headroom.extra:
            return _OWN_HOST_USUAL + self.headroom.extra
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

    def begin_request(self) -> float:
        started = time.monotonic()
        if self.headroom:
            self.headroom.begin(started)
        return started

    def end_request(self, started: float, response: Response) -> None:
        self._handshake = self._handshake or response.connecting
        if self.headroom:
            self.headroom.end(started, time.monotonic(), response, self._handshake)

    def interpret(self, url: str, seen: Observation) -> Observation:
        """Another site that has answered, and now refuses connections, is keeping us out."""
        if seen.status:
            self._answered_at.add(urls.origin_of(url))
        elif fault_of(seen) is Fault.REFUSED and (
            urls.origin_of(url) in self._answered_at or facts_of(url).shuts_its_port
        ):
            return Failure(Fault.SHUT_PORT)
        return seen

    def learn(self, job: Job, started: float, response: Response) -> None:
        """From the answer to a request that began at `started`."""
        seen = response.observation
        if job.attempt.method == "HEAD" and is_no_answer_to_head(seen):
            self.answers_head = False
        if job.attempt.number and not has_failed(seen):
            self.retries_help = True
        is_shut = fault_of(seen) is Fault.SHUT_PORT
        self.pace.record(
            started,
            _SLOW_DOWN if is_shut else seen,
            is_retry=job.attempt.number > 0,
            handshake=min(response.connecting, self._handshake),
        )
        if self.patience:
            self._count_the_wait(self.patience, job, started, seen)

    def _count_the_wait(
        self, patience: Patience, job: Job, started: float, seen: Observation
    ) -> None:
        now, next_wait = time.monotonic(), 0.0
        if fault_of(seen) is Fault.TIMEOUT:
            patience.spend(started, now)
            self._last_trouble, next_wait = seen, now - started
        elif is_throttled(seen) or fault_of(seen) is Fault.SHUT_PORT:
            self.throttled.add(job.url)
            self._last_trouble = seen
        elif seen.status:
            patience.excuse(now)
        patience.spend(now, now + self.pace.imposed_wait())
        if not patience.covers(next_wait):
            self.refusal = self.refusal or as_outage(self._last_trouble)


def waiting_line(jobs_at_once: int, *, comes_last: bool = False) -> Host:
    """For jobs that make no request themselves, and so need a queue but no pace."""
    return Host(Pace(jobs_at_once, jobs_at_once), comes_last=comes_last)


class Hosts:
    def __init__(self, config: Config) -> None:
        self.local = Host(Pace(_LOCAL_JOBS, _LOCAL_JOBS), own=True)  # its jobs need no network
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
        pace = Pace(min(most, _OWN_HOST_START), most, 1 / rate if rate else 0)
        host = Host(pace, own)
        if config.host_concurrency or chosen.concurrency:
            host.hard_limit = asyncio.Semaphore(most)
        elif own:
            host.headroom = Headroom(most, _OWN_HOST_MOST)
        if not own:  # one slow link must not use it up
            host.patience = Patience(max(limits.WAITING_SECONDS, 3 * config.timeout))
        return host
