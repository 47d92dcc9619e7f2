"""What is known of a page that a dead link may have meant."""

from typing import NamedTuple

from crawler import urls
from crawler.core.graph import LinkGraph, Node, Place
from crawler.findings.similar import AnchorIndex
from crawler.rules.anchors import Anchors, has_anchor


class PageFacts(NamedTuple):
    """What a hint needs to know of a page."""

    title: str
    anchors: Anchors | None  # None if they are not known


class Pages:
    """Answers from what the crawl has read. A subclass may read further pages."""

    def __init__(self, graph: LinkGraph) -> None:
        self._graph = graph
        self._facts: dict[str, PageFacts] = {}
        self._indexes: dict[str, AnchorIndex] = {}

    async def title(self, url: str) -> str:
        return (await self._facts_of(url)).title

    async def has_anchor(self, url: str, name: str) -> bool:
        """True also where anchors cannot be judged, as in a PDF."""
        anchors = (await self._facts_of(url)).anchors
        return anchors is None or has_anchor(anchors, name, own=True)

    async def anchor_index(self, url: str) -> AnchorIndex:
        if url not in self._indexes:
            self._indexes[url] = AnchorIndex(((await self._facts_of(url)).anchors or Anchors()).ids)
        return self._indexes[url]

    def landing(self, url: str) -> str:
        """Where a URL's redirects end."""
        node = self._node(url)
        return node.url if node else url

    def spelt_like(self, missing: str, url: str) -> str:
        """`url` with the query of the `missing` one."""
        query = urls.query_of(missing)
        return f"{url}?{query}" if query and "?" not in url else url

    def _node(self, url: str) -> Node | None:
        node = self._graph.by_url.get(url) or self._graph.by_url.get(url.partition("?")[0])
        return node and self._graph.end_of(node)

    async def _facts_of(self, url: str) -> PageFacts:
        if url not in self._facts:
            self._facts[url] = await self._read(url)
        return self._facts[url]

    async def _read(self, url: str) -> PageFacts:
        store, node = self._graph.store, self._node(url)
        if node is None:
            return PageFacts("", None)
        return PageFacts(store.about(node.number).title, store.anchors(node.number))


def fragment_of(place: Place) -> str:
    return place.occurrence.url.partition("#")[2] if place.occurrence else ""


def with_fragment(url: str, name: str) -> str:
    return urls.normalise(f"{url}#{name}") or url
