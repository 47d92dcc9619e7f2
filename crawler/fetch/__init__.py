"""Getting the answer to a job: from the network, a mount or the cache, at a polite rate."""

from crawler.fetch.client import Client
from crawler.fetch.opening import open_client

__all__ = ["Client", "open_client"]
