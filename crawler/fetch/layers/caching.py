"""The layers that read and write the `--cache` file."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from crawler.core.jobs import Job, Response, Retry, Transport
from crawler.core.scope import Scope

if TYPE_CHECKING:
    from crawler.fetch.cache import Cache


@dataclass
class Storing:
    """Keeps each answer once every other layer has let it stand."""

    inner: Transport
    cache: "Cache"
    scope: Scope

    async def send(self, job: Job) -> Response | Retry:
        outcome = await self.inner.send(job)
        if isinstance(outcome, Response) and not outcome.is_cached:
            self.cache.put(job, outcome, self.scope)
        return outcome


@dataclass
class Revalidating:
    """Asks whether a cached page has changed, and gives the cached one if it has not."""

    inner: Transport
    cache: "Cache"
    scope: Scope

    async def send(self, job: Job) -> Response | Retry:
        cached = self.cache.recall(job, self.scope)
        if cached is None:
            return await self.inner.send(job)
        outcome = await self.inner.send(job._replace(headers={**job.headers, **cached.validators}))
        if isinstance(outcome, Response) and outcome.result.status == 304:
            return self.cache.use(cached)
        return outcome
