"""The worker pool. One job is one request: a retry or a redirect is a new job."""

import asyncio
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

from crawler import urls
from crawler.config import Config
from crawler.engine.frontier import Frontier, Host
from crawler.engine.pace import Pace
from crawler.engine.reader import Reader
from crawler.engine.watch import Watch, give_up, may_be_site_wide
from crawler.jobs import Answer, Fetcher, Job, Need, Observation
from crawler.rules.retry import is_lasting, is_no_answer_to_head, next_try
from crawler.rules.scope import Scope

if TYPE_CHECKING:
    from crawler.store.cache import Cache, Memory

_OWN_HOST_START = 8
_OTHER_HOST_MOST = 4
_LOCAL_JOBS = 64  # enough to keep every parser busy


class Workers:
    def __init__(
        self,
        config: Config,
        scope: Scope,
        reader: Reader,
        *,
        web: Fetcher,
        folder: Fetcher | None,
        cache: "Cache | None",
    ) -> None:
        self.frontier = Frontier()
        self.watch = Watch(self.frontier)
        self._config = config
        self._accepted = config.accepted_statuses
        self._scope = scope
        self._reader = reader
        self._web, self._folder, self._cache = web, folder, cache
        self._hosts: dict[tuple[str, bool], Host] = {}
        self._local = Host(Pace(_LOCAL_JOBS, _LOCAL_JOBS))  # for jobs that need no network

    def submit(self, job: Job) -> None:
        memory = self._recall(job)
        is_local = self._scope.is_local(job.url) or (memory and not memory.validators)
        self.frontier.add(self._local if is_local else self.host_of(job.url), job)

    async def ask(
        self, url: str, need: Need, *, firsthand: bool = False, probe: bool = False
    ) -> Answer:
        """Submit a job and wait for its answer. Workers never call this."""
        answered: asyncio.Future[Answer] = asyncio.get_running_loop().create_future()

        def reply(_: Job, answer: Answer) -> None:
            if not answered.done():
                answered.set_result(answer)

        self.submit(Job(url, need, reply, words=True, firsthand=firsthand, probe=probe))
        return await answered

    async def take_turn(self, url: str) -> None:
        """Wait as the host's pace demands, for a request that a browser tab makes."""
        pace = self.host_of(url).pace
        while (wait := pace.wait()) > 0:
            await asyncio.sleep(wait)
        pace.start()

    def host_of(self, url: str) -> Host:
        own = self._scope.owns(url)
        key = urls.site_of(url), own
        if key not in self._hosts:
            config = self._config
            most = min(config.host_concurrency, config.concurrency if own else _OTHER_HOST_MOST)
            interval = 1 / config.rate if config.rate else 0
            self._hosts[key] = Host(Pace(min(most, _OWN_HOST_START), most, interval))
        return self._hosts[key]

    async def work(self) -> None:
        """One worker. It runs until it is cancelled."""
        while True:
            host, job, started = await self.frontier.take()
            if host.refusal:
                job.reply(job, Answer(host.refusal))
            elif host is self._local:
                await self._answer_locally(job)
            else:
                await self._request(host, job, started)
            # The host's slot is held through parsing, which bounds the bodies in memory.
            self.frontier.release(host)
            self.frontier.finish()
            if host.refusal or host is self._local:
                await asyncio.sleep(0)  # such a job may not have yielded at all

    async def _answer_locally(self, job: Job) -> None:
        if previewed := self._scope.previewed(job.url):
            job.reply(job, Answer(Observation(302, location=previewed, alias=True)))
        elif self._folder and self._scope.is_mounted(job.url):
            response = await self._folder.fetch(job, {})
            job.reply(job, await self._reader.read(job, response, urls.site_of(job.url)))
        elif self._cache and (memory := self._recall(job)):
            job.reply(job, self._cache.use(memory))
        else:  # it expired while it waited
            self.submit(job)

    async def _request(self, host: Host, job: Job, started: float) -> None:
        job.head &= not host.shuns_head
        memory = self._recall(job)
        own_site = urls.site_of(job.url) if self._scope.owns(job.url) else None
        headers = memory.validators if memory else {}
        if not own_site and len(host.jobs) < host.pace.limit:
            headers = {"Connection": "close"}  # or a thousand hosts would leave a thousand sockets
        response = await self._web.fetch(job, headers)
        seen = response.observation
        host.shuns_head |= job.head and is_no_answer_to_head(seen)
        home = self._scope.homes.get(own_site or "")
        made_up = job.probe and job.words  # so any failure is the expected one
        accepted = seen.status in self._accepted or (made_up and seen.status != 429)
        if not accepted:
            host.pace.record(started, seen)
        if host.pace.hopeless and not host.refusal and seen.failed:
            if home:
                self.watch.ask(host, home)
            else:
                give_up(host, seen)

        if self._cache and memory and seen.status == 304:
            self._settle(job, self._cache.use(memory), memory.validators)
        elif not seen.failed or accepted:
            answer = await self._reader.read(job, response, own_site)
            self._settle(job, answer, response.validators)
        elif retry := next_try(job, seen, own=bool(own_site), retries=self._config.retries):
            self.frontier.add(host, retry[0], first=not seen.throttled, delay=retry[1])
        elif home and may_be_site_wide(seen) and not job.probe:
            self.watch.doubt(host, home, partial(self._resolve_doubt, job, seen))
        else:
            self._settle(job, Answer(seen), {})

    def _resolve_doubt(self, job: Job, seen: Observation, instead: Observation | None) -> None:
        self._settle(job, Answer(instead or seen), {})

    def _settle(self, job: Job, answer: Answer, validators: Mapping[str, str]) -> None:
        is_link = job.need is not Need.BYTES and not job.probe
        if self._cache and is_link and is_lasting(answer.observation):
            self._cache.put(job, answer, validators)
        job.reply(job, answer)

    def _recall(self, job: Job) -> "Memory | None":
        if not self._cache or job.firsthand or job.probe or job.need is Need.BYTES:
            return None
        # A page that scripts build can change while its HTML does not.
        conditional = not self._config.render
        return self._cache.recall(job, own=self._scope.owns(job.url), conditional=conditional)
