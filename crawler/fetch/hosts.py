"""What we have learnt of each host."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Container, Iterable
from dataclasses import dataclass, field

from crawler import limits, urls
from crawler.config import Config
from crawler.core.jobs import Isolation, Job, Response
from crawler.fetch.once import SharedCheck
from crawler.fetch.retry import as_outage, is_no_answer_to_head
from crawler.fetch.throttle.flight import Flight
from crawler.fetch.throttle.throttle import OTHER_HOST_MOST, Throttle
from crawler.fetch.throttle.wait_budget import ThrottledPaths, WaitBudget
from crawler.rules.known_hosts import facts_of
from crawler.rules.results import Failure, Fault, Reply, Result, fault_of, has_failed, is_throttled

_LOCAL_JOBS = 128  # enough to keep every parser busy
_SLOW_DOWN = Reply(429)


@dataclass(eq=False, slots=True)
class Host:
    """One host's throttle and habits. To the frontier it is a `Lane`."""

    throttle: Throttle
    own: bool = False
    comes_last: bool = False
    wait_budget: WaitBudget | None = None  # the audited site is waited for without a bound
    home_check: SharedCheck[Response] = field(default_factory=SharedCheck)  # of its start page
    ban_check: SharedCheck[Response] = field(default_factory=SharedCheck)
    refusal: Result | None = None  # once we give up: the answer to all of its jobs
    gave_up_at: float = 0
    answers_head: bool = True
    retries_help: bool = False
    awaited: list[str] = field(default_factory=list)  # the URLs in flight, oldest first
    parsing: int = 0  # jobs that it has answered, and that no longer count as its requests
    _throttled: ThrottledPaths = field(default_factory=ThrottledPaths)
    _answered_at: set[str] = field(default_factory=set)  # origins, since each has its own port
    _last_trouble: Result = _SLOW_DOWN
    _out_of_band: asyncio.Semaphore = field(init=False)

    def __post_init__(self) -> None:
        self._out_of_band = asyncio.Semaphore(min(self.throttle.limit_for(""), OTHER_HOST_MOST))

    def give_up(self, refusal: Result | None) -> None:
        """Answer all its further jobs so, unless we have given up already or `refusal` is None."""
        if refusal and not self.refusal:
            self.refusal, self.gave_up_at = refusal, time.monotonic()

    def has_room(self, job: Job, active: int, *, one_is_alone: bool) -> bool:
        if self.refusal:
            return True
        if one_is_alone or job.attempt.isolation is Isolation.ALONE:
            return active == 0
        return active - self.parsing < self.throttle.limit_for(job.url)

    def wait(self) -> float:
        return 0 if self.refusal else self.throttle.wait()

    def start(self) -> None:
        self.throttle.start()

    def in_best_order(self, jobs: Iterable[Job]) -> Iterable[Job]:
        """Paths like those that were throttled go last."""
        if not self._throttled:
            return jobs
        return sorted(jobs, key=lambda job: self._throttled.likeness(job.url))

    @contextlib.asynccontextmanager
    async def turn_out_of_band(self) -> AsyncIterator[None]:
        """Wait as the throttle demands, for a request that does not come from the frontier.

        A worker may be waiting for it, so it must not need one of the workers' slots.
        """
        async with self._out_of_band:
            while (wait := self.wait()) > 0:
                await asyncio.sleep(wait)
            self.start()
            yield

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
        if job.attempt.method == "HEAD" and is_no_answer_to_head(result):
            self.answers_head = False
        if job.attempt.number and not has_failed(result):
            self.retries_help = True
        is_shut = fault_of(result) is Fault.SHUT_PORT
        self.throttle.learn(job, flight, _SLOW_DOWN if is_shut else result)
        if self.wait_budget:
            self._count_the_wait(self.wait_budget, job, flight.started, result)

    def _count_the_wait(self, budget: WaitBudget, job: Job, started: float, result: Result) -> None:
        now, next_wait = time.monotonic(), 0.0
        if fault_of(result) is Fault.TIMEOUT:
            budget.spend(started, now)
            self._last_trouble, next_wait = result, now - started
        elif is_throttled(result) or fault_of(result) is Fault.SHUT_PORT:
            self._throttled.add(job.url)
            self._last_trouble = result
        elif result.status:
            budget.waive(now)
        budget.spend(now, now + self.throttle.imposed_wait())
        if not budget.covers(next_wait):
            self.give_up(as_outage(self._last_trouble))


def waiting_line(jobs_at_once: int, *, comes_last: bool = False) -> Host:
    """For jobs that make no request themselves, and so need a queue but no slowing down."""
    return Host(Throttle.fixed(jobs_at_once), comes_last=comes_last)


class Hosts:
    """Every host that the audit has met."""

    def __init__(self, config: Config) -> None:
        self.local = Host(Throttle.fixed(_LOCAL_JOBS), own=True)  # its jobs need no network
        self.forgives = False  # whether a host that we gave up on gets another chance
        self._config = config
        self._hosts: dict[tuple[str, bool], Host] = {}

    def of(self, url: str, *, own: bool) -> Host:
        key = urls.site_of(url), own
        host = self._hosts.get(key)
        if host is None or (self.forgives and host.refusal and _is_due_another_chance(host)):
            host = self._hosts[key] = Host(Throttle.for_host(url, self._config, own=own), own)
            host.wait_budget = None if own else self._new_budget()
        return host

    def forget_all_but(self, busy: Container[Host]) -> None:
        """A host that is busy or has asked for a pause is kept, and may be waited for afresh."""
        self._hosts = {
            key: host for key, host in self._hosts.items() if host in busy or host.wait() > 0
        }
        for host in self._hosts.values():
            host.wait_budget = host.wait_budget and self._new_budget()

    def _new_budget(self) -> WaitBudget:
        """One slow link must not use it up."""
        return WaitBudget(max(limits.WAITING_SECONDS, 3 * self._config.timeout))

    def what_is_awaited(self) -> str:
        """An answer that has not come or a pause that is being kept, in words. It may be empty."""
        for (name, _), host in self._hosts.items():
            if host.awaited:
                return f"an answer from {host.awaited[0]}"
            if (seconds := host.throttle.imposed_wait()) >= 1 and not host.refusal:
                return f"{name}, which needs a pause of {seconds:.0f} s"
        return ""

    @property
    def has_a_ban(self) -> bool:
        return any(host.throttle.bans_us for host in self._hosts.values())

    @property
    def overloaded_the_site(self) -> bool:
        return any(host.own and host.throttle.crashes_under_load for host in self._hosts.values())

    @property
    def lost_the_site(self) -> bool:
        return any(host.own and host.refusal for host in self._hosts.values())


def _is_due_another_chance(host: Host) -> bool:
    return time.monotonic() - host.gave_up_at >= limits.GIVEN_UP_SECONDS
