"""The `--cache` file: the answers of this audit and of earlier ones."""

from crawler.client.cache.answers import Cache, CachedAnswer, open_cache

__all__ = ["Cache", "CachedAnswer", "open_cache"]
