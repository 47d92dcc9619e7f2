"""Anchors that a site shows to browsers and hides from robots, as some do with a comment form."""

from collections.abc import Iterable

from crawler.core.graph import LinkGraph, Node
from crawler.core.probes import PageProbes
from crawler.rules.anchors import Anchors

AS_A_BROWSER = {
    "User-Agent": "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
}


class Cloaking:
    """Asks again under a browser's name, before an anchor on the audited site is called missing."""

    def __init__(self, graph: LinkGraph, probes: PageProbes) -> None:
        self._graph, self._probes = graph, probes
        self.suspects: set[Node] = set()  # they say `Vary: User-Agent`, and are not yet tested

    def test(self, lacking: Iterable[Node]) -> None:
        """The second answer can only add anchors, so it does no harm if the site refuses it."""
        store = self._graph.store
        for page in filter(self.suspects.__contains__, lacking):
            for answer in self._probes.answers(page.url, [""], AS_A_BROWSER) or ():
                self.suspects.remove(page)
                ours = store.anchors(page.number) or Anchors()
                theirs = answer.document.anchors.ids if answer.document else ours.ids
                if (theirs - ours.ids) & self._graph.fragments.get(page, set()):
                    self._graph.is_cloaked = True
                store.put_anchors(page.number, ours._replace(ids={*ours.ids, *theirs}))
