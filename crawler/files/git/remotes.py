"""Where a repository is published, as the address of a git remote says."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from crawler.rules.forges import Remote
from crawler.system import git

_ADDRESS = re.compile(
    r"(?:[a-z+]+://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/|(?:[^/@]*@)?(?P<scp_host>[\w.-]{2,}):/?)"
    r"(?P<owner>[^/].*)/(?P<name>[^/]+?)(?:\.git)?/*"
)


class Publication(NamedTuple):
    """A repository's remotes and default branch."""

    remotes: tuple[Remote, ...]  # `origin`, and what a fork calls `upstream`
    branches: tuple[str, ...]  # the names that its default branch may have


def publication_of(root: Path) -> Publication:
    addresses = (git.text(root, "remote", "get-url", name) for name in ("origin", "upstream"))
    remotes = tuple(filter(None, map(remote_at, addresses)))
    return Publication(remotes, _default_branch(root) if remotes else ())


def _default_branch(root: Path) -> tuple[str, ...]:
    head = git.text(root, "symbolic-ref", "--quiet", "--short", "refs/remotes/origin/HEAD")
    # A CI job's checkout does not record it. GitLab sets this variable, and so does our action.
    if name := head.removeprefix("origin/") or os.environ.get("CI_DEFAULT_BRANCH"):
        return (name,)
    usual = ("main", "master")
    refs = git.text(
        root, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/remotes"
    ).split()
    return tuple(n for n in usual if any(ref.endswith(f"/{n}") for ref in refs))[:1] or usual


def remote_at(address: str) -> Remote | None:
    """None for a path on this machine."""
    match = _ADDRESS.fullmatch(address.strip())
    if match is None:
        return None
    host = re.sub(r"^(?:www|ssh|altssh)\.", "", (match["host"] or match["scp_host"]).lower())
    return Remote(host, match["owner"], match["name"])
