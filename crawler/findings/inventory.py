"""The pages and redirects of a site, from its link graph."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from crawler.core.graph import LinkGraph, Node
from crawler.core.site import Site
from crawler.model import Page
from crawler.parse.document import Role
from crawler.rules.results import Redirect, RedirectKind, is_real_redirect, media_of


def pages_of(graph: LinkGraph, site: Site, redact: Callable[[str], str]) -> list[Page]:
    rows = [node for node in graph.nodes if _is_page(node) or _is_redirect(node, site)]
    depths, is_row = graph.depths, set(rows).__contains__
    links = {node: set(filter(is_row, _linked_from(node, graph))) - {node} for node in rows}
    inlinks = Counter(target for targets in links.values() for target in targets)

    def row(node: Node) -> Page:
        about, target = graph.store.about(node.number), graph.redirects.get(node)
        return Page(
            url=redact(site.as_published(node.url)),
            status=node.result.status if node.result else 0,
            title=redact(about.title),
            depth=depths.get(node),
            inlinks=inlinks[node],
            canonical=redact(about.canonical) or None,
            noindex=about.noindex,
            redirects_to=redact(_past_aliases(target, graph).url) if target else None,
        )

    pages = {node: row(node) for node in rows}
    linked = {node: tuple(sorted(pages[target].url for target in links[node])) for node in rows}
    return sorted((replace(pages[node], links=linked[node]) for node in rows), key=lambda p: p.url)


def _is_page(node: Node) -> bool:
    media = media_of(node.result)
    return bool(node.searched and media and media.is_page)


def _is_redirect(node: Node, site: Site) -> bool:
    return is_real_redirect(node.result) and site.scope.contains(node.url)


def _linked_from(page: Node, graph: LinkGraph) -> list[Node]:
    return [_past_aliases(node, graph) for node in graph.targets_of(page, Role.PAGE | Role.ROUTE)]


def _past_aliases(node: Node, graph: LinkGraph) -> Node:
    def is_alias(hop: Node) -> bool:
        return isinstance(hop.result, Redirect) and hop.result.kind is RedirectKind.ALIAS

    return next((hop for hop in graph.chain(node) if not is_alias(hop)), node)
