"""What the library raises. A fault of the web is never an exception: it is a finding."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the parsers start sooner without the model
    from crawler.model import Link, Page


class CrawlerError(Exception):
    """An error whose message is one line, written for the user."""


class UsageError(CrawlerError, ValueError):
    """A setting, target or file that cannot be used as given."""


class StorageError(CrawlerError):
    """A file could not be written, as when the disk is full."""


class UnreadableError(CrawlerError):
    """The page or site whose links or pages were asked for could not be read, or not all of it."""

    def __init__(
        self, message: str, links: "Sequence[Link]" = (), pages: "Sequence[Page]" = ()
    ) -> None:
        super().__init__(message)
        self.links, self.pages = links, pages  # those that were found
