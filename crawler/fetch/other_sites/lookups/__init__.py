"""Asking about a link somewhere else than at its URL. What they cannot tell is left to the page."""

from typing import Protocol

from crawler.core.jobs import Job, Response, Retry
from crawler.core.scope import Scope
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.hosts import Host


class Lookups(Protocol):
    """One way to ask about links without requesting their pages."""

    def take(self, job: Job, scope: Scope) -> Host | None:
        """The line in which a job waits for its look-up. None if there is no such look-up."""

    async def answer(self, job: Job, client: Fetcher) -> Response | Retry:
        """Or `job.for_the_page()`."""

    def forget(self) -> None:
        """Drop the answers so far, which may no longer hold."""
