"""The library's entry points."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import AsyncExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Self

from crawler.config import Config
from crawler.engine.crawl import Crawl
from crawler.engine.listing import links_of_page, links_of_site
from crawler.engine.parts import open_parts
from crawler.engine.seeds import link_key
from crawler.model import Finding, Link, Progress, Report
from crawler.report.baseline import Baseline
from crawler.rules.targets import Target, Targets, read_targets

if TYPE_CHECKING:
    from yarl import URL

_STREAM_SECONDS = 0.1


class Audit:
    """An audit that runs for as long as its `async with` block does.

    async with Audit("https://example.org") as run:
        async for finding in run:
            print(finding.url)
        report = await run.report()
    """

    def __init__(self, targets: "Target | Iterable[Target]", config: Config | None = None) -> None:
        self._targets = read_targets(targets)
        self._config = config or Config()
        self._running: tuple[Crawl, asyncio.Task[Report]] | None = None
        self._streamed: set[str] = set()

    async def __aenter__(self) -> Self:
        if self._running:
            raise RuntimeError("an Audit runs once")
        config = self._config
        baseline = Baseline(Path(config.baseline), config) if config.baseline else None
        self._stack = AsyncExitStack()
        parts = await self._stack.enter_async_context(open_parts(self._targets, config))
        crawl = Crawl(parts)
        self._running = crawl, asyncio.create_task(_run(crawl, baseline))
        self._stack.push_async_callback(_cancel, self._running[1])
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def __aiter__(self) -> AsyncIterator[Finding]:
        """Each finding once, as soon as it is settled.

        One that comes during the crawl names only the first page that linked to it, and has no
        suggestion yet. Missing anchors, orphans and traps come at the end.
        """
        crawl, task = self._state
        while True:
            await asyncio.wait([task], timeout=_STREAM_SECONDS)
            over = task.done()
            for finding in task.result().findings if over else await crawl.results.newly_settled():
                if finding.url not in self._streamed:
                    self._streamed.add(finding.url)
                    yield finding
            if over:
                return

    async def report(self) -> Report:
        """Wait for the end of the audit."""
        return await asyncio.shield(self._state[1])

    def stop(self) -> None:
        """End the audit early. Its report holds what was found, and is marked as interrupted."""
        self._state[0].stop()

    @property
    def progress(self) -> Progress:
        return self._state[0].progress

    @property
    def notes(self) -> list[str]:
        """What the user may want to know before the end, such as a site's `Crawl-delay`."""
        return [*map(self._state[0].present, self._state[0].notes)]

    @property
    def _state(self) -> tuple[Crawl, asyncio.Task[Report]]:
        if self._running is None:
            raise RuntimeError("use `async with Audit(...) as run`")
        return self._running


async def audit(targets: "Target | Iterable[Target]", config: Config | None = None) -> Report:
    """Audit a site, given its URL, its host name or the folder it was built into."""
    async with Audit(targets, config) as run:
        return await run.report()


async def check(urls: "Iterable[str | URL] | str", config: Config | None = None) -> list[Finding]:
    """Check just these URLs, and return one finding for each, in order.

    They may come from strangers, so private addresses are refused without `allow_private`.
    """
    links = (
        [str(url) for url in urls]
        if isinstance(urls, Iterable) and not isinstance(urls, str)
        else [str(urls)]
    )
    config = replace(config or Config(), all=True, max_depth=None, scope=())
    async with open_parts(Targets(links=tuple(links)), config) as parts:
        report = await Crawl(parts).run()
    by_url = {finding.url: replace(finding, sources=()) for finding in report.findings}
    return [by_url.get(anchor or page) or by_url[page] for page, anchor in map(link_key, links)]


async def page_links(url: "str | URL", config: Config | None = None) -> list[Link]:
    """Fetch one page and return its links in document order, checking none."""
    return await links_of_page(str(url), config or Config())


async def site_links(target: Target, config: Config | None = None) -> list[Link]:
    """Crawl a site and return each distinct link once, checking none."""
    return await links_of_site(read_targets(target), config or Config())


async def _run(crawl: Crawl, baseline: Baseline | None) -> Report:
    report = await crawl.run()
    return baseline.apply(report, crawl.results) if baseline else report


async def _cancel(task: asyncio.Task[Report]) -> None:
    task.cancel()
    await asyncio.wait([task])
    if not task.cancelled():
        task.exception()  # whoever asked for the report has had it raised
