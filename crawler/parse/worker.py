"""A parser process: it answers the calls that come over its socket, in order."""

import contextlib
import os
import sys
import traceback
from functools import cache
from importlib import import_module
from typing import Any

from crawler import limits
from crawler.system.parent import Parent
from crawler.system.tuning import tune_memory


def main() -> None:
    parent = Parent()
    _set_limits()
    import_module(f"crawler.parse.{parent.receive()}")  # while the first page is still on its way
    tune_memory()
    parent.send("ready")
    while True:
        for request in parent.receive():
            parent.send(_answer(*request))


def _answer(module: str, function: str, arguments: tuple[Any, ...]) -> tuple[str, Any]:
    try:
        return "done", _function(module, function)(*arguments)
    except OSError as error:
        return "raise", error
    except Exception as error:
        # selectolax has its own error for running out of memory.
        if isinstance(error, MemoryError | RecursionError) or "Selectolax" in type(error).__name__:
            return "overwhelmed", None
        return "raise", RuntimeError(f"a parser process failed:\n{traceback.format_exc()}")


@cache
def _function(module: str, name: str) -> Any:
    return getattr(import_module(f"crawler.parse.{module}"), name)


def _set_limits() -> None:
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (limits.PARSE_BYTES, limits.PARSE_BYTES))
        with contextlib.suppress(OSError):  # on waking, do not push the event loop off its core
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


if __name__ == "__main__":
    with contextlib.suppress(EOFError, ConnectionError, MemoryError):
        main()
    os._exit(0)
