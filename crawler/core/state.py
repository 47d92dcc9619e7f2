"""The seen-set. It takes in answers, adds to the link graph, and returns the jobs that follow.

Each distinct URL is a `Node`. A new link may need more of it, such as its anchors and not only its
status. After each link and each answer, `Scheduler.advance` asks for what is still lacking. What
depends on the whole picture waits until the queue is empty, between two rounds.

Field          Set by      When
-------------  ----------  ------------------------------------------------------------------------
depth          linking     a link brings a new role by a shorter way
               Scheduler   between rounds, if a page lies beyond --max-depth
referrer       linking     the first page links to it
roles          linking     a link uses it in a new way
               CrawlState  it was held back, and is now sampled
hops           linking     0 for a link; the Scheduler counts on along redirects
linked         linking     a page or a list of seeds links to it; CrawlState, if it is sampled
needs_anchors  linking     a link names an anchor of it that is not excluded
anchors_found  CrawlState  between rounds, if it has them all; linking clears it for each fragment
admitted       Scheduler   it may be a page in scope, is no trap, and is within the bounds
asked          Scheduler   it makes a job
busy           Scheduler   it makes a job; CrawlState clears it when the answer comes
sent_referer   Scheduler   it makes a job for something that a page embeds
result         CrawlState  an answer comes; or the Scheduler, if no request is to be made
second_tries   Scheduler   between rounds, it clears a doubtful `result` and asks again
searched       CrawlState  its links are added: at once, or between rounds if it may be faceted
held_back      linking     only faceted pages link to it, and it may be a further one

A redirect passes its `roles`, `needs_anchors` and `referrer` on. A start page begins as admitted.
"""

import asyncio
from collections import defaultdict, deque
from collections.abc import Sequence
from functools import partial

from crawler import urls
from crawler.core import second_tries
from crawler.core.anchors import anchor_checks
from crawler.core.canonicalisation import Canonicalisation
from crawler.core.cloaking import Cloaking
from crawler.core.echoes import repeats_its_referrer
from crawler.core.facets.detection import FacetDetector
from crawler.core.facets.sampling import Sampling
from crawler.core.graph import LinkGraph, Node, Unsearched
from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.core.linking import add_late_links, add_links
from crawler.core.probes import PageProbes
from crawler.core.revisit import scripts_among
from crawler.core.scheduler import Scheduler
from crawler.core.site import Seeds, Site
from crawler.core.stale_pagination import StalePagination
from crawler.core.store import PageStore
from crawler.model import Progress
from crawler.parse.document import Document, Links, PageKind, Role
from crawler.rules.anchors import anchor_named, is_route
from crawler.rules.media import Media
from crawler.rules.parameters import without_noise
from crawler.rules.results import Redirect, Skipped, media_of, shared

_FAR = 1 << 29  # the depth of what no link leads to


class CrawlState:
    """All that changes during a crawl. None of its methods awaits."""

    def __init__(
        self, site: Site, store: PageStore, *, checks_links: bool = True, keeps_pages: bool = False
    ) -> None:
        """Without `checks_links`, only what has links of its own is requested.

        With `keeps_pages`, each content page waits in `new_pages` until the caller takes it.
        """
        self.new_pages: deque[tuple[Node, Document]] = deque()
        self._keeps_pages = keeps_pages
        self.site, self.graph = site, LinkGraph(store)
        self.may_have_settled = asyncio.Event()  # set while `newly_settled` is worth calling
        self._scope, self._config = site.scope, site.scope.config
        self._probes = PageProbes()
        self._facets = FacetDetector(self.graph, site, self._probes)
        self._sampling = Sampling(self.graph, site.scope, self._facets)
        self._canonicalisation = Canonicalisation(self.graph, site.scope, self._probes)
        self._stale_pagination = StalePagination(self.graph, self._probes)
        self._cloaking = Cloaking(self.graph, self._probes)
        least_need = Need.STATUS if checks_links else Need.LINKS
        self._scheduler = Scheduler(self.graph, site.scope, self._facets, least_need)
        self._unsuccessful: list[Node] = []  # in the order of their answers
        self._not_yet_streamed: list[Node] = []
        self._awaited: defaultdict[Node, list[Node]] = defaultdict(list)  # by their chain's end
        self._as_written: dict[str, str] = {}
        self._waiting = 0
        self._last_seeds, self._follows_links = site.last_seeds, True
        self._revisit, self._is_partial = site.revisit, site.is_partly_read
        self._revisited: set[Node] = set()  # pages that wait for `_search_revisited`
        self._begin(site)

    @property
    def progress(self) -> Progress:
        return Progress(self.graph.page_count, self._scheduler.answered, self._waiting)

    def record(self, job: Job, answer: Response) -> list[Job]:
        self._waiting -= 1
        if job.purpose is Purpose.REPEAT:
            self._probes.record(job, answer)
        else:
            self._record(self.graph.by_url[job.url], answer)
        return self.take_jobs()

    def add_sitemaps(self, whole: Site) -> list[Job]:
        """Take in what `Site.whole` has added. It must come before the first `next_round`."""
        known, self.site = self.site, whole
        self._add_failed_sitemaps(whole)
        self._add_seeds(whole.seeds[len(known.seeds) :])
        return self.take_jobs()

    def next_round(self) -> list[Job]:
        """What to ask once every job has been answered. Nothing means that the crawl is over."""
        scheduler = self._scheduler
        steps = (
            self._search_revisited,
            self._judge_facets,
            self._test_canonicalisation,
            self._sample,
            self._ask_again,
            self._test_cloaking,
            self._test_stale_pagination,
            scheduler.spend_bounds,
            self._add_last_seeds,
        )
        while not (scheduler.jobs or self._probes.jobs) and any(step() for step in steps):
            pass
        return self.take_jobs()

    def newly_settled(self) -> list[Node]:
        """The failed and redirected links whose answers no later one can change."""
        self.may_have_settled.clear()
        waiting, self._not_yet_streamed, settled = self._not_yet_streamed, [], []
        for node in dict.fromkeys(waiting):
            chain = self.graph.chain(node)
            if chain[-1].result is None or chain[-1].busy:
                self._awaited[chain[-1]].append(node)
            elif node.linked and not second_tries.doubts(chain, self._scope, self._as_written):
                settled.append(node)
        return settled

    def take_jobs(self) -> list[Job]:
        """Those that have come up since the last call. The start pages bring the first."""
        jobs = self._scheduler.jobs + self._probes.jobs
        self._scheduler.jobs, self._probes.jobs = [], []
        self._waiting += len(jobs)
        return jobs

    # Taking in answers.

    def _begin(self, site: Site) -> None:
        graph = self.graph
        graph.starts = [graph.reach(url, 0) for url in site.start_pages]
        for node in graph.starts:
            node.roles, node.hops, node.admitted = Role.HYPERLINK, 0, True
            node.asked, node.busy = Need.LINKS, True
        self._scheduler.pages_left -= sum(a.document is not None for a in site.start_pages.values())
        self._add_failed_sitemaps(site)
        for node in graph.starts:
            self._record(node, site.start_pages[node.url])
        self._add_seeds(site.seeds)

    def _add_failed_sitemaps(self, site: Site) -> None:
        for url, result in site.failed_sitemaps.items():
            node = self.graph.reach(url, _FAR)
            if not node.asked:  # a page may link to it too
                node.asked, node.result = Need.LINKS, result

    def _add_seeds(self, all_seeds: Sequence[Seeds]) -> None:
        graph = self.graph
        for seeds in all_seeds:
            self._as_written.update(seeds.as_written)
            seed_list = graph.reach(seeds.url, _FAR) if seeds.url else None
            depth = 1 if self._config.max_depth is None else _FAR
            links = self._to_check(seeds.links, seed_list) if seed_list else seeds.links
            self._advance(add_links(graph, self._scope, seed_list, links, depth))
            if seed_list:
                graph.store.put_occurrences(seed_list.number, seeds.occurrences)
                graph.seed_lists.add(seed_list)

    def _record(self, node: Node, answer: Response) -> None:
        graph, result, document = self.graph, shared(answer.result), answer.document
        self._scheduler.answered += node.result is None
        node.result, node.busy = result, False
        if isinstance(result, Redirect):
            graph.redirects[node] = graph.reach(self._redirect_target(node, result), node.depth)
            self._link_to_its_anchor(node, result)
        if not result.works and not isinstance(result, Skipped):
            self._unsuccessful.append(node)
            self._not_yet_streamed.append(node)
        self._not_yet_streamed += self._awaited.pop(node, ())
        if self._not_yet_streamed:
            self.may_have_settled.set()
        if document:
            graph.store.put_anchors(node.number, document.anchors)
            if document.kind is not PageKind.ORDINARY:
                graph.scripted.add(node)
            if document.meta.lock:
                graph.locks[node] = document.meta.lock
            if document.meta.varies_by_agent:
                self._cloaking.suspects.add(node)
            if document.meta.has_crashed:
                graph.crashed.add(node)
            if document.meta.shows_an_error:
                graph.with_errors.add(node)
            if node.asked >= Need.LINKS and not (node.searched or graph.is_faceted(node)):
                self._search(node, document, media_of(result) or Media.OTHER)
            elif document.meta.gist.packed and not node.admitted:
                graph.store.put_about(node.number, document)  # it may yet prove a soft 404
        self._scheduler.advance(node)

    def _search(self, node: Node, document: Document, media: Media) -> None:
        is_finite = self._scope.mount_of(node.url)
        if node.admitted and not is_finite and repeats_its_referrer(self.graph, node, document):
            self.graph.unsearched[node] = Unsearched.TRAP
        if not self._follows_links or self.graph.unsearched.get(node) is Unsearched.TRAP:
            add_links(self.graph, self._scope, node, Links({}), node.depth + 1)
            self.graph.store.put_about(node.number, document)
        elif not media.is_page:
            if self._scope.owns(node.url) and media is not Media.SCRIPT:
                self._take_links(node, document)
        elif node.admitted and self._is_partial:
            self.graph.store.set_aside(node.number, document)
            self._revisited.add(node)
        elif node.admitted and not self._facets.sets_aside(node, document):
            self._take_page(node, document)
        elif not node.admitted and node.second_tries:
            self._take_scripts(node, document)

    def _take_scripts(self, node: Node, document: Document) -> None:
        """For a page whose links are not checked. A script may handle an anchor that it lacks."""
        scripts = scripts_among(document.links) if node.needs_anchors else Links({})
        self._advance(add_links(self.graph, self._scope, node, scripts, node.depth + 1))
        self.graph.store.put_about(node.number, document)

    def _take_page(self, node: Node, document: Document) -> None:
        self.graph.page_count += 1
        if self._keeps_pages:
            self.new_pages.append((node, document))
        if document.kind is PageKind.EMPTY_SHELL:
            self.graph.empty_shells.add(node)
        self._take_links(node, document)

    def _take_links(self, node: Node, document: Document) -> None:
        node.searched = True
        self._keep(node, document)

    def _keep(self, node: Node, document: Document) -> None:
        """Add a page's links to the graph and store its details, whether it is faceted or not."""
        graph, scope, is_faceted = self.graph, self._scope, self.graph.is_faceted(node)
        self._as_written.update({url: written for written, url in document.as_written.items()})
        for url, values in document.integrity.items():
            graph.integrity[node, url] = values
        holds_back = partial(self._sampling.holds_back, node) if is_faceted else None
        links = self._to_check(document.links, node)
        self._advance(add_links(graph, scope, node, links, node.depth + 1, holds_back))
        if not (is_faceted or self._is_partial) and (
            apart := self._canonicalisation.kept_apart(document.as_written)
        ):
            self._advance(add_late_links(graph, scope, node, apart))
        graph.store.put_about(node.number, document)

    def _to_check(self, links: Links, page: Node) -> Links:
        return self._revisit.to_check(links, page.url) if self._revisit else links

    def _advance(self, nodes: list[Node]) -> None:
        for node in nodes:
            self._scheduler.advance(node)

    def _link_to_its_anchor(self, node: Node, redirect: Redirect) -> None:
        """In a folder, a host's rule is the user's own text, so its anchor is checked too."""
        target, name = self.graph.redirects[node], anchor_named(redirect.location.partition("#")[2])
        is_a_rule = redirect.status >= 300 and self._scope.is_local(node.url)
        if name and is_a_rule and self._scope.is_local(target.url):
            links = Links({}, {Role.FRAGMENT: [(target.url, [name])]})
            self._advance(add_links(self.graph, self._scope, node, links, node.depth))

    def _redirect_target(self, node: Node, result: Redirect) -> str:
        url, _, fragment = result.location.partition("#")
        if self.graph.by_url.get(url) not in self.graph.starts:
            written, url = url, without_noise(url, tuple(self._config.ignore_param))
            if url != written:
                self._as_written[url] = written
        route = fragment or node.url.partition("#")[2]
        is_rendered = self._config.render and is_route(route) and urls.is_web(url)
        return f"{url}#{route}" if is_rendered and self._scope.contains(url) else url

    # The steps between rounds. Each says whether it changed anything.

    def _search_revisited(self) -> bool:
        """Take the links of a recheck's pages, now that it is known where their redirects end."""
        graph, waiting = self.graph, sorted(self._revisited, key=lambda node: node.url)
        if not (waiting and self._revisit):
            return False
        self._revisited.clear()
        wanted = {graph.end_of(graph.by_url[url]) for url in self._revisit.pages or ()}
        for node in waiting:
            document = graph.store.document_set_aside(node.number)
            if node in wanted:
                self._take_page(node, document)
            else:
                self._take_scripts(node, document)
        return True

    def _judge_facets(self) -> bool:
        judged = False
        for node, document, kind in self._facets.judge():
            judged = True
            if kind is None:
                self.graph.unsearched.pop(node, None)
                self._take_page(node, document)
            else:
                self.graph.unsearched[node] = kind
                self._keep(node, document)
        return judged or bool(self._probes.jobs)

    def _test_canonicalisation(self) -> bool:
        for page, links in self._canonicalisation.test():
            if page.searched:
                self._advance(add_late_links(self.graph, self._scope, page, links))
        return bool(self._probes.jobs or self._scheduler.jobs)

    def _test_cloaking(self) -> bool:
        self._cloaking.test(self._lacking_anchors() if self._cloaking.suspects else ())
        return bool(self._probes.jobs)

    def _test_stale_pagination(self) -> bool:
        self._stale_pagination.test(self._unsuccessful if self._scope.actions else ())
        return bool(self._probes.jobs)

    def _sample(self) -> bool:
        samples = self._sampling.next()
        for node in samples:
            node.roles, node.hops, node.linked = node.roles | Role.PAGE, 0, True
        self._advance(samples)
        return bool(samples)

    def _add_last_seeds(self) -> bool:
        seeds, self._last_seeds = self._last_seeds, None
        if seeds:
            self._follows_links = False
            depth = 1 if self._config.max_depth is None else _FAR
            self._advance(add_links(self.graph, self._scope, None, seeds, depth))
        return bool(seeds)

    def _ask_again(self) -> bool:
        doubts = second_tries.about_answers(
            self.graph, self._scope, self._unsuccessful, self._as_written
        )
        doubts = doubts or second_tries.about_anchors(
            self.graph, self._scope, self._lacking_anchors()
        )
        for doubt in doubts:
            self._scheduler.ask_again(*doubt)
        return bool(doubts)

    def _lacking_anchors(self) -> list[Node]:
        """The pages that lack an anchor which some link names."""
        pages: dict[Node, None] = {}
        for link, page, missing in anchor_checks(self.graph, self._scope):
            link.anchors_found = not missing
            if missing:
                pages[page] = None
        return list(pages)
