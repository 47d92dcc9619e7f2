"""Following redirects, for a caller that waits for the end of the chain.

The crawl does not wait: there each hop is a new job. Both ask `Scope.refusal` about every hop.
"""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from crawler import limits, urls
from crawler.core.jobs import GET, Job, Response
from crawler.core.scope import Use
from crawler.fetch.fetcher import Fetcher
from crawler.model import Reason
from crawler.rules.chains import Hop
from crawler.rules.results import Redirect, Skipped

_VISITS = 3  # to one URL, which may answer differently once we hold its cookies


class Chain(NamedTuple):
    """Each URL that was met, with its answer."""

    steps: list[tuple[str, Response]]

    @property
    def url(self) -> str:
        return self.steps[-1][0]

    @property
    def response(self) -> Response:
        return self.steps[-1][1]

    def hops(self) -> list[Hop]:
        return [Hop(url, answer.result, own=True) for url, answer in self.steps]


async def follow(job: Job, client: Fetcher, use: Use) -> Chain:
    """Fetch `job`, and follow its redirects as far as the scope allows for this use."""
    return await follow_redirects(job, client.fetch, partial(client.scope.refusal, use=use))


async def follow_redirects(
    job: Job,
    fetch: Callable[[Job], Awaitable[Response]],
    refusal: Callable[[str], Reason | None],
) -> Chain:
    """Fetch `job`, and go on to its end, a loop, or a hop that `refusal` has a reason against."""
    steps: list[tuple[str, Response]] = []
    while True:
        answer = await fetch(job)
        steps.append((job.url, answer))
        result = answer.result
        if not isinstance(result, Redirect):
            return Chain(steps)
        url = urls.without_fragment(result.location)
        if len(steps) > limits.REDIRECTS or sum(url == step[0] for step in steps) >= _VISITS:
            return Chain(steps)
        if reason := refusal(url) if urls.is_web(url) else Reason.SCHEME:
            return Chain([*steps, (url, Response(Skipped(reason)))])
        job = _next_hop(job, result.status, url)


def _next_hop(job: Job, status: int, url: str) -> Job:
    if urls.origin_of(url) != urls.origin_of(job.url):
        private = ("Authorization", "Cookie")
        job = job._replace(headers={k: v for k, v in job.headers.items() if k not in private})
    if status in (307, 308):
        return job._replace(url=url, spelling="")
    headers = {name: value for name, value in job.headers.items() if name != "Content-Type"}
    return job._replace(url=url, spelling="", attempt=GET, data=None, headers=headers)
