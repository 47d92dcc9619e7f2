"""The links and anchors of every page that was read.

A site has far more occurrences of links than distinct URLs, so on a large site they are kept in
temporary files.
"""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from crawler.parse.document import Body, Document, Occurrence, Role
from crawler.system.table import MEMORY_BYTES, Table

_ROW_BYTES = 500  # about what a row's objects take, beside their contents


class PageLinks(NamedTuple):
    targets: Sequence[int]
    groups: Sequence[int]  # each role, and how many of the targets in turn have it
    names: str  # the anchors of each target that has `Role.FRAGMENT`, a line for each

    def by_role(self) -> Iterator[tuple[int, Sequence[int]]]:
        start = 0
        for role, count in zip(self.groups[::2], self.groups[1::2], strict=True):
            yield role, self.targets[start : start + count]
            start += count

    def fragments(self) -> Iterator[tuple[int, int, list[str]]]:
        """The role, the target and the anchors of the links that name any."""
        lines = iter(self.names.split("\n"))
        for role, targets in self.by_role():
            for target in targets if role & Role.FRAGMENT else ():
                yield role, target, next(lines).split(" ")


class About(NamedTuple):
    """What a searched page says of itself, and where its text is kept."""

    title: str = ""
    canonical: str = ""
    noindex: bool = False
    body: Body | None = None
    occurrences: Sequence[Occurrence] = ()  # those that are located already


class PageStore:
    """Pages and their links' targets are known by their nodes' numbers."""

    def __init__(self) -> None:
        self._anchors = Table[str]()
        self._links = Table[PageLinks]()
        self._about = Table[About]()
        self._set_aside = Table[Document]()

    def close(self) -> None:
        for table in (self._anchors, self._links, self._about, self._set_aside):
            table.close()

    def put_anchors(self, page: int, anchors: str) -> None:
        self._anchors.put(page, anchors, _ROW_BYTES + len(anchors))

    def put_links(self, page: int, targets: Mapping[int, list[int]], names: list[str]) -> None:
        numbers, groups = array("I"), array("I")
        for role, group in targets.items():
            numbers.fromlist(group)
            groups.extend((role, len(group)))
        links = PageLinks(numbers, groups, "\n".join(names))
        self._links.put(page, links, _ROW_BYTES + 4 * len(numbers) + len(links.names))

    def put_about(self, page: int, document: Document) -> None:
        title, occurrences = document.title, document.occurrences
        about = About(title, document.canonical, document.noindex, document.body, occurrences)
        self._about.put(page, about, _ROW_BYTES * (1 + len(occurrences)) + len(title))

    def set_aside(self, page: int, document: Document) -> None:
        self._set_aside.put(page, document, MEMORY_BYTES)  # whole documents go to the file

    def document_set_aside(self, page: int) -> Document:
        document = self._set_aside.get(page)
        assert document is not None
        return document

    def anchors(self, page: int) -> set[str] | None:
        """None if the page was not read."""
        names = self._anchors.get(page)
        return None if names is None else set(names.split("\0"))

    def all_anchors(self) -> Iterator[tuple[int, list[str]]]:
        return ((page, names.split("\0")) for page, names in self._anchors.items())

    def links(self, page: int) -> PageLinks | None:
        """None if the page was not searched."""
        return self._links.get(page)

    def all_links(self) -> Iterator[tuple[int, PageLinks]]:
        return self._links.items()

    def about(self, page: int) -> About:
        return self._about.get(page) or About()
