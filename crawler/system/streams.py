"""Working through an input that may be endless, a bounded number of items at a time."""

import asyncio
import weakref
from collections.abc import AsyncIterable, AsyncIterator, Awaitable, Callable, Iterable
from typing import Generic, Self, TypeVar

from crawler.system.tasks import cancel_and_wait

T = TypeVar("T")
R = TypeVar("R")


class Unordered(Generic[T, R]):
    """Yields each item with its result as soon as that is ready. A `task` does the work.

    An item keeps its place among the `at_once` until its result is taken, so a slow consumer stops
    the reading of the input. This is no generator, which one timed-out wait would end for good.
    """

    def __init__(
        self, items: Iterable[T] | AsyncIterable[T], work: Callable[[T], Awaitable[R]], at_once: int
    ) -> None:
        self._producer = _Producer(items, work, at_once)
        self.task = asyncio.create_task(self._producer.run())
        self.task.add_done_callback(self._producer.end)
        # A consumer that leaves its loop says nothing, and only lets go of this object.
        weakref.finalize(self, _cancel_from_any_thread, self.task)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> tuple[T, R]:
        producer = self._producer
        pair = await producer.ready.get()
        if pair is None:
            producer.ready.put_nowait(
                None
            )  # several tasks may share the results, and each must end
            raise producer.error or StopAsyncIteration
        producer.room.release()
        return pair

    async def aclose(self) -> None:
        await cancel_and_wait(self.task)


class _Producer(Generic[T, R]):
    def __init__(
        self, items: Iterable[T] | AsyncIterable[T], work: Callable[[T], Awaitable[R]], at_once: int
    ) -> None:
        self._items, self._work = items, work
        self.room = asyncio.Semaphore(at_once)
        self.ready: asyncio.Queue[tuple[T, R] | None] = asyncio.Queue()  # None after the last
        self.error: Exception | None = None  # the consumer gets it after the last result

    async def run(self) -> None:
        """After an error it reads no further, but what is under way is still finished."""
        async with asyncio.TaskGroup() as group:
            try:
                async for item in _as_async(self._items):
                    group.create_task(self._do(item))
                    await self.room.acquire()
                    await asyncio.sleep(0)  # or a whole list would start in one turn of the loop
                    if self.error:
                        break
            except Exception as error:
                self.error = self.error or error

    def end(self, task: asyncio.Task[None]) -> None:
        if task.cancelled():
            self.error = self.error or RuntimeError("it was closed before all the results were in")
        self.ready.put_nowait(None)

    async def _do(self, item: T) -> None:
        try:
            self.ready.put_nowait((item, await self._work(item)))
        except Exception as error:
            self.error = self.error or error
            self.room.release()


def _cancel_from_any_thread(task: asyncio.Task[None]) -> None:
    if not task.done() and not task.get_loop().is_closed():
        task.get_loop().call_soon_threadsafe(task.cancel)


async def _as_async(items: Iterable[T] | AsyncIterable[T]) -> AsyncIterator[T]:
    if isinstance(items, AsyncIterable):
        async for item in items:
            yield item
    else:
        for item in items:
            yield item
