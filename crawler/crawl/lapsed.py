"""Links that the audit itself outdates: as it reads what was unread, the list of that shrinks."""

from collections import defaultdict
from collections.abc import Iterable

from crawler.crawl.controls import Controls
from crawler.graph import LinkGraph, Node
from crawler.parse.document import Document
from crawler.rules.parameters import is_variant, without_parameters


class Lapses:
    def __init__(self, graph: LinkGraph, controls: Controls) -> None:
        self._graph, self._controls = graph, controls
        self._tested: set[Node] = set()

    def test(self, unsuccessful: Iterable[Node]) -> None:
        """Ask each list whose further pages are missing whether it still links to them."""
        by_list = defaultdict(list)
        for node in unsuccessful:
            is_missing = node.seen and node.seen.status == 404 and node not in self._tested
            page = node.referrer if is_missing and is_variant(node.url) else None
            if page and without_parameters(page.url) == without_parameters(node.url):
                by_list[page.url].append(node)
        for url, missing in by_list.items():
            for answer in self._controls.answers(url, [""]) or ():
                self._tested.update(missing)
                if answer.document or answer.observation.status == 404:
                    links = {link for link, _ in (answer.document or Document()).links}
                    self._graph.lapsed.update(node for node in missing if node.url not in links)
