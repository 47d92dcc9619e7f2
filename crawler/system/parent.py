"""A child process's side of the socket. It does without asyncio, and so starts sooner."""

import pickle
import signal
import socket
import sys
from typing import Any


class Parent:
    """The process that started this one."""

    def __init__(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
        if sys.platform == "win32":
            self._socket = socket.fromshare(sys.stdin.buffer.read())
        else:
            self._socket = socket.socket(fileno=0)
        self._socket.setblocking(True)
        self._input = self._socket.makefile("rb", buffering=1 << 16)

    def send(self, message: object) -> None:
        self._socket.sendall(framed(message))

    def receive(self) -> Any:
        """The next message. Raises `EOFError` once the parent has gone."""
        try:
            return pickle.loads(self._input.read(int.from_bytes(self._input.read(4))))
        except (OSError, pickle.UnpicklingError):
            raise EOFError from None


def framed(message: object) -> bytes:
    data = pickle.dumps(message)
    return len(data).to_bytes(4) + data
