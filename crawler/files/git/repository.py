"""What git knows of the checkouts that an audit touches. Each fact is asked for once."""

import contextlib
import os
from datetime import UTC, date, datetime
from functools import cache, cached_property
from pathlib import Path

from crawler.files.git.history import History
from crawler.files.git.remotes import Publication, publication_of
from crawler.system import git

_SYMLINK_MODE = "120000"

_REFS = ("refs/heads", "refs/remotes/origin", "refs/tags")


class Repository:
    """One checkout."""

    def __init__(self, root: Path, *, tracked_only: bool = False) -> None:
        self.root = root
        self._ignored: dict[Path, bool] = {}
        self.original: Repository | None = None  # if this is a revision's copy, with no branches
        self.refusal = ""  # why git will not read it
        self._files: list[str] = []  # tracked or not, but not ignored
        self.sparse: list[str] = []  # those that a sparse checkout leaves out
        others = () if tracked_only else ("--others", "--exclude-standard")
        try:
            tagged = git.fields(root, "ls-files", "-z", "-t", "--cached", *others)
            self._files = sorted({row[2:] for row in tagged})
            self.sparse = [row[2:] for row in tagged if row[0] == "S"]
        except git.GitError as error:
            self.refusal = str(error)

    def name_of(self, path: Path | str) -> str:
        """git's name for a path in the checkout. That of the root is empty."""
        return "/".join(Path(os.path.realpath(path)).relative_to(self.root).parts)

    def files_in(self, folder: Path) -> list[str] | None:
        """The paths from `folder` that git does not ignore, or None if it will not say."""
        prefix = f"{self.name_of(folder)}/".lstrip("/")
        names = [name.removeprefix(prefix) for name in self._files if name.startswith(prefix)]
        return None if self.refusal else names

    @cached_property
    def plain_symlinks(self) -> set[str]:
        """The symlinks that were checked out as files that hold a path, as is usual on Windows."""
        if git.text(self.root, "config", "--type=bool", "core.symlinks") != "false":
            return set()
        rows = git.fields(self.root, "ls-files", "-z", "--stage") if not self.refusal else []
        return {row.partition("\t")[2] for row in rows if row.startswith(_SYMLINK_MODE)}

    @cached_property
    def history(self) -> History:
        return History(self.root, self._files)

    @cached_property
    def publication(self) -> Publication:
        return publication_of(self.root)

    def first_written(self, name: str, text: str) -> date | None:
        """The day on which a text came into a file. None if the history does not reach so far."""
        search = ("--follow", "--no-textconv", "--no-patch", "--format=%at %P", f"-S{text}")
        with contextlib.suppress(git.GitError, ValueError, OverflowError):
            *_, oldest = git.run(
                self.root, "--literal-pathspecs", "log", *search, "--", name
            ).splitlines()
            moment, *parents = oldest.split()
            if parents or b"true" not in git.run(self.root, "rev-parse", "--is-shallow-repository"):
                return datetime.fromtimestamp(int(moment), UTC).date()
        return None

    def branch_has(self, branch: str, name: str) -> bool:
        """Whether a branch or a tag that this clone knows has a file."""
        if self.original:
            return self.original.branch_has(branch, name)
        refs = self._branches & {f"{place}/{branch}" for place in _REFS}
        return any(git.text(self.root, "cat-file", "-t", f"{ref}:{name}") for ref in refs)

    @cached_property
    def _branches(self) -> set[str]:
        return set(git.text(self.root, "for-each-ref", "--format=%(refname)", *_REFS).split())

    def ignores(self, path: Path) -> bool:
        if path not in self._ignored:
            self._ignored[path] = self._check_ignore(path)
        return self._ignored[path]

    def _check_ignore(self, path: Path) -> bool:
        with contextlib.suppress(git.GitError):
            if name := os.fsencode(self.name_of(path)):
                return bool(git.run(self.root, "check-ignore", "-z", "--stdin", given=b"./" + name))
        return False


class Repositories:
    """An audit may name folders in several, or in none."""

    def __init__(self, *, tracked_only: bool = False) -> None:
        self._tracked_only = tracked_only
        self._root_of = cache(git.root_of)  # a template's dead link asks for each of its pages
        self._by_root: dict[Path, Repository] = {}

    def of(self, path: Path | str) -> Repository | None:
        is_a_plain_file = os.path.isfile(path) and not os.path.islink(path)
        root = self._root_of(os.path.dirname(path) if is_a_plain_file else path)
        if root and root not in self._by_root:
            self._by_root[root] = Repository(root, tracked_only=self._tracked_only)
        return self._by_root[root] if root else None

    def ignores(self, path: Path) -> bool:
        repository = self.of(path)
        return repository is not None and repository.ignores(path)

    def files_to_read(self, folder: Path) -> list[str] | None:
        """None for all that it holds: whoever names an ignored folder wants its files."""
        repository = self.of(folder)
        return repository.files_in(folder) if repository and not self.ignores(folder) else None

    def notes(self) -> list[str]:
        return [
            f"git will not read {root}, so ignored files are not left out and --fix writes"
            f" nothing there: {repository.refusal}"
            for root, repository in sorted(self._by_root.items())
            if repository.refusal
        ]
