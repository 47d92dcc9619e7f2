"""Calling the code of the user's program, whose exceptions must reach that program as they are.

On their way out they would be taken for faults of the network, or be wrapped by a task group.
"""

import asyncio
import contextlib
from collections.abc import Container, Iterator

from crawler.errors import CrawlerError


class CallbackError(CrawlerError):
    """Carries such an exception to the edge of the library."""

    def __init__(self, error: Exception) -> None:
        self.error = error


@contextlib.contextmanager
def users_code(ours: Container[BaseException] = ()) -> Iterator[None]:
    """`ours` are exceptions that only pass through the user's code, and so stay as they are."""
    try:
        yield
    except Exception as error:
        if error in ours:
            raise
        raise CallbackError(error) from None
    except asyncio.CancelledError as cancelled:
        if (task := asyncio.current_task()) and task.cancelling():
            raise
        # It would end one worker without a word, and the crawl would wait for ever.
        failure = RuntimeError("a callback awaited something that had been cancelled")
        failure.__cause__ = cancelled
        raise CallbackError(failure) from None


@contextlib.contextmanager
def raising_users_errors() -> Iterator[None]:
    """For the edge of the library."""
    try:
        yield
    except CallbackError as carrier:
        raise carrier.error from carrier.error.__cause__
