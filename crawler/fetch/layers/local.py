"""The transport for jobs that need no request."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from crawler.core.jobs import Job, Response, Retry
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.parsing import ResponseParser
from crawler.rules.results import alias

if TYPE_CHECKING:
    from crawler.fetch.cache import Cache


@dataclass
class Local:
    """Answers from an alias, from the transport that is mounted at the URL, or from the cache."""

    client: Fetcher
    parser: ResponseParser
    cache: "Cache | None"

    async def send(self, job: Job) -> Response | Retry:
        scope = self.client.scope
        if location := scope.alias_of(job.url):
            return Response(alias(location))
        if mount := scope.mount_of(job.url):
            return await self.parser.parse(job, await mount.backend.send(job), self.client)
        cached = self.cache.recall(job, scope) if self.cache else None
        if self.cache and cached and not cached.validators:
            return self.cache.use(cached)
        return Retry(job)  # the cached answer expired while the job waited
