"""A built folder's sitemaps, whose entries must lead to its pages."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

from crawler import limits
from crawler.core.site import Seeds
from crawler.files.folder import Folder
from crawler.files.tree import Parts
from crawler.parse.document import InFile, Links, Role
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.parse.sitemap import read_sitemap_file

_is_a_sitemap = re.compile(r".*site-?map.*\.(?:xml|txt)(?:\.gz)?", re.IGNORECASE).fullmatch


def sitemaps_in(folder: Folder) -> Iterator[tuple[Parts, InFile]]:
    """Those that can be read, from the top down."""
    files = (parts for parts in folder.files if len(parts) <= 2 and _is_a_sitemap(parts[-1]))
    for parts in sorted(files, key=len):
        with contextlib.suppress(OSError):
            path = folder.tree.path_of(parts)
            if parts not in folder.tree.exits and Path(path).stat().st_size <= limits.SITEMAP_BYTES:
                yield parts, InFile(path)


async def entries_without_a_file(folder: Folder, address: str, parsers: ParserPool) -> list[Seeds]:
    """If most of a sitemap's entries have none, a program or a script makes those pages.

    `address` is the folder's public one.
    """
    seeds = []
    for parts, file in sitemaps_in(folder):
        with contextlib.suppress(TooComplexError, OSError):
            pages = await parsers.call(read_sitemap_file, url := folder.url_of(parts), file)
            own = [entry for entry in pages if entry.url.startswith(address)]
            missing = [e for e in own if not folder.find(folder.base + e.url.removeprefix(address))]
            if 0 < 2 * len(missing) < len(own):
                seeds.append(Seeds(url, Links({Role.LISTED: [e.url for e in missing]}), missing))
    return seeds
