"""The baseline: findings that are known, so that only new ones fail a build."""

import json
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Protocol

from crawler import urls
from crawler.config import Config
from crawler.errors import UsageError
from crawler.model import TEMPLATE_PAGES, Entry, Finding, Reason, Report, Verdict
from crawler.report.files import check_writable, read_versioned, write_atomically

FORMAT_VERSION = 1
_UNCHECKED = (Verdict.SKIPPED, Verdict.UNVERIFIED)


class Evidence(Protocol):
    """What the audit looked at, which a report of its findings does not say."""

    def links_on(self, url: str) -> dict[str, Verdict] | None: ...
    def has_left_the_site(self, url: str) -> bool: ...
    def judged_orphans(self) -> bool: ...


class Baseline:
    def __init__(self, path: Path, config: Config) -> None:
        self._path = path
        self._config = config
        if config.update_baseline:
            check_writable(path)
        elif not path.exists():
            raise UsageError(f"there is no baseline {path}; --update-baseline writes it")
        self._entries = _read(path) if path.exists() else set()

    def apply(self, report: Report, evidence: Evidence) -> Report:
        """Mark findings as new or known, list what was fixed, and update the file if asked to."""
        current = {entry for f in report.findings for entry in _entries_of(f, report.site).values()}
        fixed, unchecked = self._sort_out(self._entries - current, report.site, evidence)
        entries, notes = self._entries, report.notes
        if self._config.update_baseline and report.complete:
            entries = current | unchecked
            _write(self._path, entries)
            notes += (f"wrote the baseline {self._path}",)
        elif self._config.update_baseline:
            notes += (f"the baseline {self._path} was not written, as the audit is incomplete",)
        pages_of = Counter((entry.target, entry.reason) for entry in entries)

        def marked(finding: Finding) -> Finding:
            own = _entries_of(finding, report.site)
            if not own:
                return finding
            new = tuple(
                page
                for page, entry in own.items()
                if entry not in entries and pages_of[entry.target, entry.reason] < TEMPLATE_PAGES
            )
            return replace(finding, known=not new, new_pages=new)

        findings = tuple(map(marked, report.findings))
        fail_on = "never" if self._config.update_baseline else report.fail_on
        return replace(report, findings=findings, fixed=fixed, notes=notes, fail_on=fail_on)

    def _sort_out(
        self, absent: set[Entry], site: str, evidence: Evidence
    ) -> tuple[tuple[Entry, ...], set[Entry]]:
        """Of the entries that the audit did not find: those fixed, and those not rechecked."""

        def address(page: str) -> str:
            return (site or urls.FOLDER_ORIGIN) + page if page.startswith("/") else page

        @cache
        def links_on(page: str) -> dict[str, set[Verdict]] | None:
            links = evidence.links_on(address(page))
            verdicts = defaultdict(set)
            for url, verdict in (links or {}).items():
                verdicts[_relative(url, site)].add(verdict)
            return None if links is None else verdicts

        fixed, unchecked = [], set()
        for entry in sorted(absent):
            links = links_on(entry.page)
            if links is None:
                if not evidence.has_left_the_site(address(entry.page)):
                    unchecked.add(entry)
                continue
            verdicts = links.get(entry.target, set())
            hidden = not verdicts and self._config.ignore_selector
            not_judged = entry.reason == Reason.ORPHAN and not evidence.judged_orphans()
            if hidden or not_judged or verdicts.intersection(_UNCHECKED):
                unchecked.add(entry)
            elif Verdict.BROKEN not in verdicts:  # or it is only broken in another way
                fixed.append(entry)
        return tuple(fixed), unchecked


def _entries_of(finding: Finding, site: str) -> dict[str, Entry]:
    if not finding.verdict.needs_attention:
        return {}
    target, reason = _relative(finding.url, site), str(finding.reason)
    return {page: Entry(_relative(page, site), target, reason) for page in finding.pages}


def _relative(url: str, site: str) -> str:
    """Without host and port, so that one baseline serves the live site and every preview."""
    is_whole = site and urls.is_web(url) and "/" in url[8:]
    return urls.rest_of(url) if is_whole and urls.site_of(url) == urls.site_of(f"{site}/") else url


def _read(path: Path) -> set[Entry]:
    rows = read_versioned(path, "baseline", "known", FORMAT_VERSION)["known"]
    try:
        entries = {Entry(row["page"], row["target"], row["reason"]) for row in rows}
        if all(isinstance(part, str) for e in entries for part in e) and all(
            entry.page.startswith("/") or urls.normalise(entry.page) == entry.page
            for entry in entries
        ):
            return entries
    except (TypeError, KeyError):
        pass
    raise UsageError(f"the baseline {path} is damaged: each entry needs a page, target and reason")


def _write(path: Path, entries: set[Entry]) -> None:
    rows = ",".join(f"\n  {json.dumps(entry._asdict())}" for entry in sorted(entries))
    write_atomically(path, f'{{"version": {FORMAT_VERSION}, "known": [{rows}\n]}}\n')
