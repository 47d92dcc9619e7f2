"""The sites in a repository's subfolders, as far as their links show how they are served."""

import asyncio
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from crawler import urls
from crawler.fetch import Client
from crawler.files.address import InferredAddress, infer_address
from crawler.files.folder import INDEXES, Folder
from crawler.files.generators.inference import WHOLESALE
from crawler.files.static_hosts.hosting import ANY_HOST
from crawler.files.tree import FileTree, Parts

_MOST_SITES = 3  # of one repository, whose pages are sampled


def subfolder_of(
    repository: Folder, top: Parts, base: str, tree_at: Callable[[Path], FileTree]
) -> Folder:
    """Only by finding its files does a tree learn which are absent, or lead out of it."""
    tree = tree_at(repository.tree.root.joinpath(*top))
    files = (parts[len(top) :] for parts in repository.files if parts[: len(top)] == top)
    return Folder(tree, base, list(filter(tree.find, files)))


async def folders_with_clean_urls(
    repository: Folder, published: list[str], tree_at: Callable[[Path], FileTree], client: Client
) -> tuple[Parts, ...]:
    """The sites in a repository whose links leave out `.html`, but for the `published` ones."""
    tops = (top for top in _sites_in(repository) if "/".join(top) not in published)
    addresses = {top: await address_of(repository, top, tree_at, client) for top in tops}
    return tuple(top for top, address in addresses.items() if address.clean_urls)


async def address_of(
    repository: Folder, top: Parts, tree_at: Callable[[Path], FileTree], client: Client
) -> InferredAddress:
    site = await asyncio.to_thread(subfolder_of, repository, top, urls.FOLDER_ORIGIN + "/", tree_at)
    pages = [parts for parts in site.files if parts[-1].endswith(".html")]
    return await infer_address(site, pages, ANY_HOST, client.config, client.parsers)


def _sites_in(repository: Folder) -> set[Parts]:
    """The outermost folders with an index, if enough pages lie beside it to show a rule."""
    homes = {parts[:-1] for parts in repository.files if parts[-1] in INDEXES}
    pages = Counter(parts[:-1] for parts in repository.files if parts[-1].endswith(".html"))
    outermost = (home for home in homes if all(home[:end] not in homes for end in range(len(home))))
    sites = sorted((-pages[home], home) for home in outermost if home and pages[home] >= WHOLESALE)
    return {home for _, home in sites[:_MOST_SITES]}
