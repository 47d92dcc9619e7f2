"""One request for a sign-in page, though each link that leads to it adds a query of its own."""

from functools import partial

from crawler.core.jobs import Job, Need, Purpose, Response, Retry
from crawler.core.scope import Scope, Use
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.hosts import Host, waiting_line
from crawler.fetch.once import Once
from crawler.fetch.redirects import Chain, follow_redirects
from crawler.model import Reason
from crawler.rules.landings import is_sign_in
from crawler.rules.results import Redirect, Skipped

_AT_ONCE = 8


class SignInPages:
    """Answers all the links to one sign-in page from a single request."""

    def __init__(self) -> None:
        self._line = waiting_line(_AT_ONCE)
        self._walls: Once[Chain] = Once()

    def forget(self) -> None:
        self._walls = Once()

    def take(self, job: Job, scope: Scope) -> Host | None:
        is_wall = job.is_hop and "?" in job.url and is_sign_in(job.url)
        return self._line if is_wall and job.purpose is Purpose.LINK else None

    async def answer(self, job: Job, client: Fetcher) -> Response | Retry:
        chain = await self._walls.get(job.url.partition("?")[0], partial(_follow, job, client))
        result = chain.response.result
        # A page that sends us on may be signing us in silently, and then its query matters.
        if not isinstance(result, Redirect | Skipped) and result.status not in (404, 410):
            return Response(result)
        first_url, first = chain.steps[0]
        return Response(first.result) if first_url == job.url else job.for_the_page()


async def _follow(job: Job, client: Fetcher) -> Chain:
    """As far as the redirects stay among sign-in pages."""

    def refusal(url: str) -> Reason | None:
        return client.scope.refusal(url, Use.CLICK) if is_sign_in(url) else Reason.EXCLUDED

    first = Job(job.url, Need.STATUS, Purpose.SUPPORT)
    return await follow_redirects(first, client.fetch, refusal)
