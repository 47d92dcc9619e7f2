"""The second phase, and the only one with changing state: from a `Site` to its `LinkGraph`."""

from crawler.crawl.loop import crawl
from crawler.crawl.state import CrawlState

__all__ = ["CrawlState", "crawl"]
