"""What every crawl needs, opened together and closed together."""

import contextlib
from collections.abc import AsyncIterator
from importlib.util import find_spec

from crawler.config import Config
from crawler.core.store import PageStore
from crawler.errors import CrawlerError, UsageError
from crawler.fetch import Client, open_client
from crawler.fetch.parsing import Scan
from crawler.parse.pool import HTML_READER, ParserPool
from crawler.start.base import Start
from crawler.system.callbacks import raising_users_errors
from crawler.system.tasks import ShieldedExitStack, ungrouped


@contextlib.asynccontextmanager
async def resources(
    start: Start,
    config: Config,
    processes: int | None = None,
    scan_markdown: Scan | None = None,
    *,
    keeps_pages: bool = False,
) -> AsyncIterator[tuple[Client, PageStore]]:
    if config.pdf and not find_spec("pypdf"):
        raise UsageError("--pdf needs pypdf: install link-crawler's `pdf` extra")
    with raising_users_errors():
        try:
            async with ShieldedExitStack() as stack:
                parsers = await stack.enter_async_context(
                    contextlib.aclosing(ParserPool(processes))
                )
                if start.urls:
                    await parsers.warm_up(HTML_READER, count=2)
                client = await stack.enter_async_context(
                    open_client(
                        config, parsers, start.urls, start.identity, scan_markdown, keeps_pages
                    )
                )
                yield client, stack.enter_context(contextlib.closing(PageStore()))
        except ExceptionGroup as errors:
            raise ungrouped(errors, CrawlerError) from None
