"""What git knows about a folder. Without git, or outside a repository, the answers are empty."""

import os
import subprocess
from pathlib import Path

_SECONDS = 20
_COMMITS_SEARCHED = 2000


def root_of(path: Path) -> Path | None:
    """The top folder of the repository that holds `path`."""
    real = path.resolve()
    return next((f for f in (real, *real.parents) if os.path.lexists(f / ".git")), None)


def is_ignored(path: Path) -> bool:
    """Whether a repository holds `path` and ignores it."""
    root, real = root_of(path), path.resolve()
    if root in (None, real):
        return False
    name = f"./{real.relative_to(root).as_posix()}"
    return bool(_git(root, "check-ignore", "-z", "--stdin", given=os.fsencode(name)))


def kept_files(folder: Path) -> list[str] | None:
    """The paths under `folder` that git does not ignore, or None if it cannot say."""
    if root_of(folder) is None:
        return None
    return _git(folder, "ls-files", "-z", "--cached", "--others", "--exclude-standard")


def kept_files_unless_ignored(folder: Path) -> list[str] | None:
    """None for a folder that is ignored itself: whoever names one wants all of its files."""
    return None if is_ignored(folder) else kept_files(folder)


def renames(root: Path) -> dict[str, str]:
    """For each path that a renamed file once had, its latest one."""
    only_renames = ("-z", "--name-status", "--find-renames", "--diff-filter=R", "--no-ext-diff")
    newest_first = [
        *(_git(root, "diff-index", *only_renames, "HEAD", "--") or ()),
        *(_git(root, "log", *only_renames, "--format=", f"HEAD~{_COMMITS_SEARCHED}..", "--")
          or _git(root, "log", *only_renames, "--format=", "--")
          or ()),
    ]  # fmt: skip
    latest: dict[str, str] = {}
    for old, new in zip(newest_first[1::3], newest_first[2::3], strict=False):
        latest.setdefault(old, latest.get(new, new))
    return latest


def _git(folder: Path, *arguments: str, given: bytes = b"") -> list[str] | None:
    """The NUL-separated fields that git prints. Only our own words are its arguments."""
    # A repository's own settings must not start a program, and a hook's must not redirect us.
    command = ["git", "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"]
    command += ["--no-optional-locks", *arguments]
    env = {k: v for k, v in os.environ.items() if k not in ("GIT_DIR", "GIT_WORK_TREE")}
    try:
        done = subprocess.run(
            command, cwd=folder, env=env, input=given, capture_output=True, timeout=_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    if done.returncode:
        return None
    return [os.fsdecode(field) for field in done.stdout.split(b"\0") if field]
