"""Putting findings together from verdicts, sources and hints."""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import replace

from crawler import urls
from crawler.document import Role
from crawler.engine.hints import Hints
from crawler.engine.judge import Judge
from crawler.engine.ledger import Ledger, Target
from crawler.engine.recheck import doubtful_hops
from crawler.engine.sources import Located, Referrers, Sources
from crawler.model import Finding, Reason, Verdict
from crawler.rules.verdict import Ruling
from crawler.store.pages import PageStore

_HEAD_START_SECONDS = 0.005  # for the first pages to reach the parsers


class Results:
    def __init__(
        self,
        ledger: Ledger,
        store: PageStore,
        judge: Judge,
        sources: Sources,
        hints: Hints,
        present: Callable[[str], str],
    ) -> None:
        self._ledger = ledger
        self._store = store
        self._judge = judge
        self._sources = sources
        self._hints = hints
        self._present = present
        self._heard = 0
        self._awaited: list[Target] = []
        self._referrers: Referrers = {}
        self._located: Located = {}

    async def newly_settled(self) -> list[Finding]:
        """The findings that no later answer can change, each with the first page that had it."""
        ledger = self._ledger
        waiting, self._awaited = self._awaited + ledger.setbacks[self._heard :], []
        self._heard = len(ledger.setbacks)
        settled = {}
        for target in waiting:
            if not target.roles & Role.LINKED or target.roles & Role.INSECURE:
                continue
            ruling = self._judge.ruling(target)
            if ruling is None:
                self._awaited.append(target)
            elif ruling.verdict.needs_attention and not doubtful_hops(ledger.chain(target)):
                settled[target] = ruling
        referrers = {target: [target.referrer] if target.referrer else [] for target in settled}
        located: Located = {}
        await self._sources.locate(referrers, located)
        return list(map(self._presented, self._assemble(settled, referrers, located)))

    def find_referrers(self) -> None:
        self._referrers = self._sources.referrers(self._judge.rulings)
        for target, pages in self._referrers.items():
            if self._judge.rulings[target].reason is Reason.MIXED_CONTENT:
                pages[:] = [page for page in pages if urls.is_secure(page.url)]

    async def locate(self) -> None:
        """Find the lines. While the parser processes are at it, this one works out the hints."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self._sources.locate(self._referrers, self._located))
            await asyncio.sleep(_HEAD_START_SECONDS)
            self._hints.work_out(
                [self._judge.finding(*item) for item in self._judge.rulings.items()]
            )

    def findings(self) -> tuple[Finding, ...]:
        findings = self._assemble(self._judge.rulings, self._referrers, self._located)
        presented = map(self._presented, map(self._hints.add_to, findings))
        return tuple(sorted(presented, key=lambda f: (f.verdict.rank, f.url)))

    def links_on(self, url: str) -> dict[str, Verdict] | None:
        """The verdict on each link of a page, or None if it is not known what the page holds."""
        page = self._ledger.by_url.get(url)
        if page is None:
            return None
        if (ruling := self._judge.ruling(page)) and ruling.reason is Reason.NOT_FOUND:
            return {}
        numbers = self._store.links(page.number)
        if numbers is None:
            return None
        links = (self._ledger.targets[number] for number in numbers)
        return {self._present(link.url): self._judge.verdict_on(link) for link in links}

    def has_left_the_site(self, url: str) -> bool:
        """Whether a page in scope was met nowhere, in an audit that would have met it."""
        return self._judge.would_have_met(url) and url not in self._ledger.by_url

    def judged_orphans(self) -> bool:
        return self._judge.saw_everything

    def _assemble(
        self, rulings: Mapping[Target, Ruling], referrers: Referrers, located: Located
    ) -> list[Finding]:
        return [
            replace(
                self._judge.finding(target, ruling),
                sources=tuple(self._sources.of(target, referrers[target], located)),
            )
            for target, ruling in rulings.items()
        ]

    def _presented(self, finding: Finding) -> Finding:
        present = self._present
        return replace(
            finding,
            url=present(finding.url),
            message=present(finding.message),
            redirects=tuple(map(present, finding.redirects)),
            suggestion=finding.suggestion and present(finding.suggestion),
            missing_folder=finding.missing_folder and present(finding.missing_folder),
        )
