"""Where each finding's links stand. Only pages that hold a finding are read a second time."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping

from crawler import limits, urls
from crawler.document import Markup, Place
from crawler.engine.ledger import Ledger, Target
from crawler.model import Source
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.rules.anchors import link_keys
from crawler.store.pages import PageStore

_AT_ONCE = 32

Referrers = Mapping[Target, list[Target]]
Located = dict[tuple[Target, str], list[Place]]  # by page and the finding's URL


class Sources:
    def __init__(
        self,
        ledger: Ledger,
        store: PageStore,
        parsers: ParserPool,
        file_of: Callable[[str], str | None],
        present: Callable[[str], str],
    ) -> None:
        self._ledger = ledger
        self._store = store
        self._parsers = parsers
        self._file_of = file_of
        self._present = present

    def referrers(self, targets: Collection[Target]) -> Referrers:
        """Every page that links to each target, in the order of their URLs."""
        everything = self._ledger.targets
        wanted = {target.number for target in targets}
        pages: dict[Target, list[Target]] = {target: [] for target in targets}
        for page, links in self._store.all_links() if wanted else ():
            for number in wanted.intersection(links):
                pages[everything[number]].append(everything[page])
        for linking in pages.values():
            linking.sort(key=lambda page: page.url)
        return pages

    async def locate(self, referrers: Referrers, located: Located) -> None:
        """Fill `located`. What it holds is of use even if this is cancelled."""
        wanted: defaultdict[Target, set[str]] = defaultdict(set)
        for target, pages in referrers.items():
            for page in pages[: limits.LOCATED_PAGES]:
                wanted[page].add(target.url)

        async def work(pages: Iterator[Target]) -> None:
            for page in pages:
                for place in await self.places(page, wanted[page]):
                    for url in link_keys(place.url):
                        if url in wanted[page]:
                            located.setdefault((page, url), []).append(place)

        # One iterator for all tasks, so each page goes to one. The longest jobs start first.
        pages_left = iter(sorted(wanted, key=lambda page: -len(wanted[page])))
        async with asyncio.TaskGroup() as group:
            for _ in range(min(_AT_ONCE, len(wanted))):
                group.create_task(work(pages_left))

    async def places(self, page: Target, wanted: set[str] | None) -> list[Place]:
        evidence = self._store.evidence(page.number, page.url)
        if not isinstance(evidence, Markup):
            return evidence
        try:
            return await self._parsers.locate(evidence, wanted)
        except (TooComplexError, OSError):
            return []  # its findings still name the page

    def of(self, target: Target, pages: list[Target], located: Located) -> Iterator[Source]:
        present = self._present
        if not pages and urls.is_web(target.url):  # a file that nothing links to
            yield Source(present(target.url), file=self._file_of(target.url))
        for page in pages:
            url, file = present(page.url), self._file_of(page.url)
            places = located.get((page, target.url))
            if not places:
                yield Source(url, file=file)
            for _, href, element, line, text in dict.fromkeys(places or ()):
                yield Source(url, line, element, present(href), present(text), file)
