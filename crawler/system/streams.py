"""Working through an input that may be endless, a bounded number of items at a time."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable
from typing import Generic, Self, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Unordered(Generic[T, R]):
    """Yields each item with its result as soon as that is ready, while a task awaits `run`.

    An item keeps its place among the `at_once` until its result is taken, so a slow consumer stops
    the reading of the input.
    """

    def __init__(
        self, items: Iterable[T] | AsyncIterable[T], work: Callable[[T], Awaitable[R]], at_once: int
    ) -> None:
        self._items, self._work = items, work
        self._room = asyncio.Semaphore(at_once)
        self._ready: asyncio.Queue[tuple[T, R] | None] = asyncio.Queue()  # None after the last
        self._error: Exception | None = None

    async def run(self) -> None:
        """After an error it reads no further, but what is under way is still finished."""
        async with asyncio.TaskGroup() as group:
            try:
                async for item in _as_async(self._items):
                    group.create_task(self._do(item))
                    await self._room.acquire()
                    await asyncio.sleep(0)  # or a whole list would start in one turn of the loop
                    if self._error:
                        break
            except Exception as error:
                self._error = self._error or error

    def end(self, error: Exception | None = None) -> None:
        """Call this once `run` is over. The consumer gets any error after the last result."""
        self._error = self._error or error
        self._ready.put_nowait(None)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> tuple[T, R]:
        pair = await self._ready.get()
        if pair is None:
            raise self._error or StopAsyncIteration
        self._room.release()
        return pair

    async def _do(self, item: T) -> None:
        try:
            self._ready.put_nowait((item, await self._work(item)))
        except Exception as error:
            self._error = self._error or error
            self._room.release()


async def _as_async(items: Iterable[T] | AsyncIterable[T]) -> AsyncIterator[T]:
    if isinstance(items, AsyncIterable):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item
