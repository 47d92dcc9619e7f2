"""Finding a host's settings file, which lies in the built folder or in its project above."""

import os
from collections.abc import Iterator
from pathlib import Path

from crawler.system import git


def files_above(folder: Path, *names: str) -> Iterator[Path]:
    """Nearest first, and no higher than the repository or else the current folder."""
    real = folder.resolve()
    top = git.root_of(real) or (Path.cwd() if real.is_relative_to(Path.cwd()) else real.parent)
    for parent in (each for each in (real, *real.parents) if each.is_relative_to(top)):
        for file in (parent / name for name in names):
            if file.is_file() and git.is_in_checkout(file, top):
                yield Path(os.path.relpath(file))


def publishes(file: Path, folder: Path, *parts: object) -> bool:
    """Whether the path that a settings file gives is this folder."""
    return file.parent.joinpath(*map(str, parts)).resolve() == folder.resolve()
