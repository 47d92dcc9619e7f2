"""A server for generated sites, written to take as little of the CPU as it can.

python generated.py pages PORT COUNT        a site of COUNT pages with 50 links each
python generated.py slow PORT OTHER_PORTS…  a page of links to hosts that answer in 200 ms
"""

import asyncio
import sys
from collections.abc import Callable

LINKS_A_PAGE = 50
LINKS_A_HOST = 40
LATENCY = 0.2

Site = Callable[[bytes], bytes | None]


def many_pages(count: int) -> Site:
    def page(path: bytes) -> bytes | None:
        if path != b"/" and not path.startswith(b"/page/"):
            return None
        if (n := int(path[6:] or 0)) >= count:
            return None
        # A menu, ten children so that every page is reached, and the rest from all over the site.
        targets = [*range(10), *range(10 * n + 1, 10 * n + 11)]
        targets += [n * 7919 + k * 104729 for k in range(LINKS_A_PAGE - len(targets))]
        links = (
            b'<li><a href="/page/%d">A page</a>' % (k % count)
            if k % count
            else b'<a href="/">Home</a>'
            for k in targets
        )
        return b"<!doctype html><title>Page</title><h1>Page %d</h1><ul>%b</ul>" % (
            n,
            b"\n".join(links),
        )

    return page


def links_to(ports: list[int]) -> Site:
    links = (
        b'<a href="http://127.0.0.1:%d/%d">A link</a>' % (port, n)
        for port in ports
        for n in range(LINKS_A_HOST)
    )
    return {b"/": b"\n".join(links)}.get


class Connection(asyncio.Protocol):
    def __init__(self, site: Site, delay: float) -> None:
        self.site, self.delay, self.received = site, delay, b""

    def connection_made(self, transport: asyncio.Transport) -> None:
        self.transport = transport

    def data_received(self, data: bytes) -> None:
        self.received += data
        if not self.received.endswith(b"\r\n\r\n"):
            return
        method, path, _ = self.received.split(b" ", 2)
        self.received = b""
        body = self.site(path)
        head = b"HTTP/1.1 %b\r\nContent-Type: text/html\r\nContent-Length: %d\r\n\r\n"
        reply = head % (b"200 OK", len(body)) if body else head % (b"404 Not Found", 0)
        reply += body if body and method == b"GET" else b""
        if self.delay:
            asyncio.get_running_loop().call_later(self.delay, self.transport.write, reply)
        else:
            self.transport.write(reply)


async def main(kind: str, port: int, *numbers: int) -> None:
    serve = asyncio.get_running_loop().create_server
    site = many_pages(numbers[0]) if kind == "pages" else links_to(list(numbers))
    for other in numbers if kind == "slow" else ():
        await serve(lambda: Connection(lambda _: b"fine", LATENCY), "127.0.0.1", other)
    await (await serve(lambda: Connection(site, 0), "127.0.0.1", port)).serve_forever()


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], *map(int, sys.argv[2:])))
