"""Sharing one request among the many tasks that have the same question."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Once(Generic[T]):
    """The first caller does the work in its own task, so nothing outlives a cancelled audit."""

    def __init__(self) -> None:
        self._locks: defaultdict[Hashable, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._results: dict[Hashable, T] = {}

    async def get(self, key: Hashable, work: Callable[[], Awaitable[T]]) -> T:
        async with self._locks[key]:
            if key not in self._results:
                self._results[key] = await work()
        return self._results[key]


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
