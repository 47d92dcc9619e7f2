"""Comparing the pages under a folder with what a made-up address there was shown."""

import heapq
from itertools import accumulate

from crawler.core.graph import LinkGraph, Node
from crawler.fetch.probes import not_found_page_of
from crawler.findings.soft_errors.doubts import Pages
from crawler.findings.soft_errors.prober import Prober
from crawler.rules.kinds import looks_like_download
from crawler.rules.page_names import without_index
from crawler.rules.probe_paths import ProbePlace, place_beside, place_of_query
from crawler.rules.results import Fault, media_of
from crawler.rules.same_text import says_the_same
from crawler.rules.soft404 import Look, NotFoundPage
from crawler.system.tasks import for_each

_AT_ONCE = 8
_NEIGHBOURS = 16  # real pages that a probe's page is compared with
_WHOLESALE = 5  # pages of a place that look dead, where none looks alive


class Comparison:
    """For one place, whose probe was answered with a page."""

    def __init__(
        self, place: ProbePlace, missing: NotFoundPage, graph: LinkGraph, prober: Prober
    ) -> None:
        self._place, self._missing, self._graph, self._prober = place, missing, graph, prober

    async def faults_among(self, pages: Pages, *, is_the_top: bool) -> dict[Node, Fault]:
        """`is_the_top` says that the place is the folder in which the crawl began."""
        index, inside = self._pages_here(pages)
        shown = filter(None, [await self._look_if_alike(page, pages) for page in index])
        self._missing = self._missing._replace(
            is_the_index=any(map(self._missing.looks_like, shown))
        )
        dead, notices, with_data = set[Node](), set[Node](), set[Node]()

        async def compare(page: Node) -> None:
            """Each look is dropped at once, since those of a large site would fill the memory."""
            look, missing = await self._look_if_alike(page, pages), self._missing.look
            if look and await self._is_missing(page, look, pages):
                dead.add(page)
            elif look and missing.may_change and look.is_just(missing):
                with_data.add(page)
            elif look and look.sounds_missing and pages.has_little_text(page):
                notices.add(page)  # this program has shown that it gives such news with status 200

        await for_each(inside, compare, _AT_ONCE)
        if self._is_a_message_among(inside - with_data - dead - notices, len(with_data), pages):
            dead |= {page for page in with_data if not self._missing.belongs_at(page.url)}
        for page in with_data - dead:  # its scripts hold all of its content
            self._graph.empty_shells.add(page)
            self._graph.scripted.add(page)
        faults = dict.fromkeys(notices, Fault.SAYS_GONE)
        if self._place.is_a_query:
            return faults | self._named_by_queries(dead, inside - dead - notices, pages)
        siblings = {
            page for page in inside - dead - notices if place_beside(page.url) == self._place
        }
        if not (is_the_top or self._missing.look.sounds_missing or siblings - pages.unindexed):
            # Where no page is indexed, they are views such as a log, which may well be empty.
            is_a_program = siblings or self._missing.look.may_change
            dead -= pages.unindexed if is_a_program else set()
        fault = self._fault(len(dead), bool(siblings), is_the_top)
        if fault is Fault.SOFT_404 and dead and await self._is_a_view(pages, dead):
            fault = Fault.ALL_ALIKE
        faults |= dict.fromkeys(dead, fault) if fault else {}
        if fault is Fault.FALLBACK:  # no script shows a page in place of a download
            faults |= {page: Fault.SOFT_404 for page in dead if looks_like_download(page.url)}
        if fault is Fault.SOFT_404:
            faults |= dict.fromkeys(filter(self._may_be_the_default, dead), Fault.ALL_ALIKE)
        return faults

    def _may_be_the_default(self, page: Node) -> bool:
        """A program may answer an unknown name with one of its real pages, such as the latest."""
        missing = self._missing
        is_a_page = not (missing.look.sounds_missing or missing.is_the_index)
        return is_a_page and missing.look.names(page.url)

    def _is_a_message_among(self, others: set[Node], alike: int, pages: Pages) -> bool:
        """Whether the probe's page is a finished message, and no frame for scripts to fill.

        It is if it has a sentence, and the server itself writes most of the pages beside it.
        """
        if not (alike and self._missing.look.has_a_sentence) or self._missing.is_the_index:
            return False
        siblings = (page for page in others if place_beside(page.url) == self._place)
        return sum(pages.lengths[page] > self._missing.text_length for page in siblings) > alike

    async def _is_a_view(self, pages: Pages, dead: set[Node]) -> bool:
        """Whether the probe's page takes any name for a filter or for an order of its items.

        It then has no message that a real page nearby lacks. A filter repeats the name, as a
        commit's page does with a path, and a sorted list is as long as the real one.
        """
        look = self._missing.look
        if look.sounds_missing or self._missing.is_the_index or self._missing.is_the_home_page:
            return False

        above = list(accumulate(f"{name}/" for name in self._place.folder.split("/")[:-1]))

        def distance(page: Node) -> tuple[int, int, int, str]:
            steps_up = sum(not page.url.startswith(folder) for folder in above)
            lies_below = not steps_up and place_beside(page.url) != self._place
            difference = abs(pages.lengths[page] - self._missing.text_length)
            return steps_up, lies_below, difference, page.url

        for page in heapq.nsmallest(_NEIGHBOURS, pages.lengths.keys() - dead, key=distance):
            real = await self._prober.look_of(page.url, self._graph.store.about(page.number).body)
            if real is None or real.is_just(look):
                continue
            if look.repeats_its_name and look.says_nothing_beyond(real):
                return True
            if look.is_a_variant_of(real):
                return True
        return False

    def _named_by_queries(
        self, dead: set[Node], others: set[Node], pages: Pages
    ) -> dict[Node, Fault]:
        """Most parameters only sort or filter, so a page must itself show that it is missing."""
        has_real_values = others or (dead and self._has_a_download)
        if self._missing.is_the_index or self._missing.is_a_wall:
            return {}
        if not has_real_values:
            return dict.fromkeys(
                filter(pages.is_a_bare_message, dead & pages.with_ids), Fault.ALL_ALIKE
            )
        if self._missing.look.sounds_missing:
            return dict.fromkeys(dead, Fault.SOFT_404)
        marked = dead & pages.unindexed if others - pages.unindexed else set()
        # A filter shows what other pages have, but here most values have a text of their own.
        names_pages = len(others) > max(1, 2 * sum(map(pages.has_little_text, others)))
        names_pages = names_pages or self._place.is_a_bare_query
        in_doubt = (p for p in dead - pages.unindexed if names_pages or p in pages.with_ids)
        return dict.fromkeys(in_doubt, Fault.ALL_ALIKE) | dict.fromkeys(marked, Fault.SOFT_404)

    def _fault(self, count: int, has_real_siblings: bool, is_the_top: bool) -> Fault | None:
        """What it means that `count` pages show what the probe was shown."""
        missing = self._missing
        if missing.is_a_wall:
            return Fault.LOCKED
        if is_the_top:
            if missing.look.leads_to_sign_in and not missing.look.sounds_missing:
                return Fault.ALL_ALIKE
            return Fault.SOFT_404 if missing.is_sure else Fault.FALLBACK
        if missing.look.sounds_missing and not missing.is_the_index:
            return Fault.SOFT_404
        if has_real_siblings:
            # Since the server writes the other pages here, it would have written these too.
            is_routed_by_scripts = missing.is_the_index and missing.look.may_change
            if is_routed_by_scripts:
                return Fault.FALLBACK
            return Fault.ALL_ALIKE if missing.look.is_headed_by_its_name else Fault.SOFT_404
        # No page here is known to be real, so this may be how real pages look.
        if missing.look.may_change:
            return Fault.FALLBACK
        if self._is_numbered:  # a calendar or a counter has a page for every number
            is_a_message = count < _WHOLESALE and missing.look.has_a_sentence
            return Fault.ALL_ALIKE if is_a_message else None
        may_be_a_wall = count >= _WHOLESALE or missing.look.leads_to_sign_in
        is_a_message = missing.look.has_a_sentence and not missing.look.is_headed_by_its_name
        return Fault.SOFT_404 if is_a_message and not may_be_a_wall else Fault.ALL_ALIKE

    @property
    def _has_a_download(self) -> bool:
        """Whether some value of the place's parameter is answered with a file."""
        here = (node for node in self._graph.nodes if node.url.startswith(self._place.folder))
        return any(media and not media.is_page for media in (media_of(n.result) for n in here))

    @property
    def _is_numbered(self) -> bool:
        return any(self._place.numbers)

    def _has_an_honest_folder(self, page: Node) -> bool:
        """Whether a probe of its own folder has shown that a missing page there gets a 404."""
        own = self._prober.answers.get(place_beside(page.url))
        return own is not None and own.response.result.status == 404 and not self._place.is_a_query

    def _pages_here(self, pages: Pages) -> tuple[set[Node], set[Node]]:
        """The spellings of the folder's own page, and the pages that the probe speaks for."""
        folder = self._place.folder
        if self._place.is_a_query:
            bare = {page for page in pages.lengths if page.url == folder.partition("?")[0]}
            return bare, {page for page in pages.lengths if place_of_query(page.url) == self._place}
        under = {page for page in pages.lengths if page.url.startswith(folder.removesuffix("/"))}
        index = {
            page for page in under if without_index(page.url.partition("?")[0]) + "/" == folder
        }
        inside = {page for page in under - index if page.url.startswith(folder)}
        if self._is_numbered:
            inside = {page for page in inside if place_beside(page.url) == self._place}
        return index, inside

    async def _look_if_alike(self, page: Node, pages: Pages) -> Look | None:
        if not self._missing.may_be(pages.lengths[page]):
            return None
        return await self._prober.look_of(page.url, self._graph.store.about(page.number).body)

    async def _is_missing(self, node: Node, page: Look, pages: Pages) -> bool:
        missing = self._missing
        if missing.looks_like(page) or missing.belongs_at(page.url):
            return missing.is_shown_by(page)
        is_in_doubt = page.sounds_missing or pages.has_little_text(node)
        if not (is_in_doubt and page.is_much_like(missing.look)):
            return False
        if page.is_headed_so:
            return True
        # A query may add a few words to the error page, which its path alone then shows.
        path, has_a_query, _ = page.url.partition("?")
        if has_a_query and node in pages.unindexed and not self._place.is_a_query:
            plain = await self._prober.look_of(path, None)
            if plain and missing.is_shown_by(plain):
                return True
        # A notice about an earlier request may have made the probe's page sound missing.
        is_unlike = missing.look.sounds_missing or self._has_an_honest_folder(node)
        if is_unlike and not page.sounds_missing:
            return False
        # Adverts and lists of popular pages change with each request, as a second probe shows.
        again = not_found_page_of(await self._prober.second(self._place, page.url), self._place)
        if again is None:
            return False
        if page.is_just(missing.look, counts_aside=True) and not again.look.is_just(missing.look):
            return True  # only numbers differ, as they do between two probes
        changes_by_itself = not says_the_same(again.look, [missing.look])
        if not (changes_by_itself or page.sounds_missing):
            return False
        return says_the_same(page, [missing.look, again.look])
