"""A checkout's files as git will publish them, which are not just those on the disk."""

import contextlib
import os
import posixpath
import unicodedata
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from crawler.files.git.repository import Repository
from crawler.files.tree import FileTree, Parts, TreeEntry, utf8_name
from crawler.system import git

_HOPS = 8  # from one symlink to the next


class PublishedTree(FileTree):
    """It lacks what git ignores, and has what a sparse checkout leaves out."""

    def __init__(self, root: Path, repository: Repository) -> None:
        super().__init__(root, repository.root)
        self._repository = repository
        self._published: dict[Parts, dict[str, TreeEntry]] = {}
        self._names_on_disk: dict[Parts, str] = {}  # of those that git spells otherwise
        self._git_prefix = f"{repository.name_of(root)}/".lstrip("/")

    def listing(self, folder: Parts) -> dict[str, TreeEntry]:
        if folder not in self._published:
            self._published[folder] = self._as_published(folder)
        return self._published[folder]

    def path_of(self, parts: Parts) -> str:
        if respelt := self._names_on_disk:
            parts = tuple(respelt.get(parts[:end], name) for end, name in enumerate(parts, 1))
        return super().path_of(parts)

    def withholds(self, parts: Parts) -> bool:
        is_missing = self.find(parts) is None and parts not in self.dead_symlinks
        return is_missing and self._on_disk.find(parts) is not None

    def is_in_an_empty_submodule(self, parts: Parts) -> bool:
        """git lists a submodule as it does a file, and the disk has a folder there."""
        above = (self.find(parts[:end]) for end in range(1, len(parts)))
        folders = [entry.parts for entry in above if entry and entry.is_folder]
        return any("/".join(f) not in self._names_in and not self.listing(f) for f in folders)

    def leads_into_a_build(self, parts: Parts) -> bool:
        for symlink in (parts[:end] for end in range(1, len(parts) + 1)):
            if written := self.dead_symlinks.get(symlink):
                target = Path(os.path.realpath(self.root.joinpath(*symlink[:-1], written)))
                is_inside = target.is_relative_to(self._repository.root)
                return is_inside and self._repository.ignores(target)
        return False

    def stored(self, parts: Parts) -> bytes | None:
        with contextlib.suppress(git.GitError):  # a partial clone has not fetched it
            name = self._git_prefix + "/".join(parts)
            return git.run(self._repository.root, "cat-file", "blob", f":0:{name}")
        return None

    def _as_published(self, folder: Parts) -> dict[str, TreeEntry]:
        names = self._names_in.get("/".join(folder))
        if names is None:  # it is a submodule, or a symlink leads there
            return super().listing(folder)
        on_disk = {} if folder in self.absent else super().listing(folder)
        listing = {name: entry for name, entry in on_disk.items() if name in names}
        # On Windows and macOS, git takes names that differ in case or in their accents for one.
        others = {_folded(name): name for name in on_disk.keys() - listing.keys()}
        for name in sorted(names.keys() - listing.keys()):
            parts = (*folder, name)
            other = others.get(_folded(name))
            if other and (*folder, other) not in self.symlinks:
                self._names_on_disk[parts] = other
                listing[name] = TreeEntry(parts, on_disk[other].is_folder)
            elif "/".join(parts) in self._sparse:
                listing[name] = TreeEntry(parts, is_folder=names[name])
                self.absent.add(parts)
            elif (target := self._target_of(parts)) in self._sparse:
                listing[name] = TreeEntry(tuple(target.split("/")), target in self._names_in)
                self.absent.add(listing[name].parts)
        for name in [name for name in listing if (*folder, name) in self._plain_symlinks]:
            self._follow(listing, (*folder, name))
        return listing

    def _follow(self, listing: dict[str, TreeEntry], symlink: Parts) -> None:
        """Let a file that stands for a symlink lead where that would."""
        self.symlinks.add(symlink)
        target = symlink
        for _ in range(_HOPS):
            if target in self._plain_symlinks:
                path = posixpath.join(*target[:-1], self._plain_symlinks[target])
                target = tuple(posixpath.normpath(path).split("/"))
        is_folder = self._names_in.get("/".join(target[:-1]), {}).get(target[-1])
        if target[0] in ("..", ""):
            self.exits.add(symlink)
        elif is_folder is None or target in self._plain_symlinks:
            self.dead_symlinks[symlink] = self._plain_symlinks[symlink]
            del listing[symlink[-1]]
        else:
            listing[symlink[-1]] = TreeEntry(target, is_folder)

    @cached_property
    def _plain_symlinks(self) -> dict[Parts, str]:
        """Each with the path that it holds."""
        found = {}
        for name in self._repository.plain_symlinks:
            file = self._repository.root / name
            if name.startswith(self._git_prefix) and file.is_file() and not file.is_symlink():
                parts = utf8_name(name.removeprefix(self._git_prefix)).split("/")
                found[tuple(parts)] = file.read_bytes().decode(errors="surrogateescape")
        return found

    def _target_of(self, parts: Parts) -> str:
        """The path in the tree to which a symlink leads, even if that is not on the disk."""
        real, root = Path(os.path.realpath(self.path_of(parts))), self.root.resolve()
        return utf8_name(real.relative_to(root).as_posix()) if real.is_relative_to(root) else ""

    @cached_property
    def _names_in(self) -> dict[str, dict[str, bool]]:
        """By folder, each name with whether it is a folder."""
        found: defaultdict[str, dict[str, bool]] = defaultdict(dict)
        for name in self._repository.files_in(self.root) or ():
            path, is_folder = utf8_name(name).removesuffix("/"), False
            while path:
                path, _, last = path.rpartition("/")
                if last in found[path]:
                    break
                found[path][last], is_folder = is_folder, True
        return {"": {}, **found}

    @cached_property
    def _sparse(self) -> set[str]:
        """The files that are not checked out, and the folders above them."""
        paths = set[str]()
        for name in self._repository.sparse:
            path = utf8_name(name).removeprefix(self._git_prefix)
            while path and path not in paths and name.startswith(self._git_prefix):
                paths.add(path)
                path = path.rpartition("/")[0]
        return paths

    @cached_property
    def _on_disk(self) -> FileTree:
        return FileTree(self.root, self._repository.root)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
