"""What can be told of an audit while it runs: how far it has come, and the first findings."""

import asyncio
import time
from dataclasses import replace

from crawler.core.graph import Node
from crawler.core.site import Site
from crawler.core.state import CrawlState
from crawler.core.verdicts import Judged
from crawler.fetch import Client
from crawler.findings.report import early_verdicts
from crawler.model import Progress, Verdict

_STILL_SECONDS = 2  # without an answer, after which the user may wonder


class Watch:
    """It works only when it is asked, so an audit that nobody watches pays nothing."""

    def __init__(self) -> None:
        self.client: Client | None = None
        self.has_verdicts = asyncio.Event()  # for `take_verdicts`
        self._crawl: tuple[CrawlState, Site] | None = None
        self._untaken: dict[Node, Judged] = {}
        self._broken: set[Node] = set()
        self._checked, self._moved_at = 0, time.monotonic()

    def follow(self, state: CrawlState, site: Site) -> None:
        self._crawl = state, site

    def stop_following(self) -> None:
        """After the crawl, other threads work on its graph."""
        self._crawl = None

    def progress(self, counts: Progress) -> Progress:
        """The crawl's own counts, with the broken links and the cause of a standstill."""
        self._judge_the_settled()
        now, awaited = time.monotonic(), ""
        if counts.checked != self._checked:
            self._checked, self._moved_at = counts.checked, now
        elif self.client and now - self._moved_at >= _STILL_SECONDS:
            awaited = self.client.redact(self.client.hosts.what_is_awaited())
        return replace(counts, broken=len(self._broken), waiting_for=awaited)

    def take_verdicts(self) -> dict[Node, Judged]:
        """The faults that have been settled since the last call."""
        self._judge_the_settled()
        self.has_verdicts.clear()
        taken, self._untaken = self._untaken, {}
        return taken

    def _judge_the_settled(self) -> None:
        if self._crawl is None:
            return
        state, site = self._crawl
        if state.may_have_settled.is_set() and (settled := state.newly_settled()):
            judged = early_verdicts(settled, state.graph, site)
            self._broken |= {n for n in judged if judged[n].verdict.level is Verdict.BROKEN}
            self._untaken |= judged
            self.has_verdicts.set()
