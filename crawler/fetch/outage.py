"""Telling a fault of one page from a fault of the whole site, by asking for its start page."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

from crawler.rules.results import (
    Failure,
    Fault,
    Result,
    fault_of,
    is_throttled,
)

T = TypeVar("T")

_UNREACHABLE = {Fault.REFUSED, Fault.NO_ROUTE, Fault.NO_SUCH_HOST, Fault.DNS_FAILURE, Fault.OFFLINE}
_KEPT = {Fault.TIMEOUT, Fault.CHALLENGE, Fault.THROTTLED, Fault.SHUT_PORT}
_GAVE_UP = "we gave up on this host"


class SharedCheck(Generic[T]):
    """Lets many callers share one check, but never one that began before they asked."""

    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._begun = 0
        self._latest: tuple[int, T] | None = None

    async def run(self, check: Callable[[], Awaitable[T]]) -> T:
        too_early = self._begun
        async with self._lock:
            if self._latest is None or self._latest[0] <= too_early:
                self._begun += 1
                self._latest = self._begun, await check()
            return self._latest[1]


def may_be_site_wide(result: Result) -> bool:
    if isinstance(result, Failure):
        return result.fault in _UNREACHABLE
    return 400 <= result.status <= 599 and result.status not in (401, 404, 410, 429, 503)


def as_outage(last: Result) -> Failure:
    """The answer to a host's remaining jobs, given the last that it gave itself."""
    fault = fault_of(last)
    if is_throttled(last):
        return Failure(Fault.THROTTLED, last.status, _GAVE_UP)
    if fault is not None and fault in _KEPT:
        return Failure(fault, last.status, _GAVE_UP)
    if fault is Fault.SHUT_OUT or (fault is None and not 500 <= last.status <= 599):
        return Failure(Fault.SHUT_OUT, last.status)
    return Failure(Fault.SIGNED_OUT if fault is Fault.SIGNED_OUT else Fault.SITE_DOWN)
