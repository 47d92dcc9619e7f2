"""Running git in a repository that may be a stranger's."""

import os
import re
import subprocess
from pathlib import Path

from crawler.errors import UsageError
from crawler.system import paths

_SECONDS = 20
_OF_THE_CURRENT_REPOSITORY = {"GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR"}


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
    return paths.name(whole, root)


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
    # These speak of the repository that we were started in, and no other checkout may touch it.
    if env.keys() & _OF_THE_CURRENT_REPOSITORY and root_of(Path.cwd()) != root:
        env = {name: env[name] for name in env.keys() - _OF_THE_CURRENT_REPOSITORY}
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


def parents_of_head(root: Path) -> list[str]:
    """As the commit records them, even if a shallow clone has cut them off."""
    header = text(root, "cat-file", "commit", "HEAD").partition("\n\n")[0]
    return re.findall(r"(?m)^parent (\w+)$", header)


def fork_point(root: Path, commit: str) -> str:
    """The last commit that HEAD shares with this one. It is empty if the clone cannot tell."""
    return commit if commit in parents_of_head(root) else text(root, "merge-base", commit, "HEAD")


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
