"""Auditing many sites, on this machine's cores or on any `concurrent.futures.Executor`."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from crawler import urls
from crawler.batch.folder import ReportFolder
from crawler.batch.site import SiteTask, audit_site, failure
from crawler.batch.site_list import ListedSite
from crawler.batch.tasks import tasks_for
from crawler.compare.baseline import compare_reports
from crawler.config import Config
from crawler.errors import CrawlerError, UsageError
from crawler.model import Report
from crawler.parse.pool import MOST_PROCESSES
from crawler.system.processes import child, usable_cores
from crawler.system.tasks import ungrouped

_MOST_SITES_AT_ONCE = 8


async def audit_sites(
    sites: Iterable[str | ListedSite],
    config: Config | None = None,
    *,
    output_dir: Path | str | None = None,
    executor: Executor | None = None,
    on_report: Callable[[Report], object] | None = None,
) -> list[Report]:
    """Audit each distinct site, and return their reports in order. None stops the others.

    Each site runs in a process of its own, or as one task of `executor`. Sites on one host run
    one after another. `config.cache` and `config.baseline` name folders with a file for each site.
    """
    tasks = tasks_for(sites, config or Config())
    if executor is None and any(_has_functions(task.config) for task in tasks):
        raise UsageError(
            "a function in the settings cannot go to a site's own process;"
            " pass an executor, such as a ThreadPoolExecutor"
        )
    by_host = defaultdict(list)
    for task in tasks:
        by_host[urls.host_of(task.url).removeprefix("www.")].append(task)
    at_once = max(1, min(len(by_host), 2 * usable_cores(), _MOST_SITES_AT_ONCE))  # they mostly wait
    parsers = max(1, min(usable_cores(), MOST_PROCESSES) // at_once)
    turns = asyncio.Semaphore(at_once)
    folder = ReportFolder(Path(output_dir), tasks) if output_dir else None
    reports: dict[str, Report] = {}

    async def run(task: SiteTask) -> Report:
        if executor:
            return await _on_an_executor(task, executor)
        async with turns:
            return await _in_a_process(replace(task, parsers=parsers))

    async def run_in_turn(same_host: list[SiteTask]) -> None:
        for task in same_host:
            try:
                report = await run(task)
                report = compare_reports(report, task.earlier) if task.earlier else report
            except Exception as error:
                report = failure(task, error)
            reports[task.name] = report
            if folder:
                await asyncio.to_thread(folder.add, task.name, report)
            if on_report:
                on_report(report)

    try:
        async with asyncio.TaskGroup() as group:
            for same_host in by_host.values():
                group.create_task(run_in_turn(same_host))
    except ExceptionGroup as errors:
        raise ungrouped(errors, CrawlerError) from None
    finally:
        if folder:
            folder.write_index(reports)
    return [reports[task.name] for task in tasks]


def gravest_status(reports: Iterable[Report]) -> int:
    statuses = {report.exit_status for report in reports}
    return next((status for status in (1, 3) if status in statuses), 0)


def _has_functions(config: Config) -> bool:
    has_filters = any(map(callable, (*config.exclude, *config.include)))
    return bool(has_filters or config.auth or config.trace_configs)


async def _on_an_executor(task: SiteTask, executor: Executor) -> Report:
    future = asyncio.wrap_future(executor.submit(audit_site, replace(task, parsers=2)))
    try:
        await asyncio.wait([future])
    except asyncio.CancelledError:
        future.cancel()
        raise
    if future.cancelled() or isinstance(future.exception(), asyncio.CancelledError):
        raise CrawlerError("its task was cancelled, as when a cluster's scheduler is lost")
    return future.result()


async def _in_a_process(task: SiteTask) -> Report:
    try:
        async with child("crawler.batch.worker") as process:
            process.send(task)
            report: Report = await process.receive()
    except EOFError:
        raise CrawlerError(f"its process ended with status {process.process.returncode}") from None
    return report
