"""Listing the links of a page or a site without checking them."""

import asyncio
from dataclasses import replace

from crawler import limits, urls
from crawler.config import Config
from crawler.engine.crawl import Crawl
from crawler.engine.parts import Parts, open_parts
from crawler.errors import UnreadableError
from crawler.jobs import Answer, Need
from crawler.model import Link
from crawler.rules.kinds import as_link
from crawler.rules.targets import Targets, web_address
from crawler.rules.verdict import Hop, judge


async def links_of_page(address: str, config: Config) -> list[Link]:
    targets = Targets((web_address(address),))
    (typed,) = targets.shown
    async with open_parts(targets, _plain(config), listing=True) as parts:
        parts.scope.add_site(typed)
        await parts.web.http.connections.start_at(typed)
        async with asyncio.TaskGroup() as group:
            worker = group.create_task(parts.workers.work())
            hops, (seen, page, _) = await _follow(parts, typed)
            worker.cancel()
        if page is None:
            cause = "it is not an HTML page" if seen.works else judge(hops).message
            raise UnreadableError(f"could not read {typed}: {cause}")
        return [_presented(as_link(place, hops[-1].url), parts) for place in page.places or ()]


async def links_of_site(targets: Targets, config: Config) -> list[Link]:
    async with open_parts(targets, _plain(config), listing=True) as parts:
        crawl = Crawl(parts)
        report = await crawl.run()
        home = next(iter(crawl.seeds.homes), parts.scope.mount or "")
        links: dict[str, Link] = {}
        pages = (parts.ledger.targets[number] for number, _ in parts.store.all_links())
        for page in sorted(pages, key=lambda page: (page.depth > 0, page.url)):
            if page not in parts.ledger.listings:
                for place in await crawl.sources.places(page, None):
                    if place.url not in links:
                        links[place.url] = _presented(as_link(place, home), parts)
    if not report.complete:
        raise UnreadableError("; ".join(report.problems), list(links.values()))
    return list(links.values())


async def _follow(parts: Parts, url: str) -> tuple[list[Hop], Answer]:
    hops = []
    while True:
        answer = await parts.workers.ask(url, Need.LINKS)
        hops.append(Hop(url, answer.observation, own=True))
        url = urls.without_fragment(answer.observation.location)
        if not urls.is_web(url) or len(hops) > limits.REDIRECTS:
            return hops, answer


def _plain(config: Config) -> Config:
    return replace(
        config, all=False, cache=None, resume=False, baseline=None, update_baseline=False
    )


def _presented(link: Link, parts: Parts) -> Link:
    hide = parts.credentials.hide
    url = hide(parts.scope.shown(link.url))
    return replace(link, url=url, href=hide(link.href), text=hide(link.text))
