"""Asking each question once, however many tasks have it."""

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
