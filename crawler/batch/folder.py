"""The folder of reports that an audit of many sites writes."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from crawler.batch.site import SiteTask
from crawler.errors import UsageError
from crawler.model import Report
from crawler.report import check_output, read_report, write_report
from crawler.system.files import write_atomically
from crawler.system.repository import refuse_tracked_symlink


class Row(NamedTuple):
    name: str
    url: str
    report: Report | None
    is_current: bool  # or else this run ended before the site did, and the report is an earlier one


class ReportFolder:
    def __init__(self, path: Path, tasks: Sequence[SiteTask]) -> None:
        refuse_tracked_symlink(path, "write to")
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot make the folder {path}: {error.strerror}") from None
        check_output(path / "index.html")
        self._path, self._tasks = path, tasks

    def add(self, name: str, report: Report) -> None:
        from crawler.report import html  # Jinja is slow to import

        write_report(report, self._path / f"{name}.json")
        write_atomically(self._path / f"{name}.html", html.render(report, index="index.html"))

    def write_index(self, reports: Mapping[str, Report]) -> None:
        from crawler.report.pages import render_page

        rows = [
            Row(
                task.name,
                task.url,
                reports.get(task.name) or self._earlier(task),
                task.name in reports,
            )
            for task in self._tasks
        ]
        write_atomically(
            self._path / "index.html", render_page("sites.html", rows=sorted(rows, key=_rank))
        )

    def _earlier(self, task: SiteTask) -> Report | None:
        with contextlib.suppress(UsageError):
            return read_report(self._path / f"{task.name}.json")
        return None


def _rank(row: Row) -> tuple[object, ...]:
    """A dead site comes first, and then those that need the most work."""
    if row.report is None or not row.is_current:
        return 2, row.name
    report, summary = row.report, row.report.summary
    failing = sum(finding.fails(report.fail_on) for finding in report.findings)
    work = -failing, report.complete, -summary.broken, -summary.unverified, -summary.warning
    return summary.pages > 0, *work, row.name
