"""The audits that the page has started. They live here, so a closed tab loses none."""

import asyncio
import logging
import secrets
from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from crawler.api.audit import Audit
from crawler.api.links import page_links
from crawler.config import Config
from crawler.errors import CrawlerError, UnreadableError, UsageError
from crawler.model import Finding, Progress, Report, Verdict
from crawler.reasons import label_of
from crawler.recheck.plan import faults_of
from crawler.report.headline import Headline, for_readers, headline, shortfall
from crawler.report.wording import count, printable, totals
from crawler.system.tasks import until
from crawler.web.form import Form
from crawler.web.words import complaint, reworded

MOST_RUNNING = 3
MOST_KEPT = 10  # with a report; as many without one are kept beside them
_MOST_SHOWN_LIVE = 200


class BusyError(CrawlerError):
    """No further audit can be started now."""


class Run:
    """One audit, running or finished."""

    def __init__(self, form: Form, rechecked: Report | None = None) -> None:
        self.report: Report | None = None
        self.form = form
        self.rechecked_at = rechecked and rechecked.started_at  # of the report that it rechecks
        self.stopped = asyncio.Event()
        self._started = datetime.now()
        self._error = ""
        self._audit: Audit | None = Audit(rechecked or form.url, form.config)
        self._found = 0
        self._findings: list[Finding] = []
        self.task = asyncio.create_task(self._run(self._audit))

    def stop(self) -> None:
        if self._audit:
            self.stopped.set()
            self._audit.stop()

    def summary(self) -> dict[str, Any]:
        report = self.report
        return self._headline()._asdict() | {
            "url": self.form.fields["url"],
            "started": f"{self._started:%Y-%m-%d %H:%M:%S}",
            "done": self.task.done(),
            "is_a_recheck": bool(self.rechecked_at),
            "counts": report and f"{count(report.summary.pages, 'page')}, {totals(report)}",
            "options": self.form.changed_options(),
            "failure": complaint(self._error) if self._error else None,
        }

    def state(self, since: int) -> dict[str, Any]:
        """How it stands, with the findings after the first `since`."""
        return self.summary() | {
            "fields": self.form.fields,
            "site": self.report and self.report.site,
            "can_recheck": bool(self.report and faults_of(self.report)),
            "section": self.report and self.report.section,
            "progress": asdict(self._audit.progress if self._audit else Progress()),
            "notes": list(map(reworded, self._audit.notes)) if self._audit else [],
            "found": self._found,
            "findings": [
                {
                    "url": printable(f.url),
                    "verdict": f.verdict,
                    "label": label_of(f.reason) if f.reason else f.verdict,
                    "pages": f.pages[:1],
                }
                for f in self._findings[since:]
            ],
        }

    def _headline(self) -> Headline:
        if self.report:
            outcome, tone, sentence = headline(self.report)
            return Headline(shortfall(self.report) or for_readers(outcome), tone, sentence)
        if not self.task.done():
            return Headline("Running", Verdict.SKIPPED, "")
        if self._error:
            return Headline("Unreadable", Verdict.BROKEN, reworded(self._error))
        return Headline("Stopped", Verdict.UNVERIFIED, "No page had been read yet.")

    async def _run(self, audit: Audit) -> None:
        try:
            await until(self.stopped, _try_the_old_site(self.form.config))
            async with audit:
                async for finding in audit:
                    self._found += 1
                    if len(self._findings) < _MOST_SHOWN_LIVE:
                        self._findings.append(finding)
                report = await audit.report()
            if report.summary.pages:
                self.report = report
            elif not report.interrupted:
                self._error = report.problems[0]
        except CrawlerError as error:
            self._error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("an audit failed")
            self._error = "the audit failed; the terminal has the details"
        finally:
            self._audit = None  # and with it the memory of the crawl


async def _try_the_old_site(config: Config) -> None:
    """Whoever mistyped it should not have to wait for the whole audit to learn so."""
    if config.was:
        try:
            await page_links(str(config.was), replace(config, was=None, render=False))
        except UnreadableError as error:
            raise UsageError(f"bad was: {error}") from None


class Runs:
    """All the audits of this server."""

    def __init__(self) -> None:
        self.by_id: dict[str, Run] = {}  # in the order of starting
        self._ended: list[str] = []  # in the order of ending

    def start(self, form: Form, rechecked: Report | None = None) -> str:
        """The id of a new audit, or of the same one if that is running already."""
        wanted = form.url, form.config, rechecked and rechecked.started_at
        running = {key: run for key, run in self.by_id.items() if not run.task.done()}
        for key, run in running.items():
            is_the_same = (run.form.url, run.form.config, run.rechecked_at) == wanted
            if is_the_same and not run.stopped.is_set():
                return key
        if len(running) >= MOST_RUNNING:
            raise BusyError(
                f"{MOST_RUNNING} audits are running; wait for one, or stop one in the list"
            )
        key = secrets.token_urlsafe(12)
        self.by_id[key] = Run(form, rechecked)
        self.by_id[key].task.add_done_callback(lambda _: self._keep(key))
        return key

    async def close(self) -> None:
        tasks = [run.task for run in self.by_id.values()]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _keep(self, ended: str) -> None:
        """Make room by forgetting the audit of the same kind that ended first."""
        self._ended.append(ended)
        has_report = bool(self.by_id[ended].report)
        alike = [key for key in self._ended if bool(self.by_id[key].report) == has_report]
        for key in alike[:-MOST_KEPT]:
            self._ended.remove(key)
            del self.by_id[key]
