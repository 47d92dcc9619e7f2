"""Which pages may be "not found" pages, and where to probe for that. A doubt settles nothing."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from crawler import urls
from crawler.core.graph import LinkGraph, Node, Unsearched
from crawler.core.site import Site
from crawler.parse.document import Gist, Role
from crawler.rules.error_pages import sounds_missing
from crawler.rules.landings import is_home_path
from crawler.rules.media import Media
from crawler.rules.page_names import without_index
from crawler.rules.probe_paths import (
    ProbePlace,
    ending_of,
    ends_in_an_id,
    place_beside,
    place_of_query,
)
from crawler.rules.results import media_of
from crawler.rules.traps import trap_pattern
from crawler.system.bits import BitSet

LITTLE_TEXT = 250  # characters
_FEW_CHARACTERS = 50
_SLOTS_PER_PAGE = 256  # so few passages share a slot by chance
# The probes that a site gets: at least so many, or one for so many pages. A name that ends in
# `.html` is nearly always a file, whose server answers 404.
_FOR_FILES, _FOR_PROGRAMS = (6, 100), (40, 50)


class Doubt(NamedTuple):
    """A reason to probe. They sort with the gravest first."""

    is_weak: bool  # the page says nothing of being an error page, and is only short
    own_length: int
    url: str
    place: ProbePlace


class Pages:
    """The pages of a live site that were read, and how much text each has of its own."""

    def __init__(self, graph: LinkGraph, site: Site) -> None:
        self.lengths: dict[Node, int] = {}  # of each page's whole text
        self.unindexed: set[Node] = set()  # only on a site whose start page is indexed
        self._titled_as_missing: set[Node] = set()
        self._graph, self._store = graph, graph.store
        self._is_whole = not site.is_partly_read
        is_indexed = not any(graph.store.about(n.number).noindex for n in graph.starts)
        slots = _SLOTS_PER_PAGE * (graph.page_count + len(graph.unsearched) + 1)
        self._met, self._shared = BitSet(slots), BitSet(slots)  # of the passages' hashes
        counted: set[int] = set()
        for node in _read_pages(graph, site):
            about = graph.store.about(node.number)
            self.lengths[node] = about.gist.length
            if about.noindex and is_indexed:
                self.unindexed.add(node)
            if sounds_missing(about.title):
                self._titled_as_missing.add(node)
            # Another spelling or view of a page has a right to the same text.
            page = hash((without_index(node.url.partition("?")[0]), about.gist.packed))
            if page not in counted:
                counted.add(page)
                for value in {value for value, _ in about.gist.passages()}:
                    (self._shared if value in self._met else self._met).add(value)

    def own_length(self, gist: Gist) -> int:
        """Its template counts for nothing, and nor does a text that another address shows too."""
        return sum(length for value, length in gist.passages() if value not in self._shared)

    @cached_property
    def marked(self) -> set[Node]:
        """Those that say something of being an error page, by their title or to robots."""
        return self.unindexed | self._titled_as_missing

    def has_little_text(self, page: Node) -> bool:
        return page in self.lengths and self._own_length_of(page) < LITTLE_TEXT

    def is_a_bare_message(self, page: Node) -> bool:
        """Whether it has a few words, and not even the template of a site that has one."""
        has_a_template = any(self.lengths[home] > LITTLE_TEXT for home in self.homes)
        return has_a_template and self.lengths[page] < _FEW_CHARACTERS

    def doubt_about(self, page: Node, url: str) -> Doubt | None:
        """`url` is the page's own address, or one that redirects to it."""
        own = self._own_length_of(page)
        is_marked = page in self.marked
        if own >= LITTLE_TEXT and not is_marked:
            return None
        return Doubt(not is_marked, own, url, place_beside(url))

    @cached_property
    def with_ids(self) -> set[Node]:
        """The pages that a number in their query names.

        If its parameter is not called an id, it may count a list's pages. But then the list's
        other pages link to it.
        """
        found = {page for page in self.lengths if ends_in_an_id(page.url)}
        numbered = defaultdict[ProbePlace, set[Node]](set)
        for page in self.lengths if self._is_whole else ():
            place = place_of_query(page.url) if "&" not in page.url else None
            if place and any(place.numbers):
                numbered[place].add(page)
        for place, pages in numbered.items():
            bare = self._graph.by_url.get(place.folder.partition("?")[0])
            offered = self._graph.targets_of(self._graph.end_of(bare), Role.PAGE) if bare else ()
            others = pages.difference(offered)
            typed = {p for p in others if p.roles & Role.IN_BODY and p.referrer not in pages}
            found |= typed - self._vouched_for(typed, pages)
        return found

    def _vouched_for(self, pages: set[Node], siblings: set[Node]) -> set[Node]:
        """A sibling with the same text is no witness, as one empty page leads to the next."""
        return {
            page
            for sibling in (siblings if pages else ())
            for page in pages.intersection(self._graph.targets_of(sibling, Role.PAGE))
            if self._passages_of(page) != self._passages_of(sibling)
        }

    def doubts_about_queries(self) -> Iterator[Doubt]:
        """Where a parameter seems to name pages: by its form or values, an id, or a title."""
        telling = self.with_ids | self._titled_as_missing
        may_be_named = (page for page in self.lengths if "&" not in page.url or page in telling)
        places = {page: place for page in may_be_named if (place := place_of_query(page.url))}
        doubts = {page: self.doubt_about(page, page.url) for page in places}
        values = Counter(places.values())
        with_content = {place for page, place in places.items() if not doubts[page]}
        for page, place in places.items():
            has_names = place.is_a_bare_query and values[place] > 1
            is_suspect = place in with_content or page in telling or has_names
            if is_suspect and (doubt := doubts[page]):
                yield doubt._replace(place=place)

    @cached_property
    def homes(self) -> list[Node]:
        return [end for end in map(self._graph.end_of, self._graph.starts) if end in self.lengths]

    def file_that_reads_as_home(self, folder: str) -> Node | None:
        """A page with an extension and a start page's passages, other than its own spellings."""
        here = (p for p in self.lengths if "/" not in p.url.partition("?")[0].removeprefix(folder))
        files = (page for page in here if ending_of(page.url).startswith("."))
        others = (page for page in files if not is_home_path(urls.path_of(page.url)))
        copies = (page for page in others if page not in self.homes and self.reads_as_home(page))
        return min(copies, key=lambda page: page.url, default=None)

    def reads_as_home(self, page: Node) -> bool:
        return page in self.lengths and self._passages_of(page) in self._texts_of_homes

    @cached_property
    def _texts_of_homes(self) -> set[frozenset[int]]:
        return set(filter(None, map(self._passages_of, self.homes)))

    def _passages_of(self, page: Node) -> frozenset[int]:
        return frozenset(value for value, _ in self._store.about(page.number).gist.passages())

    def copies_under_a_host(self) -> list[Node]:
        """Some programs go by a path's last name, and so answer `/a/www.example.org/news` too."""
        suspects = {page for page in self.lengths if "/www." in urls.path_of(page.url)}
        others = self.lengths.keys() - suspects if suspects else ()
        texts = {self._store.about(page.number).gist.packed for page in others} - {b""}
        return [page for page in suspects if self._store.about(page.number).gist.packed in texts]

    def _own_length_of(self, page: Node) -> int:
        """The gists stay in the store, since those of a large site would fill the memory."""
        return self.own_length(self._store.about(page.number).gist)


def worth_a_probe(doubts: Iterable[Doubt], page_count: int) -> Iterator[Doubt]:
    """The gravest doubt of each place, for as many places as a sound site may be asked."""
    gravest: dict[ProbePlace, Doubt] = {}
    for doubt in doubts:
        gravest[doubt.place] = min(doubt, gravest.get(doubt.place, doubt))
    # The top folders take turns, so that one with many folders of short pages starves no other.
    in_folder, turns = Counter[str](), {}
    for doubt in sorted(gravest.values()):
        top = "/".join(doubt.place.folder.split("/")[:5])
        in_folder[top] += 1
        turns[doubt] = in_folder[top]
    spent = Counter[tuple[int, int]]()
    for doubt in sorted(turns, key=lambda doubt: (turns[doubt], doubt)):
        is_a_file = doubt.is_weak and urls.path_of(doubt.url).endswith((".html", ".htm"))
        least, pages_for_one = budget = _FOR_FILES if is_a_file else _FOR_PROGRAMS
        spent[budget] += 1
        if spent[budget] <= max(least, page_count // pages_for_one):
            yield doubt


def _read_pages(graph: LinkGraph, site: Site) -> Iterator[Node]:
    for node in graph.nodes:
        if media_of(node.result) is not Media.HTML:
            continue
        if not (node.admitted or graph.store.about(node.number).gist.packed):
            continue
        # A page that only repeats the one that linked to it is in doubt like any other copy.
        is_trapped = graph.unsearched.get(node) is Unsearched.TRAP and trap_pattern(node.url)
        is_in_a_trap = is_trapped or _grows(node.url)
        if not (is_in_a_trap or "#" in node.url or site.scope.is_local(node.url)):
            yield node


def _grows(url: str) -> bool:
    """A path whose last name repeats comes from a relative link, and is reported as a trap."""
    *folders, name = urls.path_of(url).strip("/").split("/")
    return url.endswith("/") and name in folders
