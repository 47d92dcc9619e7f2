"""An earlier revision of a repository, beside the checkout and with no change to it."""

import contextlib
import os
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from pathlib import Path

from crawler.errors import UsageError
from crawler.files.git import renames
from crawler.system import git

_SHALLOW = "the clone is shallow, so run `git fetch --unshallow`, or set `fetch-depth: 0` on GitHub"


class Revision:
    """A commit that the user has named."""

    def __init__(self, root: Path, name: str) -> None:
        """The commit is where HEAD forked from `name`, since later ones are not this change's."""
        self._root = root
        asked = ("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}")
        try:
            commit = git.run(root, *asked).decode().strip()
        except git.GitError as error:
            raise UsageError(f"--since: {error}") from None
        if not commit:
            raise UsageError(f"--since: git knows no commit {name!r}{_how_to_get(name, root)}")
        fork = git.fork_point(root, commit)
        if not fork and git.is_shallow(root):
            raise UsageError(f"--since: git cannot tell where HEAD forked from {name}; {_SHALLOW}")
        self._commit = fork or commit

    @contextlib.contextmanager
    def checked_out(self, is_wanted: Callable[[str], bool]) -> Iterator[Path]:
        """A sparse checkout in a temporary folder, which borrows the repository's objects."""
        import tempfile  # most audits do without it

        objects = self._root / git.text(self._root, "rev-parse", "--git-path", "objects")
        hashing = "sha1" if len(self._commit) == 40 else "sha256"
        with tempfile.TemporaryDirectory(prefix="crawler-") as name:
            copy = Path(name).resolve()
            git.run(copy, "init", "--quiet", "--template=", f"--object-format={hashing}")
            (copy / ".git/objects/info/alternates").write_bytes(os.fsencode(objects))
            (copy / ".git/info").mkdir()
            (copy / ".git/info/attributes").write_text("* -filter")  # which would run programs
            try:
                git.run(copy, "read-tree", self._commit)
            except git.GitError:  # it lacks even the folders
                raise self._partial_clone() from None
            wanted = {p for p, (mode, _) in self._files.items() if mode[:2] != "10" or is_wanted(p)}
            left_out = _given(self._files.keys() - wanted)
            git.run(copy, "update-index", "--skip-worktree", "-z", "--stdin", given=left_out)
            git.run(copy, "checkout-index", "-z", "--stdin", given=_given(wanted))
            if not all(os.path.lexists(copy / path) for path in wanted):
                raise self._partial_clone()
            yield copy

    def _partial_clone(self) -> UsageError:
        fetch = f"git fetch --refetch --no-filter --no-tags origin {self._commit}"
        return UsageError(f"--since: the clone lacks that commit's files, so run `{fetch}`")

    def renames(self, present: Collection[str], is_wanted: Callable[[str], bool]) -> dict[str, str]:
        """Today's names of the wanted files that have another one since."""
        there = {name for name in present if os.path.lexists(self._root / name)}
        removed = {
            p: blob for p, (_, blob) in self._files.items() if p not in there and is_wanted(p)
        }
        new = filter(is_wanted, there - self._files.keys() if removed else ())
        added = {p: blob for p in new if (blob := renames.blob_id(self._root / p, self._commit))}
        found = renames.unchanged(removed, added)
        left = {path: blob for path, blob in removed.items() if path not in found}
        if left and added:
            found |= renames.in_working_tree(self._root, left, added)
        return found | renames.with_their_folders(found, removed, added)

    def has_as_it_is(self, path: str) -> bool:
        """Whether a file of the checkout had the same name and content then."""
        file = Path(path).parent.resolve() / Path(path).name
        name = file.relative_to(self._root).as_posix() if file.is_relative_to(self._root) else ""
        return name in self._files and self._files[name][1] == renames.blob_id(file, self._commit)

    @cached_property
    def _files(self) -> dict[str, tuple[str, str]]:
        """The mode and the content's id of each."""
        rows = (
            row.partition("\t") for row in git.fields(self._root, "ls-tree", "-rz", self._commit)
        )
        return {path: (about[:6], about.split()[2]) for about, _, path in rows}


def _how_to_get(name: str, root: Path) -> str:
    """Advice for a name that git does not know, which may be a branch that was not fetched."""
    remote, _, branch = name.partition("/")
    is_shallow = git.is_shallow(root)
    if branch and remote in git.text(root, "remote").split():
        fetch = "git fetch --unshallow" if is_shallow else "git fetch"
        return f"; if the clone lacks it, run `{fetch} {remote} {branch}:refs/remotes/{name}`"
    return f"; {_SHALLOW}" if is_shallow else ""


def _given(names: Collection[str]) -> bytes:
    return b"".join(os.fsencode(name) + b"\0" for name in names)
