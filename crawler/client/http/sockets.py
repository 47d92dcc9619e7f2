"""The sockets of an audit, which are counted, and which send their requests together."""

import asyncio
import socket
import sys
from typing import Any

if sys.platform == "linux":
    _MORE = socket.MSG_MORE.value  # as a plain int, since `IntFlag` is slow


class Sockets:
    def __init__(self) -> None:
        self.open: set[int] = set()
        self._holding: list[socket.socket] = []  # data that the system has not sent yet

    def new(self, family: int, kind: int, protocol: int) -> socket.socket:
        return _Socket(self, family, kind, protocol)

    def flush_soon(self, holder: socket.socket) -> None:
        if not self._holding:
            asyncio.get_running_loop().call_soon(self._flush)
        self._holding.append(holder)

    def _flush(self) -> None:
        holding, self._holding = self._holding, []
        for holder in holding:
            if holder.fileno() >= 0:  # or it was closed, which flushed it too
                holder.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # see tcp(7)


class _Socket(socket.socket):
    def __init__(self, sockets: Sockets, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._sockets = sockets
        sockets.open.add(self.fileno())

    def close(self) -> None:
        self._sockets.open.discard(self.fileno())
        super().close()

    if sys.platform == "linux":

        def send(self, data: Any, flags: int = 0, /) -> int:
            """Hold the data until the next turn of the loop.

            A server on this machine takes over our core whenever a request wakes it. That costs
            far less once for all the requests of a turn than between each two of them.
            """
            self._sockets.flush_soon(self)
            return super().send(data, flags | _MORE)
