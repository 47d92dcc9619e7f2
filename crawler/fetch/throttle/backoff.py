"""How fast one host may be asked. It slows down only where that can help."""

import math
import time
from collections import deque
from collections.abc import Callable
from enum import IntEnum

from crawler import limits
from crawler.rules.results import Fault, Reply, Result, fault_of, is_throttled

FIRST_PAUSE = 1.0
_RECENT = 12  # answers, among which this many failures are no coincidence:
_MANY, _NEARLY_ALL = 5, 10
_PAUSES_TO_DOUBT, _PAUSES_TO_GIVE_UP = 3, 5
_PAUSES_OF_A_MINUTE = 7
_TIMEOUTS_TO_GIVE_UP = 12  # in a row; fewer once we ask one at a time
_LONE_TIMEOUTS_TO_GIVE_UP = 4
_SLOWDOWN = 1.15  # of the interval, to settle just under a host's limit
_USELESS_SLOWDOWNS = 6  # which more than halve the rate
_BAN_PAUSES = 12  # longer than the ten seconds of mod_evasive, which each request renews
_CLEAN_RUN = 50  # good answers, which show that a slowdown helped


class Health(IntEnum):
    """Whether slowing down has helped a host."""

    WELL = 0
    DOUBTFUL = 1  # it is worth asking whether only some of its pages fail
    HOPELESS = 2


class Backoff:
    """Lowers the concurrency and the rate when a host struggles, and raises them as it recovers."""

    def __init__(
        self,
        start: int,
        most: int,
        interval: float = 0.0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.least_interval = interval  # between the starts of two requests
        self.is_patient = False  # it waits out a limit that counts requests by the minute
        self.health = Health.WELL
        self._clock = clock
        self._start, self._most = start, most
        self._limit = float(start)
        self._interval = 0.0
        self._started_at = self._slowed_at = self._paused_until = -math.inf
        self._recent: deque[bool] = deque(maxlen=_RECENT)  # whether each failed
        self._good_run = 0  # answers since the last slowdown
        self._pauses = self._timeouts = self._useless_slowdowns = 0  # each in a row
        self._best_latency = self._timeout = math.inf
        self._knows_the_rate = False  # it has been refused while keeping an interval
        self._fails_at_any_pace = False
        self._abandoned_interval = 0.0
        self._retries_pass = False  # so its errors come and go, and belong to no page
        self._fails_alone = False  # so the number of requests at once is not the cause
        self._crashes = 0  # times that it has given many errors under several requests at once

    @property
    def limit(self) -> int:
        """How many requests may be in flight."""
        return int(self._limit)

    @property
    def crashes_under_load(self) -> bool:
        """Whether it gives server errors that pass, and only for several requests at once."""
        return self._crashes > 0 and not self._fails_alone

    def wait(self) -> float:
        """Seconds until the next request may start."""
        due = self._started_at + max(self._interval, self.least_interval)
        return max(due, self._paused_until) - self._clock()

    def imposed_wait(self) -> float:
        """The part of that wait which the host has asked for, and the user has not."""
        chosen = self._started_at + self.least_interval - self._clock()
        return max(0, self.wait() - max(0, chosen))

    def start(self) -> float:
        self._started_at = self._clock()
        return self._started_at

    def record(
        self, started: float, result: Result, *, is_retry: bool = False, handshake: float = 0
    ) -> None:
        """Learn from the answer to a request that began at `started`."""
        fault, latency = fault_of(result), self._clock() - started
        overloaded = fault in (Fault.DROPPED, Fault.REFUSED) or 500 <= result.status <= 599
        failed = overloaded or is_throttled(result) or fault is Fault.TIMEOUT
        if not (failed and is_retry):  # or one sick page would count many times
            self._recent.append(failed)
        # Requests that were in flight when we slowed down tell of the old rate, not the new.
        is_news = started > self._slowed_at
        if isinstance(result, Reply) and is_throttled(result):
            self._throttled(result, is_news, is_retry)
        elif fault is Fault.TIMEOUT:
            self._timed_out(latency, is_news)
        elif overloaded:
            if is_news and self._many_fail():
                self._overloaded(has_crashed=bool(result.status) and self._retries_pass)
        elif result.status:
            self._timeouts = 0
            self._retries_pass |= is_retry and result.works
            if is_news:
                self._recover(latency - handshake)

    def cool_down(self, *, for_good: bool) -> None:
        """Sit out a ban. With `for_good`, go on with half as many requests at once."""
        self._paused_until = max(self._paused_until, self._clock() + _BAN_PAUSES * FIRST_PAUSE)
        if for_good:
            self._most = max(1, self.limit // 2)
            self._start = min(self._start, self._most)
            self._reduce(self._most)

    def stop_slowing_down(self) -> None:
        """The host is well and only some of its answers are not, so do not wait for them."""
        self.health, self._fails_at_any_pace = Health.WELL, True
        self._pauses = self._timeouts = 0
        self._interval = self._abandoned_interval = 0
        self._limit = max(self._limit, self._start / 2)
        self._recent.clear()

    @property
    def _has_answered(self) -> bool:
        return self._best_latency < math.inf

    def _many_fail(self) -> bool:
        return sum(self._recent) >= (_NEARLY_ALL if self._fails_at_any_pace else _MANY)

    def _most_fail(self) -> bool:
        return 2 * sum(self._recent) > len(self._recent)

    def _throttled(self, result: Reply, is_news: bool, is_retry: bool) -> None:
        wait = result.retry_after or 0
        if wait > limits.RETRY_AFTER_SECONDS:
            self.health, wait = Health.HOPELESS, 0
        # A bare 503 is as often one sick page or backend as it is a request to slow down.
        is_explicit = result.status == 429 or result.retry_after is not None
        believed = is_explicit or bool(self._interval and not is_retry)
        if is_news and (self._many_fail() or (believed and not self._fails_at_any_pace)):
            if self._abandoned_interval and self._good_run < _CLEAN_RUN:
                self._slow_down_again()
            elif self._interval and (self._good_run or not (is_explicit or self._most_fail())):
                self._slow_a_little(is_explicit)
            else:
                wait = max(wait, self._slow_sharply(is_explicit))
            self._good_run = 0
        self._paused_until = max(self._paused_until, self._clock() + wait)

    def _slow_sharply(self, is_explicit: bool) -> float:
        """Nothing has got through since the last slowdown, if there was one. Returns a pause."""
        self._reduce(self._limit / 2)
        self._pauses += 1
        may_relent = self.is_patient and self._has_answered
        if self._pauses >= (_PAUSES_OF_A_MINUTE if may_relent else _PAUSES_TO_GIVE_UP):
            self.health = Health.HOPELESS
        elif self._pauses >= _PAUSES_TO_DOUBT and not is_explicit:
            self.health = max(self.health, Health.DOUBTFUL)
        if self._fails_at_any_pace or self.health is Health.HOPELESS:
            self._interval = FIRST_PAUSE / 20
            return 0
        self._interval = min(max(2 * self._interval, FIRST_PAUSE / 10), 10 * FIRST_PAUSE)
        return float(FIRST_PAUSE * 2 ** (self._pauses - 1))

    def _slow_a_little(self, is_explicit: bool) -> None:
        """The host lets some requests through, so its limit is a little under our rate."""
        # A limit that lets most requests through is met by halving the rate, or it is no limit.
        if is_explicit or self._good_run >= _CLEAN_RUN:
            self._useless_slowdowns = 0
        elif self._good_run:
            self._useless_slowdowns += 1
        self._slowed_at, self._knows_the_rate = self._clock(), True
        self._interval = min(self._interval * _SLOWDOWN, 10 * FIRST_PAUSE)
        if self._useless_slowdowns >= _USELESS_SLOWDOWNS:
            interval = self._interval
            self.stop_slowing_down()
            self._abandoned_interval = interval

    def _slow_down_again(self) -> None:
        """At full speed nearly everything fails, so slowing down did help."""
        self._interval, self._abandoned_interval = self._abandoned_interval, 0
        self._slowed_at, self._fails_at_any_pace, self._useless_slowdowns = self._clock(), False, 0
        self._recent.clear()

    def _overloaded(self, *, has_crashed: bool) -> None:
        """A program that crashes under a few requests at once must not get them again soon."""
        if has_crashed and not self._fails_alone:
            self._fails_alone = self.limit == 1
            self._good_run, self._crashes = 0, self._crashes + 1
            self._recent.clear()
        self._reduce(self._limit / 2)

    def _timed_out(self, latency: float, is_news: bool) -> None:
        self._timeout = latency
        if self._has_answered and self._many_fail() and not self._fails_at_any_pace:
            # It may serve one request at a time, and still be busy with those we gave up on.
            if self._limit >= 2:
                self._timeouts = 0
                self._paused_until = self._clock() + latency
                self._reduce(1)
            elif is_news:
                self._timeouts += 1
            most = _LONE_TIMEOUTS_TO_GIVE_UP
        else:
            self._timeouts += 1
            if is_news:
                self._reduce(max(self._limit / 2, min(self._start // 2, self._limit)))
            most = _TIMEOUTS_TO_GIVE_UP
        if self._timeouts >= most:
            self.health = Health.HOPELESS

    def _reduce(self, limit: float) -> None:
        self._limit, self._slowed_at = max(limit, 1), self._clock()

    def _recover(self, latency: float) -> None:
        self._pauses, self.health = 0, Health.WELL
        self._good_run += 1
        # Near a known limit, speed up slowly at first, and faster the longer all goes well.
        gain = min(self._good_run / 10_000, 0.05) if self._knows_the_rate else 0.05
        self._interval = self._interval * (1 - gain) if self._interval > 0.002 else 0
        self._best_latency = min(self._best_latency, latency)
        if latency > self._timeout / 2.5:
            return  # one more request in its queue could time out
        if self.crashes_under_load and self._good_run < self._crashes * _CLEAN_RUN:
            return
        if self._limit < self._start or latency < 2 * self._best_latency + 0.05:
            step = 1 if self._slowed_at == -math.inf else 1 / self._limit
            self._limit = min(self._limit + step, self._most)
        else:
            self._limit = max(self._limit - 0.5, self._start)
