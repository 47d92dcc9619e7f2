"""From a response to an answer: rendering if asked for, then parsing."""

from typing import TYPE_CHECKING

from crawler.document import Markup
from crawler.jobs import Answer, Fault, Job, Media, Need, Response
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.rules.soft404 import Apology

if TYPE_CHECKING:
    from crawler.fetch.browser import Browser


class Reader:
    def __init__(self, parsers: ParserPool) -> None:
        self.browser: Browser | None = None
        self.apologies: dict[str, Apology] = {}  # by site
        self._parsers = parsers

    async def read(self, job: Job, response: Response, own_site: str | None) -> Answer:
        if self.browser and own_site and _is_page(job, response):
            response = await self.browser.render(job.url, response)
        seen, body = response.observation, response.body
        if body is None:
            return Answer(seen)
        if job.need is Need.BYTES:
            return Answer(seen, body=body if isinstance(body, bytes) else b"")
        markup = Markup(job.url, body, response.content_type, response.rendered)
        try:
            document = await self._parsers.scan(
                markup,
                links=job.need is Need.LINKS,
                words=job.words,
                apology=self.apologies.get(own_site or ""),
            )
        except TooComplexError:
            return Answer(seen._replace(fault=Fault.TOO_COMPLEX))
        except OSError:
            return Answer(seen._replace(fault=Fault.UNREADABLE_FILE))
        if document is None:
            return Answer(seen._replace(fault=Fault.SOFT_404))
        keep = document.links and document.places is None
        return Answer(seen, document._replace(markup=markup) if keep else document)


def _is_page(job: Job, response: Response) -> bool:
    is_html = response.observation.media is Media.HTML
    return is_html and response.body is not None and job.need is not Need.BYTES
