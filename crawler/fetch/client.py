"""One attempt at one job: the cache, the request, and what to do if it fails."""

import asyncio
import contextlib
import copy
from collections.abc import Callable, Mapping, Set
from functools import partial
from typing import TYPE_CHECKING, Self

from crawler import limits, urls
from crawler.core.jobs import GET, Answer, Job, Need, Purpose, Response, Retry
from crawler.core.scope import Scope, Use
from crawler.fetch.hosts import Host, Hosts
from crawler.fetch.other_sites import OtherSites
from crawler.fetch.outage import as_outage, may_be_site_wide
from crawler.fetch.parse_options import parse_options_for
from crawler.fetch.parsing import Reader
from crawler.fetch.redirects import Chain, follow_redirects
from crawler.fetch.retry import next_try
from crawler.fetch.session import Session
from crawler.fetch.throttle.backoff import Health
from crawler.files.folder import Folder
from crawler.files.sources.pages import built_occurrences
from crawler.parse.document import Body, Occurrence
from crawler.parse.pool import TooComplexError
from crawler.rules.credentials import Credentials
from crawler.rules.parameters import without_noise
from crawler.rules.results import (
    Failure,
    Fault,
    Redirect,
    Result,
    alias,
    has_failed,
    media_of,
)

if TYPE_CHECKING:
    from crawler.fetch.cache import Cache
    from crawler.fetch.http.fetcher import HttpFetcher


class Client:
    def __init__(
        self,
        scope: Scope,
        credentials: Credentials,
        reader: Reader,
        http: Callable[[], "HttpFetcher"],
        cache: "Cache | None",
        workers: int,
    ) -> None:
        self.config, self.scope, self.credentials = scope.config, scope, credentials
        self.parsers, self.cache, self.workers = reader.parsers, cache, workers
        self.hosts = Hosts(self.config)
        self.notes: list[str] = []  # for the user, as soon as they are known
        self.http = http  # made on first use, since importing aiohttp takes a fifth of a second
        self._reader = reader
        self._other_sites = OtherSites(self.config.github_token, reader, self.notes)
        self._folders: Mapping[str, Folder] = {}
        self._session: Session | None = None

    def within(
        self,
        scope: Scope,
        folders: Mapping[str, Folder] | None = None,
        session: Session | None = None,
    ) -> Self:
        """A client that shares this one's connections and pace, and knows more of the site."""
        client = copy.copy(self)
        client.scope, client._folders = scope, folders or self._folders
        client._session = session or self._session
        return client

    def redact(self, text: str) -> str:
        """Text as a report may show it."""
        return self.credentials.redact(self.scope.shown(text))

    def cache_for(self, url: str) -> "Cache | None":
        """Files are read afresh each time, so they have none."""
        return None if self.scope.is_local(url) else self.cache

    def host_of(self, job: Job) -> Host:
        """In whose queue a job of the crawl waits."""
        host = self._answerer_of(job)
        return host if host.own else self._other_sites.line_for(job, self.scope) or host

    def _answerer_of(self, job: Job) -> Host:
        is_cached = self.cache and self.cache.answers_alone(job, self.scope)
        if is_cached or self.scope.is_local(job.url):
            return self.hosts.local
        return self.hosts.of(job.url, own=self.scope.owns(job.url))

    async def fetch(self, job: Job) -> Answer:
        """Do a job without the frontier, waiting for the host's pace and for each retry."""
        while True:
            outcome = await self.attempt(job, self._answerer_of(job), aside=True)
            if isinstance(outcome, Answer):
                return outcome
            await asyncio.sleep(outcome.delay)
            job = outcome.job

    async def attempt(self, job: Job, host: Host, *, aside: bool = False) -> Answer | Retry:
        """Make one request, or ask the folder or the cache.

        A job from the frontier has its turn already, and its answer is reviewed. One that is done
        `aside` waits for a turn, and its answer stands, since a review may be what asks for it.
        """
        if not (host.own or aside) and (known := await self._other_sites.answer(job, host, self)):
            return self._stored(job, known)
        if host.refusal:
            return Answer(host.refusal)
        if host is self.hosts.local:
            return await self._answer_locally(job)
        if job.purpose is Purpose.FOLLOW_BACK:
            return await self._follow_back(job._replace(purpose=Purpose.RECHECK))
        sign_ins = self._session.sign_ins if self._session else 0
        cached = self.cache.recall(job, self.scope) if self.cache else None
        async with host.side_turn() if aside else contextlib.nullcontext():
            if host.refusal:  # we gave up while it waited
                return Answer(host.refusal)
            response = await self._send(job, host, cached.validators if cached else {})

        outcome: Answer | Retry
        is_unchanged = cached is not None and response.result.status == 304
        if self.cache and cached and is_unchanged:
            outcome = self.cache.use(cached)
        else:
            frees_its_slot = not aside and self._frees_its_slot(response)
            host.parsing += frees_its_slot
            try:
                outcome = await self._conclude(job, host, response)
            finally:
                host.parsing -= frees_its_slot
        if isinstance(outcome, Answer) and not aside:
            outcome = await self._review(job, host, outcome, sign_ins)
        return outcome if is_unchanged else self._stored(job, outcome)

    async def follow(self, job: Job, use: Use) -> Chain:
        return await follow_redirects(job, self.fetch, partial(self.scope.refusal, use=use))

    async def download(self, url: str) -> Body | None:
        """A page that the cache answered for, as it is now. None if it cannot be had."""
        if self.config.render:
            return None
        result, _, content, headers, _ = await self.fetch(Job(url, Need.BODY, Purpose.SUPPORT))
        media = media_of(result)
        if media is None or not media.is_readable:
            return None
        return Body(url, media, content, headers.get("Content-Type", ""))

    async def locate(self, body: Body, wanted: Set[str] | None) -> list[Occurrence]:
        with contextlib.suppress(TooComplexError, OSError):  # its findings still name the page
            options = parse_options_for(body.url, body.media, self.scope)
            found = await self.parsers.locate(body, options, wanted)
            built = self.scope.built_page(body.url)
            return built_occurrences(found, body.url, options, wanted, built) if built else found
        return []

    def _stored(self, job: Job, outcome: Answer | Retry) -> Answer | Retry:
        if self.cache and isinstance(outcome, Answer):
            self.cache.put(job, outcome, self.scope)
        return outcome

    def _is_accepted(self, job: Job, result: Result) -> bool:
        return not result.works and result.status in self.config.accepted_at(job.url)

    async def _answer_locally(self, job: Job) -> Answer | Retry:
        if location := self.scope.alias_of(job.url):
            return Answer(alias(location))
        if mount := self.scope.mount_of(job.url):
            response = self._folders[mount.url].fetch(job, pdf=self.config.pdf)
            return await self._reader.read(job, response, self)
        cached = self.cache.recall(job, self.scope) if self.cache else None
        if self.cache and cached and not cached.validators:
            return self.cache.use(cached)
        return Retry(job)  # it expired while it waited

    async def _send(self, job: Job, host: Host, validators: Mapping[str, str]) -> Response:
        if job.attempt.method == "HEAD" and not host.answers_head:
            job = job._replace(attempt=GET)
        http = self.http()
        send = partial(http.fetch, job, self.scope, validators)
        flight, response = await host.request(job, send, http.connections.hang_up)
        if not host.own:
            response = response._replace(result=host.interpret(job.url, response.result))
        if not self._is_accepted(job, response.result):
            host.learn(job, flight, response.result)
        return response

    def _frees_its_slot(self, response: Response) -> bool:
        """A large or rendered page keeps its host's slot until it is parsed, to bound memory."""
        content = response.content
        return isinstance(content, bytes) and len(content) < limits.MB and not self.config.render

    async def _conclude(self, job: Job, host: Host, response: Response) -> Answer | Retry:
        result = response.result
        if self._adds_a_session_id(job, result):
            return await self._follow_back(job._replace(purpose=Purpose.SUPPORT))
        if not has_failed(result) or self._is_accepted(job, result):
            return await self._reader.read(job, response, self)
        retries = 0 if job.known else self.config.retries
        if host.pace.health is not Health.WELL:
            if job.purpose is Purpose.OUTAGE_CHECK:
                retries = 0  # the host has had its retries
            else:
                await self._give_up_if_hopeless(job, host, result)
        retry = next_try(job, result, own=host.own, retries=retries, retries_help=host.retries_help)
        return retry or await self._reader.read(job, response, self)

    async def _review(self, job: Job, host: Host, answer: Answer, sign_ins: int) -> Answer | Retry:
        """Before one URL is blamed, see whether the whole site is failing or has signed us out."""
        if (
            self._session
            and self.scope.owns(job.url)
            and job.url not in self.scope.read_anonymously
        ):
            outcome = await self._session.review(job, host, answer, sign_ins, self)
            if outcome is not answer:
                return outcome
        result = answer.result
        is_accepted = self._is_accepted(job, result)
        if not host.own:
            return answer if is_accepted else await self._other_sites.review(job, answer, self)
        if may_be_site_wide(result) and not is_accepted and self._home_of(job):
            host.refusal = host.refusal or await self._outage(job, host)
            if result.status == 403 and host.bans.are_proved:
                answer = Answer(Failure(Fault.BANNED, result.status))
            return Answer(host.refusal) if host.refusal else answer
        return answer

    async def _give_up_if_hopeless(self, job: Job, host: Host, result: Result) -> None:
        outage = await self._outage(job, host) if self._home_of(job) else as_outage(result)
        if outage is None:
            host.pace.stop_slowing_down()
        elif host.pace.health is Health.HOPELESS:
            host.refusal = host.refusal or outage

    async def _outage(self, job: Job, host: Host) -> Result | None:
        """What to say of every page if the start page is failing too, or None if it is not."""
        check = Job(self._home_of(job), Need.STATUS, Purpose.OUTAGE_CHECK)
        result = (await host.home_check.run(partial(self.fetch, check))).result
        return as_outage(result) if has_failed(result) else None

    def _home_of(self, job: Job) -> str:
        return self.scope.homes.get(urls.site_of(job.url), "")

    def _adds_a_session_id(self, job: Job, result: Result) -> bool:
        """Whether a link redirects to itself but for parameters that we leave out."""
        return (
            isinstance(result, Redirect)
            and job.purpose in (Purpose.LINK, Purpose.RECHECK)
            and result.location != job.url
            and self._without_noise(result.location) == job.url
        )

    async def _follow_back(self, job: Job) -> Answer:
        """Follow redirects at once, and give the last answer from the job's own URL."""
        chain = await self.follow(job._replace(attempt=GET), Use.CLICK)
        return [answer for url, answer in chain.steps if self._without_noise(url) == job.url][-1]

    def _without_noise(self, url: str) -> str:
        return without_noise(url, tuple(self.config.ignore_param))
