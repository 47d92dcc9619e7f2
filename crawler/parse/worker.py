"""A parser process: it answers pickled calls from its input, in order, until that closes."""

import contextlib
import os
import pickle
import sys
import traceback
from typing import Any

from selectolax.lexbor import SelectolaxError

from crawler import limits
from crawler.parse.locate import locate
from crawler.parse.scan import scan
from crawler.tuning import tune_memory

_OVERWHELMED = (MemoryError, RecursionError, SelectolaxError)


def main() -> None:
    _set_limits()
    tune_memory()
    calls = open(0, "rb", buffering=1 << 16)  # noqa: SIM115
    with contextlib.suppress(EOFError, pickle.UnpicklingError, BrokenPipeError):  # parent gone
        while True:
            reply = pickle.dumps(_answer(*pickle.load(calls)))
            sys.stdout.buffer.write(len(reply).to_bytes(4) + reply)
            sys.stdout.buffer.flush()


def _answer(name: str, arguments: tuple[Any, ...]) -> tuple[str, Any]:
    try:
        if name == "sitemap":
            from crawler.parse.sitemap import read_sitemap

            return "done", read_sitemap(*arguments)
        if name == "locate":
            return "done", list(map(tuple, locate(*arguments)))  # plain tuples pickle faster
        return "done", scan(*arguments)
    except _OVERWHELMED:
        raise
    except OSError as error:
        return "raise", error
    except Exception:
        return "raise", RuntimeError(f"a parser process failed:\n{traceback.format_exc()}")


def _set_limits() -> None:
    if sys.platform == "linux":
        import fcntl
        import resource

        with contextlib.suppress(ValueError):  # the limit is lower already
            resource.setrlimit(resource.RLIMIT_AS, (limits.PARSE_BYTES, limits.PARSE_BYTES))
        with contextlib.suppress(OSError):  # on waking, do not push the event loop off its core
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        for pipe in (0, 1):
            with contextlib.suppress(OSError):  # a larger pipe is only quicker
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, limits.MB)


if __name__ == "__main__":
    with contextlib.suppress(*_OVERWHELMED):  # the pool blames the page and starts a new process
        main()
    os._exit(0)  # a normal exit would complain about output that nobody reads
