"""A sparse checkout that has a site's pages, but not the files with its host's rules."""

import posixpath
from collections.abc import Iterator

from crawler.files.folder import Folder
from crawler.files.git.repository import Repository
from crawler.files.project import folder_of, folders_above, join
from crawler.files.static_hosts.published import SETTINGS
from crawler.files.tree import Parts


def missing_host_files(folder: Folder, pages: list[Parts], repository: Repository) -> Iterator[str]:
    """A problem for each, since without it no link of those pages can be judged."""
    names = (*SETTINGS, "_redirects")
    missing = [file for file in repository.sparse if posixpath.basename(file) in names]
    if not missing:
        return
    top = repository.name_of(folder.tree.root)
    html = (join(top, *parts) for parts in pages if parts[-1].endswith(".html"))
    homes = {home for page in html for home in folders_above(page)}
    for file in missing:
        if folder_of(file) in homes:
            yield (
                f"the sparse checkout lacks the rules of the site's host in {file},"
                f" so run `git sparse-checkout add /{file}`"
            )
