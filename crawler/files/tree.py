"""The files under a folder, each with one name however many symlinks lead to it."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from crawler.system import git

Parts = tuple[str, ...]  # a path from the root, read as UTF-8 whatever the locale

_VERSION_CONTROL = {".git", ".hg", ".svn"}


class TreeEntry(NamedTuple):
    """A file or a folder, by the names on the way to it."""

    parts: Parts
    is_folder: bool


class FileTree:
    """Names are looked up in listings, so case matters on every system and nothing climbs out."""

    def __init__(self, root: Path, checkout: Path | None = None) -> None:
        """A symlink that leads out of `checkout` is taken for a file, which must not be read."""
        self.root, self._checkout = root, checkout
        self.exits: set[Parts] = set()  # such symlinks, as far as they have been listed
        self.absent: set[Parts] = set()  # what counts as there, though it is not on the disk
        self.unreadable: list[str] = []  # folders
        self.symlinks: set[Parts] = set()  # those that have been listed
        self.dead_symlinks: dict[Parts, str] = {}  # likewise, each with the path that it holds
        self._prefix = os.path.join(os.path.normpath(root), "").removeprefix(f".{os.sep}")
        self._listings: dict[Parts, dict[str, TreeEntry]] = {}
        self._names: dict[str, Parts] = {os.path.realpath(root): ()}  # by real path

    def find(self, parts: Parts) -> TreeEntry | None:
        entry: TreeEntry | None = TreeEntry((), is_folder=True)
        for name in parts:
            if entry and entry.parts in self.exits:
                break
            entry = self.listing(entry.parts).get(name) if entry and entry.is_folder else None
        return entry

    def file_to_read(self, *parts: str) -> Path | None:
        """None if there is no such file, or it is a symlink that leads out."""
        entry = self.find(parts)
        if entry is None or entry.is_folder or entry.parts in self.exits:
            return None
        return None if entry.parts in self.absent else Path(self.path_of(entry.parts))

    def stored(self, parts: Parts) -> bytes | None:
        """The content of an absent file, if it can be had."""
        return None

    def withholds(self, parts: Parts) -> bool:
        """Whether it is on the disk, and yet does not count as there."""
        return False

    def is_in_an_empty_submodule(self, parts: Parts) -> bool:
        return False

    def leads_into_a_build(self, parts: Parts) -> bool:
        """Whether it lies behind a symlink whose target only a build makes."""
        return False

    def files(self, folder: Parts = ()) -> list[Parts]:
        return list(dict.fromkeys(self._walk(folder, {folder})))

    def path_of(self, parts: Parts) -> str:
        name = os.sep.join(parts)
        name = name if name.isascii() else os.fsdecode(name.encode(errors="surrogateescape"))
        return self._prefix + name if name else os.path.normpath(self.root)

    def _walk(self, folder: Parts, entered: set[Parts]) -> Iterator[Parts]:
        for name, (parts, is_folder) in self.listing(folder).items():
            if not is_folder:
                yield parts
            elif parts not in entered and name not in _VERSION_CONTROL:
                entered.add(parts)
                yield from self._walk(parts, entered)

    def listing(self, folder: Parts) -> dict[str, TreeEntry]:
        """Dead symlinks are left out."""
        if folder not in self._listings:
            listing = self._listings[folder] = {}
            path = self.path_of(folder)
            try:
                with os.scandir(path) as entries:
                    found = sorted(entries, key=lambda entry: entry.name)
            except OSError:
                self.unreadable.append(path)
                return listing
            for entry in found:
                is_link = entry.is_symlink()
                if is_link and not os.path.exists(entry):
                    self.dead_symlinks[(*folder, utf8_name(entry.name))] = os.readlink(entry)
                elif entry.is_dir() or entry.is_file():
                    parts = (*folder, name := utf8_name(entry.name))
                    if is_link:
                        self.symlinks.add(parts)
                        if self._checkout and not git.is_in_checkout(entry.path, self._checkout):
                            self.exits.add(parts)
                            listing[name] = TreeEntry(parts, is_folder=False)
                            continue
                    if is_link or (entry.is_dir() and len(self._names) > 1):
                        parts = self._first_name(os.path.realpath(entry), parts)
                    listing[name] = TreeEntry(parts, entry.is_dir())
        return self._listings[folder]

    def _first_name(self, real: str, met_as: Parts) -> Parts:
        """Its own name if it lies under the root, or else the first under which it was met."""
        for known in map(str, (Path(real), *Path(real).parents)):
            if known in self._names:
                return (*self._names[known], *map(utf8_name, Path(real).relative_to(known).parts))
        return self._names.setdefault(real, met_as)


def utf8_name(name: str) -> str:
    return name if name.isascii() else os.fsencode(name).decode(errors="surrogateescape")
