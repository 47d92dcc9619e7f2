"""A folder of a repository that a static host publishes, and so serves by that host's rules."""

from dataclasses import replace
from typing import NamedTuple, Self
from urllib.parse import quote

from crawler import urls
from crawler.core.jobs import Job, Need, Response
from crawler.files.folder import Folder
from crawler.files.static_hosts.hosting import Hosting
from crawler.files.tree import FileTree, Parts
from crawler.rules.results import Fault, Redirect, alias, fault_of


def as_hosted(folder: Folder, hosting: Hosting) -> Folder:
    return replace(
        folder,
        files=[parts for parts in folder.files if parts not in hosting.withheld],
        rules=hosting.rules,
        ignores_last_slash=hosting.ignores_last_slash,
        ignores_case=hosting.ignores_case,
        withheld=hosting.withheld,
        functions=hosting.functions,
    )


class HostedFolder(NamedTuple):
    """It is asked only about the paths at which the repository has no file."""

    base: str  # its URL in the repository
    site: Folder  # at the root of a host of its own

    @classmethod
    def of(cls, repository: Folder, path: Parts, tree: FileTree, hosting: Hosting) -> Self:
        files = [parts[len(path) :] for parts in repository.files if parts[: len(path)] == path]
        site = Folder(tree, urls.FOLDER_ORIGIN + "/", files, bool(hosting.has_clean_urls))
        return cls(repository.url_of(path, is_folder=True), as_hosted(site, hosting))

    def answer(self, job: Job) -> Response | None:
        """None if the host has nothing there either."""
        url = self.site.base + job.url.removeprefix(self.base)
        response = self.site.fetch(job._replace(url=url, need=Need.STATUS), pdf=False)
        result = response.result
        if isinstance(result, Redirect):
            if not result.location.startswith(self.site.base):
                return response
            return Response(alias(self.base + result.location.removeprefix(self.site.base)))
        if result.works and (file := self.site.file_of(url)):
            path = quote("/".join(file), urls.UNESCAPED, errors="surrogateescape")
            return Response(alias(self.base + path))
        return response if fault_of(result) is Fault.OF_A_FUNCTION else None
