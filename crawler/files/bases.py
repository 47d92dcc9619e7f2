"""Sites that are kept built in a repository, and published under a path that no folder has."""

from collections import defaultdict

from crawler.core.graph import LinkGraph, Node
from crawler.files.backend import FolderBackend
from crawler.files.generators.inference import WHOLESALE
from crawler.rules.results import has_failed


def links_under_a_base(graph: LinkGraph, backend: FolderBackend) -> set[Node]:
    """Those that name a file without their first folder, if many begin with the same one."""
    by_base = defaultdict(set)
    for node in graph.nodes:
        root = next(filter(node.url.startswith, backend.site_roots), None)
        if root and node.result and has_failed(node.result):
            base, slash, rest = node.url.removeprefix(root).partition("/")
            is_made_up = slash and not backend.folder.find(f"{root}{base}/")
            if is_made_up and backend.folder.find(root + rest):
                by_base[root + base].add(node)
    return {node for nodes in by_base.values() if len(nodes) >= WHOLESALE for node in nodes}
