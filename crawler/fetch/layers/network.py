"""The innermost layers: waiting for a turn, and the request itself."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from crawler import urls
from crawler.core.jobs import GET, Job, Response, Retry, Transport
from crawler.core.scope import Scope
from crawler.fetch.hosts import Host
from crawler.fetch.retry import is_accepted
from crawler.rules.results import Result, in_words
from crawler.system import log

if TYPE_CHECKING:
    from crawler.fetch.http.fetcher import HttpFetcher

_LOGGED_PAUSE = 0.1  # seconds


@dataclass
class Network:
    """Makes the request under the eye of the host's throttle, which learns from the answer."""

    http: Callable[[], "HttpFetcher"]
    host: Host
    scope: Scope

    async def send(self, job: Job) -> Response:
        host, http = self.host, self.http()
        if job.attempt.method == "HEAD" and not host.answers_head:
            job = job._replace(attempt=GET)
        request = partial(http.fetch, job, self.scope)
        host.awaited.append(job.url)
        try:
            flight, response = await host.throttle.timed(job.url, request, http.connections.hang_up)
        finally:
            host.awaited.remove(job.url)
        if not host.own:
            response = response._replace(result=host.interpret(job.url, response.result))
        waited = host.throttle.imposed_wait() if log.is_on() else 0
        if not is_accepted(job, response.result, self.scope.config):
            host.learn(job, flight, response.result)
        if log.is_on():
            self._log(job, response.result, time.monotonic() - flight.started, waited)
        return response

    def _log(self, job: Job, result: Result, seconds: float, earlier_wait: float) -> None:
        url = job.spelling or job.url
        log.debug("%s %s: %s in %.0f ms", job.attempt.method, url, in_words(result), 1000 * seconds)
        if (wait := self.host.throttle.imposed_wait()) > earlier_wait + _LOGGED_PAUSE:
            log.debug("pause for %.1f s, since %s is under strain", wait, urls.site_of(url))


@dataclass
class TakingTurns:
    """Makes a request that is out of band wait for its host, as the frontier does for the rest."""

    inner: Transport
    host: Host

    async def send(self, job: Job) -> Response | Retry:
        async with self.host.turn_out_of_band():
            if self.host.refusal:  # we gave up while it waited
                return Response(self.host.refusal)
            return await self.inner.send(job)


@dataclass
class GivingUp:
    """Answers for a host that we have given up on, with no request."""

    inner: Transport
    host: Host

    async def send(self, job: Job) -> Response | Retry:
        if self.host.refusal:
            log.debug("skip %s: we have given up on its host", job.url)
            return Response(job.known or self.host.refusal)
        return await self.inner.send(job)
