"""Every distinct URL, its result, and the links between the URLs."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from crawler import limits, urls
from crawler.core.store import PageStore
from crawler.parse.document import Lock, Occurrence, Role
from crawler.rules.results import Result, media_of
from crawler.rules.url_patterns import url_pattern_of


class Unsearched(Enum):
    """Why a page in scope was not searched for links."""

    BOUND = auto()
    TRAP = auto()
    FACETED = auto()  # it has nothing of its own
    MARKED_FACETED = auto()  # the site says so


@dataclass(eq=False, slots=True)
class Node:
    """One distinct URL. The table in `state.py` says who sets each field, and when."""

    number: int  # for an anchor, that of its page
    url: str
    depth: int  # never less than the true depth, which a later link may lower
    referrer: "Node | None" = None  # the first page that linked to it
    roles: int = 0  # those of all its links together, which decide what is needed of it
    hops: int = limits.REDIRECTS + 1  # redirects since the nearest link
    asked: int = 0  # the greatest `Need` so far
    busy: bool = False
    result: Result | None = None
    second_tries: int = 0
    linked: bool = False  # it gets a verdict
    needs_anchors: bool = False
    anchors_found: bool = False  # for all of its fragments so far, which need no second look
    admitted: bool = False  # it is to be searched for links, if it is a page
    searched: bool = False
    held_back: bool = False  # it is read only if it is sampled
    sent_referer: bool = False

    @property
    def is_web(self) -> bool:
        return urls.is_web(self.url) and not self.roles & (Role.MALFORMED | Role.TEMPLATE)

    @property
    def is_a_page(self) -> bool:
        """Whether its links were read as a page's. A sheet's are read too, but it is none."""
        media = media_of(self.result)
        return self.searched and media is not None and media.is_page

    def fragment(self, name: str) -> "Node":
        """A node that stands for an anchor of this page. It is not part of the graph."""
        return Node(self.number, f"{self.url}#{name}", self.depth, roles=Role.FRAGMENT)


class Edge(NamedTuple):
    """The links of one role from one page to some URL."""

    page: Node
    role: int


class Place(NamedTuple):
    """Where one link stands."""

    page: Node
    occurrence: Occurrence | None = None  # None if only the page is known


@dataclass
class LinkGraph:
    """The seen-set and the links of one crawl."""

    store: PageStore
    nodes: list[Node] = field(default_factory=list)  # by number
    by_url: dict[str, Node] = field(default_factory=dict)
    starts: list[Node] = field(default_factory=list)
    redirects: dict[Node, Node] = field(default_factory=dict)
    # By page, the anchors that links name. They are too many to be nodes.
    fragments: defaultdict[Node, set[str]] = field(default_factory=lambda: defaultdict(set))
    seed_lists: set[Node] = field(default_factory=set)  # sitemaps, which list but do not link
    unsearched: dict[Node, Unsearched] = field(default_factory=dict)
    scripted: set[Node] = field(default_factory=set)  # a missing anchor there proves nothing
    stale_pages: set[Node] = field(default_factory=set)  # their pages no longer link to them
    empty_shells: set[Node] = field(default_factory=set)
    locks: dict[Node, Lock] = field(default_factory=dict)  # pages with a password form
    crashed: set[Node] = field(default_factory=set)  # a part failed while they were streamed
    with_errors: set[Node] = field(default_factory=set)  # short pages that show an error message
    integrity: dict[tuple[Node, str], list[str]] = field(default_factory=dict)  # by page and URL
    posts: set[Node] = field(default_factory=set)  # at query URLs, and linked by their titles
    page_count: int = 0
    is_cloaked: bool = False  # the site has shown a browser more than it showed us

    def reach(self, url: str, depth: int) -> Node:
        """The node of a URL that is at most `depth` links from the start. It is added if new."""
        node = self.by_url.get(url)
        if node is None:
            node = self.by_url[url] = Node(len(self.nodes), url, depth)
            self.nodes.append(node)
        elif depth < node.depth:
            node.depth = depth
        return node

    def linked(self) -> Iterator[Node]:
        """The URLs that get a verdict."""
        return (node for node in self.nodes if node.linked)

    def page_of(self, node: Node) -> Node:
        """What is requested for a link, which for an anchor is its page."""
        return self.nodes[node.number]

    def chain(self, node: Node) -> list[Node]:
        """The node and each hop of its redirects, up to the end, a repeat or the limit."""
        chain = [node]
        while node in self.redirects and len(chain) <= limits.REDIRECTS:
            chain.append(node := self.redirects[node])
            if chain.count(node) > 1:
                break
        return chain

    def end_of(self, node: Node) -> Node:
        return self.chain(node)[-1] if node in self.redirects else node

    def is_faceted(self, node: Node) -> bool:
        return self.unsearched.get(node) in (Unsearched.FACETED, Unsearched.MARKED_FACETED)

    def targets_of(self, page: Node, roles: int) -> Iterator[Node]:
        """What a page links to in any of these roles."""
        links = self.store.links(page.number)
        for role, targets in links.targets.items() if links else ():
            if role & roles:
                yield from (self.nodes[target] for target in targets)

    def linked_from(self, pages: Iterable[Node], wanted: set[Node], roles: int) -> set[Node]:
        """Those of `wanted` that the pages link to. Unlike `referrer`, no run changes it."""
        targets = (node for page in pages for node in self.targets_of(page, roles))
        return wanted.intersection(map(self.end_of, targets)) if wanted else set()

    def link_count(self, page: Node) -> int:
        links = self.store.links(page.number)
        return links.link_count() if links else 0

    def scripts_of(self, page: Node) -> list[Node]:
        """The scripts that a page loads and that work, each at the end of its redirects."""
        ends = map(self.end_of, self.targets_of(page, Role.SCRIPT))
        return [end for end in ends if end.result and end.result.works]

    def edges_to(self, nodes: Collection[Node]) -> dict[Node, list[Edge]]:
        """The links to each node, led by those on the pages that are nearest to the start.

        Links on faceted pages are left out if they only repeat others.
        """
        # By number, and then by the name of the anchor, which is None for the URL itself.
        wanted: defaultdict[int, dict[str | None, Node]] = defaultdict(dict)
        for node in nodes:
            name = node.url.partition("#")[2] if node.roles & Role.FRAGMENT else None
            wanted[node.number][name] = node
        edges: dict[Node, list[Edge]] = {node: [] for node in nodes}
        numbers = set(wanted)
        for number, links in self.store.all_links() if wanted else ():
            for target, role, name in links.to(numbers):
                if not role & Role.IGNORED and name in wanted[target]:
                    edges[wanted[target][name]].append(Edge(self.nodes[number], role))
        for node, found in edges.items():
            if len(found) > 1:
                edges[node] = sorted(self._without_repeats(found), key=self._nearness)
        return edges

    def _without_repeats(self, edges: list[Edge]) -> list[Edge]:
        """A faceted page may be where a link was written, as a thread's second page is.

        It is not if the link is also on a content page that leads to it, on its path without the
        query, or on others of its URL pattern.
        """
        pages = {edge.page for edge in edges}
        facets = set(filter(self.is_faceted, pages))
        if not facets or facets == pages:
            return edges
        content, patterns = pages - facets, Counter(url_pattern_of(page.url) for page in facets)
        repeats = {
            page
            for page in facets
            if self.unsearched[page] is Unsearched.MARKED_FACETED
            or page.held_back
            or page.referrer in content  # which spares most of them the search below
            or self.by_url.get(page.url.partition("?")[0]) in content
            or patterns[url_pattern_of(page.url)] > 1
        }
        repeats |= self.linked_from(content, facets - repeats, Role.PAGE)
        return [edge for edge in edges if edge.page not in repeats]

    def _nearness(self, edge: Edge) -> tuple[bool, float, str]:
        """A post comes before the list that repeats it, since only the post can be edited."""
        is_in_a_post = edge.role & Role.IN_BODY and edge.page in self.posts
        return not is_in_a_post, self.depths.get(edge.page, math.inf), edge.page.url

    @cached_property
    def depths(self) -> dict[Node, int]:
        """What `by_depth` gives. It is kept, so it must not be asked for during the crawl."""
        return dict(self.by_depth())

    def by_depth(self) -> Iterator[tuple[Node, int]]:
        """Every node that links lead to from a start page, with the fewest links it takes."""
        level = {start.number for start in self.starts}
        reached = set(level)
        depth = 0
        while level:
            waiting, following = list(level), set[int]()
            while waiting:
                node = self.nodes[waiting.pop()]
                yield node, depth
                if end := self.redirects.get(node):  # a redirect is no step
                    if end.number not in reached:
                        reached.add(end.number)
                        waiting.append(end.number)
                elif node.result and node not in self.seed_lists:
                    links = self.store.links(node.number)
                    following.update(links.all_targets() if links else ())
            level = following - reached
            reached |= level
            depth += 1
