"""The layers that ask again: after a failure, or along a redirect that leads back."""

from dataclasses import dataclass

from crawler.core.jobs import GET, Job, Purpose, Response, Retry, Transport
from crawler.core.scope import Use
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.hosts import Host
from crawler.fetch.layers.outages import give_up_if_hopeless
from crawler.fetch.redirects import follow
from crawler.fetch.retry import is_accepted, next_try
from crawler.fetch.throttle.backoff import Health
from crawler.rules.parameters import without_noise
from crawler.rules.results import Redirect, Result, has_failed, in_words
from crawler.system import log


@dataclass
class Retrying:
    """Turns a failure that may pass into a `Retry`, which the caller waits for."""

    inner: Transport
    host: Host
    client: Fetcher

    async def send(self, job: Job) -> Response | Retry:
        outcome = await self.inner.send(job)
        if isinstance(outcome, Retry) or not has_failed(outcome.result):
            return outcome
        host, result, config = self.host, outcome.result, self.client.scope.config
        if result is host.refusal or is_accepted(job, result, config):
            return outcome
        retries = 0 if job.known else config.retries
        if host.throttle.health is not Health.WELL:
            if job.purpose is Purpose.OUTAGE_CHECK:
                retries = 0  # the host has had its retries
            else:
                await give_up_if_hopeless(job, result, host, self.client)
        retry = next_try(job, result, own=host.own, retries=retries, retries_help=host.retries_help)
        if retry:
            log.debug("retry %s in %.1f s, after %s", job.url, retry.delay, in_words(result))
        return retry or outcome


@dataclass
class FollowingBack:
    """Follows at once the redirects that only set a cookie or add a session id, and then return."""

    inner: Transport
    client: Fetcher

    async def send(self, job: Job) -> Response | Retry:
        if job.purpose is Purpose.FOLLOW_BACK:
            return await self._follow_back(job._replace(purpose=Purpose.SECOND_TRY))
        outcome = await self.inner.send(job)
        if isinstance(outcome, Response) and self._adds_a_session_id(job, outcome.result):
            return await self._follow_back(job._replace(purpose=Purpose.SUPPORT))
        return outcome

    def _adds_a_session_id(self, job: Job, result: Result) -> bool:
        """Whether a link redirects to itself but for parameters that we leave out."""
        return (
            isinstance(result, Redirect)
            and job.purpose in (Purpose.LINK, Purpose.SECOND_TRY)
            and result.location != job.url
            and self._without_noise(result.location) == job.url
        )

    async def _follow_back(self, job: Job) -> Response:
        """The last answer that the job's own URL gives along its redirects."""
        chain = await follow(job._replace(attempt=GET), self.client, Use.CLICK)
        return [each for url, each in chain.steps if self._without_noise(url) == job.url][-1]

    def _without_noise(self, url: str) -> str:
        return without_noise(url, tuple(self.client.scope.config.ignore_param))
