"""The folder of reports that an audit of many sites writes."""

import contextlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from crawler.batch.site import SiteTask
from crawler.errors import UsageError
from crawler.model import Report
from crawler.report import check_output, read_report, wording, write_report
from crawler.system.files import write_atomically
from crawler.system.git import refuse_tracked_symlink

_COUNTS = ("broken", "unverified", "warnings", "pages")
_CHANGES = ("new", "known", "fixed")


class SiteRow(NamedTuple):
    """One site's line on the index page."""

    name: str
    url: str
    report: Report | None
    is_current: bool  # or else this run ended before the site did, and the report is an earlier one

    def figures(self) -> dict[str, int]:
        """By column. A site that could not be read has none, since 0 would look like good news."""
        if self.report is None or not self.report.summary.pages:
            return {}
        summary = self.report.summary
        counts = summary.broken, summary.unverified, summary.warning, summary.pages
        changes = () if self.report.fixed is None else wording.baseline_counts(self.report)
        return dict(zip(_COUNTS + _CHANGES, counts + changes, strict=False))


class ReportFolder:
    """Holds each site's reports, and an index page of them all."""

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
            SiteRow(
                task.name,
                task.url,
                reports.get(task.name) or self._earlier(task),
                task.name in reports,
            )
            for task in self._tasks
        ]
        is_compared = any(report.fixed is not None for report in reports.values())
        page = render_page(
            "sites.html",
            rows=sorted(rows, key=_rank),
            columns=_COUNTS + _CHANGES if is_compared else _COUNTS,
            started=min(filter(None, map(wording.started, reports.values())), default=""),
        )
        write_atomically(self._path / "index.html", page)

    def _earlier(self, task: SiteTask) -> Report | None:
        with contextlib.suppress(UsageError):
            return read_report(self._path / f"{task.name}.json")
        return None


def _rank(row: SiteRow) -> tuple[object, ...]:
    """A dead site comes first, and then those that need the most work."""
    if row.report is None or not row.is_current:
        return 2, row.name
    report, summary = row.report, row.report.summary
    failing = sum(finding.fails(report.fail_on) for finding in report.findings)
    work = -failing, report.complete, -summary.broken, -summary.unverified, -summary.warning
    return summary.pages > 0, *work, row.name
