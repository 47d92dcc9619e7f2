"""A stand-in for the web that a project's documentation links to, behind a proxy on loopback."""

import asyncio
import contextlib
import random
import ssl
import threading
import time
from collections.abc import Iterator
from pathlib import Path

import trustme
from aiohttp import web

from benchmarks.servers import free_ports
from tests.forge import Api, project
from tests.sites import MISSING, Reply, Site, prose, status

LINKS, FORGE_LINKS = 1500, 600
KINDS = {"plain": 244, "slow": 15, "walled": 15, "soft": 10, "parked": 10, "closed": 5}  # of hosts
DEAD_SHARE = 0.05
LATENCY, SLOW_LATENCY, API_LATENCY = 0.1, 3, 0.5
BURST, RATE = 60, 10  # of the forge's pages
_BODY = "".join(prose(n) for n in range(100))  # about 30 kB


class MixedWeb:
    def __init__(self) -> None:
        dice = random.Random(1)
        self.works: dict[str, bool] = {}  # for a visitor, by URL
        for n in range(FORGE_LINKS):
            is_dead = dice.random() < DEAD_SHARE
            name = f"team/tool-{n // 3}"
            alive = name, f"{name}/issues/1", f"{name}/blob/main/a.md"
            dead = f"{name}-gone", f"{name}/issues/404", f"{name}/blob/main/gone.md"
            self.works[f"https://github.com/{(dead if is_dead else alive)[n % 3]}"] = not is_dead
        hosts = [
            (
                kind,
                f"http://127.0.0.1:{port}" if kind == "closed" else f"https://{kind}-{n}.web.alt",
            )
            for kind, count in KINDS.items()
            for n, port in enumerate(free_ports(count))
        ]
        for n in range(LINKS - FORGE_LINKS):
            kind, origin = hosts[n % len(hosts)]
            is_dead = dice.random() < (0.5 if kind == "soft" else DEAD_SHARE)
            is_dead = kind in ("parked", "closed") or (is_dead and kind != "walled")
            self.works[f"{origin}/docs/{'gone' if is_dead else 'page'}-{n}"] = not is_dead
        names = (f"team/tool-{n}" for n in range(FORGE_LINKS // 3))
        self._api = Api({name: project(name, {"main:a.md": ""}, issues=1) for name in names})
        self.site = Site({}, self._answer)
        self.reset()

    def reset(self) -> None:
        self.site.visits.clear()
        self._allowance, self._refilled_at = float(BURST), time.monotonic()

    @contextlib.contextmanager
    def serving(self, ca_file: Path) -> Iterator[str]:
        """Yields the proxy's URL. It leads every name to our one server, and forwards nothing."""
        authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        authority.cert_pem.write_to_path(ca_file)
        authority.issue_cert("*.web.alt", "github.com", "api.github.com").configure_cert(tls)
        loop = asyncio.new_event_loop()
        loop.run_until_complete(self.site.start(tls))
        proxy = loop.run_until_complete(
            asyncio.start_server(self._tunnel, "127.0.0.1", 0, backlog=1024)
        )
        thread = threading.Thread(target=loop.run_forever)
        thread.start()
        try:
            yield f"http://127.0.0.1:{proxy.sockets[0].getsockname()[1]}"
        finally:
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            proxy.close()
            loop.run_until_complete(self.site.stop())

    async def _tunnel(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        await reader.readuntil(b"\r\n\r\n")
        inner_reader, inner_writer = await asyncio.open_connection("127.0.0.1", self.site.port)
        writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
        await asyncio.gather(_copy(reader, inner_writer), _copy(inner_reader, writer))

    async def _answer(self, request: web.Request) -> object:
        kind = request.host.partition("-")[0]
        if request.host == "api.github.com":
            await asyncio.sleep(API_LATENCY)
            return await self._api(request)
        is_limited = request.host == "github.com" and not self._forge_allows()
        await asyncio.sleep(SLOW_LATENCY if kind == "slow" else LATENCY)
        if is_limited or kind == "walled":
            return status(429 if is_limited else 403)
        if kind == "parked":
            return f"<title>{request.host} is for sale</title><p>Make us an offer."
        if self.works.get(f"https://{request.host}{request.path}"):
            return Reply(f"<title>{request.path}</title>{_BODY}")
        return "<title>Page not found</title><p>Try the search." if kind == "soft" else MISSING

    def _forge_allows(self) -> bool:
        now = time.monotonic()
        self._allowance = min(BURST, self._allowance + (now - self._refilled_at) * RATE)
        self._refilled_at, allows = now, self._allowance >= 1
        self._allowance -= allows
        return allows


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with contextlib.closing(writer), contextlib.suppress(ConnectionError):
        while data := await reader.read(1 << 16):
            writer.write(data)
