"""Links that new posts push from one page of a list to the next, so that they only seem mended."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from crawler.coverage import Address, Coverage
from crawler.model import Report, Source

_is_a_later_page = re.compile(r"[?&/](?:paged?|pg|start|offset)[=/]\d").search
_NUMBER_AT_THE_END = re.compile(r"(?:[?&]\w+=|/page/)\d+/?$")


class Lists:
    """The pages of one report that show other pages' posts."""

    def __init__(self, report: Report) -> None:
        coverage = report.coverage or Coverage()
        pages = (*coverage.pages, *coverage.others)
        self._faults = [f for f in report.findings if f.verdict.needs_attention]
        self._texts = {page.url: page.minhash for page in pages}
        self._paged = {page.url for page in _pages_of_lists(pages)}
        self._is_a_title = cache("\n".join({page.title for page in pages}).__contains__)

    def shows_a_post_at(self, source: Source) -> bool:
        """Whether the link stands on a page of a list, or under the title of another page."""
        if source.page in self._paged:
            return True
        heading = source.passage[0] if source.passage else ""
        return heading not in (source.title or "") and self._is_a_title(heading)

    def pushed_on(self, text_now: Callable[[str], str | None]) -> set[str]:
        """The faulty links that stood only on lists whose text has changed since.

        `text_now` gives a page's MinHash, or None if that is not known.
        """

        def has_turned(source: Source) -> bool:
            now = text_now(source.page)
            is_the_same = now is not None and now == self._texts.get(source.page)
            return not is_the_same and self.shows_a_post_at(source)

        return {f.url for f in self._faults if f.sources and all(map(has_turned, f.sources))}


def _pages_of_lists(pages: Sequence[Address]) -> list[Address]:
    """Their addresses say so, or they differ only in a number and have one title."""
    with_later_pages = {_stem(page.url) for page in pages if _is_a_later_page(page.url)}
    alike = Counter(map(_without_numbers, pages))
    return [
        page
        for page in pages
        if _is_a_later_page(page.url)
        or page.url.rstrip("/") in with_later_pages
        or alike[_without_numbers(page)] > 1
    ]


def _stem(url: str) -> str:
    return _NUMBER_AT_THE_END.sub("", url).rstrip("/")


def _without_numbers(page: Address) -> tuple[str, str]:
    return _stem(page.url), re.sub(r"\d", "", page.title)
