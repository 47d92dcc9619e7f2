"""Archived copies of dead links to other sites, for `--archive`."""

import asyncio
from collections.abc import Callable
from datetime import date

from crawler.core.graph import Node
from crawler.core.site import Site
from crawler.fetch import Client
from crawler.model import Reason

_GONE = {
    Reason.NOT_FOUND,
    Reason.SOFT_404,
    Reason.NO_SUCH_HOST,
    Reason.CONNECTION_REFUSED,
    Reason.BAD_CERTIFICATE,
    Reason.REDIRECT_LOOP,
    Reason.BAD_REDIRECT,
}


class ArchivedCopies:
    """Finds the copy that is closest to the day on which a link was written, if that is known."""

    def __init__(self, site: Site, client: Client) -> None:
        self.proved: dict[Node, str] = {}
        self._site, self._client = site, client

    async def find(
        self,
        node: Node,
        reason: Reason | None,
        first_written: Callable[[], date | None] | None = None,
    ) -> str | None:
        """A hint, which is also `proved` unless it may be a copy of the same error page."""
        scope = self._site.scope
        if not (scope.config.archive and reason in _GONE and node.is_web) or scope.owns(node.url):
            return None
        from crawler.fetch.archive import closest_copy  # most audits do without it

        day = await asyncio.to_thread(first_written) if first_written else None
        copy = await closest_copy(node.url, day, self._client)
        if copy is None:
            return None
        if reason is not Reason.SOFT_404 or (day and copy.year <= day.year):
            self.proved[node] = copy.url
        return copy.url
