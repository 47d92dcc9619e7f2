"""The files that a site was made from, and which of them made which page."""

import asyncio
import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from functools import cache, cached_property
from pathlib import Path
from urllib.parse import unquote

from crawler import limits, urls
from crawler.core.graph import LinkGraph, Node
from crawler.files.git.repository import Repository
from crawler.files.site import FileSite
from crawler.files.tree import FileTree
from crawler.files.written import key_of, names_a_source, segments_of
from crawler.fix.mentions import Mention, find_mentions
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.rules.kinds import looks_like_download
from crawler.rules.landings import is_front_page
from crawler.system.paths import relative

_BYTES_A_CALL = limits.MB
_ORDERING_PREFIX = re.compile(r"^\d[\d-]*[-_.](?=\D)")  # as in `01-intro` and `2024-05-06-news`


class SourceFiles:
    """The files of `--source`, or of the repository that holds a built folder."""

    def __init__(self, folders: Sequence[Path], graph: LinkGraph, site: FileSite) -> None:
        self.notes: list[str] = []
        self.too_large = 0
        self.folders, self._graph, self._site = folders, graph, site
        self.page_made_by = cache(self._page_made_by)
        self._removed = cache(_removed_by_name)

    async def mentions(self, keys: Set[str], parsers: ParserPool) -> dict[str, list[Mention]]:
        """Read every file once, and return the mentions of the wanted links by their keys."""
        found: defaultdict[str, list[Mention]] = defaultdict(list)

        async def search(paths: list[str]) -> None:
            mentions, unreadable = list[Mention](), paths
            with contextlib.suppress(TooComplexError):
                mentions, unreadable = await parsers.call(find_mentions, paths, keys)
            self.notes += [
                f"{path} could not be read, so it is no link's origin" for path in unreadable
            ]
            for mention in mentions:
                found[key_of(mention.span.written)].append(mention)

        await asyncio.gather(*map(search, self._batches()))
        return found

    def file_that_made(self, url: str) -> str | None:
        made = self._files_by_page.get(self._segments(url), ())
        return made[0] if len(made) == 1 else None

    def url_made_by(self, path: str) -> str | None:
        page = self.page_made_by(path) if path in self._known_paths else None
        return None if page is None else self._pages[page]

    def page_renamed_from(self, missing: str) -> str | None:
        """A page's URL today, if git shows that the source of the `missing` one was renamed."""
        names, pages = self._segments(missing), set()
        for repository in self._repositories if names else ():
            history = repository.history
            for old in self.removed_sources(missing, repository):
                new = history.follow(old, history.last_seen(old) or 0) or ""
                path = relative(repository.root / new)
                page = self.page_made_by(path) if path in self._known_paths else None
                # What comes before a page's path is the folder of the sources, in both.
                if page and segments_of(old) == segments_of(new)[: -len(page)] + names:
                    pages.add(self._pages[page])
        return pages.pop() if len(pages) == 1 else None

    def removed_sources(self, url: str, repository: Repository) -> list[str]:
        """The files that a repository no longer has, and that may have made this URL."""
        names = self._segments(url)
        namesakes = self._removed(repository).get(names[-1:], ())
        return [path for path in namesakes if segments_of(path)[-len(names) :] == names]

    def is_source_of(self, path: str, page: Node) -> bool:
        return self.page_made_by(path) == self._segments(page.url)

    def _page_made_by(self, path: str) -> tuple[str, ...] | None:
        """The page whose path has the most in common with the end of this file's."""
        names = segments_of(Path(path).as_posix())
        is_index = len(names) < len(segments_of(Path(path).as_posix() + "-"))
        unnumbered = tuple(_ORDERING_PREFIX.sub("", name) for name in names)
        # A translation lies somewhere under its locale, which comes first in its page's path.
        locales = [name for name in names[:-1] if name in self._locales]
        for start in range(len(names)) if locales else ():
            found = self._translations.get((locales[-1], *unnumbered[start:]), ())
            if len(found) == 1:
                return found[0]
        for start in range(len(names) + is_index):
            for spelling in (names, unnumbered):
                if spelling[start:] in self._pages:
                    return spelling[start:]
        return None

    def _segments(self, url: str) -> tuple[str, ...]:
        folder, path = self._site.folder_of(url), urls.path_of(url)
        prefix = urls.path_of(folder.base) if folder else self._site.section or "/"
        return segments_of(unquote(path.removeprefix(prefix)))

    def _batches(self) -> Iterator[list[str]]:
        batch, total = list[str](), 0
        for path in self._paths:
            try:
                size = os.stat(path).st_size
            except OSError:
                continue  # git still lists it, but it was deleted
            if size > limits.PAGE_BYTES:
                self.too_large += 1
            elif os.path.isfile(path):
                batch.append(path)
                total += size
            if total > _BYTES_A_CALL:
                yield batch
                batch, total = [], 0
        yield batch

    @cached_property
    def _pages(self) -> dict[tuple[str, ...], str]:
        searched = sorted(node.url for node in self._graph.nodes if node.searched)
        return {self._segments(url): url for url in reversed(searched)}

    @cached_property
    def _locales(self) -> set[str]:
        tops = {page[0] for page in self._pages if len(page) > 1}
        return {top for top in tops if is_front_page(f"/{top}/")}

    @cached_property
    def _translations(self) -> dict[tuple[str, ...], list[tuple[str, ...]]]:
        """The pages under a locale, by that and by their path with or without its first folder."""
        found = defaultdict(list)
        for page in (page for page in self._pages if len(page) > 1 and page[0] in self._locales):
            for key in {page, (page[0], *page[2:])} - {page[:1]}:
                found[key].append(page)
        return found

    @cached_property
    def _files_by_page(self) -> dict[tuple[str, ...] | None, list[str]]:
        files = defaultdict(list)
        for path in filter(names_a_source, self._paths):
            files[self.page_made_by(path)].append(path)
        return files

    @cached_property
    def _repositories(self) -> set[Repository]:
        found = map(self._site.repositories.of, self.folders if self._files_by_page else ())
        return set(filter(None, found))

    @cached_property
    def _known_paths(self) -> set[str]:
        return set(self._paths)

    @cached_property
    def _paths(self) -> list[str]:
        """Relative to the current folder. What is being audited is nobody's source."""
        built = tuple(os.path.realpath(f.tree.root) + os.sep for f in self._site.folders.values())
        paths = set()
        for folder in self.folders:
            names = self._site.repositories.files_to_read(folder)
            tree = FileTree(folder)
            found = (
                map(tree.path_of, tree.files()) if names is None else (folder / n for n in names)
            )
            inside = os.path.realpath(folder) + os.sep
            output = tuple(root for root in built if not inside.startswith(root))
            for real in map(os.path.realpath, found):
                is_text = not looks_like_download(
                    f"{urls.FOLDER_ORIGIN}/{real[-7:]}"
                ) or real.endswith(".svg")
                is_source = real.startswith(inside) and not real.startswith(output)
                if is_text and is_source and f"{os.sep}.git{os.sep}" not in real:
                    paths.add(relative(real))
        return sorted(paths)


def _removed_by_name(repository: Repository) -> dict[tuple[str, ...], list[str]]:
    found = defaultdict(list)
    for path in filter(names_a_source, repository.history.removed_files()):
        found[segments_of(path)[-1:]].append(path)
    return found
