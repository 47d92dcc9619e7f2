"""A settings file that was found, and not named. It came with the checkout, so from anybody."""

import contextlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from crawler.config.options import dashed
from crawler.errors import UsageError
from crawler.system import git

_WEAKEN_A_GUARD = ("proxy", "ca_file", "insecure", "allow_private", "archive")
_STEER_A_SECRET = ("target", "scope", "login_page", "safe_param")
_START_OF_A_REPORT = (
    rb'\Z|\{\s*"version": \d+,\s*"complete"|\xef\xbb\xbfverdict,reason,|# Link audit of '
    rb"|[^\n]* links? in [\d.]+ s|.*<title>[^<]*Link audit"
    rb'|.*(?:<testsuites name=|"driver": \{\s*"name": )"crawler"'
)


class Found(NamedTuple):
    file: str = ""
    names: frozenset[str] = frozenset()  # of the settings that are in force from there

    def without(self, *names: str) -> Self:
        return self._replace(names=self.names.difference(names))

    def check_for_a_secret(self, names: Iterable[str] = _STEER_A_SECRET) -> None:
        for name in filter(self.names.__contains__, names):
            raise _refusal(self.file, f"set {dashed(name)!r} while there is a secret for the site")


def check_place(file: Path) -> None:
    if not git.is_in_checkout(file, _boundary_of(file)):
        raise _refusal(file, "be a symlink to somewhere else")


def vetted(
    file: Path, settings: Mapping[str, Any], paths: Iterable[tuple[str, Path | str]]
) -> Found:
    for name in filter(settings.get, _WEAKEN_A_GUARD):
        raise _refusal(file, f"set {dashed(name)!r}")
    boundary = _boundary_of(file)
    for name, path in paths:
        if not git.is_in_checkout(path, boundary):
            raise _refusal(file, f"set {dashed(name)!r} to a path outside the files of {boundary}")
    for path in settings.get("output", ()):
        if path.is_file() and not _is_a_report(path):
            raise _refusal(file, f"set 'output' to {path}, which is there and is not a report")
    return Found(str(file), frozenset(filter(settings.get, settings)))


def _is_a_report(path: Path) -> bool:
    with contextlib.suppress(OSError), path.open("rb") as file:
        return re.match(_START_OF_A_REPORT, file.read(2000), re.DOTALL) is not None
    return False


def _boundary_of(file: Path) -> Path:
    return git.root_of(file.parent) or file.parent.resolve()


def _refusal(file: Path | str, deed: str) -> UsageError:
    return UsageError(
        f"{file} was found and not named, so it may not {deed};"
        f" if you trust it, pass --config {file}"
    )
