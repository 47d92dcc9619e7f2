"""Ending tasks: early, and for certain."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


async def cancel_and_wait(task: asyncio.Task[Any]) -> None:
    """Let `task` clean up in full, however often the caller is cancelled meanwhile."""
    task.cancel()
    cancelled = None
    while not task.done():
        try:
            await asyncio.wait([task])
        except asyncio.CancelledError as error:
            cancelled = error
    if not task.cancelled():
        task.exception()  # it was raised to whoever asked for the result
    if cancelled:
        raise cancelled


def first_error(error: BaseException) -> BaseException:
    """The first exception in nested groups."""
    return first_error(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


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
