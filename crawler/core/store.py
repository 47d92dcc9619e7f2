"""The links and anchors of every page that was read.

A site has far more occurrences of links than distinct URLs, so on a large site they are kept in
temporary files.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from crawler import limits
from crawler.parse.document import Body, Document, Gist, Occurrence, Role
from crawler.rules.anchors import Anchors
from crawler.system.table import FileTable

T = TypeVar("T")

# Past either of these a site is large, and needs its memory for its URLs.
MEMORY_BYTES = 48 * limits.MB
_MOST_URLS = 30_000
_ROW_BYTES = 500  # about what the objects of a row take, beside their contents


class PageLinks(NamedTuple):
    """One page's links, as the numbers of their targets' nodes."""

    targets: dict[int, list[int]]  # by role
    names: dict[int, str]  # by each role with `Role.FRAGMENT`, a line of anchors for each target

    def add_fragments(self, role: int, targets: list[int], names: Iterable[list[str]]) -> None:
        self.targets[role], self.names[role] = targets, "\n".join(map(" ".join, names))

    def link_count(self) -> int:
        return sum(map(len, self.targets.values()))

    def all_targets(self) -> Iterator[int]:
        return chain.from_iterable(self.targets.values())

    def to(self, wanted: set[int]) -> Iterator[tuple[int, int, str | None]]:
        """The target, role and anchor of each link to one of `wanted`."""
        for role, targets in self.targets.items():
            if wanted.isdisjoint(targets):
                continue
            if role & Role.FRAGMENT:
                for target, line in zip(targets, self.names[role].split("\n"), strict=True):
                    if target in wanted:
                        yield from ((target, role, name) for name in line.split(" "))
            else:
                for target in filter(wanted.__contains__, targets):
                    yield target, role, None


class About(NamedTuple):
    """What a searched page says of itself, and where its text is kept."""

    title: str = ""
    canonical: str = ""
    noindex: bool = False
    minhash: str = ""
    body: Body | None = None
    occurrences: Sequence[Occurrence] = ()  # those that are located already
    as_written: Mapping[str, str] = {}
    gist: Gist = Gist()


class PageStore:
    """Pages and their links' targets are known by their nodes' numbers."""

    def __init__(self) -> None:
        self._anchors: dict[int, str] | FileTable[str] = {}
        self._links: dict[int, PageLinks] | FileTable[PageLinks] = {}
        self._about: dict[int, About] | FileTable[About] = {}
        self._size = 0
        self._files: list[FileTable[Any]] = []

    @cached_property
    def _set_aside(self) -> FileTable[Document]:
        return self._in_file({})

    def close(self) -> None:
        for table in self._files:
            table.close()

    def put_anchors(self, page: int, anchors: Anchors) -> None:
        self._anchors[page] = packed = anchors.pack()
        self._grow(len(packed))

    def put_links(self, page: int, links: PageLinks, url_count: int) -> None:
        """Store a page's links. `url_count`, of the whole site, says when to move to a file."""
        self._links[page] = links
        self._grow(_ROW_BYTES + 8 * links.link_count() + sum(map(len, links.names.values())))
        if url_count > _MOST_URLS:
            self._move_to_files()

    def put_about(self, page: int, document: Document) -> None:
        meta, found, written = document.meta, document.occurrences, document.as_written
        self._about[page] = About(
            meta.title,
            meta.canonical,
            meta.noindex,
            meta.minhash,
            document.body,
            found,
            written,
            meta.gist,
        )
        self._grow(len(meta.title) + len(meta.minhash) + _ROW_BYTES * (len(found) + len(written)))

    def put_occurrences(self, page: int, found: Sequence[Occurrence]) -> None:
        self._about[page] = self.about(page)._replace(occurrences=found)
        self._grow(_ROW_BYTES * len(found))

    def set_aside(self, page: int, document: Document) -> None:
        self._set_aside[page] = document

    def document_set_aside(self, page: int) -> Document:
        document = self._set_aside.get(page)
        assert document is not None
        return document

    def anchors(self, page: int) -> Anchors | None:
        """None if the page was not read."""
        packed = self._anchors.get(page)
        return None if packed is None else Anchors.unpack(packed)

    def all_anchors(self) -> Iterator[tuple[int, Anchors]]:
        return ((page, Anchors.unpack(packed)) for page, packed in self._anchors.items())

    def links(self, page: int) -> PageLinks | None:
        """None if the page was not searched."""
        return self._links.get(page)

    def all_links(self) -> Iterator[tuple[int, PageLinks]]:
        return iter(self._links.items())

    def about(self, page: int) -> About:
        return self._about.get(page) or About()

    def _grow(self, size: int) -> None:
        self._size += _ROW_BYTES + size
        if self._size > MEMORY_BYTES:
            self._move_to_files()

    def _move_to_files(self) -> None:
        if isinstance(self._links, dict):
            self._anchors = self._in_file(self._anchors)
            self._links = self._in_file(self._links)
            self._about = self._in_file(self._about)

    def _in_file(self, rows: dict[int, T] | FileTable[T]) -> FileTable[T]:
        self._files.append(table := FileTable[T]())
        for page, row in rows.items():
            table[page] = row
        return table
