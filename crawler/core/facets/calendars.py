"""Noticing a calendar whose paths do not look like dates, such as `/agenda/week/2871/`.

Its pages have no new text, and each links to others whose numbers are a fixed step from its own.
With steps of several sizes it fans out, so that no limit on the depth of links would end it.
"""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from crawler import urls
from crawler.core.graph import Node
from crawler.parse.document import Gist
from crawler.rules.url_patterns import section_of

_MANY = 1000  # pages without new text
_FEW_STEPS = 200  # a grid of days has many, but a site whose pages have ids has one for each page
_PASSAGES_KEPT = 5000
_numbers_in = re.compile(r"\d{1,12}").findall


@dataclass
class _Section:
    passages: set[int] = field(default_factory=set)
    steps: set[tuple[int, ...]] = field(default_factory=set)
    empty_pages: int = 0


class Calendars:
    """Watches the pages that are reached from another of their section by a change of numbers."""

    def __init__(self) -> None:
        self._sections: defaultdict[str, _Section] = defaultdict(_Section)
        self._found: set[str] = set()

    def has(self, url: str) -> bool:
        """Whether it is a numbered page in a section that has proved to be a calendar."""
        return bool(self._found and section_of(url) in self._found and _numbers_of(url))

    def learn(self, page: Node, gist: Gist) -> None:
        numbers = _numbers_of(page.url)
        before = _numbers_of(page.referrer.url) if numbers and page.referrer else None
        if not before or not gist.packed:
            return
        section = self._sections[section_of(page.url)]
        passages = {value for value, _ in gist.passages()}
        if not passages <= section.passages:
            section.passages |= passages if len(section.passages) < _PASSAGES_KEPT else set()
            return
        if len(section.steps) <= _FEW_STEPS:
            section.steps.add(tuple(now - then for now, then in zip(numbers, before, strict=False)))
        section.empty_pages += 1
        # A single chain of pages may well end, and otherwise the limit on depth ends it.
        fans_out = section.empty_pages > max(_MANY, 1.5 * page.depth)
        if fans_out and len(section.steps) <= _FEW_STEPS:
            self._found.add(section_of(page.url))


def _numbers_of(url: str) -> list[int]:
    return list(map(int, _numbers_in(urls.path_of(url))))
