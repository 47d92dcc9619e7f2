"""Links to later pages of a list that the audit itself has shortened.

A forum's list of unread topics shrinks as we read them, so its page 5 may be gone by the time we
ask for it. That is no fault of the site.
"""

from collections import defaultdict
from collections.abc import Iterable

from crawler.core.graph import LinkGraph, Node
from crawler.core.probes import PageProbes
from crawler.parse.document import Document
from crawler.rules.parameters import is_variant, without_parameters


class StalePagination:
    """Finds the pages of a list that are missing only because the list has become shorter."""

    def __init__(self, graph: LinkGraph, probes: PageProbes) -> None:
        self._graph, self._probes = graph, probes
        self._tested: set[Node] = set()

    def test(self, unsuccessful: Iterable[Node]) -> None:
        """Ask each list whose further pages are missing whether it still links to them."""
        by_list = defaultdict(list)
        for node in unsuccessful:
            is_missing = node.result and node.result.status == 404 and node not in self._tested
            page = node.referrer if is_missing and is_variant(node.url) else None
            if page and without_parameters(page.url) == without_parameters(node.url):
                by_list[page.url].append(node)
        for url, missing in by_list.items():
            for answer in self._probes.answers(url, [""]) or ():
                self._tested.update(missing)
                if answer.document or answer.result.status == 404:
                    links = {link for link, _ in (answer.document or Document()).links}
                    self._graph.stale_pages.update(
                        node for node in missing if node.url not in links
                    )
