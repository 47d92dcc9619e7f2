"""Running git in a repository that may be a stranger's."""

import os
import subprocess
from pathlib import Path

_SECONDS = 20


class GitError(Exception):
    """The message is git's own, on one line."""


def root_of(path: Path) -> Path | None:
    """The top folder of the repository that holds `path`."""
    real = Path(os.path.realpath(path))
    return next((f for f in (real, *real.parents) if os.path.lexists(f / ".git")), None)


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
