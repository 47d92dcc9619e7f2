"""The GitHub Action's main step. Its inputs come through the environment, and stay text."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from crawler import cli
from crawler.config import Config
from crawler.config.settings import load_config
from crawler.errors import UsageError
from crawler.start.listed import names_a_list
from crawler.system import git

_REPORTS = ("links.md", "links.html", "links.json")


def main(home: Path) -> None:
    """`home` is a folder of the runner's, for the reports and the cache."""
    reports = [home / "reports" / name for name in _REPORTS]
    summary = reports[0]
    summary.parent.mkdir(parents=True, exist_ok=True)
    summary.unlink(missing_ok=True)  # an earlier step of this job may have left one
    options = ["--format=github", *(f"--output={report}" for report in reports)]
    if os.environ.get("INPUT_CACHE") == "true":
        options.append(f"--cache={home / 'links.db'}")
    try:
        options += shlex.split(os.environ.get("INPUT_ARGS", ""))
        targets = _targets(options)
        since = _since(targets or _settings(options).target)
        sys.argv[1:] = ["audit", *since, *options, "--", *targets]
    except (ValueError, UsageError) as error:
        print(f"crawler: bad inputs: {error}", file=sys.stderr)
        sys.exit(2)
    try:
        cli.main()
    finally:
        if summary.exists() and (page := os.environ.get("GITHUB_STEP_SUMMARY")):
            with open(page, "ab") as file:
                file.write(summary.read_bytes())


def _targets(options: list[str]) -> list[str]:
    lines = os.environ.get("INPUT_TARGET", "").splitlines()
    if given := [line.strip() for line in lines if line.strip()]:
        return given
    return [] if _settings(options).target else ["."]


def _settings(options: list[str]) -> Config:
    words = [word for option in options for word in option.split("=", option.startswith("--"))]
    named = [value for flag, value in pairwise(words) if flag == "--config"]
    return load_config(named[-1] if named else None)


def _since(targets: Sequence[str]) -> list[str]:
    """The option that compares a pull request of sources with its base, if this is one."""
    env, root = os.environ, git.root_of(Path.cwd())
    is_asked = env.get("INPUT_SINCE") == "true" and env.get("GITHUB_EVENT_NAME") == "pull_request"
    if not (is_asked and root and all(map(_is_tracked, targets))):
        return []
    # The checkout is usually a merge into the base as it is now, which the event may predate.
    parents = re.findall(r"(?m)^parent (\w+)$", git.text(root, "cat-file", "commit", "HEAD"))
    is_merge = len(parents) == 2 and git.text(root, "rev-parse", "HEAD") == env.get("GITHUB_SHA")
    base = parents[0] if is_merge else env.get("BASE_SHA", "")
    if not git.text(root, "cat-file", "-t", base):
        depth = ["--depth=1"] if git.is_shallow(root) else []
        fetch = ["git", "fetch", "--quiet", "--no-tags", "--no-filter", *depth, "origin", base]
        if subprocess.run(fetch, cwd=root).returncode:
            print("::warning::The base could not be fetched, so every broken link fails")
            return []
    return [f"--since={base}"]


def _is_tracked(target: str) -> bool:
    listing = ("--literal-pathspecs", "ls-files", "--", target)
    is_source = os.path.exists(target) and not names_a_list(os.path.basename(target))
    return is_source and bool(git.text(Path.cwd(), *listing))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
