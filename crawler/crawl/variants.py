"""Telling content from views of it, and choosing which views to read.

A page that may be a view is set aside when it comes, and judged once the queue is empty. Such
pages are judged in sorted order, so equal sites give equal results.
"""

import re
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, zip_longest

from crawler import urls
from crawler.graph import LinkGraph, Node
from crawler.parse.document import Document, Role
from crawler.rules.kinds import looks_like_static_file
from crawler.rules.parameters import is_variant, without_parameters
from crawler.rules.variants import (
    family_of,
    is_never_content,
    names_a_view,
    names_content,
    names_of,
)
from crawler.site.site import Site

_NEW_PHRASES = 10  # make a text new
_NEW_PAGES = 5  # on one page make it a list of its own
_SAMPLES = 12  # of one path's views, and of one family's pages that only views link to
_REWARD = 2  # further samples, for one that led to something new
_MOST_WITHOUT_NEW_TEXT = 500  # variants of one path in a row, after which it is taken to be endless
_PHRASE_BITS = 1 << 27
_REQUESTED = Role.PAGE | Role.LISTED
_EVIDENCE = Role.FOLLOW | Role.IN_BODY | Role.LISTED


class Variants:
    def __init__(self, graph: LinkGraph, site: Site) -> None:
        self._graph, self._scope = graph, site.scope
        self._reads_all = site.scope.config.all_variants
        # Staging sites put `noindex` on every page, and then it says nothing.
        pages = (answer.document for answer in site.start_pages.values())
        self._noindex_counts = not any(page and page.meta.noindex for page in pages)
        self._undecided: set[Node] = set()
        self._evidence: dict[Node, int] = {}  # of each view, when it was judged
        self._paths_with_content: set[str] = set()
        self._title_words: set[str] = set()
        self._without_new_text: Counter[str] = Counter()  # by path
        self._led_to_new_pages: set[Node] = set()
        self._to_follow: set[Node] = set()
        self._candidates: defaultdict[str, set[Node]] = defaultdict(set)  # by their group
        self._samples_spent: Counter[str] = Counter()
        self._last_samples: list[tuple[str, Node]] = []

    def sets_aside(self, node: Node, document: Document) -> bool:
        """Keep a page for `judge` if it may be a view."""
        is_exempt = self._reads_all or node.depth == 0 or self._scope.is_local(node.url)
        if is_exempt or not (is_variant(node.url) or self._is_hidden(document)):
            if document.phrases and not self._reads_all:
                self._learn(node, document)
            return False
        self._graph.store.set_aside(node.number, document)
        self._undecided.add(node)
        return True

    def reconsider(self, node: Node) -> None:
        """A further link to a view may show that it is content after all."""
        if node in self._evidence and self._evidence[node] != node.roles & _EVIDENCE:
            self._undecided.add(node)

    def judge(self) -> Iterator[tuple[Node, Document, bool]]:
        """Pages that were set aside, each with whether it is content.

        Those that are plainly content come first and alone, since the rest are judged by whether
        they hold anything that the content lacks.
        """
        store, waiting = self._graph.store, sorted(self._undecided, key=_simplest_first)
        plain = [node for node in waiting if self._is_plainly_content(node)]
        for node in plain or waiting:
            self._undecided.discard(node)
            document = store.document_set_aside(node.number)
            is_content = self._is_content_by_text(node, document) or bool(plain)
            if is_content:
                self._evidence.pop(node, None)
                self._paths_with_content.add(without_parameters(node.url))
            else:
                self._evidence[node] = node.roles & _EVIDENCE
            yield node, document, is_content

    def take_links_of_view(
        self, view: Node, document: Document, links: list[tuple[Node, int]]
    ) -> None:
        pages = [(node, role) for node, role in links if self._is_own_page(node.url, role)]
        is_listed = not (document.meta.noindex and self._noindex_counts)
        if is_listed and not self._is_endless(view) and any(_is_new_path(n) for n, _ in pages):
            self._led_to_new_pages.add(view)
        for node, _ in links:
            node.on_view = True
        for node, role in pages:
            node.held_back = True
            node.roles |= role & Role.FOLLOW
            self.reconsider(node)
            if node.roles & _REQUESTED or not role & Role.FOLLOW:
                continue
            if view in self._led_to_new_pages:
                self._to_follow.add(node)
            elif _may_be_content(node.url):
                self._candidates[family_of(node.url)].add(node)
            elif is_listed:
                self._candidates[without_parameters(node.url) + "?"].add(node)

    def sample(self) -> list[Node]:
        """The links of views that are to be read next."""
        for group, node in self._last_samples:
            end = self._graph.end_of(node)
            if end.searched or end in self._led_to_new_pages:
                self._samples_spent[group] -= 1 + _REWARD
            elif _may_be_content(node.url) and not self._graph.is_view(end):
                self._samples_spent[group] -= 1  # it leads nowhere, so it cannot go on for ever
        self._last_samples = []
        if followed := [node for node in self._to_follow if not node.roles & _REQUESTED]:
            self._to_follow.clear()
            return sorted(followed, key=_simplest_first)
        for group, candidates in sorted(self._candidates.items()):
            if (allowed := _SAMPLES - self._samples_spent[group]) > 0:
                chosen = list(islice(_each_family_in_turn(candidates), allowed))
                candidates.difference_update(chosen)
                self._samples_spent[group] += len(chosen)
                self._last_samples += [(group, node) for node in chosen]
        return [node for _, node in self._last_samples]

    def _is_plainly_content(self, node: Node) -> bool:
        if node.roles & Role.LISTED:
            return True
        if not _may_be_content(node.url) or self._is_endless(node):
            return False
        is_hidden = self._is_hidden(self._graph.store.document_set_aside(node.number))
        if is_hidden:
            return bool(
                node.roles & Role.IN_BODY and (node.roles & Role.FOLLOW or "?" not in node.url)
            )
        return bool(node.roles & Role.FOLLOW)

    def _is_content_by_text(self, node: Node, document: Document) -> bool:
        url, is_listed = node.url, not (document.meta.noindex and self._noindex_counts)
        if not is_listed and not self._is_plainly_content(node):
            return False  # and its text must not make real content look like a copy
        has_new_text, has_new_title = self._learn(node, document)
        path = without_parameters(url)
        self._without_new_text[path] = 0 if has_new_text else self._without_new_text[path] + 1
        if is_never_content(url):
            return False
        is_plain_link = node.roles & Role.FOLLOW and not self._is_endless(node)
        if has_new_text or not is_plain_link:
            return has_new_text
        if not self._is_read(path) and path not in self._paths_with_content:
            return True  # there is nothing that it could be a view of
        if names_a_view(url):
            return False
        new_links = self._new_links_on(document)
        is_one_of_a_kind = not self._is_read(path) and node.linked and new_links
        new_pages = sum(self._is_own_page(*link) for link in new_links.items())
        return has_new_title or bool(is_one_of_a_kind) or new_pages >= _NEW_PAGES

    def _learn(self, node: Node, document: Document) -> tuple[bool, bool]:
        """Remember a page's text and title, and say whether each was new."""
        seen, new_phrases = self._phrases, 0
        for phrase in array("I", document.phrases):
            byte, bit = divmod(phrase % _PHRASE_BITS, 8)
            new_phrases += not seen[byte] >> bit & 1
            seen[byte] |= 1 << bit
        query = node.url.partition("?")[2].lower()
        title = re.findall(r"[^\W\d_]+", document.meta.title.lower())
        words = {word for word in title if word not in query}
        has_new_title = not words <= self._title_words
        self._title_words |= words
        return new_phrases >= _NEW_PHRASES, has_new_title

    def _new_links_on(self, document: Document) -> dict[str, int]:
        """The role of each URL that is met here first, and has no parameters."""
        links = document.links
        return {url: role for url, role in links if self._is_new(url, role) and not is_variant(url)}

    def _is_new(self, link: str, role: int) -> bool:
        if not role & Role.FRAGMENT:
            return link not in self._graph.by_url
        url, _, name = link.partition("#")
        page = self._graph.by_url.get(url)
        return not (page and name in self._graph.fragments.get(page, ()))

    def _is_read(self, url: str) -> bool:
        """Whether a URL is a content page, or redirects to one."""
        node = self._graph.by_url.get(url)
        return bool(node and self._graph.end_of(node).searched)

    def _is_own_page(self, url: str, role: int) -> bool:
        is_page = role & Role.PAGE or (role & Role.ROUTE and self._scope.config.render)
        if not is_page or not urls.is_web(url) or looks_like_static_file(url):
            return False
        return self._scope.contains(url)

    def _is_hidden(self, document: Document) -> bool:
        return document.meta.noindex and document.meta.nofollow and self._noindex_counts

    def _is_endless(self, node: Node) -> bool:
        return self._without_new_text[without_parameters(node.url)] >= _MOST_WITHOUT_NEW_TEXT

    @cached_property
    def _phrases(self) -> bytearray:
        """One bit for each hash, so its size does not grow with the site."""
        return bytearray(_PHRASE_BITS // 8)


def _may_be_content(url: str) -> bool:
    return not is_variant(url) or names_content(url)


def _is_new_path(node: Node) -> bool:
    return not (node.roles & _REQUESTED or node.on_view) and not is_variant(node.url)


def _simplest_first(node: Node) -> tuple[int, int, str]:
    return len(names_of(node.url)), len(node.url), node.url


def _each_family_in_turn(candidates: set[Node]) -> Iterator[Node]:
    families = defaultdict(list)
    for node in sorted(candidates, key=_simplest_first):
        if not node.roles & _REQUESTED:
            families[family_of(node.url)].append(node)
    return (node for turn in zip_longest(*families.values()) for node in turn if node)
