"""Edits that would change a whole kind of link.

People do not publish a site on which every link without `.md` is dead. If we think that they have,
something that we cannot see makes those links work, and we must leave them alone.
"""

import posixpath
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from crawler import urls
from crawler.client import Client
from crawler.graph import LinkGraph, Node
from crawler.parse.document import Occurrence, Role
from crawler.rules.written import plain, split_written
from crawler.site.site import Site
from crawler.system.tasks import for_each

_MANY = 5  # distinct links
_AT_ONCE = 64


class Rewrite(NamedTuple):
    """The edit of one link in a source."""

    page: Node
    link: Node
    old: str
    new: str


class _Form(NamedTuple):
    """What a rewrite gives a path: an extension, which may be none, or another beginning."""

    extension: str | None = None
    added: str = ""
    dropped: str = ""

    def fits(self, path: str) -> bool:
        if self.extension is not None:
            return _extension_of(path) == self.extension
        return path.startswith(self.added or "/") and not path.startswith(self.dropped or "\0")


async def wholesale(
    rewrites: Sequence[Rewrite], graph: LinkGraph, site: Site, client: Client
) -> set[Rewrite]:
    """Those of a change that many links would get, and more than already work in the new form."""
    by_form, found = defaultdict(list), set[Rewrite]()
    for rewrite in rewrites:
        if form := _new_form(_path_of(rewrite.old), _path_of(rewrite.new)):
            by_form[form].append(rewrite)
    for form, group in by_form.items():
        if (count := len({(each.link, _path_of(each.old)) for each in group})) >= _MANY:
            links = await _working_links({each.page for each in group}, graph, site, client)
            if count > len({(url, path) for url, path in links if form.fits(path)}):
                found.update(group)
    return found


def _new_form(old: str, new: str) -> _Form | None:
    if _extension_of(old) != _extension_of(new):
        return _Form(_extension_of(new))
    old, new = (path.removeprefix("./").rstrip("/").lower() for path in (old, new))
    if new != old and new.endswith(old):
        return _Form(added=new.removesuffix(old))
    return _Form(dropped=old.removesuffix(new)) if new != old and old.endswith(new) else None


async def _working_links(
    beside: set[Node], graph: LinkGraph, site: Site, client: Client
) -> set[tuple[str, str]]:
    """The URLs and written paths of those in the same top folders, which are published alike."""
    sections, found = {_section_of(page, site) for page in beside}, set[tuple[str, str]]()

    async def read(page: Node) -> None:
        folder = site.folder_of(page.url)
        if body := folder and folder.body_of(page.url):
            links = (link for link in await client.locate(body, None) if _works(link, graph, site))
            found.update((urls.without_fragment(link.url), _path_of(link.href)) for link in links)

    def is_beside(page: Node) -> bool:
        top, is_built = _section_of(page, site)
        return any(top.startswith(other) and is_built == kind for other, kind in sections)

    await for_each([n for n in graph.nodes if n.searched and is_beside(n)], read, _AT_ONCE)
    return found


def _section_of(page: Node, site: Site) -> tuple[str, bool]:
    folder = site.folder_of(page.url)
    base = folder.base if folder else page.url
    top = page.url[: page.url.find("/", len(base)) + 1] or base
    return top, site.scope.built_page(page.url) is not None


def _works(link: Occurrence, graph: LinkGraph, site: Site) -> bool:
    is_a_path = _path_of(link.href) and "://" not in link.href
    if (
        not is_a_path
        or not link.role & Role.PAGE
        or link.role & (Role.UNPUBLISHED | Role.NEEDS_BUILD)
    ):
        return False
    node = graph.by_url.get(urls.without_fragment(link.url))
    seen = (
        graph.end_of(node).seen if node and node.is_web and site.scope.is_local(node.url) else None
    )
    return bool(seen and seen.works)


def _path_of(href: str) -> str:
    return plain(split_written(href).path)


def _extension_of(path: str) -> str:
    extension = posixpath.splitext(path)[1].lower()
    return extension if extension[1:].isalpha() else ""  # as `v1.2` has none
