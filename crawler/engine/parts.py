"""Wiring: the parts of one audit, and their lifetimes."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from crawler import urls
from crawler.config import Config
from crawler.document import ParseOptions
from crawler.engine.ledger import Ledger
from crawler.engine.reader import Reader
from crawler.engine.workers import Workers
from crawler.errors import UsageError
from crawler.fetch.folder import FolderFetcher
from crawler.fetch.web import Web
from crawler.options import dashed
from crawler.parse.pool import ParserPool
from crawler.rules.credentials import Credentials
from crawler.rules.scope import Scope
from crawler.rules.targets import Targets
from crawler.store.pages import PageStore

if TYPE_CHECKING:
    from crawler.store.cache import Cache

# A resumed audit must cover the same ground, and cached answers must have been got in the same way.
_GROUND = (
    *("scope", "exclude", "include", "ignore_selector", "external", "fragments", "robots"),
    *("sitemap", "max_depth", "max_pages", "base_url", "clean_urls", "render"),
)
_MANNER = ("user_agent", "insecure", "allow_private", "ca_file")


@dataclass(frozen=True)
class Parts:
    config: Config
    targets: Targets
    credentials: Credentials
    scope: Scope
    parsers: ParserPool
    reader: Reader
    web: Web
    folder: FolderFetcher | None
    cache: "Cache | None"
    store: PageStore
    workers: Workers
    ledger: Ledger


@asynccontextmanager
async def open_parts(
    targets: Targets, config: Config, *, listing: bool = False
) -> AsyncIterator[Parts]:
    """With `listing`, every link is located and none is checked."""
    credentials = Credentials(targets.urls, config)
    if (config.header or config.cookie) and not targets.urls and not targets.path:
        raise UsageError("headers and cookies go only to an audited site, and check() has none")
    scope = Scope(config, signed_in=bool(credentials))
    async with AsyncExitStack() as stack:
        cache = _open_cache(stack, targets, config, credentials)
        parsers = ParserPool(
            ParseOptions(
                tuple(config.ignore_selector), bool(credentials), locate=listing or bool(cache)
            )
        )
        stack.push_async_callback(parsers.stop_all)
        if targets.urls or targets.path:
            await parsers.warm_up()
        web = Web(config, scope, credentials)
        stack.push_async_callback(web.close)
        folder = _mount(targets.path, config, scope) if targets.path else None
        store = PageStore()
        stack.callback(store.close)
        reader = Reader(parsers)
        workers = Workers(config, scope, reader, web=web, folder=folder, cache=cache)
        stack.callback(workers.frontier.close)
        if config.render:
            from crawler.fetch.browser import open_browser
            from crawler.fetch.tab import Traffic

            traffic = Traffic(
                scope, web.http, folder, workers.take_turn, min(4, config.host_concurrency)
            )
            reader.browser = await stack.enter_async_context(open_browser(config, traffic))
        ledger = Ledger(config, scope, store, workers.submit, checks=not listing)
        yield Parts(
            *(config, targets, credentials, scope, parsers, reader),
            *(web, folder, cache, store, workers, ledger),
        )


def _mount(path: Path, config: Config, scope: Scope) -> FolderFetcher:
    scope.mount = config.base_url or f"{urls.FOLDER_ORIGIN}/"
    return FolderFetcher(path if path.is_dir() else path.parent, scope.mount, config.clean_urls)


def _open_cache(
    stack: AsyncExitStack, targets: Targets, config: Config, credentials: Credentials
) -> "Cache | None":
    if not config.cache:
        return None
    from crawler.store.cache import Cache

    cache = Cache(Path(config.cache), float(config.cache_age), credentials.hide)
    stack.callback(cache.close)
    start = [str(targets.path.resolve())] if targets.path else targets.shown
    settings = {"start URL": start} | {
        f"--{dashed(name)}": str(value)
        if isinstance(value := getattr(config, name), Path)
        else value
        for name in (*_GROUND, *_MANNER)
    }
    viewer = [getattr(config, name) for name in (*_MANNER, "ignore_selector", "render")]
    cache.begin(settings, repr([credentials.identity(), *viewer]), config.resume)
    return cache
