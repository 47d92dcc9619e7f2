"""The seen-set. It takes in answers, adds to the link graph, and returns the jobs that follow."""

from collections.abc import Mapping
from functools import lru_cache

from crawler import limits, urls
from crawler.client.jobs import GET, HEAD, Answer, Attempt, Isolation, Job, Need, Purpose
from crawler.crawl import plan, recheck
from crawler.crawl.variants import Variants
from crawler.graph import LinkGraph, Mark, Node, Unsearched
from crawler.graph.anchors import anchor_checks
from crawler.graph.store import PageLinks, PageStore
from crawler.model import Progress, Reason
from crawler.parse.document import Document, PageKind, Role
from crawler.rules.anchors import is_route
from crawler.rules.media import Media
from crawler.rules.observations import Observation, Redirect, Skipped, media_of
from crawler.rules.parameters import without_noise
from crawler.rules.traps import trap_pattern
from crawler.site.site import Seeds, Site

_FAR = 1 << 29
_INHERITED = (  # by the end of a redirect
    Role.HYPERLINK | Role.IMAGE | Role.SHEET | Role.SCRIPT | Role.INTEGRITY | Mark.ANCHORED
)
_ONLY_NAMED = Role.IGNORED | Role.ROUTE
_HELD_AS_ACTION = Skipped(Reason.ACTION)
_ALONE = Attempt("GET", isolation=Isolation.ALONE)


class CrawlState:
    def __init__(self, site: Site, store: PageStore, *, checks_links: bool = True) -> None:
        """Without `checks_links`, only what has links of its own is requested."""
        self.graph = LinkGraph(store)
        self._scope, self._config = site.scope, site.scope.config
        self._least_need = Need.STATUS if checks_links else Need.LINKS
        self._max_depth = limits.DEPTH if self._config.max_depth is None else self._config.max_depth
        self._pages_left = self._config.max_pages or _FAR
        self._variants = Variants(self.graph, site)
        self._jobs: list[Job] = []
        self._changed: list[Node] = []  # by the links of one page, so more may be needed of them
        self._unsuccessful: list[Node] = []  # in the order of their answers
        self._not_yet_streamed: list[Node] = []
        self._as_written: dict[str, str] = {}
        self._answered = self._waiting = 0
        self._begin(site)

    @property
    def progress(self) -> Progress:
        return Progress(self.graph.page_count, self._answered, self._waiting)

    def record(self, job: Job, answer: Answer) -> list[Job]:
        self._waiting -= 1
        self._record(self.graph.by_url[job.url], answer)
        return self._take_jobs()

    def next_round(self) -> list[Job]:
        """What to ask once every job has been answered. Nothing means that the crawl is over."""
        steps = (self._judge_variants, self._sample_views, self._recheck, self._spend_bounds)
        while not self._jobs and any(step() for step in steps):
            pass
        return self._take_jobs()

    def newly_settled(self) -> list[Node]:
        """The failed and redirected links whose answers no later one can change."""
        waiting, self._not_yet_streamed, settled = self._not_yet_streamed, [], []
        for node in dict.fromkeys(waiting):
            chain = self.graph.chain(node)
            if chain[-1].seen is None or chain[-1].busy:
                self._not_yet_streamed.append(node)
            elif node.roles & Mark.LINKED and not recheck.doubts(chain, self._as_written):
                settled.append(node)
        return settled

    # Taking in what was seen.

    def _begin(self, site: Site) -> None:
        starts = self.graph.starts = [self._node(url, 0) for url in site.start_pages]
        for node in starts:
            node.roles, node.hops = Role.HYPERLINK | Mark.ADMITTED, 0
            node.asked, node.busy = Need.LINKS, True
        self._pages_left -= sum(a.document is not None for a in site.start_pages.values())
        for url, seen in site.failed_sitemaps.items():
            node = self._node(url, _FAR)
            node.asked, node.seen = Need.LINKS, seen
        for node in starts:
            self._record(node, site.start_pages[node.url])
        for seeds in site.seeds:
            self._take_seeds(seeds)

    def _take_seeds(self, seeds: Seeds) -> None:
        seed_list = self._node(seeds.url, _FAR) if seeds.url else None
        depth = 1 if self._config.max_depth is None else _FAR
        self._link(seed_list, seeds.links, depth)
        if seed_list:
            self.graph.store.put_occurrences(seed_list.number, seeds.occurrences)
            self.graph.seed_lists.add(seed_list)

    def _record(self, node: Node, answer: Answer) -> None:
        graph, seen, document = self.graph, _shared(answer.observation), answer.document
        self._answered += node.seen is None
        node.seen, node.busy = seen, False
        if isinstance(seen, Redirect):
            graph.redirects[node] = self._node(self._redirect_target(node, seen), node.depth)
        if not seen.works and not isinstance(seen, Skipped):
            self._unsuccessful.append(node)
            self._not_yet_streamed.append(node)
        if document:
            graph.store.put_anchors(node.number, document.anchors)
            if document.kind is not PageKind.ORDINARY:
                graph.scripted.add(node)
            if node.asked >= Need.LINKS and not node.roles & Mark.SEARCHED:
                self._search(node, document, media_of(seen) or Media.OTHER)
        self._advance(node)

    def _search(self, node: Node, document: Document, media: Media) -> None:
        if not media.is_page:
            if self._scope.owns(node.url) and media is not Media.SCRIPT:
                self._take_links(node, document)
        elif node.roles & Mark.ADMITTED and not self._variants.sets_aside(node, document):
            self._take_page(node, document)

    def _take_page(self, node: Node, document: Document) -> None:
        self.graph.page_count += 1
        if document.kind is PageKind.EMPTY_SHELL:
            self.graph.empty_shells.add(node)
        self._take_links(node, document)

    def _take_links(self, node: Node, document: Document) -> None:
        node.roles |= Mark.SEARCHED
        self._as_written.update(document.as_written)
        for url, values in document.integrity.items():
            self.graph.integrity[node, url] = values
        self._link(node, document.links, node.depth + 1)
        self.graph.store.put_about(node.number, document)

    def _link(self, page: Node | None, by_role: Mapping[int, list[str]], depth: int) -> None:
        """Take in a page's links, and store their numbers."""
        stored = PageLinks({}, {})
        for role, links in by_role.items():
            if role & Role.FRAGMENT:
                stored.targets[role], stored.names[role] = self._take_fragments(links, depth)
            else:
                stored.targets[role] = self._take_urls(links, role, page, depth)
        # Only now, so that a URL with several roles on this page is asked for once.
        changed, self._changed = self._changed, []
        for node in dict.fromkeys(changed):
            self._advance(node)
        if page:
            self.graph.store.put_links(page.number, stored, len(self.graph.nodes))

    def _take_urls(self, links: list[str], role: int, page: Node | None, depth: int) -> list[int]:
        """Their numbers. This is the hot path, where most URLs are known in this role already."""
        role |= 0 if role & _ONLY_NAMED else Mark.LINKED
        numbers, known = [], self.graph.by_url.get
        for url in links:
            node = known(url)
            if node is None or node.roles & role != role:
                node = self._node(url, depth)
                node.referrer = node.referrer or page
                self._add_role(node, role)
            numbers.append(node.number)
        if page and role & Role.OUTSIDE and role & Mark.LINKED:
            self._changed += [self._meant_by(url, page) for url in links]
        return numbers

    def _add_role(self, node: Node, role: int) -> None:
        if role & Role.ROUTE and self._config.render and self._scope.contains(node.url):
            role |= Role.HYPERLINK | Mark.LINKED
        node.roles |= role
        node.hops = 0
        if role & Mark.LINKED:
            self._changed.append(node)

    def _take_fragments(self, links: list[str], depth: int) -> tuple[list[int], str]:
        """Note the anchors that links name. Returns the pages' numbers, and a line for each."""
        numbers, lines, known, named = [], [], self.graph.by_url.get, self.graph.fragments
        for link in links:
            url, _, line = link.partition("#")
            page = known(url) or self._node(url, depth)
            named[page].update(names := line.split(" "))
            if page.roles & (Mark.ANCHORED | Mark.ANCHORS_FOUND) != Mark.ANCHORED:
                self._need_anchors(page, names)
            numbers.append(page.number)
            lines.append(line)
        return numbers, "\n".join(lines)

    def _need_anchors(self, page: Node, names: list[str]) -> None:
        page.roles &= ~Mark.ANCHORS_FOUND
        is_first = self._config.fragments and not page.roles & Mark.ANCHORED
        if is_first and not all(self._scope.is_excluded(f"{page.url}#{name}") for name in names):
            page.roles |= Mark.ANCHORED
            if page.roles & plan.WANTED:
                self._changed.append(page)

    def _meant_by(self, url: str, page: Node) -> Node:
        """For a link that forgets the site's path, the URL that has it."""
        meant = self._node(self._scope.inside_base(url, page.url), page.depth + 1)
        meant.roles, meant.hops = meant.roles | Role.ASSET | Role.NO_PAGE | Mark.ANCHORED, 0
        return meant

    def _node(self, url: str, depth: int) -> Node:
        node = self.graph.by_url.get(url)
        if node is None:
            node = self.graph.by_url[url] = Node(len(self.graph.nodes), url, depth)
            self.graph.nodes.append(node)
        elif depth < node.depth:
            node.depth = depth
        return node

    def _redirect_target(self, node: Node, seen: Redirect) -> str:
        url, _, fragment = seen.location.partition("#")
        if url not in self.graph.by_url or self.graph.by_url[url] not in self.graph.starts:
            written, url = url, without_noise(url, tuple(self._config.ignore_param))
            if url != written:
                self._as_written[url] = written
        route = fragment or node.url.partition("#")[2]
        is_rendered = self._config.render and is_route(route) and urls.is_web(url)
        return f"{url}#{route}" if is_rendered and self._scope.contains(url) else url

    # Deciding what to ask.

    def _advance(self, node: Node) -> None:
        """Ask for whatever is needed of a node and not yet known."""
        if node.busy:
            return  # this runs again when its answer comes
        if node.seen is None or node.seen == _HELD_AS_ACTION:  # another link may be plain
            known = plan.answer_without_request(node, self._scope)
            self._answered += (node.seen is None) - (known is None)
            node.seen = known and _shared(known)
        if isinstance(node.seen, Redirect):
            self._follow(node, self.graph.redirects[node])
        elif node.seen is None or (node.seen.works and node.is_web):
            self._ask_for_more(node)

    def _ask_for_more(self, node: Node) -> None:
        if node.roles & Mark.ADMITTED:
            self._variants.reconsider(node)
        elif plan.is_page_to_search(node, self._scope) and self._admit(node):
            node.asked = min(node.asked, Need.ANCHORS)  # it may have been read as something else
        elif node in self.graph.unsearched and not node.roles & Role.PAGE:
            return  # it is only listed: a bound spares a large sitemap its checks too
        need = plan.need_of(node, self._scope)
        if need > node.asked and need >= self._least_need:
            self._ask(node, need, Purpose.RECHECK if node.rechecks else Purpose.LINK)

    def _admit(self, node: Node) -> bool:
        unsearched = self.graph.unsearched
        if not self._scope.mounts and trap_pattern(node.url):
            unsearched[node] = Unsearched.TRAP
        elif node.depth > self._max_depth or self._pages_left <= 0:
            unsearched[node] = Unsearched.BOUND
        else:
            unsearched.pop(node, None)
            node.roles |= Mark.ADMITTED
            self._pages_left -= 1
        return node not in unsearched

    def _follow(self, source: Node, node: Node) -> None:
        roles = node.roles | source.roles & _INHERITED
        roles |= Role.HYPERLINK if source.roles & Role.LISTED else 0
        hops = min(node.hops, source.hops + 1)
        if (roles, hops) != (node.roles, node.hops):
            node.roles, node.hops, node.referrer = roles, hops, node.referrer or source.referrer
            if hops <= limits.REDIRECTS:
                self._advance(node)

    def _ask(self, node: Node, need: Need, purpose: Purpose, spelling: str = "") -> None:
        node.asked, node.busy = need, True
        attempt = HEAD if need is Need.STATUS and purpose is Purpose.LINK else GET
        job = Job(node.url, need, purpose, _ALONE if purpose is Purpose.FOLLOW_BACK else attempt)
        if node.roles & Role.EMBEDDED:
            node.roles |= Mark.SENT_REFERER
            job = job._replace(headers=_referer(node))
        self._jobs.append(job._replace(spelling=spelling) if spelling else job)

    def _take_jobs(self) -> list[Job]:
        jobs, self._jobs = self._jobs, []
        self._waiting += len(jobs)
        return jobs

    # The steps between rounds. Each says whether it changed anything.

    def _judge_variants(self) -> bool:
        judged = False
        for node, document, is_content in self._variants.judge():
            judged = True
            if is_content:
                self.graph.unsearched.pop(node, None)
                self._take_page(node, document)
            elif not self.graph.is_view(node):
                self.graph.unsearched[node] = Unsearched.VIEW
                self._take_view(node, document)
        return judged

    def _take_view(self, view: Node, document: Document) -> None:
        links = [
            (self._node(url, view.depth + 1), role)
            for role, found in document.links.items()
            if not role & (Role.FRAGMENT | Role.IGNORED)
            for url in found
        ]
        # They are stored only to show what can be reached from where.
        stored = PageLinks({Role.PAGE: [node.number for node, _ in links]}, {})
        self.graph.store.put_links(view.number, stored, len(self.graph.nodes))
        self._variants.take_links_of_view(view, document, links)

    def _sample_views(self) -> bool:
        samples = self._variants.sample()
        for node in samples:
            node.roles, node.hops = node.roles | Role.PAGE, 0
            self._advance(node)
        return bool(samples)

    def _recheck(self) -> bool:
        doubts = recheck.about_answers(self.graph, self._unsuccessful, self._as_written)
        doubts = doubts or recheck.about_anchors(self.graph, self._scope, self._lacking_anchors())
        for node, need, purpose, spelling in doubts:
            if spelling and self._scope.actions and self._scope.actions.may_act(spelling):
                spelling = ""
            node.rechecks += 1
            node.seen = None
            self._answered -= 1
            self.graph.redirects.pop(node, None)
            self._ask(node, Need(max(need, node.asked)), purpose, spelling)
        return bool(doubts)

    def _lacking_anchors(self) -> list[Node]:
        """The pages that lack an anchor which some link names."""
        pages: dict[Node, None] = {}
        for link, page, missing in anchor_checks(self.graph, self._scope):
            if missing:
                pages[page] = None
            else:
                link.roles |= Mark.ANCHORS_FOUND
        return list(pages)

    def _spend_bounds(self) -> bool:
        """Give what is left of the bounds to the nearest pages that they have held back."""
        graph = self.graph
        held = [node for node, why in graph.unsearched.items() if why is Unsearched.BOUND]
        # Pages are not read level by level, so one may have been met first by a long way round.
        if any(node.depth > self._max_depth for node in held):
            for node, depth in graph.by_depth():
                node.depth = min(node.depth, depth)
        self._pages_left = (self._config.max_pages or _FAR) - graph.page_count
        for node in sorted(held, key=lambda node: (node.depth, node.url)):
            if self._pages_left > 0:
                self._advance(node)
        return bool(self._jobs)


def _referer(node: Node) -> dict[str, str]:
    """The origin of a page that embeds it, which is all that a browser would send."""
    page = node.referrer.url if node.referrer else ""
    if not page or urls.is_made_up(page) or urls.is_less_secure(node.url, page):
        return {}
    return {"Referer": urls.origin_of(urls.split_login(page)[0]) + "/"}


@lru_cache(maxsize=64)
def _shared(seen: Observation) -> Observation:
    """One object for all equal observations, since nearly every link just works."""
    return seen
