"""The layer for a subdomain that `--scope` takes in, and that only a link has made known."""

from dataclasses import dataclass
from functools import partial

from crawler.core.jobs import Job, Purpose, Response, Retry, Transport
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.hosts import Host
from crawler.fetch.once import Once
from crawler.fetch.robots import RobotsFile, fetch_robots
from crawler.model import Reason
from crawler.rules.results import Failure, Fault, Skipped


@dataclass
class ObeyingRobots:
    """Reads the host's robots.txt before anything else. For other hosts the start does that."""

    inner: Transport
    host: Host
    client: Fetcher
    files: Once[RobotsFile]  # by host

    async def send(self, job: Job) -> Response | Retry:
        scope = self.client.scope
        if job.purpose is not Purpose.SUPPORT and scope.is_by_wildcard(job.url):
            read = partial(fetch_robots, self.client, job.url, self.host)
            file = await self.files.get(self.host, read)
            if file.has_failed:
                return Response(Failure(Fault.NO_ROBOTS))
            if file.rules and not file.rules.allows(job.url):
                return Response(Skipped(Reason.ROBOTS))
        return await self.inner.send(job)
