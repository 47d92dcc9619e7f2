"""Pages that a server repeats under ever deeper folders.

Some servers answer every unknown path with their home page. If its links are relative, each copy
links to a whole new set of unknown paths, and the crawl would never end.
"""

from crawler import urls
from crawler.core.graph import LinkGraph, Node
from crawler.parse.document import Document


def repeats_its_referrer(graph: LinkGraph, node: Node, page: Document) -> bool:
    """Whether it is the page that linked to it, down to the relative link that led here."""
    referrer = node.referrer
    if referrer is None:
        return False
    above = urls.folder_of(referrer.url.partition("?")[0])
    here = urls.folder_of(node.url.partition("?")[0])
    if here == above or not here.startswith(above):
        return False
    if here + node.url.removeprefix(above) not in page.links:
        return False
    before = graph.store.about(referrer.number)
    return (before.title, before.minhash) == (page.meta.title, page.meta.minhash)
