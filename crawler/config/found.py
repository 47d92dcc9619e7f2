"""A settings file that was found, and not named. It came with the checkout, so from anybody."""

import contextlib
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from crawler.config.options import dashed
from crawler.errors import UsageError
from crawler.system import git
from crawler.system.patterns import LinearPattern

URL_PATTERNS = ("exclude", "include", "forbid")
# A found file may set only the options that are named here, so a new option is refused until
# somebody has thought about what a stranger could do with it.
_ALLOWED = {
    # These name nothing that would be requested, read or written.
    *("all", "all_variants", "accept", "cache_age", "clean_urls", "concurrency", "contact"),
    *("cookie", "external", "fail_on", "format", "fragments", "github_token", "header", "host"),
    *("host_concurrency", "ignore", "ignore_param", "ignore_selector", "login", "max_depth"),
    *("max_pages", "pdf", "quiet", "rate", "render", "resume", "retries", "robots", "since"),
    *("sitemap", "timeout", "title", "tracked", "update_baseline", "user_agent", "verbose"),
    # These patterns are matched in linear time.
    *URL_PATTERNS,
    "skip",
    # These paths must lie in the checkout.
    *("baseline", "cache", "output", "source", "was"),
    # These URLs get no secret, and only a target opens the address guard: it is requested only by
    # a user who names nothing else to audit.
    *("base_url", "host_header", "login_page", "remap", "safe_param", "scope", "target"),
}
_STEER_A_SECRET = ("target", "scope", "login_page", "safe_param")
_START_OF_A_REPORT = (
    rb'\Z|\{\s*"version": \d+,\s*"complete"|\xef\xbb\xbfverdict,reason,|# Link audit of '
    rb"|[^\n]* links? in [\d.]+ s|.*<title>[^<]*Link audit"
    rb'|.*(?:<testsuites name=|"driver": \{\s*"name": )"crawler"'
)


class FoundSettings(NamedTuple):
    """Which file was found, and which settings came from it."""

    file: str = ""
    names: frozenset[str] = frozenset()  # of the settings that are in force from there

    def without(self, *names: str) -> Self:
        return self._replace(names=self.names.difference(names))

    def check_for_a_secret(self, names: Iterable[str] = _STEER_A_SECRET) -> None:
        for name in names:
            self.refuse(name, f"set {dashed(name)!r} while there is a secret for the site")

    def refuse(self, name: str, deed: str) -> None:
        """Raise `UsageError` if this setting came from the file."""
        if name in self.names:
            raise _refusal(self.file, deed)


def check_place(file: Path) -> None:
    if not git.is_in_checkout(file, _boundary_of(file)):
        raise _refusal(file, "be a symlink to somewhere else")


def vetted(
    file: Path, settings: Mapping[str, Any], paths: Iterable[tuple[str, Path | str]]
) -> FoundSettings:
    """`settings` are those that differ from their defaults, and `paths` the files they name."""
    for name in sorted(settings.keys() - _ALLOWED):
        raise _refusal(file, f"set {dashed(name)!r}")
    if "was" in settings and not os.path.exists(settings["was"]):
        raise _refusal(file, "set 'was' to anything but a file or folder of the checkout")
    for name in URL_PATTERNS:
        for regex in settings.get(name, ()):
            try:
                LinearPattern(regex)
            except ValueError:
                deed = f"set {name!r} to {regex!r}, which could take for ever to match"
                raise _refusal(file, deed) from None
    boundary = _boundary_of(file)
    for name, path in paths:
        if not git.is_in_checkout(path, boundary):
            raise _refusal(file, f"set {dashed(name)!r} to a path outside the files of {boundary}")
    for path in settings.get("output", ()):
        if path.is_file() and not _is_a_report(path):
            raise _refusal(file, f"set 'output' to {path}, which is there and is not a report")
    return FoundSettings(str(file), frozenset(settings))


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
