"""Requests at once beyond the usual, for a distant site that shows that they cost it nothing.

Time passes in rounds of a few round trips. If a site answers each request as quickly as it did its
quickest, a round has as many answers as the requests in flight allow. Fewer mean that some wait.
"""

import math
import re
from collections.abc import Mapping

from crawler.client.jobs import Response
from crawler.client.retry import may_pass

_DISTANT = 0.01  # seconds; nearer than this, more connections gain nothing
_ROUND, _HANDSHAKES = 2, 3.25  # in round trips
_BUSY, _FLAT, _STRAINED = 0.6, 0.7, 0.5  # shares of what is allowed, and of the best speed
_is_made_for_us = re.compile(r"private|no-store", re.IGNORECASE).search
_is_kept = re.compile(r"max-age=[1-9]", re.IGNORECASE).search


class Headroom:
    def __init__(self, usual: int, most: int) -> None:
        self.extra = 0
        self._usual, self._most = usual, most
        self._quickest = math.inf
        self._in_flight = 0
        self._rounds_to_wait, self._next_wait = 0, 4
        self._changed_at = self._round_began = 0.0
        self._waited = 0.0  # by all requests together, in this round
        self._answers = self._static_pages = self._other_pages = 0

    def begin(self, now: float) -> None:
        self._count(now, +1)

    def end(self, started: float, now: float, response: Response) -> None:
        self._count(now, -1)
        if may_pass(response.observation):
            self._give_up()
        self._quickest = min(self._quickest, now - started)
        if now < self._round_began:
            return
        self._answers += 1
        if response.headers:  # its body was read
            self._static_pages += (is_static := _is_static(response.headers))
            self._other_pages += not is_static
        if now - self._round_began >= _ROUND * max(self._quickest, _DISTANT):
            self._judge_round(now)

    def _give_up(self) -> None:
        self.extra, self._most = 0, self._usual

    def _count(self, now: float, change: int) -> None:
        self._waited += self._in_flight * max(0, now - max(self._changed_at, self._round_began))
        self._in_flight, self._changed_at = self._in_flight + change, now

    def _judge_round(self, now: float) -> None:
        allowed = self._usual + self.extra
        speed = self._answers * self._quickest / (self._waited or math.inf)
        is_busy = self._waited / (now - self._round_began) >= _BUSY * allowed
        is_static = self._static_pages > 0 and not self._other_pages
        self._round_began = now
        if self.extra and self._other_pages:
            self._give_up()
        elif self.extra and speed < _STRAINED:
            self.extra = max(0, allowed // 2 - self._usual)
            # A few large pages look like strain too, so try again, but ever more seldom.
            self._rounds_to_wait = self._next_wait
            self._next_wait *= 2
        elif self._rounds_to_wait:
            self._rounds_to_wait -= 1
        elif is_static and is_busy and speed >= _FLAT and self._quickest >= _DISTANT:
            self.extra = min(2 * allowed, self._most) - self._usual
            self._round_began += _HANDSHAKES * self._quickest  # which are no sign of strain
        self._waited = self._answers = self._static_pages = self._other_pages = 0


def _is_static(headers: Mapping[str, str]) -> bool:
    control = headers.get("Cache-Control", "")
    is_kept = any(name in headers for name in ("ETag", "Last-Modified", "Age")) or _is_kept(control)
    return bool(is_kept) and not (_is_made_for_us(control) or "Set-Cookie" in headers)
