"""How fast one host may be asked. It slows down sharply and recovers gradually."""

import math
import time
from collections.abc import Callable

from crawler import limits
from crawler.jobs import Fault, Observation

FIRST_PAUSE = 1.0
_STRIKES_TO_GIVE_UP = 5
_TIMEOUTS_TO_GIVE_UP = 12
_RECOVERY = 0.95  # of the interval, with each good answer
_OVERLOAD = (Fault.DROPPED, Fault.REFUSED)


class Pace:
    def __init__(
        self,
        start: int,
        most: int,
        interval: float = 0.0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.least_interval = interval  # between the starts of two requests
        self.hopeless = False
        self._clock = clock
        self._start, self._most = start, most
        self._limit = float(start)
        self._interval = 0.0
        self._started_at = self._slowed_at = self._paused_until = -math.inf
        self._strikes = self._timeouts = 0  # in a row
        self._best_latency = math.inf
        self._pardoned = False

    @property
    def limit(self) -> int:
        """How many requests may be in flight."""
        return int(self._limit)

    def wait(self) -> float:
        """Seconds until the next request may start."""
        due = self._started_at + max(self._interval, self.least_interval)
        return max(due, self._paused_until) - self._clock()

    def start(self) -> float:
        self._started_at = self._clock()
        return self._started_at

    def record(self, started: float, seen: Observation) -> None:
        """Learn from the answer to a request that began at `started`."""
        # Requests that were in flight when we slowed down tell of the old pace, not the new.
        news = started > self._slowed_at
        if seen.throttled:
            self._throttled(seen.retry_after or 0, news)
        elif seen.fault is Fault.TIMEOUT:
            self._timeouts += 1
            self.hopeless |= self._timeouts >= _TIMEOUTS_TO_GIVE_UP
            if news:
                self._halve(floor=max(1, self._start // 2))
        elif seen.fault in _OVERLOAD or 500 <= seen.status <= 599:
            if news:
                self._halve(floor=1)
        elif seen.status:
            self._timeouts = 0
            if news:
                self._recover(self._clock() - started)

    def pardon(self) -> None:
        """The host is well and only some of its pages are not, so stop pausing for them."""
        self.hopeless, self._pardoned = False, True
        self._strikes = self._timeouts = 0
        self._interval = 0

    def _throttled(self, retry_after: float, news: bool) -> None:
        if retry_after > limits.RETRY_AFTER_SECONDS:
            self.hopeless, retry_after = True, 0
        backoff = 0.0
        if news:
            self._halve(floor=1)
            self._strikes += 1
            self.hopeless |= self._strikes >= _STRIKES_TO_GIVE_UP
            if self._pardoned or self.hopeless:
                self._interval = FIRST_PAUSE / 20
            else:
                backoff = FIRST_PAUSE * 2 ** (self._strikes - 1)
                self._interval = min(max(2 * self._interval, FIRST_PAUSE / 10), 10 * FIRST_PAUSE)
        self._paused_until = max(self._paused_until, self._clock() + max(retry_after, backoff))

    def _halve(self, floor: int) -> None:
        self._limit = max(self._limit / 2, min(floor, self._limit))
        self._slowed_at = self._clock()

    def _recover(self, latency: float) -> None:
        self._strikes = 0
        self._interval = self._interval * _RECOVERY if self._interval > 0.002 else 0
        self._best_latency = min(self._best_latency, latency)
        if self._limit < self._start or latency < 2 * self._best_latency + 0.05:
            step = 1 if self._slowed_at == -math.inf else 1 / self._limit
            self._limit = min(self._limit + step, self._most)
        else:
            self._limit = max(self._limit - 0.5, self._start)
