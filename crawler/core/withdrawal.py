"""Taking pages back out of a finished crawl, once they have proved to be no pages."""

from collections.abc import Mapping

from crawler.core.graph import LinkGraph, Node
from crawler.core.store import PageLinks
from crawler.parse.document import Role
from crawler.rules.results import MAY_BE_REAL, Failure, Fault


def withdraw(graph: LinkGraph, faults: Mapping[Node, Fault]) -> None:
    """Give each page its fault. What only such pages lead to no longer gets a verdict."""
    before, anchored = _reachable(graph), set[Node]()

    def drop(page: Node) -> None:
        if page.is_a_page:
            graph.page_count -= 1
        page.searched = False
        graph.unsearched.pop(page, None)
        graph.empty_shells.discard(page)
        anchored.update(graph.targets_of(page, Role.FRAGMENT))
        graph.store.put_links(page.number, PageLinks({}, {}), len(graph.nodes))

    for page, fault in faults.items():
        assert page.result
        if fault not in MAY_BE_REAL:
            drop(page)
        page.result = Failure(fault, page.result.status)
        graph.redirects.pop(page, None)
    for node in before - _reachable(graph):
        node.linked = node.held_back = False
        drop(node)
    # A redirect may still lead to a page to which only withdrawn ones linked, such as itself.
    for page, edges in graph.edges_to([page for page in faults if not _is_a_seed(page)]).items():
        page.linked = page.linked and bool(edges)
    anchors = [page.fragment(name) for page in anchored for name in graph.fragments[page]]
    for anchor, edges in graph.edges_to(anchors).items():
        if not edges:
            graph.fragments[graph.page_of(anchor)].discard(anchor.url.partition("#")[2])


def _reachable(graph: LinkGraph) -> set[Node]:
    waiting = [*graph.starts, *filter(_is_a_seed, graph.nodes)]
    reached = set(waiting)
    while waiting:
        node = waiting.pop()
        following = {*graph.targets_of(node, ~0), graph.redirects.get(node, node)} - reached
        reached |= following
        waiting += following
    return reached


def _is_a_seed(node: Node) -> bool:
    return bool(node.roles & (Role.LISTED | Role.EXPECTED)) or not node.referrer
