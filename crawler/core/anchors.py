"""Joining the fragments that links name with the anchors that pages have."""

from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from crawler.core.graph import LinkGraph, Node
from crawler.core.scope import Scope
from crawler.rules.anchors import Anchors, has_anchor, is_line_anchor
from crawler.rules.known_hosts import ANY_HOST
from crawler.rules.media import Media
from crawler.rules.results import Redirect, media_of


class AnchorCheck(NamedTuple):
    """The outcome of looking for a link's anchors on its page."""

    link: Node
    page: Node  # where the link's redirects end
    missing: list[str]  # of the link's fragments


def anchor_checks(graph: LinkGraph, scope: Scope) -> Iterator[AnchorCheck]:
    """Look for the anchors that links name, on each page that was read and can be judged."""
    for link, fragments in graph.fragments.items():
        page = graph.end_of(link)
        if link.anchors_found and page.result and page.result.works:
            yield AnchorCheck(link, page, [])
            continue
        media = media_of(page.result) or Media.OTHER
        anchors = graph.store.anchors(page.number) if media.has_anchors else None
        if anchors is None or page.busy:
            continue
        hops = (hop.result for hop in graph.chain(link)[:-1])
        if any(isinstance(result, Redirect) and "#" in result.location for result in hops):
            continue  # the redirect's own fragment replaces the link's
        missing = sorted(fragments - anchors.ids)
        missing = [n for n in missing if all(scope.seeks_anchor(e.url, n) for e in (link, page))]
        if missing:  # as they are spelt
            own = scope.owns(page.url) or scope.owns(link.url)
            missing = [name for name in missing if _is_missing(name, anchors, media, own=own)]
        yield AnchorCheck(link, page, missing)


def _is_missing(name: str, anchors: Anchors, media: Media, *, own: bool) -> bool:
    if media.is_source and not anchors.on_github and _as_github_finds(name) in anchors.ids:
        return False
    return _can_have(media, name) and not has_anchor(anchors, name, own=own)


def _as_github_finds(name: str) -> str:
    return unquote(name).lower().removeprefix(ANY_HOST.anchor_prefix)


def _can_have(media: Media, name: str) -> bool:
    if media is Media.TEXT:
        return is_line_anchor(name)
    return media is not Media.SVG or "(" not in name  # as in `svgView(…)`
