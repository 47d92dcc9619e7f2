"""Between the URLs of an audit and the files that git knows."""

import os
import posixpath
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from crawler import urls
from crawler.files.folder import Folder
from crawler.files.git.repository import Repository
from crawler.files.site import FileSite
from crawler.files.written import names_a_source, plain, split_written
from crawler.fix.moves import Moves, resolved
from crawler.fix.origins import Written
from crawler.fix.sources import SourceFiles
from crawler.rules.kinds import looks_like_download
from crawler.rules.media import SOURCE_EXTENSIONS
from crawler.system import paths

_INDEXES = ("", "/index", "/_index")


class File(NamedTuple):
    """A file, by its name in its repository."""

    repository: Repository
    name: str  # git's


class Checkout:
    """Asks git about the files behind URLs."""

    def __init__(self, site: FileSite, sources: SourceFiles) -> None:
        self.copied_from: dict[str, Path] = {}  # the sources of a build's pictures and the like
        self._site, self._sources = site, sources
        self._moves = cache(lambda repository: Moves(repository.history))
        self._at = cache(self._file_at)

    def file_of(self, url: str) -> File | None:
        """The file in which a page is written: its own, or the source that it is built from."""
        folder = self._kept_folder(url)
        parts = folder.file_of(url) if folder else None
        path = folder.tree.path_of(parts) if folder and parts else self._sources.file_that_made(url)
        return self._at(path) if path else None

    def page_of(self, file: File, beside: str) -> str | None:
        """The URL of a file or folder, on the site of the page `beside`."""
        path, folder = file.repository.root / file.name, self._kept_folder(beside)
        root = folder.tree.root.resolve() if folder else None
        if folder and root and path.is_relative_to(root):
            entry = folder.tree.find(path.relative_to(root).parts)
            url = folder.url_of(*entry) if entry else None
            return url if url and folder.find(url) else None
        if names_a_source(file.name) or not (built := self._site.folder_of(beside)):
            return self._sources.url_made_by(paths.relative(path))
        # A build copies any other file and drops its first folders: `static/a.png` is `/a.png`.
        parts = tuple(file.name.split("/"))
        entry = next(filter(None, (built.tree.find(parts[n:]) for n in range(len(parts)))), None)
        if entry:
            self.copied_from[built.url_of(*entry)] = path
        return built.url_of(*entry) if entry else None

    def is_in_git(self, written: Written) -> bool:
        return self._at(written.path) is not None

    def target_now(self, missing: str, written: Written, is_a_route: bool) -> str | None:
        """Today's URL of the file that a dead link led to when it last worked."""
        file = self._at(written.path)
        if file is None or (target := self._target(missing, written)) is None:
            return self._sources.page_renamed_from(missing)
        moves = self._moves(target.repository)
        path = plain(split_written(written.span.written).path)
        is_by_name = is_a_route and names_a_source(target.name) and not names_a_source(path)
        extension = os.path.splitext(target.name)[1] if is_by_name else ""
        name = moves.target_now(file.name, path, target.name, extension)
        if name is None and is_a_route:  # it leaves out the extension of its source
            stem = target.name.removesuffix(".html")
            endings = (index + end for index in _INDEXES for end in SOURCE_EXTENSIONS)
            names = (moves.target_now(file.name, path, stem + end, end) for end in endings)
            name = next(filter(None, names), None)
        return None if name is None else self.page_of(target._replace(name=name), missing)

    def never_had(self, missing: str, written: Written) -> bool:
        """Whether no page of this name ever existed, as far as there is a history to ask."""
        file = self._at(written.path)
        if file is None:
            return True
        history, target = file.repository.history, self._target(missing, written)
        if target and history.last_seen(target.name) is not None:
            return False
        return history.is_whole and not self._sources.removed_sources(missing, file.repository)

    def has_a_namesake(self, missing: str) -> bool:
        """Whether a source elsewhere has just the name of this one, and so may be what is meant."""
        file = self._named_by(missing) if names_a_source(urls.path_of(missing)) else None
        name = posixpath.basename(file.name) if file else ""
        is_common = name.lower().startswith(("readme.", "index."))
        return bool(file and not is_common and file.repository.history.has_a_file_named(name))

    def stood_side_by_side(self, missing: str, url: str) -> bool:
        """Whether both files once existed together, so that one is no typo for the other."""
        gone, other = self._named_by(missing), self.file_of(url)
        age = gone.repository.history.last_seen(gone.name) if gone else None
        return bool(other and age is not None and other.repository.history.existed(other.name, age))

    def _target(self, missing: str, written: Written) -> File | None:
        """The path that a link names, where it is one of the repository's."""
        file, path = self._at(written.path), plain(split_written(written.span.written).path)
        if written.is_in_the_page:
            return self._named_by(missing)
        is_copied = names_a_source(written.path) and looks_like_download(missing) and bool(path)
        is_a_file = (names_a_source(path) or is_copied) and path[0] != "/" and "://" not in path
        return file._replace(name=resolved(file.name, path)) if file and is_a_file else None

    def _named_by(self, url: str) -> File | None:
        url = self._site.scope.alias_of(url) or url  # a full link to the project's own site
        folder = self._kept_folder(url)
        root = self._at(str(folder.tree.root)) if folder else None
        if not (folder and root):
            return None
        path = unquote(urls.path_of(url)[len(urls.path_of(folder.base)) :])
        return root._replace(name=resolved(f"{root.name}/".lstrip("/"), path))

    def _kept_folder(self, url: str) -> Folder | None:
        folder = self._site.folder_of(url)
        return (
            None if folder is None or self._site.repositories.ignores(folder.tree.root) else folder
        )

    def _file_at(self, path: str) -> File | None:
        repository = self._site.repositories.of(path)
        return File(repository, repository.name_of(path)) if repository else None
