"""A parser process: it answers the batches of calls that come over its socket, in order."""

import contextlib
import os
import sys
import time
import traceback
from collections.abc import Callable
from importlib import import_module

from crawler import limits
from crawler.system.parent import Parent
from crawler.system.tuning import tune_process

_HELD_SECONDS = 0.04  # answers wait for the rest of their batch no longer than this


def main() -> None:
    parent = Parent()
    _limit_memory()
    tune_process()
    for module in sys.argv[1:]:  # they load while the first page is still on its way
        import_module(module)
    parent.send("ready")
    while True:
        batch, answers, began = parent.receive(), [], time.monotonic()
        for count, call in enumerate(batch, 1):
            answers.append(answer_to(call))
            if count == len(batch) or time.monotonic() - began > _HELD_SECONDS:
                parent.send(answers)
                answers, began = [], time.monotonic()


def answer_to(call: Callable[[], object]) -> object:
    """The result, or an exception for the caller. Exhaustion ends the process instead."""
    try:
        return call()
    except OSError as error:
        return error
    except Exception as error:
        # selectolax has its own error for running out of memory.
        if isinstance(error, MemoryError | RecursionError) or "Selectolax" in type(error).__name__:
            raise MemoryError from None
        return RuntimeError(f"a parser process failed:\n{traceback.format_exc()}")


def _limit_memory() -> None:
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (limits.PARSE_BYTES, limits.PARSE_BYTES))


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError, MemoryError, RecursionError):
        main()
    os._exit(0)
