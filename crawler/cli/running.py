"""Running an audit in a terminal: progress, Ctrl-C, and the report at the end."""

import asyncio
import contextlib
import signal
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from crawler.api import Audit
from crawler.cli.console import emit, wants_colour
from crawler.cli.progress import Meter, ticks
from crawler.config import Config, Output
from crawler.errors import UsageError
from crawler.model import Report
from crawler.report import check_output, format_report, text, write_report
from crawler.report.wording import count


def check_outputs(output: Output, keep: Sequence[Path | str | None] = ()) -> None:
    for path in output.output:
        check_output(path)
        if any(kept and Path(kept).resolve() == path.resolve() for kept in keep):
            raise UsageError(f"cannot write {path}: it is also the baseline or the cache")


async def run_audit(targets: Sequence[str], config: Config, quiet: bool) -> Report:
    async with Audit(targets, config) as run:
        with _on_interrupt(run.stop), contextlib.closing(Meter("links", quiet)) as meter:
            report = asyncio.create_task(run.report())
            announced = 0
            async for _ in ticks(report):
                notes, now = run.notes, run.progress
                for note in notes[announced:]:
                    meter.say(note)
                announced = len(notes)
                meter.show(now.checked, now.checked + now.waiting, count(now.pages, "page"))
            return report.result()


def deliver(report: Report, output: Output, *, to_stdout: bool = True) -> None:
    try:
        for path in output.output:
            write_report(report, path, verbose=output.verbose)
    finally:  # a file that cannot be written must not cost the result
        if to_stdout and output.format == "text":
            emit(text.render(report, output.verbose, colour=wants_colour(), quiet=output.quiet))
        elif to_stdout:
            emit(format_report(report, output.format, verbose=output.verbose))


@contextlib.contextmanager
def _on_interrupt(stop: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C, or a CI runner's SIGTERM, calls `stop`. A second ends the process."""
    loop = asyncio.get_running_loop()

    def handle(number: int, _: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        loop.call_soon_threadsafe(stop)

    before = {number: signal.signal(number, handle) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
