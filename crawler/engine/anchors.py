"""Joining the fragments that links name with the anchors that pages have."""

from collections import defaultdict
from collections.abc import Iterator

from crawler.document import Role
from crawler.engine.ledger import Ledger, Target
from crawler.jobs import Media, Need
from crawler.rules.anchors import has_anchor
from crawler.rules.scope import Scope
from crawler.store.pages import PageStore


def anchor_checks(
    ledger: Ledger, store: PageStore, scope: Scope
) -> Iterator[tuple[Target, Target, bool]]:
    """Each fragment that can be judged, the page it ends at, and whether its anchor is there."""
    by_link: defaultdict[str, list[Target]] = defaultdict(list)
    for fragment in ledger.fragments:
        by_link[fragment.url.partition("#")[0]].append(fragment)
    for url, fragments in by_link.items():
        link = ledger.by_url[url]
        *redirects, page = ledger.chain(link)
        if not link.roles & Role.ANCHORED or not _was_read(page):
            continue
        if any(hop.seen and "#" in hop.seen.location for hop in redirects):
            continue  # the redirect's own fragment replaces the link's
        anchors, own = store.anchors(page.number), scope.owns(page.url)
        for fragment in fragments:
            found = has_anchor(anchors, fragment.url[len(url) + 1 :], own=own)
            if found or not scope.is_excluded(fragment.url):
                yield fragment, page, found


def _was_read(page: Target) -> bool:
    seen = page.seen
    is_html = seen is not None and seen.works and seen.media is Media.HTML
    return is_html and page.asked >= Need.ANCHORS and not page.busy
