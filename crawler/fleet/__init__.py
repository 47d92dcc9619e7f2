"""Auditing many sites, on this machine's cores or on any `concurrent.futures.Executor`."""

import asyncio
import contextlib
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import replace
from pathlib import Path

from crawler import urls
from crawler.config import Config
from crawler.errors import CrawlerError, UsageError
from crawler.fleet.files import ReportFolder, file_names, read_site_list
from crawler.fleet.site import audit_site, failure
from crawler.model import Report
from crawler.processes import child, usable_cores
from crawler.rules.targets import web_address

__all__ = ["audit_sites", "gravest_status", "read_site_list"]


async def audit_sites(
    sites: Iterable[str],
    config: Config | None = None,
    *,
    output_dir: Path | str | None = None,
    executor: Executor | None = None,
    on_report: Callable[[Report], object] | None = None,
) -> list[Report]:
    """Audit each distinct site, and return their reports in order. None stops the others.

    Each site runs in a process of its own, or as one task of `executor`. Sites on one host run
    one after another. `config.cache` names a folder, which gets a file for each site.
    """
    config = config or Config()
    if config.baseline:
        raise UsageError("a baseline belongs to one site, so it cannot be used for many")
    names = file_names(web_address(str(site)) for site in sites)
    folder = ReportFolder(Path(output_dir)) if output_dir else None
    processes = asyncio.Semaphore(2 * usable_cores())  # an audit mostly waits
    reports: dict[str, Report] = {}

    async def run(url: str) -> Report:
        own = replace(config, cache=config.cache and Path(config.cache, f"{names[url]}.db"))
        try:
            if executor:
                return await asyncio.wrap_future(executor.submit(audit_site, url, own))
            async with processes:
                return await _in_a_process(url, own)
        except Exception as error:
            return failure(url, error)

    async def run_in_turn(same_host: list[str]) -> None:
        for url in same_host:
            report = reports[url] = await run(url)
            if folder:
                await asyncio.to_thread(folder.add, names[url], report)
            if on_report:
                on_report(report)

    by_host = defaultdict(list)
    for url in names:
        by_host[urls.host_of(url).removeprefix("www.")].append(url)
    try:
        async with asyncio.TaskGroup() as group:
            for same_host in by_host.values():
                group.create_task(run_in_turn(same_host))
    except* CrawlerError as errors:
        raise errors.exceptions[0] from None
    finally:
        if folder:
            folder.write_index()
    return [reports[url] for url in names]


def gravest_status(reports: Iterable[Report]) -> int:
    statuses = {report.exit_status for report in reports}
    return next((status for status in (1, 3) if status in statuses), 0)


async def _in_a_process(url: str, config: Config) -> Report:
    async with child("crawler.fleet.worker") as process:
        assert process.stdin and process.stdout
        process.stdin.write(pickle.dumps((url, config)))
        reply = await process.stdout.read()
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        report: Report = pickle.loads(reply)
        return report
    raise CrawlerError(f"its process ended with status {process.returncode}")
