"""One audit from start to report."""

import asyncio
import contextlib
import sqlite3
import time
from collections.abc import Coroutine
from typing import Any

from crawler import urls
from crawler.engine.hints import Hints
from crawler.engine.judge import Judge
from crawler.engine.parts import Parts
from crawler.engine.recheck import take_second_looks
from crawler.engine.results import Results
from crawler.engine.seeds import Seeds
from crawler.engine.sources import Sources
from crawler.errors import CrawlerError, StorageError
from crawler.jobs import Fault
from crawler.model import Progress, Report, Summary

_SAVE_SECONDS = 0.5
_GRACE_SECONDS = 0.8  # for finding lines, once we are told to stop


class Crawl:
    def __init__(self, parts: Parts) -> None:
        self.parts = parts
        self.seeds = Seeds(parts)
        self.judge = Judge(parts.config, parts.scope, parts.ledger, parts.store)
        file_of = parts.folder.file_of if parts.folder else lambda _: None
        self.sources = Sources(parts.ledger, parts.store, parts.parsers, file_of, self.present)
        hints = Hints(parts.ledger, parts.store, parts.scope)
        self.results = Results(
            parts.ledger, parts.store, self.judge, self.sources, hints, self.present
        )
        self._began = time.monotonic()
        self._stopped = False
        self._deadline: asyncio.Timeout | None = None
        self._grace = 0.0

    @property
    def progress(self) -> Progress:
        ledger = self.parts.ledger
        return Progress(ledger.pages, ledger.answered, self.parts.workers.frontier.outstanding)

    @property
    def notes(self) -> list[str]:
        return [*self.seeds.opening.notes, *sorted(self.seeds.sitemaps.unread)]

    def present(self, text: str) -> str:
        """Text as a report may show it."""
        return self.parts.credentials.hide(self.parts.scope.shown(text))

    def stop(self) -> None:
        """Make `run` report what is known so far."""
        if self._deadline and not self._stopped:
            self._deadline.reschedule(asyncio.get_running_loop().time() + self._grace)
        self._stopped = True

    async def run(self) -> Report:
        try:
            await self._until_stopped(self._crawl(), grace=0)
            interrupted = self._stopped
            if interrupted:
                await self.parts.parsers.abandon_calls()
            self.judge.judge_all(cut_short=interrupted or bool(self._problems()))
            self.results.find_referrers()
            await self._until_stopped(self.results.locate(), grace=_GRACE_SECONDS)
            report = self._report(interrupted)
        except* CrawlerError as errors:
            raise _first(errors) from None
        except* sqlite3.OperationalError as errors:
            raise StorageError(f"cannot write a temporary file: {_first(errors)}") from None
        parts = self.parts
        if (
            parts.cache
            and parts.ledger.pages
            and not (interrupted or parts.workers.watch.lost_site)
        ):
            parts.cache.finish()
        return report

    async def _until_stopped(self, work: Coroutine[Any, Any, None], grace: float) -> None:
        self._grace = grace
        try:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(grace if self._stopped else None) as self._deadline:
                    await work
        finally:
            self._deadline = None

    async def _crawl(self) -> None:
        parts = self.parts
        frontier = parts.workers.frontier
        # If a worker meets a bug, the task group cancels the rest and raises it here.
        async with asyncio.TaskGroup() as group:
            tasks = [
                group.create_task(parts.workers.work()) for _ in range(parts.config.concurrency)
            ]
            tasks.append(group.create_task(self._save_regularly()))
            await self.seeds.sow()
            while True:
                await frontier.join()
                take_second_looks(parts.ledger, parts.store, parts.scope, cached=bool(parts.cache))
                if not frontier.outstanding:
                    break
            for task in tasks:
                task.cancel()

    async def _save_regularly(self) -> None:
        while self.parts.cache:
            await asyncio.sleep(_SAVE_SECONDS)
            self.parts.cache.flush()

    def _problems(self) -> list[str]:
        return [*self.seeds.problems, *sorted(self.seeds.sitemaps.problems), *self.judge.problems]

    def _report(self, interrupted: bool) -> Report:
        parts, judge = self.parts, self.judge
        problems, notes = self._problems(), self.notes
        if interrupted:
            problems.insert(0, "the audit was interrupted")
        elif parts.targets.path and not parts.ledger.pages and not problems:
            problems.append("no page was read")
        if any(t.seen and t.seen.fault is Fault.OFFLINE for t in parts.ledger.setbacks):
            notes.append("this machine has no network, so other sites could not be checked")
        judge.not_checked["sitemap"] = len(self.seeds.sitemaps.unread)
        homes = [parts.scope.mount] if parts.scope.mount else self.seeds.homes + parts.targets.shown
        return Report(
            start=tuple([str(parts.targets.path)] if parts.targets.path else parts.targets.shown),
            site=self.present(urls.origin_of(homes[0])) if homes else "",
            interrupted=interrupted,
            problems=tuple(map(self.present, problems)),
            notes=tuple(map(self.present, notes)),
            fail_on=parts.config.fail_on,
            summary=Summary(parts.ledger.pages, judge.verdicts.total(), **judge.verdicts),
            not_checked=dict(sorted((+judge.not_checked).items())),
            cache=dict(parts.cache.uses) if parts.cache else None,
            findings=self.results.findings(),
            seconds=round(time.monotonic() - self._began, 2),
        )


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
