"""The settings of the command that are no part of an audit."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from crawler.config.options import convert_fields, one_of, option, path, switch

EXTENSIONS = {
    ".txt": "text",
    ".json": "json",
    ".csv": "csv",
    ".html": "html",
    ".md": "markdown",
    ".xml": "junit",
    ".sarif": "sarif",
}
REDIRECT_FORMATS = ("redirects", "nginx", "apache")
FORMATS = (*EXTENSIONS.values(), "github", *REDIRECT_FORMATS)

_printing = partial(option, heading="Output")


def _format(value: Any) -> str:
    return one_of(*FORMATS)(EXTENSIONS.get(f".{value}", value))


@dataclass(frozen=True, kw_only=True)
class Output:
    """What the command does with its report."""

    format: str = _printing(
        "text", f"What to print: {', '.join(FORMATS)}.", _format, "NAME", short="-f"
    )
    output: Sequence[Path] = _printing(
        (), "Also write a .txt .json .csv .html .md .xml or .sarif file.", path, "FILE", short="-o"
    )
    verbose: bool = _printing(False, "List every finding and every source.", switch, short="-v")
    quiet: bool = _printing(False, "Show no progress, and only what fails.", switch, short="-q")

    def __post_init__(self) -> None:
        convert_fields(self)
