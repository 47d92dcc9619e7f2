"""Taking pages back out of a finished crawl, once they have proved to be no pages."""

from collections.abc import Mapping

from crawler.core.graph import LinkGraph, Node
from crawler.core.store import PageLinks
from crawler.parse.document import Role
from crawler.rules.results import Failure, Fault


def withdraw(graph: LinkGraph, faults: Mapping[Node, Fault]) -> None:
    """Give each page its fault. A link that stood only on such pages no longer gets a verdict."""
    targets, anchored = set[Node](), set[Node]()
    for page, fault in faults.items():
        assert page.result
        graph.page_count -= page.searched
        page.result, page.searched = Failure(fault, page.result.status), False
        graph.unsearched.pop(page, None)
        graph.empty_shells.discard(page)
        targets.update(graph.targets_of(page, ~Role.FRAGMENT))
        anchored.update(graph.targets_of(page, Role.FRAGMENT))
        graph.store.put_links(page.number, PageLinks({}, {}), len(graph.nodes))
    anchors = [page.fragment(name) for page in anchored for name in graph.fragments[page]]
    for node, edges in graph.edges_to([*targets, *anchors]).items():
        if edges:
            continue
        if node not in targets:
            graph.fragments[graph.page_of(node)].discard(node.url.partition("#")[2])
        elif node.referrer in faults and not node.roles & (Role.LISTED | Role.EXPECTED):
            node.linked = False
            graph.unsearched.pop(node, None)
