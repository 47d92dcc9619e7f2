"""A built folder that answers URLs as a static web server would."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

from crawler import limits, urls
from crawler.jobs import Fault, Job, Media, Observation, Response, too_large
from crawler.rules.scope import path_under

_INDEXES = ("index.html", "index.htm")
_TYPES = {
    ".html": (Media.HTML, "text/html"),
    ".htm": (Media.HTML, "text/html"),
    ".xhtml": (Media.HTML, "application/xhtml+xml"),
    ".css": (Media.CSS, "text/css"),
}
_NOT_FOUND = Response(Observation(404))
_UNESCAPED = "/!$&'()*+,;=:@[]|"  # what a browser leaves alone in a path

_Parts = tuple[str, ...]


class FolderFetcher:
    """Names are looked up in listings, so case matters on every OS and nothing climbs out."""

    def __init__(self, root: Path, base: str, clean_urls: bool) -> None:
        self.base = base
        self.unreadable: list[str] = []  # folders
        self._root = str(root)
        self._clean_urls = clean_urls
        self._listings: dict[_Parts, dict[str, bool]] = {}

    async def fetch(self, job: Job, headers: Mapping[str, str]) -> Response:
        parts = self._find(job.url)
        if parts is None:
            return _NOT_FOUND
        # Every spelling of a file leads to one URL, so that the file is read once.
        if (url := self.url_of(parts)) != job.url:
            return Response(Observation(302, location=url, alias=True))
        media, content_type = _type_of(parts[-1])
        if not job.need.reads(media):
            return Response(Observation(200, media))
        path = os.path.join(self._root, *parts)
        try:
            if os.stat(path).st_size > limits.PAGE_BYTES:
                return Response(too_large(limits.PAGE_BYTES))
        except OSError:
            return Response(Observation(fault=Fault.UNREADABLE_FILE))
        return Response(Observation(200, media), path, content_type)

    def pages(self, folder: _Parts = (), above: frozenset[str] = frozenset()) -> Iterator[str]:
        """The URL of every HTML file, linked or not."""
        real = os.path.realpath(os.path.join(self._root, *folder))
        if real in above:  # a symlink to a folder that holds it
            return
        for name, is_folder in sorted(self._listing(folder).items()):
            if is_folder:
                yield from self.pages((*folder, name), above | {real})
            elif _type_of(name)[0] is Media.HTML:
                yield self.url_of((*folder, name))

    def url_of(self, parts: _Parts) -> str:
        if parts[-1] in _INDEXES and parts[-1] == self._index(parts[:-1]):
            parts = (*parts[:-1], "")
        return self.base + quote("/".join(parts), _UNESCAPED, errors="surrogateescape")

    def file_of(self, url: str) -> str | None:
        """The path of a URL's file, for an editor to open."""
        parts = self._find(url)
        if parts is None:
            return None
        path = os.path.normpath(os.path.join(self._root, *parts))
        return os.fsencode(path).decode(errors="replace")

    def _find(self, url: str) -> _Parts | None:
        if path_under(self.base, url) is None:
            return None
        path = urls.path_of(url)[len(urls.path_of(self.base)) :]
        *folders, name = (unquote(part, errors="surrogateescape") for part in path.split("/"))
        parts: _Parts = ()
        for folder in filter(None, folders):
            if not self._listing(parts).get(folder):
                return None
            parts = (*parts, folder)
        listing = self._listing(parts)
        if listing.get(name) is False:
            return (*parts, name)
        if name and self._clean_urls and listing.get(f"{name}.html") is False:
            return (*parts, f"{name}.html")
        if name:
            if name not in listing:
                return None
            parts = (*parts, name)
        index = self._index(parts)
        return (*parts, index) if index else None

    def _index(self, folder: _Parts) -> str | None:
        return next((name for name in _INDEXES if self._listing(folder).get(name) is False), None)

    def _listing(self, folder: _Parts) -> dict[str, bool]:
        """Whether each name in a folder is itself a folder. Dead symlinks are left out."""
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            path = os.path.join(self._root, *folder)
            try:
                with os.scandir(path) as entries:
                    for entry in entries:
                        alive = not entry.is_symlink() or os.path.exists(entry)
                        if alive and (entry.is_dir() or entry.is_file()):
                            listing[entry.name] = entry.is_dir()
            except OSError:
                self.unreadable.append(path)
        return self._listings[folder]


def _type_of(name: str) -> tuple[Media, str]:
    return _TYPES.get(name[name.rfind(".") :].lower(), (Media.OTHER, ""))
