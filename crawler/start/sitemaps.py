"""The pages that a site's sitemaps list."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from crawler import limits, urls
from crawler.core.scope import Use
from crawler.core.site import Seeds, Site
from crawler.fetch import Client
from crawler.fetch.retry import may_pass
from crawler.fetch.robots import fetch_file
from crawler.model import Verdict
from crawler.parse.document import Links, Occurrence, Role
from crawler.parse.pool import TooComplexError
from crawler.parse.sitemap import Sitemap, read_sitemap
from crawler.rules.chains import Hop
from crawler.rules.parameters import without_noise
from crawler.rules.results import (
    Failure,
    Fault,
    Result,
    fault_of,
    has_failed,
    too_large,
)
from crawler.verdict.responses import judge

_AT_ONCE = 4  # each may be 50 MB


async def read_sitemaps(client: Client, homes: Sequence[str]) -> "Sitemaps":
    sitemaps = Sitemaps(client)
    for home in homes if client.config.sitemap else ():
        await sitemaps.read_for(home)
    return sitemaps


class Sitemaps:
    """Reads sitemaps and their indexes, and adds what they list to a site as seeds."""

    def __init__(self, client: Client, *, keeps_all: bool = False) -> None:
        """With `keeps_all` they are all that is audited, so any that is not read is a problem."""
        self._client, self._scope, self._keeps_all = client, client.scope, keeps_all
        self._seeds: list[Seeds] = []
        self._failed: dict[str, Result] = {}  # each is a finding
        self._problems: list[str] = []
        self._unread: list[str] = []  # notes on those that were left out, whole or in part
        self._out_of_scope: set[str] = set()
        self._may_act: set[str] = set()
        self._met: set[str] = set()
        self._turns = asyncio.Semaphore(_AT_ONCE)

    def added_to(self, site: Site) -> Site:
        return replace(
            site,
            scope=replace(site.scope, read_anonymously=frozenset(self._may_act)),
            seeds=[*site.seeds, *sorted(self._seeds, key=lambda seeds: seeds.url or "")],
            failed_sitemaps=self._failed,
            problems=[*site.problems, *sorted(self._problems)],
            notes=[*site.notes, *sorted(self._unread)],
            not_checked={
                **site.not_checked,
                "sitemap": len(self._unread),
                "out-of-scope": len(self._out_of_scope),
            },
        )

    async def read_for(self, home: str) -> None:
        origin, robots = urls.origin_of(home), self._scope.robots.get(urls.site_of(home))
        named = [
            Occurrence(urls.without_fragment(url), href, "sitemap", robots.line_of(href))
            for href in (robots.sitemaps if robots else ())
            if robots and (url := urls.normalise(href, origin)) and urls.is_web(url)
        ]
        if named:
            await self._read_all(f"{origin}/robots.txt", named, [], nesting=0)
        elif not await self._read_usual(f"{origin}/sitemap.xml"):
            await self._read_usual(f"{origin}/sitemap_index.xml")

    async def read_named(self, sitemaps: Sequence[Occurrence]) -> None:
        """Read the sitemaps that the user has named, directly or in a list."""
        await asyncio.gather(*(self._read_named(entry.url, nesting=0) for entry in sitemaps))

    async def _read_usual(self, url: str) -> bool:
        """Returns False if it is not there, which is no fault, since nothing says that it is."""
        if self._scope.refusal(url, Use.SUPPORT) or not self._scope.robots_allow(url):
            return False
        self._met.add(url)
        read = await self._fetch(url)
        if isinstance(read, Sitemap):
            if read.is_sitemap:
                await self._take_in(url, read, nesting=0)
            return read.is_sitemap
        if fault_of(read) in (Fault.TOO_LARGE, Fault.TOO_COMPLEX):
            self._fail(url, read)
            self._seeds.append(Seeds(None, Links({Role.ASSET: [url]})))
        elif read.status == 500:  # as some software answers to any unknown path
            self._leave(url, self._cause(url, read))
        elif may_pass(read):
            self._problems.append(f"could not read the sitemap {url}: {self._cause(url, read)}")
        else:
            return False
        return True

    async def _read_named(self, url: str, nesting: int) -> None:
        if url in self._met:
            return
        self._met.add(url)
        if self._scope.refusal(url, Use.SUPPORT) or nesting > limits.SITEMAP_NESTING:
            self._leave(url, "it is excluded, on another site or nested too deep")
        elif isinstance(read := await self._fetch(url), Sitemap):
            await self._take_in(url, read, nesting)
        elif has_failed(read):
            self._fail(url, read)
        else:
            self._leave(url, "its redirects lead nowhere that may be requested")

    async def _fetch(self, url: str) -> Sitemap | Result:
        async with self._turns:
            chain = await fetch_file(self._client, url)
            if not chain.response.result.works:
                return chain.response.result
            call = self._client.parsers.call(read_sitemap, chain.url, chain.response.body)
            try:
                return await call or too_large(limits.SITEMAP_BYTES)
            except TooComplexError:
                return Failure(Fault.TOO_COMPLEX)

    async def _take_in(self, url: str, sitemap: Sitemap, nesting: int) -> None:
        if sitemap.damage or not sitemap.is_sitemap:
            self._leave(url, sitemap.damage or "it is not a sitemap")
        await self._read_all(url, sitemap.sitemaps, sitemap.pages, nesting + 1)

    async def _read_all(
        self, parent: str, sitemaps: list[Occurrence], pages: list[Occurrence], nesting: int
    ) -> None:
        """Read the sitemaps that `parent` names, then enter its pages and failed sitemaps."""
        for entry in (*sitemaps, *pages):
            self._client.credentials.hide_login_in(entry.url)
        async with asyncio.TaskGroup() as group:
            for entry in sitemaps:
                group.create_task(self._read_named(entry.url, nesting))
        failed = [entry for entry in sitemaps if entry.url in self._failed]
        listed, ignored = [], tuple(self._scope.config.ignore_param)
        for url in (without_noise(entry.url, ignored) for entry in pages):
            if self._keeps_all or self._scope.contains(self._scope.alias_of(url) or url):
                listed.append(url)
            else:
                self._out_of_scope.add(url)
        if actions := self._scope.actions:
            self._may_act.update(url for url in listed if "?" not in url and actions.may_act(url))
        if listed or failed:
            links = {Role.LISTED: listed, Role.ASSET: [entry.url for entry in failed]}
            self._seeds.append(Seeds(parent, Links(links), pages + failed))

    def _fail(self, url: str, result: Result) -> None:
        self._failed[url] = result
        own = self._scope.owns(url)
        if self._keeps_all or (own and judge([Hop(url, result, own)]).level is Verdict.UNVERIFIED):
            self._problems.append(f"could not read the sitemap {url}: {self._cause(url, result)}")

    def _leave(self, url: str, why: str) -> None:
        remarks = self._problems if self._keeps_all else self._unread
        remarks.append(f"the sitemap {url} was not read in full: {why}")

    def _cause(self, url: str, result: Result) -> str:
        return judge([Hop(url, result, self._scope.owns(url))]).message
