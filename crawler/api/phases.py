"""What every use of the crawl shares: its resources, and its first two phases."""

import contextlib
from collections.abc import AsyncIterator
from importlib.util import find_spec
from typing import NamedTuple

from crawler.config import Config
from crawler.core.graph import LinkGraph
from crawler.core.loop import crawl
from crawler.core.site import Site, Start
from crawler.core.state import CrawlState
from crawler.core.store import PageStore
from crawler.errors import CrawlerError, UsageError
from crawler.fetch import Client, open_client
from crawler.parse.pool import ParserPool
from crawler.rules.media import Media
from crawler.system.tasks import ShieldedExitStack, ungrouped
from crawler.verdict.tally import tally_links


@contextlib.asynccontextmanager
async def resources(
    start: Start, config: Config, processes: int | None = None
) -> AsyncIterator[tuple[Client, PageStore]]:
    if config.pdf and not find_spec("pypdf"):
        raise UsageError("--pdf needs pypdf: install link-crawler's `pdf` extra")
    try:
        async with ShieldedExitStack() as stack:
            parsers = await stack.enter_async_context(contextlib.aclosing(ParserPool(processes)))
            if start.urls:
                await parsers.warm_up(Media.HTML, count=2)
            client = await stack.enter_async_context(
                open_client(config, parsers, start.urls, start.identity)
            )
            yield client, stack.enter_context(contextlib.closing(PageStore()))
    except ExceptionGroup as errors:
        raise ungrouped(errors, CrawlerError) from None


class Crawled(NamedTuple):
    graph: LinkGraph
    site: Site
    client: Client

    def problems(self) -> str:
        tally = tally_links(self.graph, self.site, interrupted=False)
        return self.client.redact("; ".join(tally.problems))


@contextlib.asynccontextmanager
async def crawl_without_checks(start: Start, config: Config) -> AsyncIterator[Crawled]:
    """Read the site's pages, and request no link for its own sake."""
    async with resources(start, config) as (client, store):
        site = await start.open(client)
        state, client = CrawlState(site, store, checks_links=False), site.client(client)
        await crawl(state, client)
        yield Crawled(state.graph, site, client)
