"""The sites in a repository's subfolders, as far as their links show how they are served."""

import asyncio
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from crawler import urls
from crawler.fetch import Client
from crawler.files.address import infer_address
from crawler.files.folder import INDEXES, Folder
from crawler.files.generators.inference import WHOLESALE
from crawler.files.static_hosts.hosting import ANY_HOST
from crawler.files.tree import FileTree, Parts

_MOST_SITES = 3  # of one repository, whose pages are sampled


def files_under(repository: Folder, top: Parts) -> list[Parts]:
    return [parts[len(top) :] for parts in repository.files if parts[: len(top)] == top]


async def folders_with_clean_urls(
    repository: Folder, published: list[str], tree_at: Callable[[Path], FileTree], client: Client
) -> tuple[Parts, ...]:
    """The sites in a repository whose links leave out `.html`, but for the `published` ones."""
    found = []
    for top in (top for top in _sites_in(repository) if "/".join(top) not in published):
        tree = await asyncio.to_thread(tree_at, repository.tree.root.joinpath(*top))
        site = Folder(tree, urls.FOLDER_ORIGIN + "/", files_under(repository, top))
        pages = [parts for parts in site.files if parts[-1].endswith(".html")]
        address = await infer_address(site, pages, ANY_HOST, client.config, client.parsers)
        if address.clean_urls:
            found.append(top)
    return tuple(found)


def _sites_in(repository: Folder) -> set[Parts]:
    """The outermost folders with an index, if enough pages lie beside it to show a rule."""
    homes = {parts[:-1] for parts in repository.files if parts[-1] in INDEXES}
    pages = Counter(parts[:-1] for parts in repository.files if parts[-1].endswith(".html"))
    outermost = (home for home in homes if all(home[:end] not in homes for end in range(len(home))))
    sites = sorted((-pages[home], home) for home in outermost if home and pages[home] >= WHOLESALE)
    return {home for _, home in sites[:_MOST_SITES]}
