"""Adding the pages that a site's sitemaps list."""

import asyncio

from crawler import limits, urls
from crawler.document import Document, Place, Role
from crawler.engine.ledger import Ledger
from crawler.engine.opening import ask_following
from crawler.engine.workers import Workers
from crawler.jobs import Fault, Observation, too_large
from crawler.model import Verdict
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.parse.resolve import Resolver
from crawler.rules.scope import Scope
from crawler.rules.verdict import Hop, judge

_AT_ONCE = 4  # each may be 50 MB


class Sitemaps:
    def __init__(self, scope: Scope, workers: Workers, parsers: ParserPool, ledger: Ledger) -> None:
        self.problems: list[str] = []
        self.unread: list[str] = []  # notes on sitemaps that were left out, whole or in part
        self._scope = scope
        self._workers = workers
        self._parsers = parsers
        self._ledger = ledger
        self._seen: set[str] = set()
        self._turns = asyncio.Semaphore(_AT_ONCE)

    async def read_for(self, home: str) -> None:
        origin = urls.origin_of(home)
        if named := self._named_in_robots(home):
            await self._read_all(f"{origin}/robots.txt", named, [], nesting=0)
        elif self._scope.robots_allow(usual := f"{origin}/sitemap.xml"):
            await self._read(usual, nesting=0, named=False)

    def _named_in_robots(self, home: str) -> list[Place]:
        robots = self._scope.robots.get(urls.site_of(home))
        if robots is None:
            return []
        resolver = Resolver(urls.origin_of(home) + "/")
        return [
            Place(url, href, "sitemap", robots.line_of(href), "")
            for href in robots.sitemaps
            if (url := resolver.split(href)[0]) and urls.is_web(url)
        ]

    async def _read_all(
        self, parent: str, sitemaps: list[Place], pages: list[Place], nesting: int
    ) -> None:
        """Read the sitemaps that `parent` names, then enter its pages and failed sitemaps."""
        async with asyncio.TaskGroup() as group:
            reads = [group.create_task(self._read(place.url, nesting)) for place in sitemaps]
        failed = [place for place, read in zip(sitemaps, reads, strict=True) if read.result()]
        pages = [p for p in pages if self._scope.contains(self._scope.previewed(p.url) or p.url)]
        links = {Role.LISTED: [p.url for p in pages], Role.ASSET: [p.url for p in failed]}
        if pages or failed:
            self._ledger.add_listing(parent, Document(links, places=pages + failed))

    async def _read(self, url: str, nesting: int, *, named: bool = True) -> bool:
        """Returns whether the sitemap failed, and so is a finding."""
        if url in self._seen:
            return False
        self._seen.add(url)
        if self._scope.any_refusal(url) or nesting > limits.SITEMAP_NESTING:
            return named and self._leave(url, "it is excluded, on another site or nested too deep")
        async with self._turns:
            ended, (seen, _, body) = await ask_following(self._workers, self._scope, url)
            try:
                sitemap = await self._parsers.read_sitemap(ended, body) if seen.works else None
            except TooComplexError:
                return self._fail(url, Observation(fault=Fault.TOO_COMPLEX), named)
            del body
        if sitemap is None:
            return self._fail(url, too_large(limits.SITEMAP_BYTES) if seen.works else seen, named)
        if sitemap.damage:
            self._leave(url, sitemap.damage)
        await self._read_all(url, sitemap.sitemaps, sitemap.pages, nesting + 1)
        return False

    def _fail(self, url: str, seen: Observation, named: bool) -> bool:
        ruling = judge([Hop(url, seen, self._scope.owns(url))])
        if not named and seen.fault not in (Fault.TOO_LARGE, Fault.TOO_COMPLEX):
            return not 300 <= seen.status <= 499 and self._leave(url, ruling.message)
        if seen.location:
            return self._leave(url, "its redirects lead nowhere that may be requested")
        if ruling.verdict is Verdict.UNVERIFIED and self._scope.owns(url):
            self.problems.append(f"could not read the sitemap {url}: {ruling.message}")
        self._ledger.adopt(url, seen)
        if not named:
            self._ledger.add_listing(None, Document({Role.ASSET: [url]}))
        return True

    def _leave(self, url: str, why: str) -> bool:
        self.unread.append(f"the sitemap {url} was not read in full: {why}")
        return False
