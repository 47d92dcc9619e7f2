"""Running git in a repository that may be a stranger's."""

import os
import subprocess
from pathlib import Path

from crawler.errors import UsageError

_SECONDS = 20


class GitError(Exception):
    """The message is git's own, on one line."""


def root_of(path: Path | str) -> Path | None:
    """The top folder of the repository that holds `path`."""
    real = Path(os.path.realpath(path))
    return next((f for f in (real, *real.parents) if os.path.lexists(f / ".git")), None)


def from_root(path: str) -> str:
    """A file's path from the top of its repository, as code scanning wants it."""
    whole = Path(os.path.abspath(path))
    roots = map(root_of, (Path.cwd(), whole.parent))
    root = next((root for root in roots if root and whole.is_relative_to(root)), os.curdir)
    return Path(os.path.relpath(whole, root)).as_posix()


def is_in_checkout(path: Path | str, root: Path) -> bool:
    """Whether `path` stays under `root`, symlinks and all, and out of git's own files."""
    real = Path(os.path.realpath(path))
    return real.is_relative_to(root) and ".git" not in map(str.lower, real.relative_to(root).parts)


def run(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    """What git prints. Exit status 1 is its way to say "none" or "they differ"."""
    # A repository's settings must start no program, and a partial clone must fetch nothing.
    command = ["git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"]
    command += ["--no-optional-locks", *arguments]
    env = os.environ | {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1"}
    for name in ("GIT_DIR", "GIT_WORK_TREE"):  # a hook sets these for its own repository
        env.pop(name, None)
    if not _is_index_of(env.get("GIT_INDEX_FILE", ""), root):
        env.pop("GIT_INDEX_FILE", None)
    try:
        done = subprocess.run(
            command, cwd=root, env=env, input=given, capture_output=True, timeout=_SECONDS
        )
    except OSError as error:
        raise GitError(f"git could not be run ({error.strerror}); install it") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"git took over {_SECONDS} s") from None
    if done.returncode not in (0, 1):
        raise GitError(" ".join(os.fsdecode(done.stderr).removeprefix("fatal: ").split()))
    return done.stdout


def text(root: Path, *arguments: str) -> str:
    """A short answer, which is empty if git has none or fails."""
    try:
        return os.fsdecode(run(root, *arguments)).strip()
    except GitError:
        return ""


def fields(root: Path, *arguments: str, given: bytes = b"") -> list[str]:
    """What a command with `-z` prints."""
    return os.fsdecode(run(root, *arguments, given=given)).split("\0")[:-1]


def read_blobs(root: Path, ids: list[str]) -> dict[str, bytes]:
    """Those that the repository has. A partial clone lacks most."""
    try:
        output = run(root, "cat-file", "--batch", given="\n".join([*ids, ""]).encode())
    except GitError:
        return {}
    found, start = {}, 0
    while (end := output.find(b"\n", start)) >= 0:
        name, *about = output[start:end].decode().split()  # its type and size, or "missing"
        start = end + 1
        if len(about) == 2:
            found[name] = output[start : start + int(about[1])]
            start += int(about[1]) + 1
    return found


def _is_index_of(index: str, root: Path) -> bool:
    """A hook is told of the index that is being committed, which no other checkout may touch."""
    return bool(index) and root_of(Path.cwd()) == root


def is_shallow(root: Path) -> bool:
    return text(root, "rev-parse", "--is-shallow-repository") == "true"


def refuse_tracked_symlink(path: Path, verb: str) -> None:
    """Whoever wrote a repository chose where its symlinks lead."""
    whole = path.absolute()
    for link in filter(os.path.islink, (whole, *whole.parents)):
        if (root := root_of(link.parent)) and _is_tracked(link, root):
            raise UsageError(
                f"cannot {verb} {path}: {link.name} is a symlink that git tracks;"
                " name the real path if you mean it"
            )


def _is_tracked(link: Path, root: Path) -> bool:
    name = (link.parent.resolve() / link.name).relative_to(root).as_posix()
    try:
        return bool(run(root, "ls-files", "--", f":(literal,icase){name}"))
    except GitError:
        return True  # for all we know
