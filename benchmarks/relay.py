"""A server at a distance: relay.py PORT SERVER_PORT MILLISECONDS, for a round trip that long."""

import asyncio
import sys
from collections import deque


class End(asyncio.Protocol):
    """One side of a relayed connection. What it is given goes out half a round trip later."""

    def __init__(self, delay: float) -> None:
        self.other: End = self
        self._delay = delay
        self._transport: asyncio.Transport | None = None
        self._under_way: deque[bytes] = deque()
        self._arrived = 0

    def connection_made(self, transport: asyncio.Transport) -> None:
        self._transport = transport
        self._write()

    def data_received(self, data: bytes) -> None:
        self.other.carry(data)

    def connection_lost(self, error: Exception | None) -> None:
        self.other.carry(b"")

    def carry(self, data: bytes) -> None:
        self._under_way.append(data)
        asyncio.get_running_loop().call_later(self._delay, self._arrive)

    def _arrive(self) -> None:
        self._arrived += 1
        self._write()

    def _write(self) -> None:
        while self._transport and self._arrived:
            self._arrived -= 1
            if (data := self._under_way.popleft()) and not self._transport.is_closing():
                self._transport.write(data)
            else:
                self._transport.close()


async def main(port: int, server_port: int, round_trip: float) -> None:
    loop, connecting = asyncio.get_running_loop(), set()

    async def connect(far: End) -> None:
        await asyncio.sleep(1.5 * round_trip)  # TCP's handshake, and the way of the first bytes
        await loop.create_connection(lambda: far, "127.0.0.1", server_port)

    def accept() -> End:
        near, far = End(round_trip / 2), End(round_trip / 2)
        near.other, far.other = far, near
        connecting.add(task := loop.create_task(connect(far)))
        task.add_done_callback(connecting.discard)
        return near

    async with await loop.create_server(accept, "127.0.0.1", port, backlog=1024) as server:
        await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]) / 1000))
