"""One HTTP request, with the right secrets, proxy and deadline."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from typing import TypeVar
from urllib.parse import unquote

from aiohttp import ClientResponse
from yarl import URL

from crawler import urls
from crawler.config import Config
from crawler.fetch.connections import Connections
from crawler.fetch.faults import REQUEST_ERRORS, observe_error
from crawler.fetch.responses import read_response
from crawler.jobs import Fault, Job, Observation, Response
from crawler.rules.credentials import Credentials, basic_authorization
from crawler.rules.scope import Scope

T = TypeVar("T")


class HttpFetcher:
    def __init__(self, config: Config, scope: Scope, credentials: Credentials) -> None:
        self.connections = Connections(config)
        self.large_bodies = asyncio.Semaphore(4)
        self._config = config
        self._scope = scope
        self._credentials = credentials

    async def fetch(self, job: Job, headers: Mapping[str, str]) -> Response:
        method = "HEAD" if job.head else "GET"
        read = partial(read_response, job, self.large_bodies)
        result = await self.request(method, job.url, headers, read, reconnect=job.reconnect)
        return Response(result) if isinstance(result, Observation) else result

    async def request(
        self,
        method: str,
        url: str,
        headers: Mapping[str, str],
        read: Callable[[ClientResponse], Awaitable[T]],
        *,
        data: bytes | None = None,
        reconnect: bool = False,
    ) -> T | Observation:
        """What `read` makes of the response, or the observation of a fault."""
        url, written_login = urls.split_login(url)
        if written_login:
            user, _, password = map(unquote, written_login.partition(":"))
            headers = {**headers, "Authorization": basic_authorization(f"{user}:{password}")}
        secrets = self._credentials.headers_for(url)
        connections = self.connections
        proxy = connections.proxies.for_url(url)
        if proxy and not await connections.proxy_may_reach(url):
            return Observation(fault=Fault.PRIVATE_ADDRESS)
        session = connections.session(
            signed_in=bool(secrets), proxied=bool(proxy), reconnect=reconnect
        )
        verify = not (self._config.insecure and self._scope.owns(url))
        try:
            async with (
                asyncio.timeout(self._config.timeout),
                session.request(
                    method,
                    _verbatim(url),
                    headers={**headers, **secrets},
                    data=data,
                    allow_redirects=False,
                    proxy=proxy,
                    ssl=connections.tls if verify and urls.is_secure(url) else verify,
                ) as response,
            ):
                if proxy and response.status == 407:
                    return Observation(fault=Fault.PROXY_FAILURE, detail="status 407")
                return await read(response)
        except REQUEST_ERRORS as error:
            return observe_error(error, proxied=bool(proxy))


def _verbatim(url: str) -> URL:
    """yarl would requote a plain string, and it drops the "?" of an empty query."""
    exact = URL(url, encoded=True)
    if url.endswith("?") and not exact.raw_query_string:
        return exact.with_path(f"{exact.raw_path}?", encoded=True)
    return exact
