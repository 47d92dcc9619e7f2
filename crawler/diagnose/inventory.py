"""The pages and redirects of a site, from its link graph."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from crawler.graph import LinkGraph, Node
from crawler.model import Page
from crawler.parse.document import Role
from crawler.rules.observations import Redirect, RedirectKind, is_real_redirect, media_of
from crawler.site.site import Site


def pages_of(graph: LinkGraph, site: Site, present: Callable[[str], str]) -> list[Page]:
    rows = [node for node in graph.nodes if _is_page(node) or _is_redirect(node, site)]
    depths, is_row = dict(graph.by_depth()), set(rows).__contains__
    links = {node: set(filter(is_row, _linked_from(node, graph))) - {node} for node in rows}
    inlinks = Counter(target for targets in links.values() for target in targets)

    def row(node: Node) -> Page:
        about, target = graph.store.about(node.number), graph.redirects.get(node)
        folder = site.folder_of(node.url)
        return Page(
            url=present(
                node.url.removesuffix(".html") if folder and folder.clean_urls else node.url
            ),
            status=node.seen.status if node.seen else 0,
            title=present(about.title),
            depth=depths.get(node),
            inlinks=inlinks[node],
            canonical=present(about.canonical) or None,
            noindex=about.noindex,
            redirects_to=present(_past_aliases(target, graph).url) if target else None,
        )

    pages = {node: row(node) for node in rows}
    linked = {node: tuple(sorted(pages[target].url for target in links[node])) for node in rows}
    return sorted((replace(pages[node], links=linked[node]) for node in rows), key=lambda p: p.url)


def _is_page(node: Node) -> bool:
    media = media_of(node.seen)
    return bool(node.searched and media and media.is_page)


def _is_redirect(node: Node, site: Site) -> bool:
    return is_real_redirect(node.seen) and site.scope.contains(node.url)


def _linked_from(page: Node, graph: LinkGraph) -> list[Node]:
    return [_past_aliases(node, graph) for node in graph.targets_of(page, Role.PAGE | Role.ROUTE)]


def _past_aliases(node: Node, graph: LinkGraph) -> Node:
    def is_alias(hop: Node) -> bool:
        return isinstance(hop.seen, Redirect) and hop.seen.kind is RedirectKind.ALIAS

    return next((hop for hop in graph.chain(node) if not is_alias(hop)), node)
