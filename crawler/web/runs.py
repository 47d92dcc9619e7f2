"""The audits that the page has started. They live here, so a closed tab loses none."""

import asyncio
import logging
import secrets
from dataclasses import asdict
from datetime import datetime
from typing import Any

from crawler.api.audit import Audit
from crawler.errors import CrawlerError
from crawler.model import Finding, Progress, Report
from crawler.report.headline import headline
from crawler.report.wording import printable
from crawler.web.form import Form, complaint

MOST_RUNNING = 3
MOST_KEPT = 10  # with a report; as many that failed are kept beside them
_MOST_SHOWN_LIVE = 200


class BusyError(CrawlerError):
    pass


class Run:
    def __init__(self, form: Form) -> None:
        self.report: Report | None = None
        self._fields = form.fields
        self._started = datetime.now()
        self._error = ""
        self._audit: Audit | None = Audit(form.url, form.config)
        self._found = 0
        self._findings: list[Finding] = []
        self.task = asyncio.create_task(self._run(self._audit))

    def stop(self) -> None:
        if self._audit:
            self._audit.stop()

    def summary(self) -> dict[str, Any]:
        return {
            "url": self._fields["url"],
            "started": f"{self._started:%Y-%m-%d %H:%M}",
            "done": self.task.done(),
            "headline": headline(self.report)._asdict() if self.report else None,
            "failure": complaint(self._error) if self._error else None,
        }

    def state(self, since: int) -> dict[str, Any]:
        """How it stands, with the findings after the first `since`."""
        return self.summary() | {
            "fields": self._fields,
            "section": self.report and self.report.section,
            "progress": asdict(self._audit.progress if self._audit else Progress()),
            "notes": self._audit.notes if self._audit else [],
            "found": self._found,
            "findings": [
                {
                    "url": printable(f.url),
                    "verdict": f.verdict,
                    "reason": f.reason,
                    "pages": f.pages[:1],
                }
                for f in self._findings[since:]
            ],
        }

    async def _run(self, audit: Audit) -> None:
        try:
            async with audit:
                async for finding in audit:
                    self._found += 1
                    if len(self._findings) < _MOST_SHOWN_LIVE:
                        self._findings.append(finding)
                report = await audit.report()
            if report.summary.pages:
                self.report = report
            else:
                self._error = report.problems[0]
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

    def start(self, form: Form) -> str:
        if sum(not run.task.done() for run in self.by_id.values()) >= MOST_RUNNING:
            raise BusyError(
                f"{MOST_RUNNING} audits are running; wait for one, or stop one in the list"
            )
        key = secrets.token_urlsafe(12)
        self.by_id[key] = Run(form)
        self.by_id[key].task.add_done_callback(lambda _: self._forget_the_oldest())
        return key

    async def close(self) -> None:
        tasks = [run.task for run in self.by_id.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _forget_the_oldest(self) -> None:
        for has_report in (True, False):
            finished = [
                key
                for key, run in self.by_id.items()
                if run.task.done() and (run.report is not None) == has_report
            ]
            for key in finished[:-MOST_KEPT]:
                del self.by_id[key]
