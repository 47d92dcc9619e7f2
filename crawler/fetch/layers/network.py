"""The innermost layers: waiting for a turn, and the request itself."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from crawler.core.jobs import GET, Job, Response, Retry, Transport
from crawler.core.scope import Scope
from crawler.fetch.hosts import Host
from crawler.fetch.retry import is_accepted

if TYPE_CHECKING:
    from crawler.fetch.http.fetcher import HttpFetcher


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
        flight, response = await host.throttle.timed(job.url, request, http.connections.hang_up)
        if not host.own:
            response = response._replace(result=host.interpret(job.url, response.result))
        if not is_accepted(job, response.result, self.scope.config):
            host.learn(job, flight, response.result)
        return response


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
            return Response(job.known or self.host.refusal)
        return await self.inner.send(job)
