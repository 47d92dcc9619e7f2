"""The GitHub Action's main step. Its inputs come through the environment, and stay text."""

import os
import shlex
import sys
from pathlib import Path

from crawler import cli
from crawler.config.settings import load_config
from crawler.errors import UsageError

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
        sys.argv[1:] = ["audit", *options, "--", *_targets(options)]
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
    names_settings = any(option.partition("=")[0] == "--config" for option in options)
    return [] if names_settings or load_config().target else ["."]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
