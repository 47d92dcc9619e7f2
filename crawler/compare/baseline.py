"""The baseline: a file of findings that are known, so that only new ones fail a build."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from crawler import urls
from crawler.compare.comparison import Comparison, Earlier
from crawler.compare.fates import Fate
from crawler.config import Config
from crawler.errors import UsageError
from crawler.model import Entry, Report
from crawler.report.json import read_report
from crawler.system.files import check_writable, read_versioned, write_atomically

FORMAT_VERSION = 1


def compare_reports(report: Report, baseline: Path | str) -> Report:
    """Mark a finished report's findings as new or known, by a baseline or an earlier report."""
    return Comparison(report, _read(Path(baseline))).report()


class Baseline:
    """It is read before the audit, so that a bad file costs no crawl."""

    def __init__(self, path: Path, config: Config) -> None:
        self._path, self._config = path, config
        if config.update_baseline:
            check_writable(path)
        elif not path.exists():
            raise UsageError(f"there is no baseline {path}; --update-baseline writes it")
        self._earlier = _read(path) if path.exists() else Earlier({})
        if self._earlier.report and config.update_baseline:
            raise UsageError(f"{path} is a report, which --update-baseline would overwrite")

    def apply(self, report: Report, also_known: Iterable[Entry] = ()) -> Report:
        earlier = self._earlier._replace(
            entries={**dict.fromkeys(also_known), **self._earlier.entries}
        )
        comparison = Comparison(report, earlier, tuple(self._config.ignore_param))
        compared = comparison.report()
        if not self._config.update_baseline:
            return compared
        note = f"the baseline {self._path} was not written, as the audit is incomplete"
        if report.complete:
            unknown = {entry for entry, fate in comparison.fates.items() if fate is Fate.UNKNOWN}
            _write(self._path, entries := comparison.current | unknown)
            marked = Comparison(report, Earlier(dict.fromkeys(entries))).report()
            compared = replace(compared, findings=marked.findings)
            note = f"wrote the baseline {self._path}"
        return replace(compared, notes=(*compared.notes, note), fail_on="never")


def _read(path: Path) -> Earlier:
    data = read_versioned(path, "baseline", {"known", "findings"}, FORMAT_VERSION)
    if "findings" in data:
        return Earlier.of(read_report(path))
    try:
        entries = {Entry(row["page"], row["target"], row["reason"]) for row in data["known"]}
        if all(isinstance(part, str) for e in entries for part in e) and all(
            entry.page.startswith("/") or urls.normalise(entry.page) == entry.page
            for entry in entries
        ):
            return Earlier(dict.fromkeys(entries))
    except (TypeError, KeyError):
        pass
    raise UsageError(f"the baseline {path} is damaged: each entry needs a page, target and reason")


def _write(path: Path, entries: set[Entry]) -> None:
    rows = ",".join(f"\n  {json.dumps(entry._asdict())}" for entry in sorted(entries))
    write_atomically(path, f'{{"version": {FORMAT_VERSION}, "known": [{rows}\n]}}\n')
