"""A crawl that looks only at what an earlier one found at fault, and at what has changed there."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field

from crawler.coverage import Address, link_digest
from crawler.parse.document import Links, Role


@dataclass(frozen=True)
class Revisit:
    """What a recheck knows from its report. An anchor is spelt `url#name`."""

    passed: Set[str]  # the links that needed no attention, and are not asked for again
    failed: Set[str]
    pages: Set[str] | None = None  # those whose links are read; None means all
    views: Set[str] = frozenset()  # those of `pages` that are faceted
    linked: Mapping[str, str] = field(default_factory=dict)  # as in `Coverage`
    skipped: Set[str] = frozenset()  # those of `passed` that were only counted
    doubted: Set[Address] = frozenset()  # pages that answered 200, and yet were unverified
    page_count: int = 0  # of the whole site

    def to_check(self, links: Links, page: str = "") -> Links:
        """The links that are new on the page, or are not known to have passed.

        A faceted page's links may be endless, so there it is only those that failed.
        """

        had = set(self.linked.get(page, "").split())

        def is_wanted(url: str) -> bool:
            if page in self.views:
                return url in self.failed
            is_new_here = bool(had) and "#" not in url and link_digest(url) not in had
            return (is_new_here and url not in self.skipped) or url not in self.passed

        fragments = {
            role: [
                (url, wanted)
                for url, names in pages
                if (wanted := [name for name in names if is_wanted(f"{url}#{name}")])
            ]
            for role, pages in links.fragments().items()
        }
        for_anchors = {url for pages in fragments.values() for url, _ in pages}
        by_role = {
            role: [url for url in urls if is_wanted(url) or url in for_anchors]
            for role, urls in links.by_role().items()
        }
        return Links(by_role, fragments)


def scripts_among(links: Links) -> Links:
    return Links({role: urls for role, urls in links.by_role().items() if role & Role.SCRIPT})
