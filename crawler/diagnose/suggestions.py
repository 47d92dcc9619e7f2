"""What the whole crawl adds to a finding: a sure suggestion, and the folder that is missing."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from urllib.parse import unquote

from crawler import limits, urls
from crawler.diagnose import similar
from crawler.diagnose.occurrences import Place
from crawler.diagnose.rulings import Rulings
from crawler.diagnose.sources import SourceFiles
from crawler.diagnose.verdicts import Judged
from crawler.graph import LinkGraph, Node
from crawler.model import Reason
from crawler.parse.document import Reading
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.rules.anchors import Anchors, anchor_named, has_anchor
from crawler.rules.verdict import new_address
from crawler.site.site import Site
from crawler.system import git

_PART_OF_TITLE = re.compile(r"\s+[-–—|·»:/]\s+")


class Suggestions:
    def __init__(
        self, graph: LinkGraph, site: Site, parsers: ParserPool, sources: SourceFiles
    ) -> None:
        self._sources = sources
        self.by_node: dict[Node, str] = {}
        self.missing_folders: dict[Node, str] = {}
        self._graph, self._site, self._parsers = graph, site, parsers
        self._candidates: dict[Node, similar.Candidates] = {}  # for each missing page
        self._suggested: dict[str, tuple[str, Anchors | None]] = {}  # their titles and anchors

    def compare_names(self, findings: Mapping[Node, Judged]) -> None:
        """Do all that needs no link's place, text or fragment."""
        by_reason = defaultdict(list)
        for node, (ruling, _) in findings.items():
            if len(node.url) <= limits.URL_LENGTH:
                by_reason[ruling.reason].append(node)
        rulings, scope = Rulings(self._graph, self._site), self._site.scope
        for node in by_reason[Reason.MOVED]:
            self.by_node[node] = new_address(rulings.hops(node)) or ""
        for node in by_reason[Reason.OUTSIDE_BASE]:
            self.by_node[node] = scope.inside_base(node.url, findings[node].edges[0].page.url)
        self.by_node.update(self._for_anchors(by_reason[Reason.MISSING_ANCHOR]))
        dead = (*by_reason[Reason.NOT_FOUND], *by_reason[Reason.SOFT_404])
        if missing := [node for node in dead if scope.owns(node.url) and "#" not in node.url]:
            self.missing_folders.update(self._missing_folders(missing))
            candidates = similar.similar_urls([node.url for node in missing], self._working)
            self._candidates = {node: candidates[node.url] for node in missing}

    async def weigh_places(self, places: Mapping[Node, list[Place]]) -> None:
        """Do the rest, after `compare_names`."""
        for node, candidates in self._candidates.items():
            if url := self._renamed(node) or await self._for_page(candidates, places[node]):
                self.by_node[node] = self._spelt_like(node.url, url)
        for node, url in self.by_node.items():
            if "#" not in node.url and any(map(_fragment_of, places[node])):
                await self._read(url)

    def for_link(self, node: Node, place: Place) -> str | None:
        """The suggestion, with this link's fragment if that works there or can be mended."""
        url, fragment = self.by_node.get(node), _fragment_of(place)
        if not url or "#" in url or not fragment:
            return url
        anchors, name = self._suggested.get(url, (None, None))[1], anchor_named(fragment)
        if anchors is None or not name or has_anchor(anchors, name, own=True):
            return f"{url}#{fragment}"
        (alike,) = similar.AnchorIndex(anchors.ids).similar([unquote(name)]).values()
        return _with_fragment(url, alike[0]) if len(alike) == 1 else url

    async def _for_page(self, candidates: similar.Candidates, places: list[Place]) -> str | None:
        if len(candidates.urls) != 1:
            return None
        (url,) = candidates.urls
        if not candidates.are_namesakes:
            return url
        # A page that merely has the same name needs more evidence than that.
        title, anchors = await self._read(url)
        if names := {anchor_named(_fragment_of(place)) for place in places} - {""}:
            has_all = all(has_anchor(anchors or Anchors(), name, own=True) for name in names)
            return url if has_all else None
        titles = {title.casefold(), _PART_OF_TITLE.split(title)[0].casefold()} - {""}
        texts = {place.occurrence.text.casefold() for place in places if place.occurrence}
        return url if titles & texts else None

    def _for_anchors(self, lacking: list[Node]) -> Iterator[tuple[Node, str]]:
        graph, scope = self._graph, self._site.scope
        elsewhere: defaultdict[str, list[Node]] = defaultdict(list)
        by_page: defaultdict[Node, dict[Node, str]] = defaultdict(dict)
        for node in lacking:
            by_page[graph.end_of(graph.page_of(node))][node] = unquote(node.url.partition("#")[2])
        for page, names in by_page.items():
            anchors = similar.AnchorIndex((graph.store.anchors(page.number) or Anchors()).ids)
            alike = anchors.similar(set(names.values()))
            for node, name in names.items():
                if len(alike[name]) == 1:
                    yield node, _with_fragment(urls.without_fragment(node.url), alike[name][0])
                elif scope.owns(node.url) and not alike[name] and anchors.may_have_left(name):
                    elsewhere[name].append(node)

        owners: defaultdict[str, list[Node]] = defaultdict(list)
        for number, held in graph.store.all_anchors() if elsewhere else ():
            for name in elsewhere.keys() & held.ids:
                if self._is_own_content(page := graph.nodes[number]):
                    owners[name].append(page)
        for name, pages in owners.items():
            for node in elsewhere[name] if len(pages) == 1 and "#" not in pages[0].url else ():
                yield node, _with_fragment(self._spelt_like("", pages[0].url), name)

    def _missing_folders(self, missing: list[Node]) -> Iterator[tuple[Node, str]]:
        inhabited = {"/"}
        for folder in set(map(urls.folder_of, self._working)):
            inhabited.update(_folders_of(urls.path_of(folder)))
        for node in missing:
            if empty := [f for f in _folders_of(urls.path_of(node.url)) if f not in inhabited]:
                yield node, urls.origin_of(node.url) + empty[0]

    def _renamed(self, node: Node) -> str | None:
        folder = self._site.folder_of(node.url)
        if folder is None or folder.base not in self._renames:
            return self._sources.page_renamed_from(node.url)
        old = unquote(urls.path_of(node.url)[len(urls.path_of(folder.base)) :])
        prefix, renames = self._renames[folder.base]
        new = renames.get(prefix + old, "")
        entry = folder.tree.find(tuple(new.removeprefix(prefix).split("/")))
        return folder.url_of(entry.parts) if entry and new.startswith(prefix) else None

    def _spelt_like(self, missing: str, url: str) -> str:
        """With the link's query, and without `.html` where the site leaves that out."""
        folder, query = self._site.folder_of(url), urls.query_of(missing)
        if folder and folder.clean_urls and not missing.partition("?")[0].endswith(".html"):
            url = url.removesuffix(".html")
        return f"{url}?{query}" if query and "?" not in url else url

    async def _read(self, url: str) -> tuple[str, Anchors | None]:
        """A suggested page's title and anchors. A file that no link led to is read now."""
        if url not in self._suggested:
            graph, folder = self._graph, self._site.folder_of(url)
            node = graph.by_url.get(url) or graph.by_url.get(url.partition("?")[0])
            number = graph.end_of(node).number if node else -1
            title, anchors = graph.store.about(number).title, graph.store.anchors(number)
            body = folder.body_of(url) if folder and not title else None
            if body and body.media.is_page:
                with contextlib.suppress(TooComplexError, OSError):
                    page = await self._parsers.scan(body, Reading(with_links=False))
                    title, anchors = page.meta.title, page.anchors
            self._suggested[url] = title, anchors
        return self._suggested[url]

    def _is_own_content(self, node: Node) -> bool:
        if node.searched:  # the usual case, and quick to test
            return True
        return node.is_web and self._site.scope.owns(node.url) and not self._graph.is_view(node)

    @cached_property
    def _working(self) -> set[str]:
        files = {url for folder in self._site.folders.values() for url in folder.urls()}
        nodes = (n for n in self._graph.nodes if n.url not in files and n.seen and n.seen.works)
        return files | {n.url for n in nodes if self._is_own_content(n) and "#" not in n.url}

    @cached_property
    def _renames(self) -> dict[str, tuple[str, dict[str, str]]]:
        """For each folder in a repository: its path there, and the files that git saw renamed."""
        found = {}
        for base, folder in self._site.folders.items():
            if (root := git.root_of(folder.tree.root)) and not git.is_ignored(folder.tree.root):
                parts = folder.tree.root.resolve().relative_to(root).parts
                found[base] = "".join(f"{name}/" for name in parts), git.renames(root)
        return found


def _fragment_of(place: Place) -> str:
    return place.occurrence.url.partition("#")[2] if place.occurrence else ""


def _with_fragment(url: str, name: str) -> str:
    return urls.normalise(f"{url}#{name}") or url


def _folders_of(path: str) -> Iterator[str]:
    """From the root down."""
    return accumulate(f"{name}/" for name in path.split("/")[:-1])
