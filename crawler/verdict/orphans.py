"""Content pages that a sitemap or a folder holds, and that no links lead to."""

import re

from crawler import urls
from crawler.core.graph import LinkGraph, Node
from crawler.core.site import Site
from crawler.parse.document import Role
from crawler.rules.media import Media
from crawler.rules.page_names import is_an_error_page, without_index
from crawler.rules.results import media_of

_FEW, _LARGE_SHARE = 5, 0.2
_needs_no_link = re.compile(
    # Hosts serve these by themselves, and search boxes lead to them.
    r"/(?:200|offline|print|search(?:[-_]?results?)?)(?:\.html?|/)?$"
    r"|/_?(?:static|assets|search)/"
    # These prove to a service who owns the site.
    r"|/(?:google[0-9a-f]{8,}|yandex_|baidu_verify|naver[0-9a-f]{8,}|pinterest-)[^/]*$"
    r"|verif[^/]*$|/[0-9a-z]{30,}\.html$|/\.well-known/",
    re.IGNORECASE,
).search


def find_orphans(graph: LinkGraph, site: Site) -> tuple[list[Node], str]:
    """The orphans, or a note in their place if they are too many to believe."""
    listed = [node for node in graph.nodes if node.roles & Role.LISTED]
    if not listed or graph.empty_shells.intersection(graph.starts):
        return [], ""
    sites = {urls.site_of(start.url) for start in graph.starts}
    reached = graph.depths
    unreached = [
        node
        for node in listed
        if node not in reached
        and media_of(node.result) is Media.HTML
        and urls.site_of(node.url) in sites
    ]
    names = {_name(n.url) for n in reached if unreached and media_of(n.result) is Media.HTML}
    orphans = [n for n in unreached if _name(n.url) not in names and _is_content(n, graph)]
    if not site.scope.config.render and _may_have_scripted_menus(graph, orphans):
        return [], (
            f"no links lead to {len(orphans):,} of the {graph.page_count:,} pages; they are not"
            " listed as orphans, since scripts may make a menu for them (--render runs scripts)"
        )
    return orphans, ""


def _is_content(node: Node, graph: LinkGraph) -> bool:
    path = urls.path_of(node.url)
    if is_an_error_page(path) or _needs_no_link(path) or node in graph.scripted:
        return False
    return not graph.store.about(node.number).noindex or any(
        graph.store.about(start.number).noindex for start in graph.starts
    )


def _may_have_scripted_menus(graph: LinkGraph, orphans: list[Node]) -> bool:
    if not orphans or not any(map(graph.scripts_of, graph.starts)):
        return False
    is_large_share = len(orphans) >= max(_FEW, _LARGE_SHARE * graph.page_count)
    return is_large_share or bool(graph.empty_shells)


def _name(url: str) -> tuple[str, str]:
    """The same for the spellings of one page, since a sitemap may use another than the links."""
    return urls.site_of(url), without_index(urls.rest_of(url))
