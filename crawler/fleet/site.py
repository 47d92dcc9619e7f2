"""The task that audits one site, wherever it runs."""

import asyncio

from crawler import urls
from crawler.api import audit
from crawler.config import Config
from crawler.errors import CrawlerError
from crawler.model import Report


def audit_site(url: str, config: Config) -> Report:
    """It raises nothing, because Dask would log the arguments, and they may hold secrets."""
    try:
        return asyncio.run(audit(url, config))
    except Exception as error:
        return failure(url, error)


def failure(url: str, error: Exception) -> Report:
    cause = str(error) if isinstance(error, CrawlerError) else repr(error)
    return Report(start=(urls.split_login(url)[0],), problems=(f"the audit failed: {cause}",))
