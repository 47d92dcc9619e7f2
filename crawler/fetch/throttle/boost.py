"""Requests at once beyond the usual, for a distant site that shows that they cost it nothing.

Time passes in rounds of two round trips. A round's speed is the time that its requests would have
taken at the site's quickest, over the time that they took or have taken so far.

What is seen                                         What follows
---------------------------------------------------  ---------------------------------------------
static pages at full speed, with every slot in use   twice as many, in the sections that were quick
a low speed, or a queue in which every request waits half as many; a step is tried thrice at most
a new connection gets no answer for a second         the usual, for good
a failure, a refusal, or a page that is not static   the same
"""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from crawler.core.jobs import Response
from crawler.fetch.retry import may_pass
from crawler.fetch.throttle.flight import Flight
from crawler.rules.url_patterns import section_of

_DISTANT = 0.01  # seconds; nearer than this, more connections gain nothing
_BUSY = 0.7  # of the requests that are allowed at once
_FLAT, _QUEUED, _SLOW = 0.85, 0.8, 0.55  # speeds
_JITTER = 0.025  # seconds that a busy machine of ours may add, and that no visitor would notice
_SIGNS = 2  # rounds in a row, since one alone may be a large page or a pause of our own
_ROUNDS_TO_HOLD = 8  # or else a step has failed
_RESTS = 3, 3, 16  # rounds before it is taken again, by the number of its failures
_STARVED_SECONDS = 1
_is_made_for_us = re.compile(r"private|no-store", re.IGNORECASE).search
_is_kept = re.compile(r"max-age=[1-9]", re.IGNORECASE).search


@dataclass
class _Round:
    began: float
    answers: int = 0
    seconds: float = 0  # that those took together
    quickest: float = math.inf
    has_static_pages: bool = False
    has_other_pages: bool = False


class Boost:
    """Raises a host's concurrency step by step, as the table above says."""

    def __init__(self, usual: int, most: int) -> None:
        self.limit = self._usual = usual
        self._most = most
        self._quickest = math.inf
        self._quick_sections: set[str] = set()
        self._under_way: set[Flight] = set()
        self._round = _Round(0)
        self._grew_at = -math.inf
        self._rounds = 0  # since then; negative while it rests
        self._strained_rounds = 0  # in a row
        self._failures: Counter[int] = Counter()  # by limit

    @property
    def was_used(self) -> bool:
        return self._grew_at > -math.inf

    @property
    def _is_raised(self) -> bool:
        return self.limit > self._usual

    def is_open_to(self, url: str) -> bool:
        """One part of a site may be served from a cache, and the next by a slow program."""
        return self._is_raised and section_of(url) in self._quick_sections

    def begin(self, flight: Flight) -> None:
        self._under_way.add(flight)

    def deadline_for(self, flight: Flight) -> float | None:
        """Seconds within which a request on an extra connection must be answered, else None."""
        is_new = self._is_raised and flight.started < self._grew_at + self._quickest
        return _STARVED_SECONDS + 3 * self._quickest if is_new else None

    def give_up(self) -> None:
        self.limit = self._most = self._usual

    def end(self, flight: Flight, now: float, response: Response, handshake: float) -> None:
        """A new connection takes `handshake` seconds, which are no sign of strain."""
        self._under_way.remove(flight)
        result, started, this = response.result, flight.started, self._round
        if may_pass(result) or (result.status == 403 and self._is_raised):
            self.give_up()
        latency = now - started - min(flight.connecting, handshake)
        self._quickest, this.quickest = min(self._quickest, latency), min(this.quickest, latency)
        if self._quickest >= max(_DISTANT, _QUEUED * latency):
            self._quick_sections.add(section_of(flight.url))
        if started < this.began - self._quickest - handshake:  # it was counted as overdue
            latency = self._quickest + now - this.began
        this.answers += 1
        this.seconds += latency
        if response.headers:  # its body was read
            is_static = _is_static(response.headers)
            this.has_static_pages |= is_static
            this.has_other_pages |= not is_static
        if now - this.began >= 2 * max(self._quickest, _DISTANT):
            self._judge(this, now, due=now - self._quickest - handshake)
            self._round = _Round(now)

    def _judge(self, this: _Round, now: float, due: float) -> None:
        """Requests that began before `due` should have been answered."""
        overdue = sum(due - each.started for each in self._under_way if each.started < due)
        speed = this.answers * self._quickest / (this.seconds + overdue or math.inf)
        self._rounds += 1
        is_queued = this.quickest > max(self._quickest / _QUEUED, self._quickest + _JITTER)
        is_slow = speed < min(_SLOW, self._quickest / (self._quickest + 2 * _JITTER))
        self._strained_rounds = self._strained_rounds + 1 if is_queued or is_slow else 0
        if self._is_raised and this.has_other_pages:
            self.give_up()
        elif self._is_raised and self._strained_rounds >= _SIGNS:
            self._fall_back()
        elif speed >= _FLAT and self._may_grow(this, now):
            self.limit = min(2 * self.limit, self._most)
            self._grew_at, self._rounds = now, 0

    def _may_grow(self, this: _Round, now: float) -> bool:
        is_busy = this.seconds / (now - this.began) >= _BUSY * self.limit
        is_static = this.has_static_pages and not this.has_other_pages
        has_room = self.limit < self._most and self._rounds > 0
        newest = (each for each in self._under_way if self.deadline_for(each))
        is_borne = is_busy and all(each.has_headers for each in newest)
        return has_room and is_borne and is_static and self._quickest >= _DISTANT

    def _fall_back(self) -> None:
        step, self.limit = self.limit, max(self._usual, self.limit // 2)
        self._failures[step] += 0 <= self._rounds <= _ROUNDS_TO_HOLD
        if self._failures[step] < len(_RESTS):
            self._rounds = -_RESTS[self._failures[step]]
        else:
            self._most = self.limit
        self._strained_rounds = -_SIGNS  # the queue must first drain


def _is_static(headers: Mapping[str, str]) -> bool:
    control = headers.get("Cache-Control", "")
    is_kept = any(name in headers for name in ("ETag", "Last-Modified", "Age")) or _is_kept(control)
    return bool(is_kept) and not (_is_made_for_us(control) or "Set-Cookie" in headers)
