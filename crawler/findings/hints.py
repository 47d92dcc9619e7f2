"""What a dead link may have meant. A hint is for a person, and only a proof leads to an edit."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import accumulate
from urllib.parse import unquote

from crawler import limits, urls
from crawler.core.graph import LinkGraph, Node, Place
from crawler.core.site import Site
from crawler.findings import similar
from crawler.findings.locales import are_counterparts, locale_and_version_of
from crawler.findings.pages import Pages, fragment_of, with_fragment
from crawler.findings.similar import Likeness, Match
from crawler.model import Reason
from crawler.parse.document import Role
from crawler.rules.anchors import Anchors, anchor_named
from crawler.rules.chains import new_address
from crawler.rules.results import has_failed, media_of

_PART_OF_TITLE = re.compile(r"\s+[-–—|·»:/]\s+")
_HREFS_TRIED = 3
_MISSING = (Reason.NOT_FOUND, Reason.SOFT_404, Reason.NEEDS_BUILD)


class Hints:
    """The suggestions for one audit's findings, in `by_node`."""

    def __init__(self, graph: LinkGraph, site: Site, pages: Pages) -> None:
        self.by_node: dict[Node, str] = {}
        self.lookalikes: dict[Node, Match] = {}  # for each missing page that has one
        self.missing_folders: dict[Node, str] = {}
        self._graph, self._site, self._pages = graph, site, pages
        self.missing: set[Node] = set()  # the site's own pages and files that were not found
        self.new_addresses: dict[Node, str] = {}  # of those that have moved for good

    def compare_names(self, reasons: Mapping[Node, Reason | None]) -> None:
        """Make the hints that need only the URLs, and no link's place, text or fragment."""
        by_reason = defaultdict(list)
        for node, reason in reasons.items():
            if len(node.url) <= limits.URL_LENGTH:
                by_reason[reason].append(node)
        scope = self._site.scope
        for node in by_reason[Reason.MOVED]:
            if address := new_address(hop.result for hop in self._graph.chain(node)):
                self.by_node[node] = self.new_addresses[node] = address
        for node in by_reason[Reason.OUTSIDE_BASE]:
            self.by_node[node] = scope.inside_base(node.url, (node.referrer or node).url)
        self.by_node.update(self._for_anchors(by_reason[Reason.MISSING_ANCHOR]))
        dead = (node for reason in _MISSING for node in by_reason[reason] if node.is_web)
        self.missing = {node for node in dead if scope.owns(node.url) and "#" not in node.url}
        # A file that is there, but that its generator does not publish so, is no typo.
        self.missing = {n for n in self.missing if not media_of(self._graph.end_of(n).result)}
        if self.missing:
            self.missing_folders.update(self._missing_folders())
            found = similar.similar_urls([node.url for node in self.missing], self._working)
            self.lookalikes = {n: found[n.url] for n in self.missing if n.url in found}

    async def weigh_places(
        self, places: Mapping[Node, list[Place]], renamed: Mapping[Node, str | None]
    ) -> None:
        """Make the hints that need the links' places. `compare_names` comes first.

        A page that git saw `renamed` goes before one that only has a similar name.
        """
        for node in self.missing:
            url = renamed.get(node) or await self._lookalike(node, places[node])
            if url := url or self._from_further_up(places[node]):
                self.by_node[node] = self._pages.spelt_like(node.url, url)
        for node, url in self.by_node.items():
            fragments = set(map(fragment_of, places[node]))
            if "#" not in node.url + url and len(fragments) == 1:
                self.by_node[node] = await self._with_fragment(url, *fragments)
        for node in self.missing:
            hrefs = {p.occurrence.href for p in places[node][:_HREFS_TRIED] if p.occurrence}
            if len(spelt_out := set(filter(None, map(similar.with_missing_scheme, hrefs)))) == 1:
                self.by_node[node] = spelt_out.pop()

    async def _lookalike(self, node: Node, places: list[Place]) -> str | None:
        url, likeness = self.lookalikes.get(node, (None, None))
        if url is None or likeness is not Likeness.NAMESAKE:
            return url
        if locale_and_version_of(url, self._site) != locale_and_version_of(node.url, self._site):
            return None
        # A page that merely has the same name needs more evidence than that.
        if names := {anchor_named(fragment_of(place)) for place in places} - {""}:
            return url if all([await self._pages.has_anchor(url, name) for name in names]) else None
        title = await self._pages.title(url)
        titles = {title.casefold(), _PART_OF_TITLE.split(title)[0].casefold()} - {""}
        texts = {place.occurrence.text.casefold() for place in places if place.occurrence}
        return url if titles & texts else None

    def _from_further_up(self, places: list[Place]) -> str | None:
        """The one file that a relative path names from a folder above its page."""
        found = set()
        for page, link in places[:_HREFS_TRIED]:
            path = link.href.partition("#")[0] if link else "/"
            if "/" in (tail := re.sub(r"^(?:\.\.?/)+", "", path)).strip("/") and tail[0] != "/":
                ups = ("../" * count + tail for count in range(urls.path_of(page.url).count("/")))
                found |= {urls.normalise(href, page.url) for href in ups} & self._working
        return found.pop() if len(found) == 1 else None

    async def _with_fragment(self, url: str, fragment: str) -> str:
        """The page, with the links' fragment if that works there or is much like one that does."""
        name = anchor_named(fragment)
        if not name or await self._pages.has_anchor(url, name):
            return f"{url}#{fragment}" if fragment else url
        alike = (await self._pages.anchor_index(url)).similar(unquote(name))
        return with_fragment(url, alike[0].name) if len(alike) == 1 else url

    def _for_anchors(self, lacking: list[Node]) -> Iterator[tuple[Node, str]]:
        graph, scope = self._graph, self._site.scope
        elsewhere: defaultdict[str, list[Node]] = defaultdict(list)
        by_page: defaultdict[Node, dict[Node, str]] = defaultdict(dict)
        for node in lacking:
            by_page[graph.end_of(graph.page_of(node))][node] = unquote(node.url.partition("#")[2])
        for page, names in by_page.items():
            anchors = similar.AnchorIndex((graph.store.anchors(page.number) or Anchors()).ids)
            for node, name in names.items():
                if len(alike := anchors.similar(name)) == 1:
                    yield node, with_fragment(urls.without_fragment(node.url), alike[0].name)
                elif scope.owns(node.url) and not alike and anchors.may_have_left(name):
                    elsewhere[name].append(node)

        owners: defaultdict[str, list[str]] = defaultdict(list)
        for number, held in graph.store.all_anchors() if elsewhere else ():
            for name in elsewhere.keys() & held.ids:
                page = graph.nodes[number]
                is_a_part = page.roles & Role.ASSET and not page.roles & Role.PAGE
                if self._is_own_content(page) and not is_a_part:
                    owners[name].append(page.url)
        for name, (owner, *others) in owners.items():
            for node in elsewhere[name] if not others and "#" not in owner else ():
                if self._is_of_the_same_edition(urls.without_fragment(node.url), owner):
                    yield node, with_fragment(self._pages.spelt_like("", owner), name)

    def _is_of_the_same_edition(self, page: str, other: str) -> bool:
        is_marked_alike = locale_and_version_of(page, self._site) == locale_and_version_of(
            other, self._site
        )
        is_beside = urls.site_of(page) == urls.site_of(other)
        return is_beside and is_marked_alike and not are_counterparts(page, other)

    def _missing_folders(self) -> Iterator[tuple[Node, str]]:
        inhabited = {"/"}
        for folder in set(map(urls.folder_of, self._working)):
            inhabited.update(_folders_of(urls.path_of(folder)))
        for node in self.missing:
            if empty := [f for f in _folders_of(urls.path_of(node.url)) if f not in inhabited]:
                yield node, urls.origin_of(node.url) + empty[0]

    def _is_own_content(self, node: Node) -> bool:
        if node.searched:  # the usual case, and quick to test
            return True
        return node.is_web and self._site.scope.owns(node.url) and not self._graph.is_faceted(node)

    @cached_property
    def _working(self) -> set[str]:
        files = set(self._site.known_urls())
        graph = self._graph
        files -= {
            n.url
            for n in graph.redirects
            if (result := graph.end_of(n).result) and has_failed(result)
        }
        nodes = (n for n in self._graph.nodes if n.url not in files and n.result and n.result.works)
        return files | {n.url for n in nodes if self._is_own_content(n) and "#" not in n.url}


def _folders_of(path: str) -> Iterator[str]:
    """From the root down."""
    return accumulate(f"{name}/" for name in path.split("/")[:-1])
