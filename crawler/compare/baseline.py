"""The baseline: findings that are known, so that only new ones fail a build."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Protocol

from crawler import urls
from crawler.config import Config
from crawler.errors import UsageError
from crawler.model import TEMPLATE_PAGES, Entry, Finding, Reason, Report, Verdict
from crawler.report.json import read_report
from crawler.rules.parameters import without_noise
from crawler.system.files import check_writable, read_versioned, write_atomically

FORMAT_VERSION = 1
_UNCHECKED = (Verdict.SKIPPED, Verdict.UNVERIFIED)
_NARROWING = {"excluded", "limit", "selector", "robots", "action", "ignored"}


class Coverage(Protocol):
    """What the audit looked at, which a report of its findings does not say."""

    @property
    def inferred_path(self) -> str: ...
    def links_on(self, page: str) -> dict[str, Verdict] | None: ...
    def has_left_the_site(self, page: str) -> bool: ...
    def judged_orphans(self) -> bool: ...


def compare_reports(report: Report, baseline: Path | str) -> Report:
    """Mark a finished report's findings as new or known, by a baseline or an earlier report."""
    entries = _cleaned(_read(Path(baseline))[0], ())
    targets = {_relative(finding.url, report.site) for finding in report.findings}
    unchecked = report.not_checked.keys()

    def is_fixed(entry: Entry) -> bool:
        was_skipped = ("external" in unchecked and not entry.target.startswith("/")) or (
            "fragments" in unchecked and "#" in entry.target
        )
        return entry.target not in targets and not was_skipped

    saw_all = report.complete and _NARROWING.isdisjoint(unchecked)
    fixed = tuple(sorted(filter(is_fixed, entries))) if saw_all else ()
    return replace(report, findings=_marked(report, entries), fixed=fixed)


class Baseline:
    def __init__(self, path: Path, config: Config) -> None:
        self._path = path
        self._config = config
        self._entries: set[Entry] = set()
        if config.update_baseline:
            check_writable(path)
        elif not path.exists():
            raise UsageError(f"there is no baseline {path}; --update-baseline writes it")
        if path.exists():
            entries, is_report = _read(path)
            self._entries = _cleaned(entries, tuple(config.ignore_param))
            if is_report and config.update_baseline:
                raise UsageError(f"{path} is a report, which --update-baseline would overwrite")

    def apply(self, report: Report, coverage: Coverage) -> Report:
        """Mark findings as new or known, list what was fixed, and update the file if asked to."""
        current = {entry for f in report.findings for entry in _entries_of(f, report.site).values()}
        entries = _as_now(self._entries, report, current, coverage.inferred_path)
        fixed, unchecked = self._sort_out(entries - current, report.site, coverage)
        notes = report.notes
        if self._config.update_baseline and report.complete:
            entries = current | unchecked
            _write(self._path, entries)
            notes += (f"wrote the baseline {self._path}",)
        elif self._config.update_baseline:
            notes += (f"the baseline {self._path} was not written, as the audit is incomplete",)
        fail_on = "never" if self._config.update_baseline else report.fail_on
        findings = _marked(report, entries)
        return replace(report, findings=findings, fixed=fixed, notes=notes, fail_on=fail_on)

    def _sort_out(
        self, absent: set[Entry], site: str, coverage: Coverage
    ) -> tuple[tuple[Entry, ...], set[Entry]]:
        """Of the entries that the audit did not find: those fixed, and those not rechecked."""

        @cache
        def links_on(page: str) -> dict[str, set[Verdict]] | None:
            links = coverage.links_on(page)
            verdicts = defaultdict(set)
            for url, verdict in (links or {}).items():
                verdicts[_relative(url, site)].add(verdict)
            return None if links is None else verdicts

        fixed, unchecked = [], set()
        for entry in sorted(absent):
            links = links_on(entry.page)
            if links is None:
                if not coverage.has_left_the_site(entry.page):
                    unchecked.add(entry)
                continue
            verdicts = links.get(entry.target, set())
            hidden = not verdicts and self._config.ignore_selector
            not_judged = entry.reason == Reason.ORPHAN and not coverage.judged_orphans()
            if (
                hidden
                or not_judged
                or entry.reason in self._config.ignore
                or verdicts & {*_UNCHECKED}
            ):
                unchecked.add(entry)
            elif Verdict.BROKEN not in verdicts:  # or it is only broken in another way
                fixed.append(entry)
        return tuple(fixed), unchecked


def _marked(report: Report, entries: set[Entry]) -> tuple[Finding, ...]:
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

    return tuple(map(marked, report.findings))


def _as_now(entries: set[Entry], report: Report, current: set[Entry], path: str) -> set[Entry]:
    """The entries, each as this audit would write the same fault."""
    # A link that stands on a redirect stub is reported at the links to the stub.
    behind_stubs = {
        Entry(entry.target, _relative(finding.redirects[0], report.site), entry.reason): finding
        for finding in report.findings
        if finding.redirects
        for entry in list(_entries_of(finding, report.site).values())[:1]
    }

    def spellings(entry: Entry) -> Iterator[Entry]:
        """It may have been written for paths from the folder's root."""
        entry = entry._replace(target=_relative(entry.target, report.site))
        if path and entry.page.startswith("/"):
            moved = entry._replace(page=path + entry.page)
            if entry.page.startswith(f"{path}/"):
                yield entry
            if entry.target.startswith("/") and not entry.target.startswith(f"{path}/"):
                yield moved._replace(target=path + entry.target)
            yield moved
        yield entry

    now: set[Entry] = set()
    for entry in entries:
        options = list(spellings(entry))
        if stub := next(filter(None, map(behind_stubs.get, options)), None):
            now.update(_entries_of(stub, report.site).values())
        else:
            now.add(next(filter(current.__contains__, options), options[0]))
    return now


def _cleaned(entries: Iterable[Entry], ignored: tuple[str, ...]) -> set[Entry]:
    def clean(url: str) -> str:
        if not url.startswith("/"):
            return without_noise(url, ignored)
        return urls.rest_of(without_noise(urls.FOLDER_ORIGIN + url, ignored))

    return {Entry(clean(page), clean(target), reason) for page, target, reason in entries}


def _entries_of(finding: Finding, site: str) -> dict[str, Entry]:
    if not finding.verdict.needs_attention:
        return {}
    target, reason = _relative(finding.url, site), str(finding.reason)
    return {page: Entry(_relative(page, site), target, reason) for page in finding.pages}


def _relative(url: str, site: str) -> str:
    """Without host and port, so that one baseline serves the live site and every preview."""
    is_whole = site and urls.is_web(url) and "/" in url[8:]
    return urls.rest_of(url) if is_whole and urls.site_of(url) == urls.site_of(f"{site}/") else url


def _read(path: Path) -> tuple[set[Entry], bool]:
    """The entries, and whether the file is a report."""
    data = read_versioned(path, "baseline", {"known", "findings"}, FORMAT_VERSION)
    if "findings" in data:
        report = read_report(path)
        return {e for f in report.findings for e in _entries_of(f, report.site).values()}, True
    try:
        entries = {Entry(row["page"], row["target"], row["reason"]) for row in data["known"]}
        if all(isinstance(part, str) for e in entries for part in e) and all(
            entry.page.startswith("/") or urls.normalise(entry.page) == entry.page
            for entry in entries
        ):
            return entries, False
    except (TypeError, KeyError):
        pass
    raise UsageError(f"the baseline {path} is damaged: each entry needs a page, target and reason")


def _write(path: Path, entries: set[Entry]) -> None:
    rows = ",".join(f"\n  {json.dumps(entry._asdict())}" for entry in sorted(entries))
    write_atomically(path, f'{{"version": {FORMAT_VERSION}, "known": [{rows}\n]}}\n')
