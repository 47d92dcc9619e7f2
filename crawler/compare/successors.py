"""Which page of the new site is a page of the old one. A doubtful match is no match."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from crawler.coverage import Address
from crawler.rules.sketches import has_most_of, hashes_in

_TEMPLATE = 4  # text that this many pages of one title have tells none of them apart
_SEPARATOR = re.compile(r"\s+(?:[-|/:~\u2013\u2014\u00b7\u2022\u00ab\u00bb\u2039\u203a]|::)\s+|:\s")
_NUMBERING = re.compile(
    r"^(?:[A-Z]|\d+)(?:\.\d+)*\.\s+"
)  # a chapter's, which changes with releases


class Titles:
    """Titles without the part that most pages of a site have, which is the site's name."""

    def __init__(self, pages: Sequence[Address]) -> None:
        counts = Counter(part for page in pages for part in set(_parts(page.title)))
        self._of_the_site = {p for p, n in counts.items() if n > 1 and 2 * n > len(pages)}

    def own(self, page: Address) -> tuple[str, ...]:
        return tuple(part for part in _parts(page.title) if part not in self._of_the_site)


def successors(
    gone: Iterable[Address], old: Sequence[Address], new: Sequence[Address]
) -> dict[str, str]:
    """For each page that is gone, the one new page with its title and most of its text, if any."""
    old_titles, new_titles = Titles(old), Titles(new)
    # An index by hash keeps the time linear, even if all pages have one title.
    holders: defaultdict[tuple[object, str], list[Address]] = defaultdict(list)
    for page in new:
        for title in _names(page, new_titles):
            for value in hashes_in(page.sketch):
                holders[title, value].append(page)
    distinct = {(old_titles.own(page), page.sketch) for page in old}
    in_old = Counter((title, value) for title, sketch in distinct for value in hashes_in(sketch))

    found = {}
    for page in gone:
        titles, own = _names(page, old_titles), old_titles.own(page)
        having = {
            v: [p for t in titles for p in holders.get((t, v), ())[: 2 * _TEMPLATE]]
            for v in hashes_in(page.sketch)
        }
        common = {
            v for v, pages in having.items() if max(len(set(pages)), in_old[own, v]) >= _TEMPLATE
        }
        candidates = {each for v, pages in having.items() if v not in common for each in pages}
        fitting = [each for each in candidates if has_most_of(page.sketch, each.sketch, common)]
        if len(fitting) == 1:
            found[page.url] = fitting[0].url
    return found


def _names(page: Address, titles: Titles) -> set[tuple[str, ...]]:
    """With the site's name and without, since a few pages do not show which part that is."""
    return {titles.own(page), _parts(page.title)}


def _parts(title: str) -> tuple[str, ...]:
    return tuple(_NUMBERING.sub("", part).casefold() for part in _SEPARATOR.split(title))
