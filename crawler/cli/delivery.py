"""Putting a report on the terminal and into files."""

from collections.abc import Sequence
from pathlib import Path

from crawler.cli.console import emit, say, wants_colour
from crawler.config import Output
from crawler.errors import UsageError
from crawler.model import Report
from crawler.report import check_output, format_report, text, write_report


def check_outputs(output: Output, keep: Sequence[Path | str | None] = ()) -> None:
    for path in output.output:
        check_output(path)
        if any(kept and Path(kept).resolve() == path.resolve() for kept in keep):
            raise UsageError(f"cannot write {path}: it is also a target, the baseline or the cache")


def has_json(output: Output) -> bool:
    return "json" in (output.format, *map(check_output, output.output))


def deliver(report: Report, output: Output, *, to_stdout: bool = True) -> None:
    try:
        for path in output.output:
            write_report(report, path, verbose=output.verbose)
    finally:  # a file that cannot be written must not cost the result
        if to_stdout and output.format == "text":
            emit(text.render(report, output.verbose, colour=wants_colour(), quiet=output.quiet))
        elif to_stdout:
            emit(format_report(report, output.format, verbose=output.verbose))
        if output.format == "redirects":
            from crawler.relaunch.maps import redirects

            for note in redirects.notes(report):
                say(note)
