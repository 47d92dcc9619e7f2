"""Settings from `crawler.toml`, or from `[tool.crawler]` in `pyproject.toml`."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from crawler import urls
from crawler.config import Config, Output, options
from crawler.config.found import FoundSettings, check_place, vetted
from crawler.errors import UsageError
from crawler.system.files import read_text

_DECLARED = options.options_of(Config) | options.options_of(Output)
_NEGATIONS = {
    f"no_{name}": name
    for name, declared in _DECLARED.items()
    if not declared.metavar and getattr(Config, name, False) is not False
}


def load_config(file: Path | str | None = None, **overrides: Any) -> Config:
    """The settings in `file`, or in this folder's settings file if it has one."""
    settings, found = read_settings(file)
    return Config(**pick(Config, settings) | overrides, found=found.without(*overrides))


def pick(owner: type, settings: dict[str, Any]) -> dict[str, Any]:
    """Those of `settings` that are options of `owner`."""
    return {name: settings[name] for name in options.options_of(owner) if name in settings}


def read_settings(named: Path | str | None) -> tuple[dict[str, Any], FoundSettings]:
    """The settings, and which of them are from a file that nobody named."""
    usual = filter(Path.is_file, map(Path, ("crawler.toml", "pyproject.toml")))
    file = Path(named) if named else next(usual, None)
    if file is None:
        return {}, FoundSettings()
    if not named:
        check_place(file)
    table = read_toml(file)
    if file.name == "pyproject.toml" or isinstance(table.get("tool"), dict):
        table = table.get("tool", {}).get("crawler", {})
    try:
        if not isinstance(table, dict):
            raise UsageError("tool.crawler must be a table")
        settings = settings_in(table, file.parent)
    except UsageError as error:
        raise UsageError(f"{file}: {error}") from None
    if named:
        return settings, FoundSettings()
    changed = {name: value for name, value in settings.items() if not _is_default(name, value)}
    return settings, vetted(file, changed, _paths_in(changed))


def read_toml(file: Path) -> dict[str, Any]:
    import tomllib  # most runs have no file to read

    text = read_text(file)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        raise UsageError(f"{file}: {error}") from None
    except RecursionError:
        raise UsageError(f"{file}: it is nested too deep") from None


def settings_in(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The checked values of a table by their options' names, with paths taken from `folder`."""
    return dict(_setting(key, value, folder) for key, value in table.items())


def unknown_key(key: str, known: Collection[str]) -> UsageError:
    from difflib import get_close_matches  # slow to import

    (nearest,) = get_close_matches(key.lower().replace("-", "_"), known, n=1, cutoff=0)
    return UsageError(f"unknown setting {key!r}; the nearest is {options.dashed(nearest)!r}")


def _setting(key: str, value: Any, folder: Path) -> tuple[str, Any]:
    name = key.replace("-", "_")
    if name in _NEGATIONS:
        return _NEGATIONS[name], not options.convert(name, _DECLARED[_NEGATIONS[name]], value)
    if name not in _DECLARED:
        raise unknown_key(key, [*_DECLARED, *_NEGATIONS])
    declared = _DECLARED[name]
    value = options.convert(name, declared, value)
    if declared.convert is options.path:
        value = [folder / item for item in value] if declared.many else folder / value
    elif name == "target":
        value = [str(folder / item) if os.path.exists(folder / item) else item for item in value]
    elif name == "was" and os.path.exists(folder / value):
        value = str(folder / value)
    elif name == "remap":
        pairs = (item.partition("=") for item in value)
        value = [f"{start}={end if urls.is_web(end) else folder / end}" for start, _, end in pairs]
    return name, value


def _is_default(name: str, value: Any) -> bool:
    default = getattr(Config if hasattr(Config, name) else Output, name)
    return value == default or not (value or default)


def _paths_in(settings: dict[str, Any]) -> Iterator[tuple[str, Path | str]]:
    for name, value in settings.items():
        if _DECLARED[name].convert is options.path:
            yield from ((name, path) for path in (value if _DECLARED[name].many else [value]))
    targets = filter(os.path.lexists, settings.get("target", ()))
    yield from (("target", target) for target in targets)
    if "was" in settings:
        yield "was", settings["was"]
    ends = (remap.partition("=")[2] for remap in settings.get("remap", ()))
    yield from (("remap", end) for end in ends if not urls.is_web(end))
