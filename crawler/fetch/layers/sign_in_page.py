"""Asking for a site's sign-in page once, and not for each page that leads there.

Each protected page sends us to an address of its own, such as `/login?next=/staff`. Sites limit the
requests for that page, and would lock the auditor's own people out.
"""

import asyncio
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field

from crawler.core.jobs import Job, Purpose, Response, Retry, Transport
from crawler.rules.landings import is_sign_in, without_ways_back


@dataclass
class SharingSignIn:
    """Only a page that works is shared, since a redirect may lead each visitor back."""

    inner: Transport
    _locks: defaultdict[Hashable, asyncio.Lock] = field(
        default_factory=lambda: defaultdict(asyncio.Lock)
    )
    _pages: dict[Hashable, Response] = field(default_factory=dict)

    async def send(self, job: Job) -> Response | Retry:
        if "?" not in job.url or job.purpose is not Purpose.LINK or not is_sign_in(job.url):
            return await self.inner.send(job)
        key = without_ways_back(job.url), job.need
        async with self._locks[key]:
            outcome = self._pages.get(key) or await self.inner.send(job)
            if isinstance(outcome, Response) and outcome.result.works:
                self._pages[key] = outcome
            return outcome
