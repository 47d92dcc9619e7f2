"""Telling content from faceted pages, which only filter, sort or repeat other pages.

A page is content unless there is evidence against it. One that may be faceted is set aside when it
comes, and judged once the queue is empty. Such pages are judged in sorted order, so that equal
sites give equal results.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from crawler import urls
from crawler.core.facets.calendars import Calendars
from crawler.core.graph import LinkGraph, Node, Unsearched
from crawler.core.novelty import KnownContent
from crawler.core.probes import PageProbes
from crawler.core.scope import Scope
from crawler.core.site import Site
from crawler.parse.document import Document, Role
from crawler.rules import url_patterns as url_patterns
from crawler.rules.page_names import without_index
from crawler.rules.parameters import is_variant, without_parameters
from crawler.rules.url_patterns import section_of, url_pattern_of

_SEVERAL = 3  # pages, which make a URL pattern
_VOUCHES = Role.FOLLOW | Role.LISTED

_Judgement = tuple[Node, Document, Unsearched | None]  # with why it is faceted, or None for content


class FacetDetector:
    """Decides which pages are faceted, and so have their links only sampled."""

    def __init__(self, graph: LinkGraph, site: Site, probes: PageProbes) -> None:
        # By URL pattern: those of its doubtful pages that are content, and that less the faceted.
        self.content: Counter[str] = Counter()
        self.balance: Counter[str] = Counter()
        self._calendars = Calendars()
        self._graph, self._scope, self._probes = graph, site.scope, probes
        self._starts = [page.meta for each in site.start_pages.values() if (page := each.document)]
        self._known = KnownContent(graph, site.scope)
        self._waiting: set[Node] = set()
        self._unvouched: set[Node] = set()  # marked as faceted, to which a plain link may yet come
        self._marked: Counter[str] = Counter()  # by URL pattern: its marked pages, less the others
        self._suspects: Counter[str] = Counter()  # by section

    def may_be_faceted(self, node: Node) -> bool:
        """Whether its URL looks like a filter's, so that its text must be compared with others."""
        is_suspect = (
            node.held_back
            or url_patterns.may_vary(node.url, self._graph.by_url)
            or self._calendars.has(node.url)
        )
        return is_suspect and not self._is_exempt(node)

    def sets_aside(self, node: Node, page: Document) -> bool:
        self._calendars.learn(node, page.meta.gist)
        is_marked = self._is_marked(node, page) and not self._is_exempt(node)
        self._marked[url_pattern_of(node.url)] += 1 if is_marked else -1
        if not (is_marked or (page.fingerprint and self.may_be_faceted(node))):
            self._known.learn(page)
            return False
        self._suspects[section_of(node.url)] += 1
        self._graph.store.set_aside(node.number, page)
        self._waiting.add(node)
        return True

    def judge(self) -> Iterator[_Judgement]:
        vouched = {node for node in self._unvouched if node.roles & _VOUCHES}
        self._unvouched -= vouched
        self._waiting |= vouched
        by_pattern, paths_to_go_on = defaultdict(list), set()
        for node in sorted(self._waiting, key=lambda node: (len(node.url), node.url)):
            by_pattern[url_pattern_of(node.url)].append(node)
        for pattern in sorted(by_pattern, key=lambda f: (self.balance[f] <= 0, len(f), f)):
            # A list is read to its end first, or its filters would seem to have its later rows.
            if (path := without_parameters(pattern)) not in paths_to_go_on:
                for node, page, kind in self._judge_pattern(pattern, by_pattern[pattern]):
                    self._waiting.remove(node)
                    self.balance[pattern] += -1 if kind else 1
                    self.content[pattern] += kind is None
                    paths_to_go_on |= set() if kind else {path}
                    yield node, page, kind

    def _judge_pattern(self, pattern: str, nodes: list[Node]) -> Iterator[_Judgement]:
        pages = {node: self._graph.store.document_set_aside(node.number) for node in nodes}
        template = self._known.template_of(pages.values(), is_new=pattern not in self.balance)
        posts = self._known.posts_among(pages)
        self._graph.posts |= posts
        has_company = self._suspects[section_of(nodes[0].url)] >= _SEVERAL
        for node, page in pages.items():
            is_listed, has_news = node.roles & Role.LISTED, True
            is_of_a_marked_pattern = has_company and self._marked[pattern] > 0
            if (
                not is_listed
                and self._is_marked(node, page)
                and (is_of_a_marked_pattern or url_patterns.is_a_revision(node.url))
            ):
                self._unvouched |= set() if node.roles & _VOUCHES else {node}
                yield node, page, Unsearched.MARKED_FACETED
                continue
            if not is_listed and page.fingerprint and self._has_an_original(node):
                if self._reads_as_its_bare_path(node, page):
                    self._known.learn(page, with_captions=False)
                own = self._known.own(page).without(template)
                lasting = self._probes.lasting(node.url, own, self._known) if has_company else own
                if lasting is None:
                    continue
                has_news = bool(lasting)
            # If a page with nothing new could vouch for others, a calendar would never end.
            self._known.learn(page, with_captions=has_news)
            yield node, page, None if has_news or node in posts else Unsearched.FACETED

    def _has_an_original(self, node: Node) -> bool:
        """Whether there is another page of which this one could be a variant."""
        is_alone = self._suspects[section_of(node.url)] == 1 and not node.held_back
        is_a_variant = without_parameters(node.url) in self._graph.by_url
        return self.may_be_faceted(node) and (is_a_variant or not is_alone)

    def _reads_as_its_bare_path(self, node: Node, page: Document) -> bool:
        """Then its words are not new, though that page had no query and so left no fingerprint."""
        bare = self._graph.by_url.get(without_parameters(node.url))
        if not (bare and bare.searched and page.meta.gist.packed):
            return False
        return self._graph.store.about(bare.number).gist == page.meta.gist

    def _is_exempt(self, node: Node) -> bool:
        return self._scope.config.all_variants or not node.depth or self._scope.is_local(node.url)

    def _is_marked(self, node: Node, page: Document) -> bool:
        # A mark that the start page has too says nothing, as on a staging site.
        return (
            (page.meta.noindex and not any(start.noindex for start in self._starts))
            or (page.meta.nofollow and not any(start.nofollow for start in self._starts))
            or (is_variant(node.url) and not node.roles & _VOUCHES)
            or url_patterns.is_a_revision(node.url)
            or _names_another_page(node.url, page.meta.canonical, self._scope)
        )


def _names_another_page(url: str, canonical: str, scope: Scope) -> bool:
    """Whether a page's canonical link says that it is a copy of some other page.

    Careless templates name the home page, or a list's first page, whatever a page holds.
    """
    if not (urls.is_web(canonical) and scope.contains(canonical)):
        return False
    other, *alike = (
        without_index(urls.path_of(each).lower())
        for each in (canonical, url, *scope.homes.values())
    )
    return other not in alike
