"""Making a client, and closing all that it opened."""

import contextlib
import sys
from collections.abc import AsyncIterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from crawler.config import Config
from crawler.core.scope import Scope
from crawler.fetch.client import Client
from crawler.fetch.parsing import ResponseParser, Scan
from crawler.parse.pool import ParserPool
from crawler.rules.actions import ActionRule
from crawler.rules.credentials import Credentials
from crawler.system import log

if TYPE_CHECKING:
    from crawler.fetch.http.fetcher import HttpFetcher

_OTHER_FILES = 64  # that a process needs open beside its sockets


@contextlib.asynccontextmanager
async def open_client(
    config: Config,
    parsers: ParserPool,
    start_urls: Sequence[str],
    names: Sequence[str],
    scan_markdown: Scan | None = None,
    keeps_pages: bool = False,
) -> AsyncIterator[Client]:
    """`start_urls` get the user's credentials, and `names` say to a cache what is audited."""
    credentials = Credentials(start_urls, config)
    log.hide_with(credentials.redact)
    rule = ActionRule.for_start([*start_urls, *config.scope], config.safe_param)
    actions = rule if credentials.signed_in else None
    scope = Scope(config, actions, signed_in_elsewhere=credentials.signed_in_elsewhere)
    # Half of the sockets are for requests in flight, and half may be kept alive between them.
    sockets = max(2, (_open_files_allowed() - _OTHER_FILES) // 2)
    async with contextlib.AsyncExitStack() as stack:

        @cache
        def http() -> "HttpFetcher":
            from crawler.fetch.http.fetcher import HttpFetcher

            fetcher = HttpFetcher(config, credentials, sockets)
            stack.push_async_callback(fetcher.connections.close)
            return fetcher

        if config.ca_file:
            http()  # a bad file is refused before the first request
        answers = browser = None
        if config.cache:
            from crawler.fetch.cache import open_cache

            answers = await stack.enter_async_context(open_cache(config, credentials, names))
            answers.must_read_pages = keeps_pages
        if config.render:
            from crawler.fetch.browser.render import open_browser

            browser = await stack.enter_async_context(open_browser(config, http))
        parser = ResponseParser(parsers, browser, answers is not None, scan_markdown, keeps_pages)
        yield Client(scope, credentials, parser, http, answers, min(config.concurrency, sockets))


def _open_files_allowed() -> int:
    if sys.platform == "win32":
        return 512  # as many as its `select` takes
    import resource

    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    return min(limit, 1 << 16) if limit > 0 else 1 << 16
