"""Which page of the new site is a page of the old one. A doubtful match is no match."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence, Set

from crawler.coverage import Address
from crawler.rules.minhash import has_most_of, hashes_in
from crawler.rules.page_names import without_index

_TEMPLATE = 4  # text that this many pages of one title have tells none of them apart
_LEAST_MOVED, _NEARLY_ALL = 3, 0.8  # of a folder's pages, for its index to follow them
_SEPARATOR = re.compile(r"\s+(?:[-|/:~\u2013\u2014\u00b7\u2022\u00ab\u00bb\u2039\u203a]|::)\s+|:\s")
_NUMBERING = re.compile(r"^(?:[A-Z]|\d+)(?:\.\d+)*\.\s+")  # a chapter's, which releases change

Title = tuple[str, ...]


class _Index:
    """A site's pages by title and hash, which keeps the time linear even if all have one title."""

    def __init__(self, pages: Sequence[Address]) -> None:
        counts = Counter(part for page in pages for part in set(_parts(page.title)))
        self._site_name = {part for part, n in counts.items() if n > 1 and 2 * n > len(pages)}
        self._holders: defaultdict[tuple[Title, str], list[Address]] = defaultdict(list)
        for page in {without_index(page.url): page for page in reversed(pages)}.values():
            for title in self.titles_of(page):
                for value in hashes_in(page.minhash):
                    self._holders[title, value].append(page)

    def titles_of(self, page: Address) -> set[Title]:
        """A page's title with the site's name and without it, since either may match."""
        parts = _parts(page.title)
        return {parts, tuple(part for part in parts if part not in self._site_name)}

    def having(self, titles: Set[Title], value: str) -> set[Address]:
        """The pages with one of these titles and this hash, but only enough to spot a template."""
        return {p for title in titles for p in self._holders.get((title, value), ())[:_TEMPLATE]}


def successors(
    gone: Iterable[Address], old: Sequence[Address], new: Sequence[Address]
) -> dict[str, str]:
    """For each page that is gone, the one new page with its title and most of its text, if any."""
    before, now = _Index(old), _Index(new)
    return {page.url: heir.url for page in gone if (heir := _successor(page, before, now))}


def folder_successors(
    gone: Collection[Address], old: Sequence[Address], new: Sequence[Address]
) -> dict[str, str]:
    """For each index that is gone, that of the one new folder where nearly all its pages went.

    An index only lists its pages, so its own text says little.
    """
    inside: dict[str, list[Address]] = {without_index(page.url): [] for page in gone}
    for page in old:
        if (folder := _folder_above(page.url)) in inside:
            inside[folder].append(page)
    heirs = successors((page for pages in inside.values() for page in pages), old, new)
    indexes = {without_index(page.url): page.url for page in reversed(new)}
    moves = {}
    for folder, pages in inside.items():
        went_to = Counter(_folder_above(heirs[page.url]) for page in pages if page.url in heirs)
        for there, moved in went_to.most_common(1):
            is_below_the_root = there.count("/") > 2 or there.startswith("/")
            is_nearly_all = moved >= max(_LEAST_MOVED, _NEARLY_ALL * len(pages))
            if is_nearly_all and is_below_the_root and there in indexes:
                moves[folder] = indexes[there]
    return {page.url: url for page in gone if (url := moves.get(without_index(page.url)))}


def _folder_above(url: str) -> str:
    return without_index(url.partition("?")[0]).rpartition("/")[0]


def _successor(page: Address, before: _Index, now: _Index) -> Address | None:
    titles, common = before.titles_of(page), set[str]()
    candidates, rivals = set[Address](), set[Address]()
    for value in hashes_in(page.minhash):
        here, there = now.having(titles, value), before.having(titles, value)
        if max(len(here), len(there)) >= _TEMPLATE:
            common.add(value)
        else:
            candidates |= here
            rivals |= there
    fitting = [each for each in candidates if has_most_of(page.minhash, each.minhash, common)]
    if len(fitting) != 1:
        return None
    # If it fits two old pages, it may be the other one.
    claims = sum(has_most_of(each.minhash, fitting[0].minhash, common) for each in rivals)
    return fitting[0] if claims <= 1 else None


def _parts(title: str) -> Title:
    return tuple(_NUMBERING.sub("", part).casefold() for part in _SEPARATOR.split(title))
