"""Child processes that run one of this package's modules, and talk to it over a socket.

`multiprocessing` will not do: it needs a `__main__` guard in the user's script, and it cannot
start inside a Dask worker. Nor will asyncio's subprocesses, which some event loops lack.
"""

import asyncio
import contextlib
import os
import pickle
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Sequence
from typing import Any, NamedTuple

from crawler.system.parent import framed

_BUFFER_BYTES = 1 << 20


class Child(NamedTuple):
    """A running child process, and the socket to it."""

    process: subprocess.Popen[bytes]
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def send(self, message: object) -> None:
        if not self.writer.is_closing():
            self.writer.write(framed(message))

    async def receive(self) -> Any:
        """The next message. Raises `EOFError` once the process has ended."""
        try:
            size = int.from_bytes(await self.reader.readexactly(4))
            return pickle.loads(await self.reader.readexactly(size))
        except OSError:
            raise EOFError from None


def can_start_children() -> bool:
    """Not if Python is embedded, nor in a frozen program, whose executable is that program."""
    return bool(sys.executable) and not getattr(sys, "frozen", False)


def usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextlib.asynccontextmanager
async def child(
    module: str, *arguments: str, shared_files: Sequence[int] = ()
) -> AsyncIterator[Child]:
    """Run `module`, and kill it on leaving the block."""
    with contextlib.ExitStack() as stack:
        ours, theirs = map(stack.enter_context, socket.socketpair())
        process = stack.enter_context(_start([module, *arguments], theirs, shared_files))
        stack.callback(process.kill)
        theirs.close()
        reader, writer = await asyncio.open_connection(sock=ours, limit=_BUFFER_BYTES)
        try:
            yield Child(process, reader, writer)
        finally:
            writer.transport.abort()
            with contextlib.suppress(OSError):
                await writer.wait_closed()


def _start(argv: list[str], end: socket.socket, files: Sequence[int]) -> subprocess.Popen[bytes]:
    """Start the process in a group of its own, which a terminal's Ctrl-C does not reach."""
    command = [sys.executable, "-P", "-m", *argv]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    if sys.platform == "win32":
        # A virtual environment's python.exe is a launcher, and the socket is for the real one.
        command[0] = getattr(sys, "_base_executable", sys.executable)
        env["__PYVENV_LAUNCHER__"] = sys.executable
        process = subprocess.Popen(
            command,
            env=env,
            stdin=subprocess.PIPE,
            creationflags=subprocess.CREATE_NEW_PROCESS_GROUP,
        )
        assert process.stdin
        with process.stdin as pipe:
            pipe.write(end.share(process.pid))
        return process
    return subprocess.Popen(
        command,
        env=env,
        stdin=end.fileno(),
        stdout=subprocess.DEVNULL,
        pass_fds=files,
        start_new_session=True,
    )
