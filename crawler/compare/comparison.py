"""The one comparison: a report against what was known before, whatever that came from."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from crawler.compare.entries import Respelling, all_entries, entries_of, relative
from crawler.compare.paging import Lists
from crawler.coverage import Address, Coverage
from crawler.model import TEMPLATE_PAGES, Carried, Entry, Finding, Reason, Report, Source
from crawler.rules.minhash import SIZE, has_most_of, hashes_in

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


class Fate(Enum):
    """What became of an earlier entry that the report lacks."""

    MENDED = auto()  # its page was read again and no longer has the fault, or it was deleted
    LEFT = auto()  # its page is no part of the site any more, or its post no part of the list
    UNKNOWN = auto()


class Comparison:
    """Marks the findings of a report as known or new, and lists those that are fixed."""

    def __init__(self, report: Report, earlier: Earlier, ignored: tuple[str, ...] = ()) -> None:
        """`ignored` are the parameters that the report's URLs leave out."""
        self.current = all_entries(report)
        self._report = report = _with_doubts(report, earlier.report) if earlier.report else report
        respelling = Respelling(report, self.current, ignored)
        self._dates = {now: date for e, date in earlier.entries.items() for now in respelling.of(e)}
        before = earlier.report or replace(report, findings=())
        lists = Lists(before)
        fates = _Fates(report, earlier.report, lists)
        self._carried_before = {
            Entry(*row[:3]) for row in (earlier.report.carried if earlier.report else ())
        }
        self.fates = {entry: fates.of(entry) for entry in sorted(self._dates.keys() - self.current)}
        self.fates |= dict.fromkeys(self._long_gone(before), Fate.LEFT)
        # A list that has dropped a post has mended nothing, unless that post was read again.
        on_lists = _on_lists(before, lists)
        unseen = {e[1:] for e in self.fates.keys() - on_lists if self.fates[e] is not Fate.MENDED}
        dropped = (e for e in on_lists if e[1:] in unseen and self.fates.get(e) is Fate.MENDED)
        self.fates |= dict.fromkeys(list(dropped), Fate.LEFT)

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
        self._vacated = Counter(entry[1:] for entry in left - on_lists)
        self._faults = {entry[1:] for entry in self._dates}
        dated = sorted(((date, e) for e, date in self._dates.items() if date), reverse=True)
        self._first_seen = {entry[1:]: date for date, entry in dated}

    def _long_gone(self, before: Report) -> list[Entry]:
        """Those whose pages already lacked them last time, when that was not taken for a mend."""
        then = before.coverage or Coverage()
        if not before.complete or before.earlier_pages:
            return []
        read = {relative(url, before.site) for url in (*(p.url for p in then.pages), *then.files)}
        unchecked = {relative(url, before.site).removesuffix("#") for url in then.unchecked}
        return [
            entry
            for entry in self._carried_before
            if self.fates.get(entry) is Fate.MENDED and entry.page in read
            if unchecked.isdisjoint((entry.target, entry.target.partition("#")[0]))
        ]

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


def _on_lists(report: Report, lists: Lists) -> set[Entry]:
    found = set[Entry]()
    for finding in report.findings:
        pages = {each.page for each in finding.sources if lists.shows_a_post_at(each)}
        found.update(e for page, e in entries_of(finding, report.site).items() if page in pages)
    return found


class _Fates:
    def __init__(self, report: Report, earlier: Report | None, lists: Lists) -> None:
        self._coverage = coverage = report.coverage or Coverage()  # then nothing can be shown
        self._site = site = report.site
        read = (*(a.url for a in (*coverage.pages, *coverage.others)), *coverage.files)
        self._read = {relative(url, site) for url in read}
        self._unchecked = {relative(url, site) for url in coverage.unchecked}
        self._failing = {relative(f.url, site) for f in report.broken}
        self._deleted = {relative(f.url, site) for f in report.broken if f.is_missing_file}
        self._whole = tuple(relative(url, site) for url in coverage.whole if report.complete)
        now, then = _pages_of(report), _pages_of(earlier)
        shared = now.keys() & then.keys()
        self._replaced = {url for url in shared if has_replaced(now[url], then[url])}
        # A recheck's coverage has no pages, and has named such links as unchecked.
        texts = {relative(a.url, site): a.minhash for a in (*coverage.pages, *coverage.others)}
        old_site = earlier.site if earlier else site
        pushed_on = lists.pushed_on(lambda url: texts.get(relative(url, old_site))) if texts else ()
        self._pushed_on = {relative(url, old_site) for url in pushed_on}
        was_a_notice = earlier is not None and earlier.earlier_pages
        if report.earlier_pages and (was_a_notice or shared == self._replaced):
            # Only a notice is left of the site, so all else just seems to be missing.
            self._read, self._deleted = set(), set()

    @cached_property
    def _met(self) -> set[str]:
        return {relative(url, self._site) for url in self._coverage.met()}

    def of(self, entry: Entry) -> Fate:
        if entry.page in self._unchecked or entry.reason in self._coverage.unjudged:
            return Fate.UNKNOWN
        if entry.page in self._replaced and entry.page != entry.target:
            return Fate.UNKNOWN
        if entry.page in self._deleted and entry.page != entry.target:
            return Fate.MENDED
        if entry.page not in self._read:
            has_left = entry.page.startswith(self._whole) and entry.page not in self._failing
            return Fate.LEFT if has_left else Fate.UNKNOWN
        page, mark, _ = entry.target.partition("#")
        if entry.reason == Reason.FORBIDDEN and page in self._met:
            return Fate.UNKNOWN  # the link is still there, and only the setting has gone
        if not self._unchecked.isdisjoint((entry.target, page, page + mark)):
            return Fate.UNKNOWN
        return Fate.LEFT if entry.target in self._pushed_on else Fate.MENDED


def _pages_of(report: Report | None) -> dict[str, Address]:
    if not (report and report.coverage):
        return {}
    return {relative(page.url, report.site): page for page in report.coverage.pages}


def has_replaced(now: Address, then: Address) -> bool:
    """Whether an error or a notice seems to stand in a page's place."""
    if not then.title:
        return False
    is_emptied = len(hashes_in(then.minhash)) == SIZE and not now.minhash
    return is_emptied or (then.title != now.title and not has_most_of(then.minhash, now.minhash))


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
