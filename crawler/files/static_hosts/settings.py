"""A host's settings file, which lies in the built folder or in its project above."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from crawler.files.static_hosts.rules import Rule
from crawler.system import git, paths

UNREADABLE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, re.error)


class BadRule(ValueError):
    """Its text says what is wrong, as the end of a sentence."""


class HostRules(NamedTuple):
    """The rules that could be read from a file, and those that could not."""

    read: list[Rule]
    unread: dict[int, str]  # by the number of each such entry, what is wrong with it


class RulesFile(NamedTuple):
    """A file whose rules hold for some folder."""

    path: Path | None = None  # None if there is none, or it cannot be read
    rules: Sequence[Rule] = ()
    notes: Sequence[str] = ()  # on all that is not obeyed


def unreadable(file: Path) -> RulesFile:
    return RulesFile(notes=[f"{file} could not be read, so its redirects are not obeyed"])


def files_above(
    folder: Path, *names: str, is_wanted: Callable[[Path], bool] = Path.is_file
) -> Iterator[Path]:
    """Nearest first, and no higher than the repository or else the current folder."""
    real = folder.resolve()
    top = git.root_of(real) or (Path.cwd() if real.is_relative_to(Path.cwd()) else real.parent)
    for parent in (each for each in (real, *real.parents) if each.is_relative_to(top)):
        for file in (parent / name for name in names):
            if is_wanted(file) and git.is_in_checkout(file, top):
                yield Path(paths.relative(file))


def publishes(file: Path, folder: Path, *parts: object) -> bool:
    """Whether the path that a settings file gives is this folder."""
    return file.parent.joinpath(*map(str, parts)).resolve() == folder.resolve()


def rules_from(entries: Iterable[Any], rule_of: Callable[[Any], Rule | None]) -> HostRules:
    rules = HostRules([], {})
    for number, entry in enumerate(entries, 1):
        try:
            rules.read.extend(filter(None, [rule_of(entry)]))
        except BadRule as error:
            rules.unread[number] = str(error)
        except KeyError as error:
            rules.unread[number] = f"it has no {error}"
        except UNREADABLE:
            rules.unread[number] = "it could not be read"
    return rules


def notes_on(rules: HostRules, place: str) -> list[str]:
    """`place` is completed by an entry's number."""
    unread = rules.unread.items()
    return [f"{place} {number}: this rule is not obeyed, since {why}" for number, why in unread]
