"""The `crawler` command. It parses flags and prints; the library does the work."""

import gc
import os
import sys
from typing import NoReturn

import click

from crawler.cli.commands import crawler
from crawler.cli.console import say
from crawler.errors import CrawlerError, UsageError
from crawler.system.tuning import tune_process


def main() -> NoReturn:
    tune_process()
    try:
        # On Windows, click would expand the `$`, `~` and `*` in passwords and patterns.
        status = crawler.main(prog_name="crawler", standalone_mode=False, windows_expand_args=False)
    except click.ClickException as error:
        status = _fail(error.format_message(), 2)
    except CrawlerError as error:
        status = _fail(str(error), 2 if isinstance(error, UsageError) else 3)
    except (KeyboardInterrupt, click.Abort):
        status = 130
    try:
        sys.stdout.flush()
    except OSError:  # Python would try again at exit, and print a traceback
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    gc.freeze()  # or Python would search all that the audit left for garbage, on its way out
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    say(f"crawler: {message}")
    return status
