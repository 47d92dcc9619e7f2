"""The search for a live site's soft errors: a quick one during the crawl, and a full one after."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from crawler.core.graph import LinkGraph, Node, Unsearched
from crawler.core.site import Site
from crawler.core.withdrawal import withdraw
from crawler.fetch import Client
from crawler.fetch.probes import not_found_page_of
from crawler.findings.soft_errors.comparison import Comparison
from crawler.findings.soft_errors.doubts import LITTLE_TEXT, Doubt, Pages, worth_a_probe
from crawler.findings.soft_errors.landings import Landings
from crawler.findings.soft_errors.locks import (
    forms_of_the_template,
    is_locked,
    refused_only_to_robots,
    sent_to_a_form,
)
from crawler.findings.soft_errors.prober import Prober
from crawler.findings.soft_errors.replays import copies_of_the_404_page
from crawler.parse.document import Document
from crawler.rules.probe_paths import place_beside
from crawler.rules.results import Fault
from crawler.rules.soft404 import NotFoundPage
from crawler.system.tasks import for_each, in_thread

_AT_ONCE = 8
_EARLY_PROBES = 16
_SHORT_PAGE = 4 * LITTLE_TEXT  # with its template, which is not known until the crawl is over


class SoftErrors:
    """Finds the pages of one crawl that only pretend to work."""

    def __init__(self, graph: LinkGraph, site: Site, client: Client) -> None:
        self._graph, self._site, self._client = graph, site, client
        self._prober = Prober(site, client)

    async def is_plainly_one(self, node: Node, page: Document) -> bool:
        """For a page that is about to be handed to the user's program, and so cannot wait."""
        gist = page.meta.gist
        if not self._site.probes or node in self._graph.starts or "#" in node.url:
            return False
        if not gist.packed or gist.length >= _SHORT_PAGE:
            return False
        if page.meta.has_crashed or is_locked(node, self._graph, self._site):
            return gist.length < LITTLE_TEXT
        place, answers = place_beside(node.url), self._prober.answers
        if place not in answers and len(answers) > _EARLY_PROBES:
            return False
        missing = not_found_page_of(await self._prober.first(place, node.url), place)
        if not (missing and missing.look.sounds_missing and missing.may_be(gist.length)):
            return False
        look = await self._prober.look_of(node.url, page.body)
        return look is not None and missing.is_shown_by(look)

    async def withdraw_all(self) -> None:
        """Once the crawl is over, and so the site's templates are known."""
        graph, site = self._graph, self._site
        if not site.probes:  # it is a folder or a list
            return
        pages = await in_thread(Pages, graph, site)
        landings = Landings(graph, site.scope, pages)
        await for_each(await in_thread(self._doubts, pages, landings), self._probe, _AT_ONCE)
        await self._probe_the_top_again(pages)
        landings.mark(self._prober.answers)

        # Of two faults for one page, the later stands, since it has the better evidence.
        faults = dict.fromkeys(self._still_in_doubt(pages), Fault.ALL_ALIKE)
        faults |= dict.fromkeys(self._error_notices(pages), Fault.ONLY_AN_ERROR)
        faults |= dict.fromkeys(await in_thread(pages.copies_under_a_host), Fault.LACKS_A_SCHEME)
        faults |= self._crashes(pages)
        faults |= await self._shown_by_probes(pages)
        replays = await copies_of_the_404_page(pages, graph, self._prober)
        faults |= dict.fromkeys(replays, Fault.SOFT_404)
        faults |= dict.fromkeys(self._locked(pages), Fault.LOCKED)
        faults |= dict.fromkeys(await refused_only_to_robots(graph, self._client), Fault.LOCKED)
        if faults := {page: fault for page, fault in faults.items() if page not in graph.starts}:
            await in_thread(withdraw, graph, faults)

    def _error_notices(self, pages: Pages) -> Iterator[Node]:
        graph = self._graph
        if graph.with_errors.isdisjoint(map(graph.end_of, graph.starts)):  # or it is the template's
            yield from filter(pages.has_little_text, graph.with_errors)

    def _crashes(self, pages: Pages) -> dict[Node, Fault]:
        """A browser shows an error in place of the part that failed, or of the whole page."""
        crashed = self._graph.crashed
        unseen = () if self._site.scope.config.render else crashed & pages.lengths.keys()
        whole = filter(pages.has_little_text, crashed)
        return dict.fromkeys(unseen, Fault.PARTLY_CRASHED) | dict.fromkeys(whole, Fault.CRASHED)

    async def _shown_by_probes(self, pages: Pages) -> dict[Node, Fault]:
        graph, site, faults = self._graph, self._site, dict[Node, Fault]()
        has_a_form_everywhere = bool(forms_of_the_template(site))
        # A probe speaks for the folders below its own too, and the nearest has the last word.
        for place in sorted(self._prober.answers):
            if missing := not_found_page_of(self._prober.answers[place], place):
                if has_a_form_everywhere:  # so it does not make the probe's page a wall
                    missing = missing._replace(look=replace(missing.look, asks_password=False))
                missing = missing._replace(is_the_home_page=await self._is_home(missing, pages))
                comparison = Comparison(place, missing, graph, self._prober)
                faults |= await comparison.faults_among(pages, is_the_top=place in site.probes)
        # Where a probe leaves it open, the warning about the trap says more.
        trapped = {page for page in faults if graph.unsearched.get(page) is Unsearched.TRAP}
        return {p: f for p, f in faults.items() if p not in trapped or f is not Fault.ALL_ALIKE}

    def _locked(self, pages: Pages) -> Iterator[Node]:
        forms = filter(pages.has_little_text, self._graph.locks)
        yield from (page for page in forms if is_locked(page, self._graph, self._site))
        yield from sent_to_a_form(self._graph, self._site)

    def _still_in_doubt(self, pages: Pages) -> Iterator[Node]:
        """A recheck reads too few pages to raise each doubt again, so unchanged pages keep it."""
        for then in self._site.revisit.doubted if self._site.revisit else ():
            page = self._graph.by_url.get(then.url)
            if page and page in pages.lengths:
                is_unchanged = self._graph.store.about(page.number).minhash == then.minhash
                if is_unchanged or (not then.minhash and pages.lengths[page] < _SHORT_PAGE):
                    yield page

    async def _is_home(self, missing: NotFoundPage, pages: Pages) -> bool:
        for home in pages.homes:
            if missing.may_be(pages.lengths[home]):
                body = self._graph.store.about(home.number).body
                look = await self._prober.look_of(home.url, body)
                if look and look.is_just(missing.look, counts_aside=True):
                    return True
        return False

    async def _probe_the_top_again(self, pages: Pages) -> None:
        """A server may answer 404 for a bare name, and yet show its home page for `/a.html`."""
        answers = self._prober.answers
        for place in self._site.probes:
            if not_found_page_of(answers[place], place):
                continue
            if copy := await in_thread(pages.file_that_reads_as_home, place.folder):
                answers[place] = await self._prober.second(place, copy.url)

    def _doubts(self, pages: Pages, landings: Landings) -> list[Doubt]:
        others = (page for page in pages.lengths if page not in self._graph.starts)
        about_pages = (pages.doubt_about(page, page.url) for page in others)
        doubts = chain(about_pages, pages.doubts_about_queries(), landings.doubts())
        unsettled = (doubt for doubt in doubts if doubt and doubt.place not in self._site.probes)
        chosen = list(worth_a_probe(unsettled, self._graph.page_count))
        # A recheck reads too few pages to tell their own text, so it doubts all that failed before.
        failed = self._site.revisit.failed if self._site.revisit else ()
        again = (page.url for page in pages.lengths if page.url in failed)
        return chosen + [Doubt(False, 0, url, place_beside(url)) for url in again]

    async def _probe(self, doubt: Doubt) -> None:
        await self._prober.first(doubt.place, doubt.url)
