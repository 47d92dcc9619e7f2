"""Telling content from views of it. A page is content unless there is evidence that it is a view.

One that may be a view is set aside when it comes, and judged once the queue is empty. Such pages
are judged in sorted order, so equal sites give equal results.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from crawler.crawl.controls import Controls
from crawler.crawl.known import Known
from crawler.graph import LinkGraph, Node, Unsearched
from crawler.parse.document import Document, Role
from crawler.rules import families
from crawler.rules.families import family_of, section_of
from crawler.rules.parameters import is_variant, without_parameters
from crawler.site.site import Site

_SEVERAL = 3  # pages, which make a family
_VOUCHES = Role.FOLLOW | Role.LISTED

Judged = tuple[Node, Document, Unsearched | None]  # with the kind of view, or None for content


class Views:
    def __init__(self, graph: LinkGraph, site: Site, controls: Controls) -> None:
        self.balance: Counter[str] = Counter()  # by family: its content pages, less its views
        self._graph, self._scope, self._controls = graph, site.scope, controls
        self._starts = [page.meta for each in site.start_pages.values() if (page := each.document)]
        self._known = Known(graph, site.scope)
        self._waiting: set[Node] = set()
        self._unvouched: set[Node] = set()  # marked views, to which a plain link may yet come
        self._marked: Counter[str] = Counter()  # by family: its marked pages, less the others
        self._suspects: Counter[str] = Counter()  # by section

    def may_be_view(self, node: Node) -> bool:
        """Whether its address raises the question, so that its text is needed."""
        is_suspect = node.held_back or families.may_vary(node.url, self._graph.by_url)
        return is_suspect and not self._is_exempt(node)

    def sets_aside(self, node: Node, page: Document) -> bool:
        is_marked = self._is_marked(node, page) and not self._is_exempt(node)
        self._marked[family_of(node.url)] += 1 if is_marked else -1
        if not (is_marked or (page.fingerprint and self.may_be_view(node))):
            self._known.learn(page)
            return False
        self._suspects[section_of(node.url)] += 1
        self._graph.store.set_aside(node.number, page)
        self._waiting.add(node)
        return True

    def judge(self) -> Iterator[Judged]:
        vouched = {node for node in self._unvouched if node.roles & _VOUCHES}
        self._unvouched -= vouched
        self._waiting |= vouched
        by_family, paths_to_go_on = defaultdict(list), set()
        for node in sorted(self._waiting, key=lambda node: (len(node.url), node.url)):
            by_family[family_of(node.url)].append(node)
        for family in sorted(by_family, key=lambda f: (self.balance[f] <= 0, len(f), f)):
            # A list is read to its end first, or its filters would seem to have its later rows.
            if (path := without_parameters(family)) not in paths_to_go_on:
                for node, page, kind in self._judge_family(family, by_family[family]):
                    self._waiting.remove(node)
                    self.balance[family] += -1 if kind else 1
                    paths_to_go_on |= set() if kind else {path}
                    yield node, page, kind

    def _judge_family(self, family: str, nodes: list[Node]) -> Iterator[Judged]:
        pages = {node: self._graph.store.document_set_aside(node.number) for node in nodes}
        template = self._known.template_of(pages.values(), is_new=family not in self.balance)
        has_company = self._suspects[section_of(nodes[0].url)] >= _SEVERAL
        for node, page in pages.items():
            is_listed, is_view = node.roles & Role.LISTED, False
            is_of_a_marked_family = has_company and self._marked[family] > 0
            if (
                not is_listed
                and self._is_marked(node, page)
                and (is_of_a_marked_family or families.is_a_revision(node.url))
            ):
                self._unvouched |= set() if node.roles & _VOUCHES else {node}
                yield node, page, Unsearched.MARKED_VIEW
                continue
            if not is_listed and page.fingerprint and self._has_an_original(node):
                own = self._known.own(page).without(template)
                lasting = self._controls.lasting(node.url, own, self._known) if has_company else own
                if lasting is None:
                    continue
                is_view = not lasting
            self._known.learn(page)
            yield node, page, Unsearched.VIEW if is_view else None

    def _has_an_original(self, node: Node) -> bool:
        """The only page of its kind is a view of nothing, however little it says."""
        is_alone = self._suspects[section_of(node.url)] == 1 and not node.held_back
        is_a_variant = without_parameters(node.url) in self._graph.by_url
        return self.may_be_view(node) and (is_a_variant or not is_alone)

    def _is_exempt(self, node: Node) -> bool:
        return self._scope.config.all_variants or not node.depth or self._scope.is_local(node.url)

    def _is_marked(self, node: Node, page: Document) -> bool:
        # A mark that the start page has too says nothing, as on a staging site.
        return (
            (page.meta.noindex and not any(start.noindex for start in self._starts))
            or (page.meta.nofollow and not any(start.nofollow for start in self._starts))
            or (is_variant(node.url) and not node.roles & _VOUCHES)
            or families.is_a_revision(node.url)
            or families.names_another_page(node.url, page.meta.canonical, self._scope)
        )
