"""What the whole crawl adds to a finding: a suggested fix, and the folder that is missing."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from urllib.parse import unquote

from crawler import limits, urls
from crawler.engine.ledger import Ledger, Target
from crawler.model import Finding, Reason
from crawler.rules import suggest
from crawler.rules.anchors import has_anchor
from crawler.rules.scope import Scope
from crawler.store.pages import PageStore

_HREFS_TRIED = 3


class Hints:
    def __init__(self, ledger: Ledger, store: PageStore, scope: Scope) -> None:
        self._ledger = ledger
        self._store = store
        self._scope = scope
        self._fixes: dict[str, str] = {}
        self._folders: dict[str, str] = {}

    def add_to(self, finding: Finding) -> Finding:
        fix = self._fixes.get(finding.url, finding.suggestion)
        if finding.is_missing_file:
            hrefs = {source.href for source in finding.sources[:_HREFS_TRIED] if source.href}
            if len(spelt_out := set(filter(None, map(suggest.with_missing_scheme, hrefs)))) == 1:
                fix = spelt_out.pop()
        return replace(finding, suggestion=fix, missing_folder=self._folders.get(finding.url))

    def work_out(self, findings: list[Finding]) -> None:
        """The slow part, for which the findings need no sources yet."""
        findings = [finding for finding in findings if len(finding.url) <= limits.URL_LENGTH]
        if missing := [finding.url for finding in findings if finding.is_missing_file]:
            self._folders.update(self._missing_folders(missing))
            self._fixes.update(self._pages(missing))
        self._fixes.update(
            self._anchors([f for f in findings if f.reason is Reason.MISSING_ANCHOR])
        )

    @cached_property
    def _working(self) -> list[str]:
        targets = self._ledger.targets
        return [t.url for t in targets if t.seen and t.seen.works and self._is_own(t)]

    def _is_own(self, target: Target) -> bool:
        return urls.is_web(target.url) and self._scope.owns(target.url)

    def _missing_folders(self, missing: list[str]) -> Iterator[tuple[str, str]]:
        inhabited = {"/"}
        for folder in {urls.folder_of(urls.path_of(url)) for url in self._working}:
            inhabited.update(_folders_of(folder))
        for url in missing:
            if empty := [f for f in _folders_of(urls.path_of(url)) if f not in inhabited]:
                yield url, urls.origin_of(url) + empty[0]

    def _pages(self, missing: list[str]) -> Iterator[tuple[str, str]]:
        for url, (candidates, namesake) in suggest.similar_urls(missing, self._working).items():
            if len(candidates) != 1:
                continue
            # A page of the same name that lacks the linked anchors is some other page.
            anchors = self._store.anchors(self._ledger.by_url[candidates[0]].number)
            fragments = self._ledger.fragments.get(self._ledger.by_url[url], ())
            names = (fragment.url.partition("#")[2] for fragment in fragments)
            if not namesake or all(has_anchor(anchors, name, own=True) for name in names):
                yield url, candidates[0]

    def _anchors(self, lacking: list[Finding]) -> Iterator[tuple[str, str]]:
        elsewhere: defaultdict[str, list[str]] = defaultdict(list)
        by_page: defaultdict[Target, list[Finding]] = defaultdict(list)
        for finding in lacking:
            link = self._ledger.at(finding.url)
            by_page[self._ledger.chain(link)[-1]].append(finding)
        for page, findings in by_page.items():
            anchors = suggest.AnchorIndex(self._store.anchors(page.number))
            for finding in findings:
                url, _, fragment = finding.url.partition("#")
                similar = anchors.similar(name := unquote(fragment))
                if len(similar) == 1:
                    yield finding.url, _with_fragment(url, similar[0])
                elif finding.internal and not similar and anchors.may_have_left(name):
                    elsewhere[name].append(finding.url)

        owners: defaultdict[str, list[Target]] = defaultdict(list)
        for number, names in self._store.all_anchors() if elsewhere else ():
            if self._is_own(page := self._ledger.targets[number]):
                for name in elsewhere.keys() & names:
                    owners[name].append(page)
        for name, pages in owners.items():
            if len(pages) == 1:
                yield from ((url, _with_fragment(pages[0].url, name)) for url in elsewhere[name])


def _with_fragment(url: str, name: str) -> str:
    return urls.normalise(f"{url}#{name}") or url


def _folders_of(path: str) -> Iterator[str]:
    """From the root down."""
    return (path[: at + 1] for at, character in enumerate(path) if character == "/")
