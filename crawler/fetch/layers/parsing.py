"""The layer that turns a body into a document."""

from dataclasses import dataclass

from crawler import limits
from crawler.core.jobs import Job, Response, Retry, Transport
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.hosts import Host
from crawler.fetch.parsing import ResponseParser


@dataclass
class Parsing:
    """Parses what was read. With a `host`, its next request may start meanwhile."""

    inner: Transport
    parser: ResponseParser
    client: Fetcher
    host: Host | None

    async def send(self, job: Job) -> Response | Retry:
        outcome = await self.inner.send(job)
        if isinstance(outcome, Retry):
            return outcome
        if self.host is None or not self._is_light(outcome):
            return await self.parser.parse(job, outcome, self.client)
        self.host.parsing += 1
        try:
            return await self.parser.parse(job, outcome, self.client)
        finally:
            self.host.parsing -= 1

    def _is_light(self, response: Response) -> bool:
        """A large or rendered page keeps its host's slot until it is parsed, to bound memory."""
        is_small = isinstance(response.content, bytes) and len(response.content) < limits.MB
        return is_small and not self.client.scope.config.render
