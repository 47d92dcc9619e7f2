"""Requests at once beyond the usual, for a distant site that shows that they cost it nothing.

Time passes in rounds of a few round trips. A round's speed is the time that its requests would
have taken at the site's quickest, over the time that they took. Requests that are still under way
count too, since a server with few workers may answer some connections at once and others never.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass

from crawler.client.jobs import Response
from crawler.client.retry import may_pass

_DISTANT = 0.01  # seconds; nearer than this, more connections gain nothing
_ROUND = 2  # round trips
_BUSY = 0.7  # of the requests that are allowed at once
_FLAT, _STRAINED = 0.85, 0.55  # speeds
_FIRST_WAIT, _HELD = 2, 8  # rounds
_is_made_for_us = re.compile(r"private|no-store", re.IGNORECASE).search
_is_kept = re.compile(r"max-age=[1-9]", re.IGNORECASE).search


@dataclass
class _Round:
    began: float
    answers: int = 0
    seconds: float = 0  # that those took together
    has_static_pages: bool = False
    has_other_pages: bool = False


class Headroom:
    def __init__(self, usual: int, most: int) -> None:
        self.extra = 0
        self._usual, self._most = usual, most
        self._quickest = math.inf
        self._under_way: list[float] = []  # when each began
        self._round = _Round(0)
        self._rounds = 0  # since the limit last grew
        self._slow_rounds = 0  # in a row; one alone may be a large page, or a pause of our own
        self._rounds_to_wait, self._wait = 0, _FIRST_WAIT

    def begin(self, now: float) -> None:
        self._under_way.append(now)

    def end(self, started: float, now: float, response: Response, handshake: float) -> None:
        """A new connection takes `handshake` seconds, which are no sign of strain."""
        self._under_way.remove(started)
        if may_pass(response.observation):
            self._give_up()
        latency, this = now - started - min(response.connecting, handshake), self._round
        self._quickest = min(self._quickest, latency)
        if started < this.began - self._quickest - handshake:  # it was counted as overdue
            latency = self._quickest + now - this.began
        this.answers += 1
        this.seconds += latency
        if response.headers:  # its body was read
            is_static = _is_static(response.headers)
            this.has_static_pages |= is_static
            this.has_other_pages |= not is_static
        if now - this.began >= _ROUND * max(self._quickest, _DISTANT):
            self._judge(this, now, handshake)
            self._round = _Round(now)

    def _judge(self, this: _Round, now: float, handshake: float) -> None:
        allowed, at_best = self._usual + self.extra, this.answers * self._quickest
        due = now - self._quickest - handshake
        overdue = sum(due - started for started in self._under_way if started < due)
        speed = at_best / (this.seconds + overdue or math.inf)
        is_busy = this.seconds / (now - this.began) >= _BUSY * allowed
        is_static = this.has_static_pages and not this.has_other_pages
        self._rounds += 1
        self._slow_rounds = self._slow_rounds + 1 if speed < _STRAINED else 0
        if self.extra and this.has_other_pages:
            self._give_up()
        elif self.extra and self._slow_rounds > 1:
            self._fall_back(allowed)
        elif self._rounds_to_wait:
            self._rounds_to_wait -= 1
        elif is_static and is_busy and speed >= _FLAT and self._quickest >= _DISTANT:
            self._grow(allowed)

    def _grow(self, allowed: int) -> None:
        if allowed < self._most:
            self.extra, self._rounds = min(2 * allowed, self._most) - self._usual, 0

    def _fall_back(self, allowed: int) -> None:
        """More is tried again, but ever more seldom while it does not hold."""
        self.extra, self._slow_rounds = max(0, allowed // 2 - self._usual), 0
        self._wait = _FIRST_WAIT if self._rounds > _HELD else 2 * self._wait
        self._rounds_to_wait = self._wait

    def _give_up(self) -> None:
        self.extra, self._most = 0, self._usual


def _is_static(headers: Mapping[str, str]) -> bool:
    control = headers.get("Cache-Control", "")
    is_kept = any(name in headers for name in ("ETag", "Last-Modified", "Age")) or _is_kept(control)
    return bool(is_kept) and not (_is_made_for_us(control) or "Set-Cookie" in headers)
