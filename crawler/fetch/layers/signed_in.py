"""The layer that keeps an audit signed in."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from crawler.core.jobs import Job, Response, Retry, Transport
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.hosts import Host

if TYPE_CHECKING:
    from crawler.fetch.session import Session


@dataclass
class SessionCheck:
    """Lets an answer stand only if it was not given because the session had ended."""

    inner: Transport
    session: "Session"
    host: Host
    client: Fetcher

    async def send(self, job: Job) -> Response | Retry:
        sign_ins = self.session.sign_ins
        outcome = await self.inner.send(job)
        if isinstance(outcome, Retry) or job.url in self.client.scope.read_anonymously:
            return outcome
        return await self.session.review(job, self.host, outcome, sign_ins, self.client)
