"""`crawler sites`."""

import asyncio
import contextlib
import logging
from collections.abc import Iterator
from concurrent.futures import Executor
from pathlib import Path

from crawler.batch import audit_sites, gravest_status
from crawler.batch.site_list import read_site_list
from crawler.cli.console import emit
from crawler.cli.progress import Meter, on_interrupt, ticks
from crawler.config import Config
from crawler.errors import UsageError
from crawler.model import Report
from crawler.report import wording

_CONNECT_SECONDS = 10


def run_sites(path: Path, folder: Path, config: Config, *, dask: str | None, quiet: bool) -> int:
    sites, done = read_site_list(path), list[Report]()

    async def run(executor: Executor | None) -> list[Report] | None:
        audits = asyncio.create_task(
            audit_sites(sites, config, output_dir=folder, executor=executor, on_report=done.append)
        )
        with on_interrupt(audits.cancel), contextlib.closing(Meter("sites", quiet)) as meter:
            async for _ in ticks(audits):
                meter.show(len(done), len(sites))
        return None if audits.cancelled() else audits.result()

    with _dask_executor(dask) if dask else contextlib.nullcontext() as executor:
        reports = asyncio.run(run(executor))
    for report in reports or done:
        if report.exit_status or not quiet:
            outcome = [wording.totals(report)] if report.summary.pages else []
            outcome += [wording.against_baseline(report)] if report.fixed is not None else []
            line = f"{report.start[0]}  {'; '.join([*outcome, *report.problems])}"
            emit(wording.printable(line) + "\n")
    if reports is None:
        emit(f"Interrupted after {len(done):,} of {wording.count(len(sites), 'site')}\n")
    if not quiet:
        emit(f"Reports: {folder / 'index.html'}\n")
    return 130 if reports is None else gravest_status(reports)


@contextlib.contextmanager
def _dask_executor(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise UsageError("--dask needs Dask: install link-crawler's `dask` extra") from None
    logging.disable()  # Dask logs tracebacks where each site's report gives the cause in a line
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        yield client.get_executor(pure=False)
