"""What every kind of start has in common."""

from typing import Protocol

from crawler.core.site import Site
from crawler.fetch import Client


class Start(Protocol):
    """What the user asked to audit. Opening it is the first phase of an audit."""

    @property
    def names(self) -> tuple[str, ...]:
        """As the report gives them."""

    @property
    def urls(self) -> tuple[str, ...]:
        """Those that get the user's credentials."""

    @property
    def identity(self) -> tuple[str, ...]:
        """What tells this start from others in a cache file, wherever the audit is run from."""

    async def open(self, client: Client) -> Site: ...


class StartError(Exception):
    """Something that the audit rests on could not be read. The message says why."""
