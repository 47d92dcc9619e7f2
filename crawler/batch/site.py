"""The task that audits one site, wherever it runs."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from crawler.config import Config
from crawler.errors import CrawlerError
from crawler.model import Report


@dataclass(frozen=True)
class SiteTask:
    """Its `repr` holds no secret, since an executor may log it."""

    name: str  # of its files
    url: str
    config: Config
    earlier: Path | None = None  # the report to compare its own with
    parsers: int = 1


def audit_site(task: SiteTask) -> Report:
    from crawler.api.audit import run_audit  # the process that hands out tasks does without it
    from crawler.api.targets import live_start

    try:
        return asyncio.run(
            run_audit(live_start((task.url,), task.config), task.config, task.parsers)
        )
    except Exception as error:
        return failure(task, error)


def failure(task: SiteTask, error: Exception) -> Report:
    """Only our own messages are known to hold no secret."""
    cause = str(error) if isinstance(error, CrawlerError) else type(error).__name__
    now = datetime.now().astimezone().isoformat(timespec="microseconds")
    return Report(start=(task.url,), started_at=now, problems=(f"the audit failed: {cause}",))
