"""Writing to the terminal, or to whatever stands in for it."""

import contextlib
import os
import sys

import click

from crawler.errors import StorageError
from crawler.report.wording import printable


def say(message: str) -> None:
    """A line for the user, on stderr."""
    with contextlib.suppress(OSError):
        click.echo(printable(message), err=True)


def emit(text: str | bytes) -> None:
    """The result, on stdout. It is UTF-8 whatever the locale, like the files."""
    try:
        sys.stdout.buffer.write(text.encode(errors="replace") if isinstance(text, str) else text)
        sys.stdout.buffer.flush()
    except BrokenPipeError:
        pass  # the reader has seen enough, as `head` does
    except OSError as error:
        raise StorageError(f"cannot write the output: {error.strerror}") from None


def wants_colour() -> bool:
    return (
        sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    )
