"""Choosing which links from one faceted page to another are followed.

A shop's filters can be combined without end, so such links are held back and only a sample is read.
If a sample leads to new content, its neighbours are read too. All other links are checked as usual.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from crawler import urls
from crawler.core import plan
from crawler.core.facets.detection import FacetDetector
from crawler.core.graph import LinkGraph, Node
from crawler.core.scope import Scope
from crawler.parse.document import Role
from crawler.rules.kinds import looks_like_static_file
from crawler.rules.parameters import is_variant
from crawler.rules.url_patterns import section_of, url_pattern_of, words_in

_SAMPLES = 16  # in a row that lead to no content, after which the rest of a section is left


class Sampling:
    """Holds back the links between faceted pages, and lets a few through in each round."""

    def __init__(self, graph: LinkGraph, scope: Scope, facets: FacetDetector) -> None:
        self._graph, self._scope, self._facets = graph, scope, facets
        self._held: defaultdict[str, set[Node]] = defaultdict(set)  # by section
        self._tried: Counter[tuple[str, str]] = Counter()  # the words of the samples' addresses
        self._spent: Counter[str] = Counter()  # by section
        # For a page that only faceted ones link to, the first of those.
        self._introduced: dict[Node, Node] = {}
        # By URL pattern, the held links with a query that stand on a page of another pattern.
        self._items: defaultdict[str, set[Node]] = defaultdict(set)

    def holds_back(self, facet: Node, link: Node, role: int) -> bool:
        url = link.url
        is_page = role & Role.PAGE or (role & Role.ROUTE and self._scope.config.render)
        if not (is_page and urls.is_web(url) and self._scope.contains(url)):
            return False
        # A code browser names its pages after the files that they show.
        is_a_file = looks_like_static_file(url) and not looks_like_static_file(facet.url)
        if link.roles & plan.WANTED or is_a_file:
            return False
        self._introduced.setdefault(link, facet)
        if (
            is_held := self._facets.may_be_faceted(link)
            or self._facets.balance[section_of(url)] < 0
        ):
            self._held[section_of(url)].add(link)
            if is_variant(url) and (pattern := url_pattern_of(url)) != url_pattern_of(facet.url):
                self._items[pattern].add(link)
        return is_held

    def next(self) -> list[Node]:
        """The held-back links to read now: those near new content, or else a further sample."""
        graph, followed = self._graph, set[Node]()
        for link in [link for link in self._introduced if link.result]:
            facet, end = self._introduced.pop(link), graph.end_of(link)
            if end.searched and (end is link or not end.linked):  # or it redirects to a known page
                followed.update(graph.targets_of(facet, Role.PAGE | Role.ROUTE))
                del self._spent[section_of(link.url)]
        for held in self._held.values():
            held -= {link for link in held if link.roles & plan.WANTED}
            followed.update(
                link for link in held if self._facets.balance[url_pattern_of(link.url)] > 0
            )
        followed.update(self._promising_items())
        chosen = [link for link in followed if link.held_back and not link.roles & plan.WANTED]
        chosen = chosen or [
            link for section in sorted(self._held) for link in self._sample(section)
        ]
        return sorted(chosen, key=lambda link: link.url)

    def _promising_items(self) -> Iterator[Node]:
        """A list may lead to pages of which only some have a text, as an album's photos do.

        Each one that had earns its pattern as many further tries as a section gets.
        """
        for pattern, links in self._items.items():
            content = self._facets.content[pattern]
            faceted = content - self._facets.balance[pattern]
            if (tries := _SAMPLES * content - faceted) > 0:
                unread = (link for link in links if not link.roles & plan.WANTED)
                yield from sorted(unread, key=lambda link: link.url)[:tries]

    def _sample(self, section: str) -> list[Node]:
        """Pick the links whose parameters and folders have been tried least, shortest first."""
        count, chosen = _SAMPLES - self._spent[section], list[Node]()
        left = {link: words_in(link.url) for link in self._held[section]} if count else {}
        while left and len(chosen) < count:
            link = min(
                left, key=lambda n: (min(map(self._tried.__getitem__, left[n])), len(n.url), n.url)
            )
            self._tried.update(left.pop(link))
            chosen.append(link)
        self._spent[section] += len(chosen)
        return chosen
