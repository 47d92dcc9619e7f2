"""What a page that a link may have meant holds. A file that no link led to is read now."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from urllib.parse import unquote

from crawler import urls
from crawler.core.graph import LinkGraph, Node, Place
from crawler.core.site import Site
from crawler.fetch import Client
from crawler.fetch.parse_options import parse_options_for
from crawler.files.sources.dialects import GITHUB, Dialect
from crawler.findings.similar import AnchorIndex
from crawler.findings.spelling import spelling
from crawler.parse import readers
from crawler.parse.document import Body, Section
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.rules.anchors import Anchors, has_anchor
from crawler.rules.media import media_of_name


class Outline:
    """The sections of one page."""

    def __init__(self, sections: Sequence[Section]) -> None:
        self.sections = sections
        self.by_anchor = {name: each for each in reversed(sections) for name in each.anchors}
        self._by_heading = defaultdict(list)
        for section in sections:
            self._by_heading[spelling(section.heading)].append(section)

    def headed(self, text: str) -> list[Section]:
        """Those whose heading is this text, but for letter case and punctuation."""
        spelt = spelling(text)
        return self._by_heading.get(spelt, []) if spelt else []


class _Scan(NamedTuple):
    title: str
    anchors: Anchors | None  # None if they are not known


class Pages:
    def __init__(self, graph: LinkGraph, site: Site, client: Client) -> None:
        self._graph, self._site, self._client = graph, site, client
        self._scans: dict[str, _Scan] = {}
        self._indexes: dict[str, AnchorIndex] = {}
        self._outlines: dict[tuple[str, Dialect], Outline] = {}

    async def title(self, url: str) -> str:
        return (await self._scan(url)).title

    async def has_anchor(self, url: str, name: str) -> bool:
        """True also where anchors cannot be judged, as in a PDF."""
        folder = self._site.folder_of(url)
        if folder and (entry := folder.find(url)) and entry.is_folder:
            readme = folder.readme_of(entry.parts)
            return readme is not None and await self.has_anchor(readme, name)
        anchors = (await self._scan(url)).anchors
        is_source = self._site.scope.is_local(url) and media_of_name(urls.name_of(url)).is_source
        is_source = is_source and self.dialect_of(url).is_github
        names = [name, unquote(name).lower()] if is_source else [name]  # as GitHub finds it
        return anchors is None or any(has_anchor(anchors, each, own=True) for each in names)

    async def anchor_index(self, url: str) -> AnchorIndex:
        if url not in self._indexes:
            self._indexes[url] = AnchorIndex(((await self._scan(url)).anchors or Anchors()).ids)
        return self._indexes[url]

    def dialect_of(self, url: str) -> Dialect:
        built = self._site.scope.built_page(url)
        return built.dialect if built else GITHUB

    async def outline(self, url: str, dialect: Dialect | None = None) -> Outline:
        if (key := (url, dialect or self.dialect_of(url))) not in self._outlines:
            folder, node = self._site.folder_of(url), self._node(url)
            body = folder.body_of(url) if folder else None
            if node and not folder:
                kept = self._graph.store.about(node.number).body
                body = kept or await self._client.download(node.url)
            self._outlines[key] = await outline_of(body, key[1], self._client.parsers)
        return self._outlines[key]

    def landing(self, url: str) -> str:
        """Where a URL's redirects end."""
        node = self._node(url)
        return node.url if node else url

    def spelt_like(self, missing: str, url: str) -> str:
        """With the link's query, and without `.html` where the site leaves that out."""
        folder, query = self._site.folder_of(url), urls.query_of(missing)
        if folder and folder.clean_urls and not missing.partition("?")[0].endswith(".html"):
            url = url.removesuffix(".html")
        is_listing = folder and folder.has_sources and not folder.file_of(url)
        if folder and is_listing and url != folder.base and not missing.endswith("/"):
            url = url.removesuffix("/")
        return f"{url}?{query}" if query and "?" not in url else url

    def _node(self, url: str) -> Node | None:
        node = self._graph.by_url.get(url) or self._graph.by_url.get(url.partition("?")[0])
        return node and self._graph.end_of(node)

    async def _scan(self, url: str) -> _Scan:
        if url not in self._scans:
            store, node, folder = self._graph.store, self._node(url), self._site.folder_of(url)
            number = node.number if node else -1
            scan = _Scan(store.about(number).title, store.anchors(number))
            body = folder.body_of(url) if folder and not scan.title else None
            if body and body.media.is_page:
                options = parse_options_for(url, body.media, self._site.scope)._replace(
                    with_links=False
                )
                with contextlib.suppress(TooComplexError, OSError):
                    page = await self._client.parsers.scan(body, options)
                    scan = _Scan(page.meta.title, page.anchors)
            self._scans[url] = scan
        return self._scans[url]


async def outline_of(body: Body | None, dialect: Dialect, parsers: ParserPool) -> Outline:
    with contextlib.suppress(TooComplexError, OSError):
        if body and body.media.is_page:
            return Outline(await parsers.call(readers.sections, body, dialect))
    return Outline([])


def fragment_of(place: Place) -> str:
    return place.occurrence.url.partition("#")[2] if place.occurrence else ""


def with_fragment(url: str, name: str) -> str:
    return urls.normalise(f"{url}#{name}") or url
