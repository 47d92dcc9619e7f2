"""Telling a 403 that forbids one page from one that bans us, for a while, for our speed."""

from collections import deque

from crawler.core.jobs import Job, Purpose
from crawler.rules.actions import is_a_refused_command
from crawler.rules.results import Result

_RECENT, _MANY = 12, 5  # answers to first tries
_CONTROLS = 32
_ORDINARY = (Purpose.LINK, Purpose.PROBE)


class Bans:
    """Counts a host's recent 403 answers, and notes whether any was lifted."""

    def __init__(self) -> None:
        self.are_proved = False  # a URL that the site refused has worked when tried again
        self._allowed: deque[str] = deque(maxlen=_CONTROLS)  # none is the start page
        self._refused: set[str] = set()
        self._recent: deque[bool] = deque(maxlen=_RECENT)

    @property
    def refuses_many(self) -> bool:
        return sum(self._recent) >= _MANY

    def next_control(self) -> str:
        """A URL that was not refused. They take turns, since one may have a limit of its own."""
        self._allowed.rotate()
        return self._allowed[0] if self._allowed else ""

    def record(self, job: Job, result: Result) -> None:
        if is_a_refused_command(job.url, result.status):
            return
        is_refused = result.status == 403 and job.attempt.method == "GET"  # some refuse every HEAD
        if is_refused:
            self._refused.add(job.url)
        elif job.attempt.method == "GET" and job.purpose in _ORDINARY and 0 < result.status < 500:
            self._allowed.append(job.url)
        if job.attempt.number:
            self.are_proved |= result.works and job.url in self._refused
        else:
            self._recent.append(is_refused)

    def forget_recent(self) -> None:
        self._recent.clear()
