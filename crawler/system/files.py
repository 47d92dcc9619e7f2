"""Files that are written whole or not at all, and versioned JSON files."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from crawler.errors import StorageError, UsageError


def read_text(file: Path) -> str:
    """The text of a file that a person saved, in whatever encoding."""
    from w3lib.encoding import html_to_unicode  # most runs have no file to read

    try:
        return html_to_unicode(None, file.read_bytes())[1]
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None


def check_writable(path: Path) -> None:
    if os.path.isdir(path):
        raise UsageError(f"cannot write {path}: it is a folder")
    if not os.path.isdir(path.parent):
        raise UsageError(f"cannot write {path}: there is no folder {path.parent}")
    try:
        _draft_of(path).touch()
        _draft_of(path).unlink()
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def write_atomically(path: Path, content: str | bytes) -> None:
    draft = _draft_of(path)
    try:
        with draft.open("wb") as file:
            file.write(content.encode(errors="replace") if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        with contextlib.suppress(FileNotFoundError):
            draft.chmod(path.stat().st_mode)
        draft.replace(path.resolve())
    except OSError as error:
        raise StorageError(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)


def read_versioned(path: Path, what: str, keys: set[str], version: int) -> dict[str, Any]:
    """The object in a JSON file that has one of `keys` and a format no newer than `version`."""
    try:
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"cannot read the {what} {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"the {what} {path} is damaged or not JSON: {error}") from None
    if isinstance(data, dict) and type(data.get("version")) is int:
        if data["version"] > version:
            raise UsageError(
                f"the {what} {path} has format version {data['version']}, newer than the"
                f" {version} that this crawler reads; upgrade crawler"
            )
        if keys & data.keys():
            return data
    raise UsageError(f"{path} is not a crawler {what}")


def _draft_of(path: Path) -> Path:
    real = path.resolve()
    return real.with_name(f".{real.name}.{os.getpid()}.tmp")
