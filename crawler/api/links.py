"""Listing the links of a page, and the links or pages of a site, without checking them."""

from typing import TYPE_CHECKING

from crawler.api.crawl import crawl_without_checks, without_checks
from crawler.api.extract import as_link
from crawler.api.targets import Targets, read_start
from crawler.config import Config
from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Use
from crawler.errors import UnreadableError
from crawler.fetch.fetcher import SignInError
from crawler.fetch.parse_options import parse_options_for
from crawler.findings.inventory import pages_of
from crawler.findings.occurrences import occurrences_on
from crawler.model import Link, Page
from crawler.parse.pool import TooComplexError
from crawler.rules.addresses import web_address
from crawler.start.base import Start
from crawler.start.live import WebStart, sign_in
from crawler.start.pages import why_unreadable
from crawler.start.resources import resources
from crawler.system.tasks import uninterrupted_cleanup

if TYPE_CHECKING:
    from yarl import URL


async def page_links(url: "str | URL", config: Config | None = None) -> list[Link]:
    """Fetch one page and return its links in document order, checking none."""
    start, config = read_start([web_address(str(url))], without_checks(config))
    return await uninterrupted_cleanup(_page_links(start, config))


async def site_links(target: Targets, config: Config | None = None) -> list[Link]:
    """Crawl a site and return each distinct link once, checking none."""
    return await uninterrupted_cleanup(_site_links(*read_start(target, without_checks(config))))


async def site_pages(target: Targets, config: Config | None = None) -> list[Page]:
    """Crawl a site and return its pages and redirects in the order of their URLs."""
    return await uninterrupted_cleanup(_site_pages(*read_start(target, without_checks(config))))


async def _page_links(start: Start, config: Config) -> list[Link]:
    (typed,) = start.urls
    async with resources(start, config) as (client, _):
        client = client.within((await WebStart(start.urls).typed_site(client)).scope)
        redact = client.credentials.redact
        try:
            await sign_in(typed, client)
        except SignInError as error:
            raise UnreadableError(redact(str(error))) from None
        chain = await client.follow(Job(typed, Need.LINKS, Purpose.START), Use.START)
        page = chain.response.document
        if page is None:
            raise UnreadableError(redact(why_unreadable(typed, chain) or f"could not read {typed}"))
        if page.body is None:
            return []
        try:
            options = parse_options_for(chain.url, page.body.media, client.scope)
            occurrences = await client.parsers.locate(page.body, options, None)
        except TooComplexError:
            raise UnreadableError(f"could not read {typed}: it is too complex") from None
    return [as_link(occurrence, chain.url, redact) for occurrence in occurrences]


async def _site_links(start: Start, config: Config) -> list[Link]:
    links: dict[str, Link] = {}
    async with crawl_without_checks(start, config) as crawled:
        graph, site, client = crawled
        pages = (node for node in graph.nodes if node.searched)
        for page in sorted(pages, key=lambda page: (page.depth > 0, page.url)):
            for occurrence in await occurrences_on(page, None, graph, client):
                if occurrence.url not in links:
                    links[occurrence.url] = as_link(
                        occurrence, page.url, client.redact, site.origin + "/"
                    )
        problems = await crawled.problems()
    if problems:
        raise UnreadableError(problems, list(links.values()))
    return list(links.values())


async def _site_pages(start: Start, config: Config) -> list[Page]:
    async with crawl_without_checks(start, config) as crawled:
        pages = pages_of(crawled.graph, crawled.site, crawled.client.redact)
        problems = await crawled.problems()
    if problems:
        raise UnreadableError(problems, pages=pages)
    return pages
