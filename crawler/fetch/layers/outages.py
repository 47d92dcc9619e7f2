"""Telling a fault of one page from a fault of the whole site, by asking for its start page."""

from dataclasses import dataclass
from functools import partial

from crawler import urls
from crawler.core.jobs import Attempt, Job, Need, Purpose, Response, Retry, Transport
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.hosts import Host
from crawler.fetch.retry import as_outage, is_accepted, may_be_site_wide
from crawler.fetch.throttle.backoff import Health
from crawler.rules.actions import is_a_refused_command
from crawler.rules.results import Failure, Fault, Result, has_failed


@dataclass
class OutageCheck:
    """Lets a page of the audited site take the blame only if the start page still works."""

    inner: Transport
    host: Host
    client: Fetcher

    async def send(self, job: Job) -> Response | Retry:
        outcome = await self.inner.send(job)
        if isinstance(outcome, Retry) or not may_be_site_wide(outcome.result):
            return outcome
        host, result, client = self.host, outcome.result, self.client
        if is_accepted(job, result, client.scope.config) or not _home_of(job, client):
            return outcome
        if is_a_refused_command(job.url, result.status):
            return outcome
        if not host.refusal:
            host.give_up(await _outage(job, host, client))
        if host.refusal:
            return Response(host.refusal)
        if result.status != 403:
            return outcome
        if not host.throttle.bans_us and await self._is_allowed_now(job):
            return Retry(job)
        if not host.throttle.bans_us and await self._refuses_what_it_allowed():
            host.throttle.note_a_ban()
        return Response(Failure(Fault.BANNED, result.status)) if host.throttle.bans_us else outcome

    async def _is_allowed_now(self, job: Job) -> bool:
        """A ban may have ended just before the start page was asked for."""
        last_try = Attempt("GET", number=self.client.scope.config.retries + 1)
        again = Job(job.url, Need.STATUS, Purpose.SUPPORT, last_try, job.headers)
        if has_failed((await self.client.fetch(again)).result):
            return False
        self.host.throttle.note_a_ban()
        return True

    async def _refuses_what_it_allowed(self) -> bool:
        """A cache in front of the firewall may go on answering for the start page."""
        url = self.host.throttle.next_control()
        if not url:
            return False
        ask = partial(self.client.fetch, Job(url, Need.STATUS, Purpose.SUPPORT))
        return (await self.host.ban_check.run(ask)).result.status == 403


async def give_up_if_hopeless(job: Job, result: Result, host: Host, client: Fetcher) -> None:
    """For a host that keeps failing: give up on it, unless its start page shows that it is well."""
    outage = await _outage(job, host, client) if _home_of(job, client) else as_outage(result)
    if outage is None:
        host.throttle.stop_slowing_down()
    elif host.throttle.health is Health.HOPELESS:
        host.give_up(outage)


async def _outage(job: Job, host: Host, client: Fetcher) -> Result | None:
    """What to say of every page if the start page is failing too, or None if it is not."""
    check = Job(_home_of(job, client), Need.STATUS, Purpose.OUTAGE_CHECK)
    result = (await host.home_check.run(partial(client.fetch, check))).result
    return as_outage(result) if has_failed(result) else None


def _home_of(job: Job, client: Fetcher) -> str:
    return client.scope.homes.get(urls.site_of(job.url), "")
