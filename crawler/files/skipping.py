"""The files whose links `--skip` leaves unread. They are still targets."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from crawler.files.site import FileSite
from crawler.files.tree import FileTree, Parts
from crawler.system.patterns import glob_matcher

_PACKAGES = "node_modules"  # other projects' files, even where they are committed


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
    prefix = os.path.relpath(here).replace(os.sep, "/")
    names = {
        p: {"/".join(p), os.path.relpath("/".join((prefix, *p))).replace(os.sep, "/")}
        for p in pages
    }
    is_skipped = glob_matcher(globs)
    skipped = {parts for parts, spelt in names.items() if any(map(is_skipped, spelt))}
    every_name = set().union(*names.values())
    used = {g for g in globs if any(map(glob_matcher([g.removeprefix("!")]), every_name))}
    counts = Counter(site.not_checked) + Counter({"skipped-files": len(skipped)})
    return replace(site, used_globs=site.used_globs | used, not_checked=counts), skipped
