"""The `--cache` file: the answers of this audit and of earlier ones."""

from crawler.fetch.cache.responses import Cache, CachedAnswer, open_cache

__all__ = ["Cache", "CachedAnswer", "open_cache"]
