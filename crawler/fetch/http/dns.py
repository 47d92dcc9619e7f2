"""Name lookups that cannot starve other work, and that tell a dead name from a dead network."""

import asyncio
import contextlib
import socket
import threading
import time
from ipaddress import ip_address

from aiohttp.abc import AbstractResolver, ResolveResult

from crawler.rules.results import Fault

# A name that always exists. It is looked up, never requested, and only after another one fails.
PROBE_NAME = "example.com"
_REMEMBER_SECONDS = 300
_REMEMBER_NETWORK_SECONDS = 2  # it may come and go during an audit
SECOND_LOOKUP_SECONDS = 0.3
_NO_SUCH_NAME = {socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME)}

_Lookup = asyncio.Future[list[str] | Fault]


class LookupFailedError(OSError):
    """A name could not be resolved."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class NameResolver(AbstractResolver):
    """The resolver that aiohttp is given."""

    def __init__(self) -> None:
        self._lookups: dict[str, tuple[float, _Lookup]] = {}

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_UNSPEC
    ) -> list[ResolveResult]:
        found = await self.look_up(host)
        if isinstance(found, Fault):
            # An offline Mac says of every name that it does not exist.
            if found is not Fault.INVALID_URL and await self._is_offline():
                found = Fault.OFFLINE
            if found is not Fault.NO_SUCH_HOST:
                self._lookups.pop(host, None)  # the next request asks again
            raise LookupFailedError(found)
        return [
            ResolveResult(
                hostname=host,
                host=address,
                port=port,
                family=socket.AF_INET6 if ":" in address else socket.AF_INET,
                proto=0,
                flags=socket.AI_NUMERICHOST | socket.AI_NUMERICSERV,
            )
            for address in found
        ]

    async def look_up(self, host: str) -> list[str] | Fault:
        with contextlib.suppress(ValueError):
            return [str(ip_address(host))]
        if host.rstrip(".").rpartition(".")[2] == "localhost":  # as browsers do (RFC 6761)
            return ["127.0.0.1", "::1"]
        loop = asyncio.get_running_loop()
        expires, lookup = self._lookups.get(host, (0, None))
        if lookup is None or (lookup.done() and expires < loop.time()):
            lookup = loop.create_future()
            lifetime = _REMEMBER_NETWORK_SECONDS if host == PROBE_NAME else _REMEMBER_SECONDS
            self._lookups[host] = loop.time() + lifetime, lookup
            # Not an executor: a lookup cannot be cancelled, and Python waits for those at exit.
            threading.Thread(target=_look_up, args=(host, lookup), daemon=True).start()
        return await asyncio.shield(lookup)

    def forget(self) -> None:
        self._lookups.clear()

    async def close(self) -> None:
        self.forget()

    async def _is_offline(self) -> bool:
        return isinstance(await self.look_up(PROBE_NAME), Fault)


def _look_up(host: str, lookup: _Lookup) -> None:
    found = _addresses(host, socket.AI_ADDRCONFIG)
    if found is Fault.NO_SUCH_HOST:
        # macOS says so after a passing failure too, and the flag hides a name that has only
        # addresses of a family which this machine lacks.
        time.sleep(SECOND_LOOKUP_SECONDS)
        found = _addresses(host, 0)
    with contextlib.suppress(RuntimeError):  # the loop has closed
        lookup.get_loop().call_soon_threadsafe(lookup.set_result, found)


def _addresses(host: str, flags: int) -> list[str] | Fault:
    try:
        records = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM, flags=flags)
    except UnicodeError:  # an empty or over-long label
        return Fault.INVALID_URL
    except OSError as error:
        return Fault.NO_SUCH_HOST if error.errno in _NO_SUCH_NAME else Fault.DNS_FAILURE
    return list(dict.fromkeys(str(record[4][0]) for record in records))
