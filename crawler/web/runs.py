"""The audits that the page has started. They live here, so a reload loses none."""

import asyncio
import logging
import secrets
from dataclasses import asdict
from typing import Any

from crawler.api import Audit
from crawler.config import Config
from crawler.errors import CrawlerError
from crawler.model import Finding, Progress, Report

MOST_RUNNING = 3
MOST_KEPT = 10
_MOST_SHOWN_LIVE = 200


class BusyError(CrawlerError):
    pass


class Run:
    def __init__(self, url: str, config: Config) -> None:
        self.report: Report | None = None
        self._error = ""
        self._audit: Audit | None = None
        self._stop_asked = False
        self._found = 0
        self._findings: list[Finding] = []
        self.task = asyncio.create_task(self._run(Audit(url, config)))

    def stop(self) -> None:
        self._stop_asked = True
        if self._audit:
            self._audit.stop()

    def state(self, since: int) -> dict[str, Any]:
        """How it stands, with the findings after the first `since`."""
        return {
            "done": self.task.done(),
            "error": self._error,
            "progress": asdict(self._audit.progress if self._audit else Progress()),
            "found": self._found,
            "findings": [
                {"url": f.url, "verdict": f.verdict, "reason": f.reason, "pages": f.pages[:1]}
                for f in self._findings[since:]
            ],
        }

    async def _run(self, audit: Audit) -> None:
        try:
            async with audit:
                self._audit = audit
                if self._stop_asked:
                    audit.stop()
                async for finding in audit:
                    self._found += 1
                    if len(self._findings) < _MOST_SHOWN_LIVE:
                        self._findings.append(finding)
                self.report = await audit.report()
            if not self.report.summary.pages:
                self._error = self.report.problems[0]
        except CrawlerError as error:
            self._error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("an audit failed")
            self._error = "the audit failed; the terminal has the details"
        finally:
            self._audit = None  # and with it the memory of the crawl


class Runs:
    def __init__(self) -> None:
        self.by_id: dict[str, Run] = {}

    def start(self, url: str, config: Config) -> str:
        finished = [key for key, run in self.by_id.items() if run.task.done()]
        if len(self.by_id) - len(finished) >= MOST_RUNNING:
            raise BusyError(f"{MOST_RUNNING} audits are running; wait for one, or stop it")
        if len(self.by_id) >= MOST_KEPT:
            del self.by_id[finished[0]]
        key = secrets.token_urlsafe(12)
        self.by_id[key] = Run(url, config)
        return key

    async def close(self) -> None:
        tasks = [run.task for run in self.by_id.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
