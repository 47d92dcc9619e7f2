"""The third phase: from a finished crawl to the links at fault, their places and their hints."""

from collections.abc import Mapping
from functools import cache

from crawler.core.graph import LinkGraph, Node, Place
from crawler.core.site import Site
from crawler.core.verdicts import Judged, LinkVerdict
from crawler.fetch import Client
from crawler.findings.archived import ArchivedCopies
from crawler.findings.hints import Hints
from crawler.findings.occurrences import Located, locating, places_of
from crawler.findings.pages import Pages
from crawler.model import Reason, Verdict
from crawler.system.tasks import in_thread
from crawler.verdict.judge import LinkJudge


class Diagnosis:
    """What is known of the `judged` links. It is of use even if a step is cancelled."""

    def __init__(
        self,
        graph: LinkGraph,
        site: Site,
        client: Client,
        judged: Mapping[Node, Judged],
        pages: Pages,
    ) -> None:
        self.graph, self.site, self.client, self.judged = graph, site, client, judged
        self.judge = LinkJudge(graph, site)
        self.hints = Hints(graph, site, pages)
        self.copies = ArchivedCopies(site, client)
        self._located: Located = {}
        self.places = cache(self._places_of)

    def faults(self) -> dict[Node, LinkVerdict]:
        """The URLs whose links somebody may want to mend, each with what is wrong with it."""
        faults = {}
        for node, (verdict, edges) in self.judged.items():
            if verdict.reason is Reason.VANISHED:
                if edges:  # the links that still lead there are mended as any others are
                    faults[node] = self.judge.on_url(node) or verdict
            elif verdict.level.needs_attention:
                faults[node] = verdict
        return faults

    async def locate(self, faults: Mapping[Node, LinkVerdict]) -> None:
        """Find each link's line. While the parsers do that, look for names like the `faults`."""
        async with locating(self.judged, self.graph, self.client, self._located):
            reasons = {node: verdict.reason for node, verdict in faults.items()}
            await in_thread(self.hints.compare_names, reasons)

    async def suggest(self, faults: Mapping[Node, LinkVerdict]) -> None:
        """Finish the hints from the crawl alone. Where there are files, the repair does this."""
        await self.hints.weigh_places({node: self.places(node) for node in faults}, renamed={})
        for node, (level, reason, _) in faults.items():
            if level is Verdict.BROKEN and (copy := await self.copies.find(node, reason)):
                self.hints.by_node[node] = copy

    def _places_of(self, node: Node) -> list[Place]:
        return places_of(node, self.judged[node], self._located)
