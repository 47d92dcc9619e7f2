"""One HTTP request, with the right secrets, proxy and deadline."""

import asyncio
import time
from collections.abc import Mapping
from typing import cast
from urllib.parse import unquote

from yarl import URL

from crawler import urls
from crawler.config import Config
from crawler.core.jobs import Isolation, Job, Purpose, Response
from crawler.core.scope import Scope
from crawler.fetch.http.connections import Connections, TimedResponse
from crawler.fetch.http.cookies import Cookies, without_choices
from crawler.fetch.http.faults import REQUEST_ERRORS, is_wrong_host, result_of_error
from crawler.fetch.http.hooks import watched_auth
from crawler.fetch.http.responses import ResponseReader
from crawler.fetch.throttle.flight import Flight
from crawler.model import Reason
from crawler.rules.credentials import Credentials, basic_authorization
from crawler.rules.results import Failure, Fault, Skipped


class HttpFetcher:
    """Sends jobs over HTTP. It is the only part that touches aiohttp's requests."""

    def __init__(self, config: Config, credentials: Credentials, idle_sockets: int) -> None:
        self.connections = Connections(config, idle_sockets)
        self.cookies = Cookies(credentials)
        self._config = config
        self._credentials = credentials
        self._auth = config.auth and watched_auth(config.auth, credentials)
        self._responses = ResponseReader(pdf=config.pdf)

    async def fetch(self, job: Job, scope: Scope, flight: Flight) -> Response:
        """Make one request. It follows no redirect, and raises for no fault of the web."""
        url, written_login = urls.split_login(urls.without_fragment(job.spelling or job.url))
        proxy = self.connections.proxies.for_url(url)
        if proxy and not await self.connections.proxy_may_reach(url):
            return Response(Skipped(Reason.PRIVATE_ADDRESS))
        headers = dict(job.headers)
        if written_login:
            user, _, password = map(unquote, written_login.partition(":"))
            headers["Authorization"] = basic_authorization(f"{user}:{password}")
        try:
            try:
                return await self._request(job, url, headers, scope, proxy, flight)
            except REQUEST_ERRORS as error:
                host = urls.host_of(url)
                if not ("_" in host.partition(".")[0] and is_wrong_host(error)):
                    raise
            # OpenSSL lets no wildcard stand for a label with an underscore, but browsers do.
            name = host.replace("_", "-")
            return await self._request(job, url, headers, scope, proxy, flight, name)
        except REQUEST_ERRORS as error:
            return Response(result_of_error(error, proxy, self.connections.tls))

    def forget(self) -> None:
        """Drop the cookies that sites have set, and the names that were looked up."""
        self.cookies = Cookies(self._credentials)
        self.connections.resolver.forget()

    def given_headers(self, url: str, scope: Scope) -> Mapping[str, str] | None:
        given = self._credentials.headers_for(url)
        return (
            None
            if given is None or scope.is_downgrade(url) or url in scope.read_anonymously
            else given
        )

    async def _request(
        self,
        job: Job,
        url: str,
        headers: dict[str, str],
        scope: Scope,
        proxy: str | None,
        flight: Flight,
        certified_name: str | None = None,
    ) -> Response:
        given, own, exact = self.given_headers(url, scope), scope.owns(url), _verbatim(url)
        given = None if job.anonymous else given
        signed_in = given is not None
        cookies = [headers.get("Cookie", ""), (given or {}).get("Cookie", "")]
        headers = {**headers, **(given or {})}
        if cookie := self.cookies.header_for(url, *cookies, signed_in=signed_in):
            headers["Cookie"] = cookie
        keep_alive = job.attempt.isolation is Isolation.NONE and (
            own or self.connections.has_sockets_to_spare()
        )
        needs_tls = urls.is_secure(url) or urls.is_secure(proxy or "")
        verify = not (self._config.insecure and own)
        tls = self.connections.tls.context(verify) if needs_tls else None
        session = self.connections.session(proxied=bool(proxy), keep_alive=keep_alive)
        auth = self._auth if signed_in and self._credentials.has_auth_for(url) else None
        began = time.monotonic()
        async with (
            asyncio.timeout(self._config.timeout),
            session.request(
                job.attempt.method,
                exact,
                headers=headers,
                data=job.data,
                allow_redirects=False,
                proxy=proxy,
                ssl=tls or True,
                server_hostname=certified_name,
                middlewares=(auth,) if auth else None,
            ) as response,
        ):
            flight.connecting = cast(TimedResponse, response).sent_at - began
            flight.has_headers = True
            if proxy and response.status == 407:
                return Response(Failure(Fault.PROXY_FAILURE, detail="status 407"))
            if new := response.headers.getall("Set-Cookie", []):
                is_a_click = own and job.purpose is Purpose.LINK and not job.is_hop
                kept = without_choices(new, url) if is_a_click else new
                self.cookies.keep(kept, url, signed_in=signed_in)
            return await self._responses.read(job, url, response, own=own)


def _verbatim(url: str) -> URL:
    """yarl would requote a plain string, and drop a bare "?" unless it is part of the path."""
    return URL(urls.origin_of(url), encoded=True).with_path(urls.rest_of(url), encoded=True)
