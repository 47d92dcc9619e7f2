"""Links that new posts push from one page of a list to the next, so that they only seem mended."""

import re
from collections import Counter
from collections.abc import Sequence

from crawler.core.graph import LinkGraph
from crawler.coverage import Address
from crawler.model import Report
from crawler.recheck.plan import coverage_of, faults_of

_is_a_later_page = re.compile(r"[?&/](?:paged?|pg|start|offset)[=/]\d").search
_NUMBER_AT_THE_END = re.compile(r"(?:[?&]\w+=|/page/)\d+/?$")


def moved_by_paging(earlier: Report, graph: LinkGraph) -> set[str]:
    """The faulty links that stood only on pages of lists, whose text has changed since."""
    then = coverage_of(earlier)
    turned = {
        page.url
        for page in _pages_of_lists((*then.pages, *then.others))
        if (now := graph.by_url.get(page.url))
        and graph.store.about(now.number).minhash != page.minhash
    }
    return {f.url for f in faults_of(earlier) if f.pages and turned.issuperset(f.pages)}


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
