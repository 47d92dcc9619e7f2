"""The connections of an audit: which pool, proxy, certificates and cookies a request uses."""

import asyncio
import socket
import ssl
from functools import cached_property

import aiohttp

from crawler import urls
from crawler.config import Config
from crawler.errors import UsageError
from crawler.fetch.dns import Resolver
from crawler.fetch.faults import GUARD_ERRNO
from crawler.fetch.proxies import Proxies
from crawler.rules.addresses import Guard

_ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"
_HEADER_BYTES = 256 * 1024  # as much as Chromium takes
_PROXIED_LOOKUP_SECONDS = 2


class Connections:
    def __init__(self, config: Config) -> None:
        self.proxies = Proxies(config.proxy)
        self._config = config
        self._guard = Guard(config.allow_private)
        self._resolver = Resolver()
        self._sessions: dict[tuple[bool, bool, bool], aiohttp.ClientSession] = {}
        # What a site sets in return for a login is as secret as the login: it gets its own jar.
        self._jars = {
            signed_in: aiohttp.CookieJar(unsafe=True, quote_cookie=False)
            for signed_in in (False, True)
        }
        if config.ca_file:
            _ = self.tls  # a bad file is refused before the first request

    async def start_at(self, url: str) -> None:
        """Let links reach as far as the typed `url` does."""
        proxied = self.proxies.for_url(url) is not None
        patience = _PROXIED_LOOKUP_SECONDS if proxied else self._config.timeout
        self._guard.start_at(await self._addresses(url, patience))

    async def proxy_may_reach(self, url: str) -> bool:
        """The guard cannot see where a proxy connects, so it judges what the name means here."""
        return all(map(self._guard.allows, await self._addresses(url, _PROXIED_LOOKUP_SECONDS)))

    def session(self, *, signed_in: bool, proxied: bool, reconnect: bool) -> aiohttp.ClientSession:
        key = signed_in, proxied, reconnect
        if key not in self._sessions:
            self._sessions[key] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    limit=0,  # the frontier does the queueing, where it costs no timeout
                    force_close=reconnect,
                    resolver=self._resolver,
                    use_dns_cache=False,
                    socket_factory=None if proxied else self._guarded_socket,
                ),
                cookie_jar=self._jars[signed_in],
                headers={"User-Agent": self._config.user_agent, "Accept": _ACCEPT},
                timeout=aiohttp.ClientTimeout(),  # the fetcher sets one deadline for everything
                max_line_size=_HEADER_BYTES,
                max_field_size=_HEADER_BYTES,
                max_headers=1000,
            )
        return self._sessions[key]

    @cached_property
    def tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT  # stricter than browsers are
        context.set_alpn_protocols(["http/1.1"])
        if self._config.ca_file:
            try:
                context.load_verify_locations(self._config.ca_file)
            except OSError as error:
                cause = (
                    "not PEM certificates" if isinstance(error, ssl.SSLError) else error.strerror
                )
                raise UsageError(f"bad ca-file {self._config.ca_file}: {cause}") from None
        return context

    async def close(self) -> None:
        await asyncio.gather(*(session.close() for session in self._sessions.values()))

    async def _addresses(self, url: str, patience: float) -> list[str]:
        try:
            async with asyncio.timeout(patience):
                found = await self._resolver.look_up(urls.host_of(url))
        except TimeoutError:
            return []
        return found if isinstance(found, list) else []

    def _guarded_socket(self, address_info: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, address = address_info
        if not self._guard.allows(str(address[0])):
            raise OSError(GUARD_ERRNO, "refused by the address guard")
        return socket.socket(family, kind, protocol)
