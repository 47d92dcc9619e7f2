"""A folder of a repository that a static host publishes, and so serves by that host's rules."""

import asyncio
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from crawler import urls
from crawler.config import Config
from crawler.core.jobs import Job, Need, Response
from crawler.files.address import infer_address
from crawler.files.folder import INDEXES, Folder
from crawler.files.generators.inference import WHOLESALE
from crawler.files.static_hosts.hosting import ANY_HOST, Hosting, hosting_of
from crawler.files.tree import FileTree, Parts
from crawler.parse.pool import ParserPool
from crawler.rules.results import Fault, Redirect, alias, fault_of

_MOST_SITES = 3  # of one repository, whose pages are sampled


def as_hosted(folder: Folder, hosting: Hosting) -> Folder:
    return replace(
        folder,
        files=[parts for parts in folder.files if parts not in hosting.withheld],
        rules=hosting.rules,
        ignores_last_slash=hosting.ignores_last_slash,
        adds_no_slash=hosting.adds_no_slash,
        ignores_case=hosting.ignores_case,
        withheld=hosting.withheld,
        functions=hosting.functions,
    )


class HostedFolder(NamedTuple):
    """It answers for the paths at which the repository has no file."""

    base: str  # its URL in the repository
    site: Folder  # at the root of a host of its own
    is_static: bool  # its host's settings say so, and then no program makes further pages

    def answer(self, job: Job) -> Response | None:
        """None if the host has nothing there either."""
        url = self._on_the_host(job.url)
        response = self.site.fetch(job._replace(url=url, need=Need.STATUS), pdf=False)
        result = response.result
        if isinstance(result, Redirect):
            is_on_the_site = result.location.startswith(self.site.base)
            return self._alias(result.location) if is_on_the_site else response
        if result.works and (file := self.site.file_of(url)):
            return self._alias(self.site.url_at(file))
        return response if fault_of(result) is Fault.OF_A_FUNCTION else None

    def withholds(self, url: str) -> bool:
        return self.site.file_of(self._on_the_host(url)) in self.site.withheld

    def _on_the_host(self, url: str) -> str:
        return self.site.base + url.removeprefix(self.base)

    def _alias(self, url: str) -> Response:
        return Response(alias(self.base + url.removeprefix(self.site.base)))


async def hosted_folders(
    repository: Folder,
    published: list[str],
    tree_at: Callable[[Path], FileTree],
    config: Config,
    parsers: ParserPool,
) -> tuple[tuple[HostedFolder, ...], list[str]]:
    """The folders, innermost first, and notes on their hosts' rules.

    Beside those that a host's settings name, they are the sites whose links show clean URLs.
    """
    named = {tuple(path.split("/")) for path in published}
    found, notes = list[HostedFolder](), list[str]()
    for path in sorted(named | _sites_in(repository), reverse=True):
        tree = await asyncio.to_thread(tree_at, repository.tree.root.joinpath(*path))
        files = [parts[len(path) :] for parts in repository.files if parts[: len(path)] == path]
        site = Folder(tree, urls.FOLDER_ORIGIN + "/", files)
        hosting = await asyncio.to_thread(hosting_of, tree) if path in named else ANY_HOST
        pages = [parts for parts in files if parts[-1].endswith(".html")]
        address = await infer_address(site, pages, hosting, config, parsers)
        if path in named or address.clean_urls:
            site = as_hosted(replace(site, clean_urls=address.clean_urls), hosting)
            found.append(HostedFolder(repository.url_at((*path, "")), site, path in named))
            notes += hosting.notes
    return tuple(found), notes


def _sites_in(repository: Folder) -> set[Parts]:
    """The outermost folders with an index, if enough pages lie beside it to show a rule."""
    homes = {parts[:-1] for parts in repository.files if parts[-1] in INDEXES}
    pages = Counter(parts[:-1] for parts in repository.files if parts[-1].endswith(".html"))
    outermost = (home for home in homes if all(home[:end] not in homes for end in range(len(home))))
    sites = sorted((-pages[home], home) for home in outermost if home and pages[home] >= WHOLESALE)
    return {home for _, home in sites[:_MOST_SITES]}
