"""Finding what a page has that no earlier page had. A page with nothing new may be faceted."""

from collections import Counter
from collections.abc import Collection, Mapping, Set
from functools import cached_property
from itertools import chain
from typing import NamedTuple, Self

from crawler import urls
from crawler.core.graph import LinkGraph, Node
from crawler.core.scope import Scope
from crawler.parse.document import Document, Fingerprint, Role
from crawler.system.bits import BitSet

_NEW_PHRASES = 10  # make a new text, though each of its words is known
_FEW_WORDS = 5  # which the first of its kind may have as its template's
_BITS = 1 << 27
_NO_TEXT = Fingerprint.of((), (), (), ())


class NewContent(NamedTuple):
    """What a page has that no earlier page had. It is true if that amounts to anything."""

    parts: Set[int | str]  # words by their hashes, and the addresses of images and other sites
    phrases: Set[int]

    def __bool__(self) -> bool:
        return bool(self.parts) or len(self.phrases) >= _NEW_PHRASES

    def without(self, parts: Set[int | str]) -> Self:
        return self._replace(parts=self.parts - parts)

    def shared_with(self, other: Self) -> Self:
        return self._replace(parts=self.parts & other.parts, phrases=self.phrases & other.phrases)


class KnownContent:
    """The words and phrases of all the content pages so far."""

    def __init__(self, graph: LinkGraph, scope: Scope) -> None:
        self._graph, self._scope = graph, scope

    def learn(self, page: Document, *, with_captions: bool = True) -> None:
        words, phrases, captions, _ = page.fingerprint or _NO_TEXT
        for value in chain(words, phrases, captions if with_captions else ()):
            self._seen.add(value)

    def posts_among(self, pattern: Mapping[Node, Document]) -> set[Node]:
        """The pages that are content even if a list has shown all of their text already.

        A content page links to each by its title, and each has a text that its siblings lack.
        """
        texts = {node: page.fingerprint or _NO_TEXT for node, page in pattern.items()}
        titled = [node for node in texts if any(t in self._seen for t in texts[node].titles)]
        counts = Counter(chain.from_iterable(t.phrases for t in texts.values()) if titled else ())
        return {node for node in titled if any(counts[p] == 1 for p in texts[node].phrases)}

    def own(self, page: Document) -> NewContent:
        text = page.fingerprint or _NO_TEXT
        words = {value for value in text.words if value not in self._seen}
        phrases = {value for value in text.phrases if value not in self._seen}
        links = (url for url, role in page.links if self._is_part_of_a_page(url, role))
        return NewContent(
            {*words, *(url for url in links if url not in self._graph.by_url)}, phrases
        )

    def template_of(self, pattern: Collection[Document], *, is_new: bool) -> set[int | str]:
        """What is new but belongs to no one page, such as the heading of every print view."""
        counts = Counter(part for page in pattern for part in self.own(page).parts)
        if len(pattern) > 2:
            return {part for part, count in counts.items() if count > max(2, len(pattern) / 2)}
        words = {part for part in counts if isinstance(part, int)}
        return {*words} if is_new and len(words) < _FEW_WORDS else set()

    def _is_part_of_a_page(self, url: str, role: int) -> bool:
        """Whether a link counts as content, as an image or a link to another site does.

        A link to another of the site's pages is only navigation, and a query may just repeat the
        page's own.
        """
        is_a_url = urls.is_web(url) and not role & (Role.MALFORMED | Role.TEMPLATE)
        if "?" in url or role & (Role.FRAGMENT | Role.IGNORED) or not is_a_url:
            return False
        return bool(role & Role.ASSET) or not self._scope.contains(url)

    @cached_property
    def _seen(self) -> BitSet:
        """Made on first use, since most sites have no faceted pages."""
        return BitSet(_BITS)
