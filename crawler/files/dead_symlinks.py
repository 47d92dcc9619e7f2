"""Pages that are symlinks to nothing. Each is reported as a dead link from itself to its target."""

import posixpath
from collections.abc import Iterator

from crawler.core.site import Seeds
from crawler.files.folder import Folder
from crawler.files.project import Project
from crawler.files.site import FileSite
from crawler.files.test_data import is_test_data
from crawler.parse.document import Links, Occurrence, Role
from crawler.rules.media import media_of_name
from crawler.system.patterns import glob_matcher


def dead_symlinks(site: FileSite, folder: Folder, project: Project) -> Iterator[Seeds]:
    """Those in the audited folders, unless a build or another repository may have the target."""
    root, targets = folder.tree.root.resolve(), [path.resolve() for path in site.targets]
    is_skipped = glob_matcher(site.scope.config.skip)
    for parts, written in sorted(folder.tree.dead_symlinks.items()):
        page = "/".join(parts)
        is_audited = media_of_name(page).is_source and any(
            map((root / page).is_relative_to, targets)
        )
        if not is_audited or is_test_data(page) or is_skipped(page):
            continue
        target = posixpath.normpath(posixpath.join(*parts[:-1], written))
        if target.startswith(("/", "../")) or any(map(project.is_made_later, (page, target))):
            continue
        url = folder.url_of(tuple(target.split("/")))
        occurrence = Occurrence(url, written, "a", None, role=Role.HYPERLINK)
        yield Seeds(folder.url_of(parts), Links({Role.HYPERLINK: [url]}), [occurrence])
