"""Child processes that run one of this package's modules.

`multiprocessing` will not do: it needs a `__main__` guard in the user's script, and it cannot
start inside a Dask worker.
"""

import asyncio
import contextlib
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator

PIPE_BYTES = 1 << 20


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextlib.asynccontextmanager
async def child(module: str) -> AsyncIterator[Process]:
    """Run `module` with piped input and output, and kill it on leaving the block."""
    starting = asyncio.create_task(
        asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", module),
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            stdin=PIPE,
            stdout=PIPE,
            limit=PIPE_BYTES,
            start_new_session=True,  # Ctrl-C is the parent's to handle
        )
    )
    try:
        # Shielded, because asyncio can hang on a subprocess that is cancelled half started.
        yield await asyncio.shield(starting)
    finally:
        ending = asyncio.create_task(_end(starting))
        try:
            await asyncio.shield(ending)
        finally:
            await ending


async def _end(starting: asyncio.Task[Process]) -> None:
    process = await starting
    assert process.stdin and process.stdout
    if not process.stdout.at_eof():
        with contextlib.suppress(ProcessLookupError):
            process.kill()
    process.stdin.close()
    await process.stdout.read()
    await process.wait()
