"""The `crawler` logger, whose records hold no secret."""

import logging
import re
from collections.abc import Callable
from contextvars import ContextVar

logger = logging.getLogger("crawler")

# Each audit runs in a task of its own, and the tasks that it starts inherit this.
_redactors: ContextVar[tuple[Callable[[str], str], ...]] = ContextVar("redactors", default=())
_LOGIN = re.compile(r"(?<=//)[^/\s]+(?=@)")


def hide_with(redact: Callable[[str], str]) -> None:
    """Pass all that the current task and its children log through `redact`."""
    _redactors.set((*_redactors.get(), redact))


def is_on() -> bool:
    return logger.isEnabledFor(logging.DEBUG)


def debug(message: str, *arguments: object) -> None:
    """The record gets the finished text, since its arguments would show a handler the secrets."""
    if is_on():
        text = _LOGIN.sub("***", message % arguments)
        for redact in _redactors.get():
            text = redact(text)
        logger.debug(text if text.isprintable() else ascii(text)[1:-1], stacklevel=2)
