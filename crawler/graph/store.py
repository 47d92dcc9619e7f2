"""The links and anchors of every page that was read, in temporary files.

A site has far more occurrences of links than distinct URLs, so occurrences stay out of memory.
"""

import pickle
from array import array
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from crawler.parse.document import Body, Document, Occurrence, Role
from crawler.system.table import Table


class PageLinks(NamedTuple):
    targets: Sequence[int]
    groups: Sequence[tuple[int, int]]  # each role, and how many of the targets in turn have it
    names: str  # the fragments of each target that has `Role.FRAGMENT`, a line for each

    def by_role(self) -> Iterator[tuple[int, Sequence[int]]]:
        start = 0
        for role, count in self.groups:
            yield role, self.targets[start : start + count]
            start += count

    def fragments(self) -> Iterator[tuple[int, int, list[str]]]:
        """The role, the target and the names of the links to anchors."""
        lines = iter(self.names.split("\n"))
        for role, targets in self.by_role():
            for target in targets if role & Role.FRAGMENT else ():
                yield role, target, next(lines).split(" ")


class About(NamedTuple):
    """What a searched page says of itself."""

    title: str = ""
    canonical: str = ""
    noindex: bool = False


class PageStore:
    """Pages and their links' targets are known by their nodes' numbers.

    Rows are plain tuples, which are stored several times faster than named ones.
    """

    def __init__(self) -> None:
        self._anchors = Table[str]()
        self._links = Table[tuple[bytes, list[tuple[int, int]], str]]()
        self._texts = Table[tuple[tuple[str, str, bool], bytes]]()
        self._set_aside = Table[Document]()

    def close(self) -> None:
        for table in (self._anchors, self._links, self._texts, self._set_aside):
            table.close()

    def put_anchors(self, page: int, anchors: str) -> None:
        self._anchors.put(page, anchors)

    def put_links(self, page: int, targets: Mapping[int, list[int]], names: list[str]) -> None:
        numbers, groups = array("I"), []
        for role, group in targets.items():
            numbers.fromlist(group)
            groups.append((role, len(group)))
        self._links.put(page, (numbers.tobytes(), groups, "\n".join(names)))

    def put_text(self, page: int, document: Document) -> None:
        about = document.title, document.canonical, document.noindex
        self._texts.put(page, (about, pickle.dumps((document.body, document.occurrences))))

    def set_aside(self, page: int, document: Document) -> None:
        self._set_aside.put(page, document)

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
        row = self._links.get(page)
        return PageLinks(array("I", row[0]), row[1], row[2]) if row else None

    def all_links(self) -> Iterator[tuple[int, PageLinks]]:
        for page, (targets, groups, names) in self._links.items():
            yield page, PageLinks(array("I", targets), groups, names)

    def about(self, page: int) -> About:
        row = self._texts.get(page)
        return About(*row[0]) if row else About()

    def text(self, page: int) -> tuple[Body | None, Sequence[Occurrence]]:
        """Where a searched page's text is kept, and the links that are located in it already."""
        row = self._texts.get(page)
        return pickle.loads(row[1]) if row else (None, ())
