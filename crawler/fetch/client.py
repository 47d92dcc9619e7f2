"""The client: which transport answers a job, and the layers that its request passes through."""

import asyncio
import contextlib
import copy
import sys
from collections.abc import Callable, Container, Set
from importlib import import_module
from typing import TYPE_CHECKING, Self

from crawler.core.jobs import Job, Need, Purpose, Response, Retry, Transport
from crawler.core.scope import Scope, Use
from crawler.fetch.hosts import Host, Hosts
from crawler.fetch.layers.caching import Revalidating, Storing
from crawler.fetch.layers.local import Local
from crawler.fetch.layers.network import GivingUp, Network, TakingTurns
from crawler.fetch.layers.outages import OutageCheck
from crawler.fetch.layers.parsing import Parsing
from crawler.fetch.layers.retrying import FollowingBack, Retrying
from crawler.fetch.layers.sign_in_page import SharingSignIn
from crawler.fetch.layers.signed_in import SessionCheck
from crawler.fetch.layers.subdomains import ObeyingRobots
from crawler.fetch.once import Once
from crawler.fetch.other_sites.layers import LookingUp, OtherSites, Probing
from crawler.fetch.parse_options import parse_options_for
from crawler.fetch.parsing import ResponseParser
from crawler.fetch.redirects import Chain, follow
from crawler.fetch.robots import RobotsFile
from crawler.parse.document import Body, Occurrence
from crawler.parse.pool import TooComplexError
from crawler.rules.credentials import Credentials
from crawler.rules.results import media_of

if TYPE_CHECKING:
    from crawler.fetch.cache import Cache
    from crawler.fetch.http.fetcher import HttpFetcher
    from crawler.fetch.session import Session


class Client:
    """Gets the answer to any job, within one scope."""

    def __init__(
        self,
        scope: Scope,
        credentials: Credentials,
        parser: ResponseParser,
        http: Callable[[], "HttpFetcher"],
        cache: "Cache | None",
        workers: int,
    ) -> None:
        self.config, self.scope, self.credentials = scope.config, scope, credentials
        self.parsers, self.cache, self.workers = parser.parsers, cache, workers
        self.hosts = Hosts(self.config)
        self.notes: list[str] = []  # for the user, as soon as they are known
        self.http = http  # made on first use, since importing aiohttp takes a fifth of a second
        self.session: Session | None = None  # set before the crawl, if it is signed in
        self._parser = parser
        self._other_sites = OtherSites(self.config.github_token, parser, self.notes)
        self._robots: Once[RobotsFile] = Once()
        self._stacks: dict[Host, Transport] = {}

    def within(self, scope: Scope) -> Self:
        """A client that shares this one's connections and throttles, and knows more of the site."""
        client = copy.copy(self)
        client.scope, client._stacks = scope, {}
        return client

    def lane_of(self, job: Job) -> Host:
        """In whose queue a job of the crawl waits."""
        host = self._host_of(job)
        return host if host.own else self._other_sites.line_for(job, self.scope) or host

    async def attempt(self, job: Job, lane: Host) -> Response | Retry:
        """Try a job to which the frontier has given its turn."""
        if lane not in self._stacks:
            self._stacks[lane] = self._stack_for(lane, out_of_band=False)
        return await self._stacks[lane].send(job)

    async def fetch(self, job: Job) -> Response:
        """Do a job out of band, that is, without the frontier. It waits for each of its retries."""
        while True:
            outcome = await self._stack_for(self._host_of(job), out_of_band=True).send(job)
            if isinstance(outcome, Response):
                return outcome
            await asyncio.sleep(outcome.delay)
            job = outcome.job

    async def load_http(self) -> None:
        """Import aiohttp in a thread, so that the caller's other tasks go on meanwhile."""
        if "crawler.fetch.http.fetcher" not in sys.modules:
            await asyncio.to_thread(import_module, "crawler.fetch.http.fetcher")

    def expect_no_findings(self) -> None:
        self._parser.expect_no_findings()

    def serve_many_calls(self) -> None:
        """For a client that outlives any one audit. It must be told to `forget` now and then."""
        self.hosts.forgives = True
        if self.cache:
            self.cache.trusts_this_audit = True

    def forget(self, busy: Container[Host]) -> None:
        """Drop what was learnt of hosts, which would otherwise pile up and go stale."""
        self.hosts.forget_all_but(busy)
        self._stacks.clear()
        self._other_sites.forget()
        self.http().forget()
        if self.cache:
            self.cache.finish()

    def _host_of(self, job: Job) -> Host:
        is_cached = self.cache and self.cache.answers_alone(job, self.scope)
        if is_cached or self.scope.is_local(job.url):
            return self.hosts.local
        return self.hosts.of(job.url, own=self.scope.owns(job.url))

    def _stack_for(self, host: Host, *, out_of_band: bool) -> Transport:
        if host is self.hosts.local:
            return Local(self, self._parser, self.cache)
        lookups = self._other_sites.lookups_by_line.get(host)
        stack = LookingUp(lookups, self) if lookups else self._layers_for(host, out_of_band)
        if host.own and self.scope.wildcards and self.config.robots:
            stack = ObeyingRobots(stack, host, self, self._robots)
        return Storing(stack, self.cache, self.scope) if self.cache else stack

    def _layers_for(self, host: Host, out_of_band: bool) -> Transport:
        """The layers of a request, from the network outwards."""
        stack: Transport = Network(self.http, host, self.scope)
        if out_of_band:
            stack = TakingTurns(stack, host)
        if self.cache:
            stack = Revalidating(stack, self.cache, self.scope)
        stack = Retrying(stack, host, self)
        stack = FollowingBack(stack, self)
        stack = Parsing(stack, self._parser, self, None if out_of_band else host)
        if out_of_band:
            # The checks below make such requests themselves, so they would never end.
            return GivingUp(stack, host)
        if not host.own:
            return Probing(GivingUp(stack, host), self._other_sites.probes, self)
        if self.session:
            stack = SessionCheck(stack, self.session, host, self)
        return GivingUp(SharingSignIn(OutageCheck(stack, host, self)), host)

    async def follow(self, job: Job, use: Use) -> Chain:
        """Fetch a job and follow its redirects, as far as the scope allows for this use."""
        return await follow(job, self, use)

    async def download(self, url: str) -> Body | None:
        """A page that the cache answered for, as it is now. None if it cannot be had."""
        if self.config.render:
            return None
        response = await self.fetch(Job(url, Need.BODY, Purpose.SUPPORT))
        media = media_of(response.result)
        if media is None or not media.is_readable:
            return None
        return Body(url, media, response.body, response.headers.get("Content-Type", ""))

    async def locate(self, body: Body, wanted: Set[str] | None) -> list[Occurrence]:
        """Where the `wanted` links stand in a page. None wants them all."""
        with contextlib.suppress(TooComplexError, OSError):  # its findings still name the page
            options = parse_options_for(body.url, body.media, self.scope)
            mount = self.scope.mount_of(body.url)
            return await (mount.backend if mount else self.parsers).locate(body, options, wanted)
        return []

    def redact(self, text: str) -> str:
        """Text as a report may show it."""
        return self.credentials.redact(self.scope.shown(text))

    def cache_for(self, url: str) -> "Cache | None":
        """Files are read afresh each time, so they have none."""
        return None if self.scope.is_local(url) else self.cache
