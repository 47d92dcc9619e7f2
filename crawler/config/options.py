"""How an option is declared: once, as a dataclass field.

The command's flags, the keys of a settings file and the checks on a value all come from there.
"""

import dataclasses
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from enum import Flag, auto
from pathlib import Path
from typing import Any, NamedTuple

from crawler.errors import UsageError


class Command(Flag):
    """The front ends that take an option."""

    AUDIT = auto()
    SITES = auto()
    PAGES = auto()
    LINKS = auto()
    SERVE = auto()


class Option(NamedTuple):
    """All that the command, the settings file and the cache need to know of one option."""

    help: str
    convert: Callable[[Any], Any]  # gives the value to keep, or raises ValueError
    metavar: str = ""  # empty for a switch
    heading: str = ""  # in `--help`
    commands: Command = ~Command.SERVE
    affects_crawl: bool = False  # so it must be the same to resume an audit
    many: bool = False
    short: str = ""
    env: str = ""  # the variables that the command reads it from, the first that is set
    secret: bool = False


def option(default: Any, *args: Any, **kwargs: Any) -> Any:
    declared = Option(*args, **kwargs)._replace(many=default == ())
    return dataclasses.field(
        default=default, repr=not declared.secret, metadata={"option": declared}
    )


def options_of(owner: Any) -> dict[str, Option]:
    return {f.name: f.metadata["option"] for f in dataclasses.fields(owner) if f.metadata}


def dashed(name: str) -> str:
    return name.replace("_", "-")


def convert_fields(instance: Any) -> None:
    """Check and convert every option of a frozen dataclass."""
    for name, declared in options_of(instance).items():
        value = getattr(instance, name)
        if value is not getattr(type(instance), name):
            object.__setattr__(instance, name, convert(name, declared, value))


def convert(name: str, declared: Option, value: Any) -> Any:
    if not declared.many:
        return _convert_one(name, declared, value)
    if isinstance(value, Mapping) and name in ("header", "cookie", "remap"):
        if not all(isinstance(item, str | int | os.PathLike) for item in value.values()):
            raise UsageError(f"bad {name}: expected text; for a token that changes, use `auth`")
        joint = ": " if name == "header" else "="
        value = [f"{key}{joint}{item}" for key, item in value.items()]
    elif isinstance(value, Mapping) and name == "host":
        value = value.items()
    elif isinstance(value, str | Mapping) or not isinstance(value, Iterable):
        value = [value]
    return tuple(_convert_one(name, declared, item) for item in value)


def _convert_one(name: str, declared: Option, value: Any) -> Any:
    try:
        return declared.convert(value)
    except ValueError as error:
        shown = "" if declared.secret else f" {without_password(repr(value))}"
        raise UsageError(f"bad {dashed(name)}{shown}: {error}") from None


def without_password(typed: str) -> str:
    """For an error message about text that may be a URL, however malformed."""
    return re.sub(r"[^/'\"]*:[^/].*@", "…@", typed)


def switch(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("expected true or false")
    return value


def text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("expected text")
    return value


def path(value: Any) -> Path:
    return Path(value if isinstance(value, os.PathLike) else text(value)).expanduser()


class Count(NamedTuple):
    """Reads a whole number that has a lower bound."""

    least: int

    def __call__(self, value: Any) -> int:
        if type(value) is not int or value < self.least:
            raise ValueError(f"expected a whole number, {self.least} or more")
        return value


def positive(value: Any) -> float:
    if type(value) not in (int, float) or not 0 < value < math.inf:
        raise ValueError("expected a number above 0")
    return float(value)


def duration(value: Any) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smhd]?)", str(value).strip())
    if not match:
        raise ValueError("expected seconds, or a time such as 30m, 12h or 7d")
    return float(match[1]) * {"m": 60, "h": 3600, "d": 86400}.get(match[2], 1)


def one_of(*choices: str) -> Callable[[Any], str]:
    def choose(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"expected one of {', '.join(choices)}")
        return str(value)

    return choose
