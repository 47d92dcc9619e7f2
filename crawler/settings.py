"""Settings from `crawler.toml`, or from `[tool.crawler]` in `pyproject.toml`."""

from pathlib import Path
from typing import Any

from crawler import options
from crawler.config import Config, Output
from crawler.errors import UsageError

_DECLARED = options.options_of(Config) | options.options_of(Output)
_NEGATIONS = {f"no_{name}": name for name in _DECLARED if getattr(Config, name, None) is True}


def load_config(file: Path | str | None = None, **overrides: Any) -> Config:
    """The settings in `file`, or in this folder's settings file if it has one."""
    return Config(**pick(Config, read_settings(file)) | overrides)


def pick(owner: type, settings: dict[str, Any]) -> dict[str, Any]:
    """Those of `settings` that are fields of `owner`."""
    return {name: settings[name] for name in options.options_of(owner) if name in settings}


def read_settings(file: Path | str | None) -> dict[str, Any]:
    file = file or next(filter(Path.is_file, map(Path, ("crawler.toml", "pyproject.toml"))), None)
    if file is None:
        return {}
    file = Path(file)
    try:
        return dict(_setting(key, value, file.parent) for key, value in _table(file).items())
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    except ValueError as error:
        raise UsageError(f"{file}: {error}") from None


def read_text(file: Path) -> str:
    """The text of a file that a person saved, with or without a byte order mark."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(None, file.read_bytes())[1]


def _table(file: Path) -> dict[str, Any]:
    import tomllib

    table = tomllib.loads(read_text(file))
    if file.name == "pyproject.toml" or isinstance(table.get("tool"), dict):
        table = table.get("tool", {}).get("crawler", {})
    if not isinstance(table, dict):
        raise UsageError("tool.crawler must be a table")
    return table


def _setting(key: str, value: Any, folder: Path) -> tuple[str, Any]:
    name = key.replace("-", "_")
    if name in _NEGATIONS:
        return _NEGATIONS[name], not options.convert(name, _DECLARED[_NEGATIONS[name]], value)
    if name not in _DECLARED:
        from difflib import get_close_matches

        (nearest,) = get_close_matches(name.lower(), [*_DECLARED, *_NEGATIONS], n=1, cutoff=0)
        raise UsageError(f"unknown setting {key!r}; the nearest is {options.dashed(nearest)!r}")
    declared = _DECLARED[name]
    value = options.convert(name, declared, value)
    if declared.convert is options.path:
        value = [folder / item for item in value] if declared.many else folder / value
    return name, value
