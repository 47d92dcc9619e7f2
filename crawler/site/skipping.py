"""The files whose links `--skip` leaves unread. They are still targets."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from crawler.site.renderers.project import patterns
from crawler.site.site import Site
from crawler.system.tree import FileTree, Parts


def with_skipped(site: Site, tree: FileTree, pages: Sequence[Parts]) -> tuple[Site, set[Parts]]:
    """A pattern may start at the root of the links, or at the current folder."""
    globs = site.scope.config.skip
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
    spec = patterns("\n".join(globs))
    skipped = {parts for parts, spelt in names.items() if any(map(spec.match_file, spelt))}
    every_name = set().union(*names.values())
    used = {g for g in globs if any(map(patterns(g.removeprefix("!")).match_file, every_name))}
    counts = Counter(site.not_checked) + Counter({"skipped-files": len(skipped)})
    return replace(site, used_globs=site.used_globs | used, not_checked=counts), skipped
