"""A repository's files, as generators look at them. Paths are from its root, with "/"."""

import contextlib
import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from crawler import limits
from crawler.errors import UsageError
from crawler.files.tree import FileTree, Parts
from crawler.system import git
from crawler.system.files import decoded, read_text
from crawler.system.patterns import glob_matcher

_holds_commands = re.compile(r"(?:\.sh|Makefile|[Jj]ustfile)$|^\.github/workflows/").search
_COPY = re.compile(r"\b(?:cp|ln|mv) .*")
_RECENT_COMMITS = ("HEAD", "HEAD~1", "HEAD~5", "HEAD~25")


class Project:
    """The files that generators may read and publish."""

    def __init__(self, tree: FileTree, files: Sequence[Parts], *, is_whole: bool) -> None:
        """Without `is_whole`, `files` are only those that the user named."""
        self.files = sorted(map("/".join, files))
        self._tree, self._is_whole = tree, is_whole
        self._ignore_rules: dict[str, Callable[[str], bool]] = {}  # by folder

    def __getstate__(self) -> dict[str, Any]:
        """A project travels to a parser process and back, which compiled rules cannot."""
        return {**vars(self), "_ignore_rules": {}}

    def with_neighbours(self) -> list[str]:
        """The files, and those in the folders above them, where settings may lie."""
        if self._is_whole:
            return self.files
        inner = set(map(_parts, set(map(folder_of, self.files))))
        folders = {parts[:depth] for parts in inner for depth in range(len(parts) + 1)}
        beside = (entry for folder in folders for entry in self._tree.listing(folder).values())
        return sorted({*self.files, *("/".join(entry.parts) for entry in beside)})

    def has(self, path: str) -> bool:
        return self._tree.find(_parts(path)) is not None

    def has_a_namesake(self, path: str) -> bool:
        """Whether any folder has a file of the same name."""
        return posixpath.basename(path) in self._names

    def is_folder(self, path: str) -> bool:
        entry = self._tree.find(_parts(path))
        return entry is not None and entry.is_folder

    def names_in(self, folder: str) -> list[str]:
        entry = self._tree.find(_parts(folder))
        return list(self._tree.listing(entry.parts)) if entry and entry.is_folder else []

    def under(self, folder: str) -> list[str]:
        """The files in a folder and below it, by their paths from there."""
        prefix, entry = f"{folder}/".lstrip("/"), self._tree.find(_parts(folder))
        if entry is None or not entry.is_folder:
            return []
        if self._is_whole and not self._tree.symlinks:
            found = self.files[bisect_left(self.files, prefix) :]
            found = found[: bisect_left(found, prefix + "\U0010ffff")]
            return [path[len(prefix) :] for path in found]
        return self._walk(entry.parts, {entry.parts})

    def real(self, path: str) -> str:
        """Its one name, if it lies behind a symlink."""
        entry = self._tree.find(_parts(path)) if self._tree.symlinks else None
        return "/".join(entry.parts) if entry else path

    def by_symlinks(self) -> dict[str, str]:
        """The further names that symlinks give to files, each with the real one."""
        names = self.under("") if self._is_whole and self._tree.symlinks else ()
        return {name: real for name in names if (real := self.real(name)) != name}

    def can_read(self, path: str) -> bool:
        """Not if it is missing, too large, or behind a symlink that leaves the repository."""
        file = self._tree.file_to_read(*_parts(path))
        if _parts(path) in self._tree.absent:
            content = self._tree.stored(_parts(path))
            return content is not None and len(content) < limits.SETTINGS_BYTES
        return (
            file is not None
            and os.access(file, os.R_OK)
            and file.stat().st_size < limits.SETTINGS_BYTES
        )

    def text(self, path: str) -> str:
        """Empty if it cannot be read."""
        if self.has(path) and _parts(path) in self._tree.absent:
            content = self._tree.stored(_parts(path)) or b""
            return decoded(content) if len(content) < limits.SETTINGS_BYTES else ""
        with contextlib.suppress(OSError, UsageError):
            if self.can_read(path):
                return read_text(Path(self._tree.path_of(_parts(self.real(path)))))
        return ""

    def is_made_later(self, path: str) -> bool:
        """Whether git ignores it, as it does what a build writes, or it is in a submodule."""
        if path.startswith(self._submodules):
            return True
        names = path.removesuffix(".html").split("/")  # many ignore all HTML
        return any(
            self._is_ignored("/".join(names[:depth]), "/".join(names[depth:]))
            for depth in range(len(names))
        )

    @cached_property
    def copied_paths(self) -> set[str]:
        """Those that the project's shell commands copy from or to, perhaps for its build."""
        scripts = map(self.text, filter(_holds_commands, self.files))
        commands = (command for script in scripts for command in _COPY.findall(script))
        return {join(word.strip("\"'")) for command in commands for word in command.split()[1:]}

    def just_removed(self) -> list[str]:
        """The files that the last commit or the working tree has taken away."""
        before = set[str]()
        for commit in ("HEAD", "HEAD^") if self._is_whole else ():
            with contextlib.suppress(git.GitError):
                before.update(git.fields(self._tree.root, "ls-tree", "-rz", "--name-only", commit))
        return sorted(before.difference(self.files))

    def recent_lines(self, folder: str, pattern: str) -> str:
        """Those under a folder that match an extended regex, in a sample of recent commits."""
        return "".join(self.lines(folder, pattern, commit) for commit in _RECENT_COMMITS)

    def lines(self, folder: str, pattern: str, *commits: str) -> str:
        """The same in these commits, or with none, in the working tree."""
        options = ("-hIE", "--no-textconv", "--no-color", "-e", pattern, *commits)
        with contextlib.suppress(git.GitError):
            if self._is_whole:
                found = git.run(self._tree.root, "grep", *options, "--", folder or ".")
                return found.decode(errors="replace")
        return ""

    def _is_ignored(self, folder: str, path: str) -> bool:
        """By the .gitignore file of one folder."""
        if folder not in self._ignore_rules:
            globs = self.text(join(folder, ".gitignore")).splitlines()
            self._ignore_rules[folder] = glob_matcher(globs)
        return self._ignore_rules[folder](path)

    def _walk(self, folder: Parts, entered: set[Parts]) -> list[str]:
        found = []
        for name, (parts, is_folder) in self._tree.listing(folder).items():
            if self._is_whole and not self._is_listed("/".join(parts)):
                continue
            if not is_folder:
                found.append(name)
            elif parts not in entered and name not in (".git", "node_modules"):
                found += (f"{name}/{path}" for path in self._walk(parts, entered | {parts}))
        return found

    def _is_listed(self, path: str) -> bool:
        """Files are listed by their real names, so a folder that holds only symlinks is not."""
        return path in self._above_symlinks or any(
            "".join(self.files[(at := bisect_left(self.files, start)) : at + 1]).startswith(start)
            for start in (path, f"{path}/")
        )

    @cached_property
    def _names(self) -> set[str]:
        return set(map(posixpath.basename, self.files))

    @cached_property
    def _above_symlinks(self) -> set[str]:
        return {folder for link in self._tree.symlinks for folder in folders_above("/".join(link))}

    @cached_property
    def _submodules(self) -> tuple[str, ...]:
        return tuple(f"{p}/" for p in re.findall(r"path\s*=\s*(\S+)", self.text(".gitmodules")))


def join(*paths: str) -> str:
    """A path in the project. One that leaves it begins with ".."."""
    path = posixpath.normpath("/".join(filter(None, paths)).lstrip("/") or ".")
    return "" if path == "." else path


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def folders_above(path: str) -> Iterator[str]:
    """From its own up to the root, which is empty."""
    while path:
        yield (path := folder_of(path))


def stem_of(path: str) -> str:
    """The whole path, without its extension."""
    return posixpath.splitext(path)[0]


def _parts(path: str) -> Parts:
    return tuple(filter(None, path.split("/")))
