"""Joining the fragments that links name with the anchors that pages have."""

from collections.abc import Iterator
from typing import NamedTuple

from crawler.engine.ledger import Ledger, Target
from crawler.jobs import Media, Need
from crawler.rules.anchors import has_anchor
from crawler.rules.scope import Scope
from crawler.store.pages import PageStore


class AnchorCheck(NamedTuple):
    link: Target
    page: Target  # where the link's redirects end
    missing: list[Target]  # of the link's fragments


def anchor_checks(ledger: Ledger, store: PageStore, scope: Scope) -> Iterator[AnchorCheck]:
    """One for each link whose fragments can be judged."""
    for link, fragments in ledger.fragments.items():
        *redirects, page = ledger.chain(link)
        if not _was_read(page):
            continue
        if any(hop.seen and "#" in hop.seen.location for hop in redirects):
            continue  # the redirect's own fragment replaces the link's
        anchors, start = store.anchors(page.number), len(link.url) + 1
        missing = [
            fragment
            for fragment in fragments
            if (name := fragment.url[start:]) not in anchors
            and not has_anchor(anchors, name, own=scope.owns(page.url))
        ]
        yield AnchorCheck(link, page, missing)


def _was_read(page: Target) -> bool:
    seen = page.seen
    is_html = seen is not None and seen.works and seen.media is Media.HTML
    return is_html and page.asked >= Need.ANCHORS and not page.busy
