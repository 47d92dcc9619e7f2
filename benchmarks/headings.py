"""Take the first heading of every page of a site, with one of three libraries.

python benchmarks/headings.py crawler|scrapy|crawlee URL
"""

import asyncio
import sys
from collections.abc import Iterator
from typing import Any

CONCURRENCY = 32  # what crawler uses for one site, and twice Scrapy's default
headings: dict[str, str | None] = {}


async def with_crawler(url: str) -> None:
    import crawler

    async with crawler.Crawl(url) as pages:
        async for page in pages:
            heading = page.tree.css_first("h1")
            headings[page.url] = heading.text() if heading else None


def with_scrapy(url: str) -> None:
    from scrapy import Spider
    from scrapy.crawler import CrawlerProcess
    from scrapy.http import HtmlResponse
    from scrapy.linkextractors import LinkExtractor

    extractor = LinkExtractor(allow=f"^{url}")

    class Headings(Spider):
        name, start_urls = "headings", (url,)

        def parse(self, response: Any) -> Iterator[Any]:
            if isinstance(response, HtmlResponse):
                headings[response.url] = response.xpath("string(//h1)").get()
                yield from response.follow_all(extractor.extract_links(response))

    settings = {
        "CONCURRENT_REQUESTS": CONCURRENCY,
        "CONCURRENT_REQUESTS_PER_DOMAIN": CONCURRENCY,
        "LOG_ENABLED": False,
        "TELNETCONSOLE_ENABLED": False,
    }
    process = CrawlerProcess(settings)
    process.crawl(Headings)
    process.start()


async def with_crawlee(url: str) -> None:
    from crawlee import ConcurrencySettings
    from crawlee.crawlers import ParselCrawler, ParselCrawlingContext
    from crawlee.storage_clients import MemoryStorageClient

    async def take_heading(context: ParselCrawlingContext) -> None:
        headings[context.request.url] = context.selector.xpath("string(//h1)").get()
        await context.enqueue_links(strategy="same-origin")

    await ParselCrawler(
        request_handler=take_heading,
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(desired_concurrency=CONCURRENCY),
        configure_logging=False,
    ).run([url])


library, start = sys.argv[1:]
if library == "scrapy":
    with_scrapy(start)
else:
    asyncio.run({"crawler": with_crawler, "crawlee": with_crawlee}[library](start))
print(len(headings), "pages")
