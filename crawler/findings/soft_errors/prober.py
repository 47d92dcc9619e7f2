"""The probes of one crawl, and the pages that they are compared with."""

import contextlib
from functools import partial

from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Use
from crawler.core.site import Site
from crawler.fetch import Client
from crawler.fetch.once import Once
from crawler.fetch.probes import probe
from crawler.fetch.redirects import Chain
from crawler.parse.document import Body, ParseOptions
from crawler.parse.pool import TooComplexError
from crawler.rules.media import Media
from crawler.rules.probe_paths import ProbePlace, ending_of
from crawler.rules.soft404 import Look, NotFoundPage

_FOR_THE_LOOK = ParseOptions(with_links=False, with_look=True)
_UTF8 = "text/html; charset=utf-8"


class Prober:
    """Asks in each place once, however many pages there are in doubt."""

    def __init__(self, site: Site, client: Client) -> None:
        self.answers = {place: Chain(steps) for place, steps in site.probes.items()}
        self._client = client
        self._asked: Once[Chain] = Once()

    async def first(self, place: ProbePlace, like: str) -> Chain:
        """`like` is an address there, whose ending the made-up one gets."""
        if place not in self.answers:
            self.answers[place] = await self._ask(place, like, "first")
        return self.answers[place]

    async def second(self, place: ProbePlace, like: str) -> Chain:
        return await self._ask(place, like, "second")

    async def look_of(self, url: str, body: Body | None) -> Look | None:
        """The crawl has kept the `body`, unless the cache answered or the page has no links."""
        if body is None:
            if self._client.scope.refusal(url, Use.CLICK):
                return None
            page = (await self._client.fetch(Job(url, Need.ANCHORS, Purpose.PROBE))).document
            return page.look if page else None
        with contextlib.suppress(TooComplexError, OSError):
            return (await self._client.parsers.scan(body, _FOR_THE_LOOK)).look
        return None

    async def page_sent_with_404(self, place: ProbePlace) -> NotFoundPage | None:
        answer = self.answers[place]
        if answer.response.result.status not in (404, 410) or not answer.response.start:
            return None
        body = Body(answer.url, Media.HTML, answer.response.start.encode(), _UTF8)
        with contextlib.suppress(TooComplexError):
            page = await self._client.parsers.scan(body, _FOR_THE_LOOK._replace(with_gist=True))
            return NotFoundPage(place, page.look, page.meta.gist.length) if page.look else None
        return None

    async def _ask(self, place: ProbePlace, like: str, turn: str) -> Chain:
        ask = partial(probe, place, self._client, Need.ANCHORS, Use.CLICK, ending_of(like))
        return await self._asked.get((place, turn), ask)
