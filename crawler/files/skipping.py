"""The files whose links are left unread, such as test data. They are still targets."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from urllib.parse import unquote

from crawler.files.folder import Folder
from crawler.files.generators.discovery import Discovery
from crawler.files.project import Project, folder_of, join
from crawler.files.site import FileSite
from crawler.files.test_data import is_test_data
from crawler.files.tree import FileTree, Parts
from crawler.system import paths
from crawler.system.patterns import glob_matcher

_LINKED = re.compile(r"""(?:\]\(|\]: |href=["']|<|link:|xref:|include:: ?)([\w./%-]++)""")
_PACKAGES = "node_modules"  # other projects' files, even where they are committed
_VENDORED = ("vendor/", "third_party/")  # further down, these may be chapters


def _is_no_documentation(path: str) -> bool:
    return path.startswith(_VENDORED) or is_test_data(path) is not None


def with_skipped(
    site: FileSite, tree: FileTree, pages: Sequence[Parts]
) -> tuple[FileSite, set[Parts]]:
    """A pattern may start at the root of the links, or at the current folder."""
    globs = site.scope.config.skip
    is_named = any(_PACKAGES in path.resolve().parts for path in site.targets)
    if not is_named and any(_PACKAGES in parts for parts in pages):
        globs = [f"{_PACKAGES}/", *globs]
    if not globs:
        return site, set()
    here = tree.root
    for copy, checkout in site.stands_for.items():
        here = checkout / here.relative_to(copy)
    prefix = paths.name(here)
    names = {p: {"/".join(p), paths.name("/".join((prefix, *p)))} for p in pages}
    is_skipped = glob_matcher(globs)
    skipped = {parts for parts, spelt in names.items() if any(map(is_skipped, spelt))}
    every_name = set().union(*names.values())
    used = {g for g in globs if any(map(glob_matcher([g.removeprefix("!")]), every_name))}
    counts = Counter(site.not_checked) + Counter({"skipped-files": len(skipped)})
    return replace(site, used_globs=site.used_globs | used, not_checked=counts), skipped


def with_documentation_only(
    site: FileSite, folder: Folder, discovery: Discovery, project: Project, pages: Sequence[str]
) -> tuple[FileSite, set[str]]:
    """The site with its count, and the test data and vendored pages that the user has not named."""
    root = folder.tree.root.resolve()
    targets = (path.resolve() for path in site.targets)
    named = [path.relative_to(root).as_posix() for path in targets if path.is_relative_to(root)]
    wanted = tuple(f"{name}/" for name in named if _is_no_documentation(f"{name}/"))

    def is_left_out(page: str) -> bool:
        if not _is_no_documentation(page) or f"{page}/".startswith(wanted):
            return False
        generator = discovery.by_page.get(page)
        if generator is None or not generator.settings or _is_no_documentation(generator.settings):
            return True
        # A site may well have a chapter on tests, but not beside its settings.
        top = page.removeprefix(generator.home).lstrip("/").partition("/")[0]
        return _is_no_documentation(f"{top}/") and generator.root == generator.home

    found = set(filter(is_left_out, pages))
    found -= _linked_from(project, set(pages) - found) if found else set()
    counts = Counter(site.not_checked) + Counter({"skipped-files": len(found)})
    return replace(site, not_checked=counts), found


def _linked_from(project: Project, pages: Iterable[str]) -> set[str]:
    """Roughly, the pages of that sort that these link to. A folder stands for its README."""
    found = set()
    for page in pages:
        for path in set(_LINKED.findall(project.text(page))):
            if _is_no_documentation(f"{path}/"):
                file = join("" if path[0] == "/" else folder_of(page), unquote(path))
                found |= {file, join(file, "README.md")}
    return found
