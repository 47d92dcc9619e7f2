"""Whether a fault that is no longer reported was mended, or only not seen."""

from collections.abc import Set
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property

from crawler.compare.entries import entries_of, relative
from crawler.compare.paging import Lists
from crawler.coverage import Address, Coverage
from crawler.model import Entry, Reason, Report
from crawler.rules.minhash import SIZE, has_most_of, hashes_in


class Fate(Enum):
    """What became of an earlier entry that the report lacks."""

    MENDED = auto()  # its page was read again and no longer has the fault, or it was deleted
    LEFT = auto()  # its page is no part of the site any more, or its post no part of the list
    UNKNOWN = auto()


class Fates:
    """Decides on the entries that the earlier report has, and this one lacks."""

    def __init__(self, report: Report, earlier: Report | None) -> None:
        self._before = before = earlier or replace(report, findings=(), carried=())
        lists = Lists(before)
        self.on_lists = _on_lists(before, lists)
        self.carried_before = {Entry(*row[:3]) for row in before.carried}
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
        pushed_on = (
            lists.pushed_on(lambda url: texts.get(relative(url, before.site))) if texts else ()
        )
        self._pushed_on = {relative(url, before.site) for url in pushed_on}
        was_a_notice = earlier is not None and earlier.earlier_pages
        if report.earlier_pages and (was_a_notice or shared == self._replaced):
            # Only a notice is left of the site, so all else just seems to be missing.
            self._read, self._deleted = set(), set()

    @cached_property
    def _met(self) -> set[str]:
        return {relative(url, self._site) for url in self._coverage.met()}

    def of_all(self, entries: Set[Entry]) -> dict[Entry, Fate]:
        fates = {entry: self._of(entry) for entry in sorted(entries)}
        mended = {entry for entry, fate in fates.items() if fate is Fate.MENDED}
        mended_now = mended - self._gone_before()
        # A list that has dropped a post has mended nothing, unless that post was read again.
        unseen = {entry[1:] for entry in entries - mended_now - self.on_lists}
        mended_now -= {entry for entry in self.on_lists if entry[1:] in unseen}
        return fates | dict.fromkeys(mended - mended_now, Fate.LEFT)

    def _gone_before(self) -> set[Entry]:
        """Those whose pages already lacked them last time, when that was not taken for a mend."""
        before, then = self._before, self._before.coverage or Coverage()
        if not (self.carried_before and before.complete) or before.earlier_pages:
            return set()
        read = {relative(url, before.site) for url in (*(p.url for p in then.pages), *then.files)}
        unchecked = {relative(url, before.site).removesuffix("#") for url in then.unchecked}
        return {
            entry
            for entry in self.carried_before
            if entry.page in read
            and unchecked.isdisjoint((entry.target, entry.target.partition("#")[0]))
        }

    def _of(self, entry: Entry) -> Fate:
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


def _on_lists(report: Report, lists: Lists) -> set[Entry]:
    found = set[Entry]()
    for finding in report.findings:
        pages = {each.page for each in finding.sources if lists.shows_a_post_at(each)}
        found.update(e for page, e in entries_of(finding, report.site).items() if page in pages)
    return found
