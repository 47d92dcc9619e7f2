"""A start that is a list of URLs to check, with no crawl."""

from collections import defaultdict
from typing import NamedTuple

from crawler import urls
from crawler.client import Client
from crawler.parse.document import Links, Role
from crawler.rules.anchors import anchor_named
from crawler.site.site import Seeds, Site


class ListedStart(NamedTuple):
    links: tuple[str, ...]
    names: tuple[str, ...] = ()
    urls: tuple[str, ...] = ()
    identity: tuple[str, ...] = ()

    async def open(self, client: Client) -> Site:
        by_role, fragments = defaultdict(list), []
        for link in self.links:
            page, anchor = keys_of(link)
            by_role[Role.HYPERLINK if urls.normalise(link) else Role.MALFORMED].append(page)
            if anchor:
                fragments.append((page, [anchor.removeprefix(f"{page}#")]))
        return Site(client.scope, seeds=[Seeds(None, Links(by_role, {Role.FRAGMENT: fragments}))])


def keys_of(link: str) -> tuple[str, str | None]:
    """The URL under which a listed link is checked, and the one for its anchor if it needs one."""
    url = urls.normalise(link)
    if url is None:
        return link, None
    page, _, fragment = url.partition("#")
    name = anchor_named(fragment) if urls.is_web(url) else ""
    return page, f"{page}#{name}" if name else None
