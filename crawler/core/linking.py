"""Adding a page's links to the graph. This is the hot path, where most URLs are known already."""

from collections.abc import Callable, Iterator

from crawler.core import plan
from crawler.core.graph import LinkGraph, Node
from crawler.core.scope import Scope
from crawler.core.store import PageLinks
from crawler.parse.document import Links, Role

_ONLY_NAMED = Role.IGNORED | Role.ROUTE


def add_links(
    graph: LinkGraph,
    scope: Scope,
    page: Node | None,
    links: Links,
    depth: int,
    holds_back: Callable[[Node, int], bool] | None = None,
) -> list[Node]:
    """Store a page's links, and return the nodes that may now need a request, each once."""
    stored, changed = PageLinks({}, {}), list[Node]()
    for role, pages in links.fragments().items():
        targets = [graph.by_url.get(url) or graph.reach(url, depth) for url, _ in pages]
        names = [names for _, names in pages]
        stored.add_fragments(role, [target.number for target in targets], names)
        changed += _name_anchors(graph, scope, targets, names)
    for role, found in links.by_role().items():
        numbers = stored.targets[role] = []
        is_link = not role & _ONLY_NAMED
        for url in found:
            node = graph.by_url.get(url)
            if node is None or node.roles & role != role or (is_link and not node.linked):
                node = graph.reach(url, depth)
                node.referrer = node.referrer or page
                if holds_back and holds_back(node, role):
                    node.held_back, node.roles = True, node.roles | role & Role.FOLLOW
                elif _add_role(node, role, scope):
                    changed.append(node)
            numbers.append(node.number)
        if page and is_link and role & Role.OUTSIDE:
            changed += [_meant_by(url, page, graph, scope) for url in found]
    if page:
        graph.store.put_links(page.number, stored, len(graph.nodes))
    return list(dict.fromkeys(changed))


def add_late_links(graph: LinkGraph, scope: Scope, page: Node, found: list[str]) -> list[Node]:
    """Add hyperlinks to a page whose other links are stored already."""
    stored = graph.store.links(page.number) or PageLinks({}, {})
    known = stored.targets.setdefault(Role.HYPERLINK, [])
    nodes = [graph.reach(url, page.depth + 1) for url in found]
    known += {node.number for node in nodes}.difference(known)
    graph.store.put_links(page.number, stored, len(graph.nodes))
    for node in nodes:
        node.referrer = node.referrer or page
        _add_role(node, Role.HYPERLINK, scope)
    return nodes


def _add_role(node: Node, role: int, scope: Scope) -> bool:
    """Give a node a role. Returns False if the page only names it, and it needs no check."""
    is_rendered = role & Role.ROUTE and scope.config.render and scope.contains(node.url)
    node.roles |= role | (Role.HYPERLINK if is_rendered else 0)
    node.hops = 0
    is_link = bool(is_rendered) or not role & _ONLY_NAMED
    node.linked |= is_link
    return is_link


def _name_anchors(
    graph: LinkGraph, scope: Scope, pages: list[Node], names_of_each: list[list[str]]
) -> Iterator[Node]:
    """Note the anchors that links name. Yields the known pages that must now be read for them."""
    for page, names in zip(pages, names_of_each, strict=True):
        graph.fragments[page].update(names)
        page.anchors_found = False
        if scope.config.fragments and not page.needs_anchors:
            page.needs_anchors = any(
                scope.seeks_anchor(page.url, name) and not scope.is_excluded(f"{page.url}#{name}")
                for name in names
            )
            if page.needs_anchors and page.roles & plan.WANTED:
                yield page


def _meant_by(url: str, page: Node, graph: LinkGraph, scope: Scope) -> Node:
    """Add the URL that a link would have if it had not left out the site's base path."""
    meant = graph.reach(scope.inside_base(url, page.url), page.depth + 1)
    meant.roles |= Role.ASSET | Role.NO_PAGE
    meant.needs_anchors, meant.hops = True, 0
    return meant
