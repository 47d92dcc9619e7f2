"""Reports in every format."""

from importlib import import_module
from pathlib import Path

from crawler.config import EXTENSIONS, FORMATS, REDIRECT_FORMATS
from crawler.errors import UsageError
from crawler.model import Report
from crawler.report.json import read_report
from crawler.system.files import check_writable, write_atomically

__all__ = ["check_output", "format_report", "read_report", "write_report"]


def format_report(report: Report, format: str = "text", *, verbose: bool = False) -> str:
    """The report as text. `verbose` makes the formats that summarise list everything."""
    if format not in FORMATS:
        raise UsageError(f"unknown format {format!r}: expected one of {', '.join(FORMATS)}")
    package = "crawler.relaunch.maps" if format in REDIRECT_FORMATS else "crawler.report"
    return str(import_module(f"{package}.{format}").render(report, verbose))


def write_report(report: Report, path: Path | str, *, verbose: bool = False) -> None:
    """Write the report, whole or not at all, in the format that the extension names."""
    path = Path(path)
    write_atomically(path, format_report(report, check_output(path), verbose=verbose))


def check_output(path: Path) -> str:
    """The format that `path` would get. Raises `UsageError` if it could not be written."""
    if path.suffix.lower() not in EXTENSIONS:
        raise UsageError(f"cannot tell the format of {path}: end it in {' '.join(EXTENSIONS)}")
    check_writable(path)
    return EXTENSIONS[path.suffix.lower()]
