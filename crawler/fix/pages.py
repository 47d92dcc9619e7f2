"""What a file that a link may have meant holds. One that no link led to is read now."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from crawler import urls
from crawler.core.graph import LinkGraph
from crawler.fetch import Client
from crawler.fetch.parse_options import parse_options_for
from crawler.files.site import FileSite
from crawler.files.sources.dialects import GITHUB, Dialect
from crawler.files.sources.pages import sections
from crawler.findings.pages import PageFacts, Pages
from crawler.findings.spelling import spelling
from crawler.parse.document import Body, Section
from crawler.parse.pool import ParserPool, TooComplexError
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


class FilePages(Pages):
    """`Pages` that also know the site's files, and the sections of each page."""

    def __init__(self, graph: LinkGraph, site: FileSite, client: Client) -> None:
        super().__init__(graph)
        self._site, self._client = site, client
        self._outlines: dict[tuple[str, Dialect], Outline] = {}

    async def has_anchor(self, url: str, name: str) -> bool:
        folder = self._site.folder_of(url)
        if folder and (entry := folder.find(url)) and entry.is_folder:
            readme = folder.readme_of(entry.parts)
            return readme is not None and await self.has_anchor(readme, name)
        if await super().has_anchor(url, name):
            return True
        is_source = self._site.scope.is_local(url) and media_of_name(urls.name_of(url)).is_source
        ignores_case = is_source and self.dialect_of(url).is_github
        return ignores_case and await super().has_anchor(url, unquote(name).lower())

    def spelt_like(self, missing: str, url: str) -> str:
        """Also without `.html` or a folder's last slash, where the `missing` one has none."""
        if not missing.partition("?")[0].endswith(".html"):
            url = self._site.as_published(url)
        folder = self._site.folder_of(url)
        is_listing = folder and folder.has_sources and not folder.file_of(url)
        if folder and is_listing and url != folder.base and not missing.endswith("/"):
            url = url.removesuffix("/")
        return super().spelt_like(missing, url)

    def dialect_of(self, url: str) -> Dialect:
        built = self._site.built_page(url)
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

    async def _read(self, url: str) -> PageFacts:
        facts, backend = await super()._read(url), self._site.backend_of(url)
        body = backend.folder.body_of(url) if backend and not facts.title else None
        if backend and body and body.media.is_page:
            options = parse_options_for(url, body.media, self._site.scope)
            with contextlib.suppress(TooComplexError, OSError):
                page = await backend.scan(body, options._replace(with_links=False))
                return PageFacts(page.meta.title, page.anchors)
        return facts


async def outline_of(body: Body | None, dialect: Dialect, parsers: ParserPool) -> Outline:
    with contextlib.suppress(TooComplexError, OSError):
        if body and body.media.is_page:
            return Outline(await parsers.call(sections, body, dialect))
    return Outline([])
