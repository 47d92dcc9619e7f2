"""The one comparison: a report against what was known before, whatever that came from."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from crawler.compare.entries import Respelling, all_entries, entries_of, relative
from crawler.compare.fates import Fate, Fates
from crawler.compare.paging import Lists
from crawler.model import TEMPLATE_PAGES, Carried, Entry, Finding, Reason, Report, Source

_PAGES_OF_A_NOTICE = 2
_WORKING = (Reason.MOVED, Reason.WEAK_REDIRECT, Reason.ORPHAN, Reason.TRAP)


class Earlier(NamedTuple):
    """What was known before: a baseline, a report or a revision."""

    entries: Mapping[Entry, str | None]  # each with the date when it was first seen, if known
    report: Report | None = None
    has_templates: bool = True  # whose links are known on any new page; sources have none

    @classmethod
    def of(cls, report: Report) -> "Earlier":
        entries = {Entry(*row[:3]): row.first_seen for row in report.carried}
        for finding in report.findings:
            date = finding.first_seen or report.started_at
            entries |= dict.fromkeys(entries_of(finding, report.site).values(), date)
        return cls(entries, report)


class Comparison:
    """Marks the findings of a report as known or new, and lists those that are fixed."""

    def __init__(self, report: Report, earlier: Earlier, ignored: tuple[str, ...] = ()) -> None:
        """`ignored` are the parameters that the report's URLs leave out."""
        self.current = all_entries(report)
        self._report = report = _with_doubts(report, earlier.report) if earlier.report else report
        respelling = Respelling(report, self.current, ignored)
        self._dates = {now: date for e, date in earlier.entries.items() for now in respelling.of(e)}
        before = earlier.report or replace(report, findings=())
        fates = Fates(report, earlier.report)
        self._carried_before = fates.carried_before
        self.fates = fates.of_all(self._dates.keys() - self.current)

        # The rest is by fault, which is a target with its reason.
        self._lists = Lists(report)
        self._passages = {
            (relative(f.url, before.site), f.reason): {each.passage for each in f.sources} - {None}
            for f in before.findings
        }
        self._as_written = {
            (each.passage, each.href, f.reason): f.first_seen or before.started_at
            for f in before.findings
            for each in f.sources
            if each.passage
        }
        self._pages = Counter(entry[1:] for entry in self._dates if earlier.has_templates)
        # A link has not moved to another page just because a list has stopped showing it.
        left = {entry for entry, fate in self.fates.items() if fate is not Fate.UNKNOWN}
        self._vacated = Counter(entry[1:] for entry in left - fates.on_lists)
        self._faults = {entry[1:] for entry in self._dates}
        dated = sorted(((date, e) for e, date in self._dates.items() if date), reverse=True)
        self._first_seen = {entry[1:]: date for date, entry in dated}

    def report(self) -> Report:
        """With its findings marked as new or known, what was fixed, and what is carried forward."""
        report = self._report
        failing = {entry[1:] for entry in self.current}
        # A link that now fails in another way is not fixed. One that is redirected for good is.
        broken = {entry.target for entry in self.current if entry.reason not in _WORKING}
        fixed = tuple(
            entry
            for entry, fate in self.fates.items()
            if fate is Fate.MENDED and entry[1:] not in failing and entry.target not in broken
        )
        carried = tuple(
            Carried(*entry, self._dates[entry])
            for entry, fate in self.fates.items()
            if fate is Fate.UNKNOWN
            # A page that has left the site gets until the next audit to come back.
            or (
                fate is Fate.LEFT and entry[1:] not in failing and entry not in self._carried_before
            )
        )
        findings = tuple(map(self._marked, report.findings))
        return replace(report, findings=findings, fixed=fixed, carried=carried)

    def _marked(self, finding: Finding) -> Finding:
        own = entries_of(finding, self._report.site)
        if not own:
            return finding
        fault = next(iter(own.values()))[1:]
        repeated = self._repeating_pages(finding, fault[0])
        new = tuple(p for p, entry in own.items() if entry not in self._dates and p not in repeated)
        has_only_moved = len(new) <= self._vacated[fault]
        if has_only_moved or self._pages[fault] >= TEMPLATE_PAGES:
            new = ()
        dates = (self._first_seen.get(fault), *(() if new else self._slid(finding).values()))
        date = next(filter(None, dates), self._report.started_at)
        return replace(finding, known=not new, new_pages=new, first_seen=date)

    def _repeating_pages(self, finding: Finding, target: str) -> set[str]:
        """Those that only show a known link again, as a list shows a post under its heading."""
        known = self._passages.get((target, finding.reason), set())
        repeats = set(self._slid(finding))
        if (target, finding.reason) in self._faults:
            repeats.update(filter(self._lists.shows_a_post_at, finding.sources))
            repeats.update(each for each in finding.sources if each.element == "meta")  # a preview
        others = {s.page for s in finding.sources if s.passage not in known and s not in repeats}
        return {source.page for source in finding.sources} - others

    def _slid(self, finding: Finding) -> dict[Source, str | None]:
        """Its known places on lists, with dates. A relative link has a target on each list."""
        keys = {each: (each.passage, each.href, finding.reason) for each in finding.sources}
        return {
            source: self._as_written[key]
            for source, key in keys.items()
            if key in self._as_written and self._lists.shows_a_post_at(source)
        }


def _with_doubts(report: Report, earlier: Report) -> Report:
    """Add a problem if the site has shrunk by half, and a note if it has become noindex.

    A site that was replaced by a notice has no broken links, and must not pass for that.
    """
    now, then = report.summary.pages, earlier.earlier_pages or earlier.summary.pages
    problems, notes = list[str](), list[str]()
    if 2 * now < then and _bounds_of(report) <= _bounds_of(earlier):
        if report.complete:
            problems.append(f"the site had {then:,} pages, and now has only {now:,}")
        report = replace(report, earlier_pages=then if now <= _PAGES_OF_A_NOTICE else None)
    if report.coverage and earlier.coverage and earlier.summary.pages:
        is_hidden_now = report.coverage.noindex and not earlier.coverage.noindex
        if is_hidden_now:
            notes.append("the start page has become noindex, so search engines drop it")
    return replace(
        report,
        problems=tuple(dict.fromkeys((*report.problems, *problems))),
        notes=tuple(dict.fromkeys((*report.notes, *notes))),
    )


def _bounds_of(report: Report) -> set[str]:
    if report.coverage:
        return set(report.coverage.bounds)
    counted = report.not_checked.keys() & {"limit", "excluded", "selector"}
    return counted | ({f"section={report.section}"} if report.section else set())
