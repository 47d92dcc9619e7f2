"""The one authority on the load that a host gets.

`Backoff` lowers the load when the host struggles, `Boost` raises it for a distant static site, and
`Bans` notices when a 403 is an answer to our speed. Nothing else asks those three.
"""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Self

from crawler.config import Config
from crawler.core.jobs import Job, Response
from crawler.fetch.throttle.backoff import Backoff, Health
from crawler.fetch.throttle.bans import Bans
from crawler.fetch.throttle.boost import Boost
from crawler.fetch.throttle.flight import Flight
from crawler.rules.known_hosts import facts_of
from crawler.rules.results import Result

_OWN_HOST_START, _OWN_HOST_USUAL, _OWN_HOST_MOST = 8, 32, 128
OTHER_HOST_MOST = 4


class Throttle:
    """Says when the next request to one host may start, and learns from each that ends."""

    def __init__(self, backoff: Backoff) -> None:
        self.boost: Boost | None = None
        self._backoff = backoff
        self._bans: Bans | None = None
        # A limit that the user has set counts the frontier's requests and all others together.
        self._hard_limit: contextlib.AbstractAsyncContextManager[None] = contextlib.nullcontext()
        self._cooled_down_at = 0.0
        self._handshake = 0.0  # seconds, as the first connection took; any longer is a wait

    @classmethod
    def fixed(cls, at_once: int) -> Self:
        """For jobs that make no request themselves."""
        return cls(Backoff(at_once, at_once))

    @classmethod
    def for_host(cls, url: str, config: Config, *, own: bool) -> Self:
        """`own` says whether it is the audited site."""
        chosen = config.for_host(url)
        usual = config.concurrency if own else OTHER_HOST_MOST
        typed = config.host_concurrency or (own and chosen.concurrency)
        most = min(typed or _OWN_HOST_USUAL, chosen.concurrency or usual)
        rate = chosen.rate or config.rate
        backoff = Backoff(min(most, _OWN_HOST_START), most, 1 / rate if rate else 0)
        backoff.is_patient = own
        throttle = cls(backoff)
        if allowed := not own and facts_of(url).rate:
            throttle.keep_interval(1 / allowed)
        if config.host_concurrency or chosen.concurrency:
            throttle._hard_limit = asyncio.Semaphore(most)
        elif own:
            throttle.boost = Boost(most, _OWN_HOST_MOST)
        if own:
            throttle._bans = Bans()
        return throttle

    @property
    def health(self) -> Health:
        return self._backoff.health

    @property
    def bans_us(self) -> bool:
        """Whether the host has been seen to answer 403 only because of our speed."""
        return self._bans is not None and self._bans.are_proved

    @property
    def crashes_under_load(self) -> bool:
        return self._backoff.crashes_under_load

    def next_control(self) -> str:
        """A URL that the host did not refuse a moment ago. If it does now, we are banned."""
        return self._bans.next_control() if self._bans else ""

    def note_a_ban(self) -> None:
        if self._bans:
            self._bans.are_proved = True

    def limit_for(self, url: str) -> int:
        """How many requests may be in flight, with one for this URL."""
        if self.boost and self.boost.is_open_to(url):
            return self.boost.limit
        return self._backoff.limit

    def wait(self) -> float:
        """Seconds until the next request may start."""
        return self._backoff.wait()

    def imposed_wait(self) -> float:
        """The part of that wait which the host has asked for, and the user has not."""
        return self._backoff.imposed_wait()

    def start(self) -> None:
        """Note that a request has been given its turn."""
        self._backoff.start()

    def keep_interval(self, seconds: float) -> None:
        """Leave at least this long between two requests."""
        self._backoff.least_interval = max(self._backoff.least_interval, seconds)

    def stop_slowing_down(self) -> None:
        """The host is well and only some of its pages fail, so waiting would not help."""
        self._backoff.stop_slowing_down()

    async def timed(
        self, url: str, send: Callable[[Flight], Awaitable[Response]], hang_up: Callable[[], None]
    ) -> tuple[Flight, Response]:
        """Send a request and time it. `hang_up` is called if we hold too many connections."""
        async with self._hard_limit:
            flight, boost = Flight(url, time.monotonic()), self.boost
            with _watching(flight, boost, hang_up) if boost else contextlib.nullcontext():
                response = await send(flight)
        self._handshake = self._handshake or flight.connecting
        if boost:
            before = boost.limit
            boost.end(flight, time.monotonic(), response, self._handshake)
            if boost.limit < before:
                hang_up()
        return flight, response

    def learn(self, job: Job, flight: Flight, result: Result) -> None:
        """Slow down or speed up, by what a request was answered."""
        self._backoff.record(
            flight.started,
            result,
            is_retry=job.attempt.number > 0,
            handshake=min(flight.connecting, self._handshake),
        )
        if self._bans and flight.started > self._cooled_down_at:
            self._watch_for_a_ban(self._bans, job, result)

    def _watch_for_a_ban(self, bans: Bans, job: Job, result: Result) -> None:
        bans.record(job, result)
        if result.status != 403 or not bans.refuses_many:
            return
        # Some hosts answer dead links with 403, so without proof of a ban we pause only once.
        may_have_overreached = self.boost and self.boost.was_used
        if may_have_overreached or (bans.are_proved and self._backoff.limit > 1):
            self._backoff.cool_down(for_good=bans.are_proved)
            self.boost, self._cooled_down_at = None, time.monotonic()
            bans.forget_recent()


@contextlib.contextmanager
def _watching(flight: Flight, boost: Boost, hang_up: Callable[[], None]) -> Iterator[None]:
    """End the boost by a timer, since a server that has run out of workers sends no answer."""

    def check() -> None:
        if not flight.has_headers:
            boost.give_up()
            hang_up()

    boost.begin(flight)
    seconds = boost.deadline_for(flight)
    timer = asyncio.get_running_loop().call_later(seconds, check) if seconds else None
    try:
        yield
    finally:
        if timer:
            timer.cancel()
