"""Finding the module that writes a format. Each is loaded only when it is used."""

from importlib import import_module

from crawler.config import FORMATS, REDIRECT_FORMATS
from crawler.errors import UsageError
from crawler.model import Report


def format_report(report: Report, format: str = "text", *, verbose: bool = False) -> str:
    """The report as text. `verbose` makes the formats that summarise list everything."""
    if format not in FORMATS:
        raise UsageError(f"unknown format {format!r}: expected one of {', '.join(FORMATS)}")
    package = "crawler.relaunch.maps" if format in REDIRECT_FORMATS else "crawler.report"
    return str(import_module(f"{package}.{format}").render(report, verbose))
