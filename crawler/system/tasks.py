"""Ending tasks: early, and for certain."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import AsyncExitStack
from typing import Any, TypeVar

T = TypeVar("T")


class ShieldedExitStack(AsyncExitStack):
    """Its clean-up runs to the end, even if a cancellation arrives in the middle of it."""

    async def __aexit__(self, *error: Any) -> bool | None:
        closing = asyncio.create_task(super().__aexit__(*error))
        await wait_uninterrupted(closing)
        return closing.result()


async def cancel_and_wait(task: asyncio.Task[Any]) -> None:
    """Let `task` clean up in full, however often the caller is cancelled meanwhile."""
    task.cancel()
    await wait_uninterrupted(task)


async def wait_uninterrupted(task: asyncio.Task[Any]) -> None:
    """If the caller is cancelled, that is raised only once `task` has ended."""
    cancelled = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancelled = error
    if not task.cancelled():
        task.exception()  # it is raised to whoever asks for the result
    if cancelled:
        raise cancelled


async def in_thread(function: Callable[..., T], *arguments: object) -> T:
    """A thread cannot be stopped, so a cancellation waits for it and nothing outlives the call."""
    task = asyncio.create_task(asyncio.to_thread(function, *arguments))
    await wait_uninterrupted(task)
    return task.result()


def ungrouped(errors: ExceptionGroup[Exception], expected: type[Exception]) -> Exception:
    """The first error of nested groups if all are expected, or else the group.

    `except*` would do, but before Python 3.11.4 it wraps what is raised in it in a new group.
    """
    error: Exception = errors
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    return errors if errors.split(expected)[1] else error


async def for_each(items: Iterable[T], work: Callable[[T], Awaitable[None]], at_once: int) -> None:
    """Await `work` for every item, a bounded number at a time."""
    waiting = iter(items)  # the workers share one iterator, so each item goes to one of them

    async def worker() -> None:
        for item in waiting:
            await work(item)

    async with asyncio.TaskGroup() as group:
        for _ in range(at_once):
            group.create_task(worker())


async def until(event: asyncio.Event, work: Coroutine[Any, Any, T], grace: float = 0) -> T | None:
    """The result of `work`, or None if it is still running `grace` seconds after `event` is set."""

    async def watch(deadline: asyncio.Timeout) -> None:
        await event.wait()
        deadline.reschedule(asyncio.get_running_loop().time() + grace)

    try:
        async with asyncio.timeout(None) as deadline:
            watcher = asyncio.create_task(watch(deadline))
            try:
                return await work
            finally:
                watcher.cancel()
    except TimeoutError:
        if not deadline.expired():
            raise
    return None


async def uninterrupted_cleanup(work: Coroutine[Any, Any, T]) -> T:
    """Await `work`, which is cancelled only once however often the caller is."""
    task = asyncio.create_task(work)
    try:
        return await asyncio.shield(task)
    finally:
        await cancel_and_wait(task)


async def wait_until_opened(task: asyncio.Task[Any], opened: asyncio.Event) -> None:
    """Wait for the task to set `opened`. If it fails or the caller is cancelled, the task ends."""
    try:
        await until(opened, asyncio.wait([task]))
        if task.done():
            task.result()
    except BaseException:
        await cancel_and_wait(task)
        raise
