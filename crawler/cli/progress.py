"""While work goes on: a bar on a terminal or a line now and then in a log, and Ctrl-C."""

import asyncio
import contextlib
import signal
import sys
import time
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from crawler.cli.console import say

LOG_SECONDS = 10
_TICK_SECONDS = 0.1
_ECHO_SECONDS = 0.2  # `timeout` sends its signal twice, to the command and to its group


async def ticks(task: asyncio.Task[Any]) -> AsyncIterator[None]:
    """Yield a few times a second, until `task` is done."""
    while (await asyncio.wait([task], timeout=_TICK_SECONDS))[1]:
        yield


@contextlib.contextmanager
def on_interrupt(stop: Callable[[], object]) -> Iterator[None]:
    """The first Ctrl-C, or a CI runner's SIGTERM, calls `stop`. A second ends the process."""
    loop, first_at = asyncio.get_running_loop(), None

    def handle(number: int, _: object) -> None:
        nonlocal first_at
        if first_at is None:
            first_at = time.monotonic()
            loop.call_soon_threadsafe(stop)
        elif time.monotonic() - first_at > _ECHO_SECONDS:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


class Meter:
    """Shows how far the work has come."""

    def __init__(self, unit: str, quiet: bool) -> None:
        self._unit = unit
        self._quiet = quiet
        self._logged_at = time.monotonic()
        self._bar: Any = None
        if not quiet and sys.stderr.isatty():
            from tqdm import tqdm

            layout = "{bar:24} {n:,}/{total:,} {unit}  {elapsed}  {desc}"
            self._bar = tqdm(total=1, unit=unit, leave=False, dynamic_ncols=True, bar_format=layout)

    @property
    def is_due(self) -> bool:
        """Whether anything would be shown now."""
        return self._bar is not None or time.monotonic() - self._logged_at >= LOG_SECONDS

    def show(self, done: int, total: int, remark: str = "") -> None:
        if self._bar is not None:
            self._bar.n, self._bar.total = done, max(total, 1)
            self._bar.set_description_str(remark)
        elif self.is_due:
            self._logged_at = time.monotonic()
            self.say(f"{done:,} of {total:,} {self._unit}{remark and ', '}{remark}")

    def say(self, message: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        if not self._quiet:
            say(message)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
