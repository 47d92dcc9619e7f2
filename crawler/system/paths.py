"""Paths as reports and patterns name them.

On Windows no relative path leads from one drive to another, and `os.path` raises an error where
it would need one. So nothing else calls its `relpath` or `commonpath`.
"""

import os
from collections.abc import Iterable
from pathlib import PurePath


def relative(path: PurePath | str, start: PurePath | str = os.curdir) -> str:
    """The way from `start` to `path`, or else the whole path, in the system's own spelling."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return os.path.abspath(path)


def name(path: PurePath | str, start: PurePath | str = os.curdir) -> str:
    """The same with forward slashes, as git, globs and links have them on every system."""
    return relative(path, start).replace(os.sep, "/")


def common_folder(folders: Iterable[PurePath | str]) -> str | None:
    """The deepest folder that holds them all. None if they are on several drives."""
    try:
        return os.path.commonpath(list(folders))
    except ValueError:
        return None
