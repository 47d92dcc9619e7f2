"""Archived copies of dead links to other sites, for `--archive`."""

import asyncio
from collections.abc import Iterable
from datetime import date
from pathlib import Path

from crawler.core.graph import Node
from crawler.core.site import Site
from crawler.fetch import Client
from crawler.fetch.archive import closest_copy
from crawler.fix.origins import Written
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
_ORIGINS_DATED = 3  # of one link


class ArchivedCopies:
    def __init__(self, site: Site, client: Client) -> None:
        self.proved: dict[Node, str] = {}
        self._site, self._client = site, client

    async def find(
        self, node: Node, reason: Reason | None, origins: Iterable[Written]
    ) -> str | None:
        """A hint, which is also `proved` unless it may be a copy of the same error page."""
        scope = self._site.scope
        if not (scope.config.archive and reason in _GONE and node.is_web) or scope.owns(node.url):
            return None
        day = await asyncio.to_thread(self._first_written, list(dict.fromkeys(origins)))
        copy = await closest_copy(node.url, day, self._client)
        if copy is None:
            return None
        if reason is not Reason.SOFT_404 or (day and copy.year <= day.year):
            self.proved[node] = copy.url
        return copy.url

    def _first_written(self, origins: list[Written]) -> date | None:
        days = (
            repository.first_written(repository.name_of(each.path), each.span.written)
            for each in origins[:_ORIGINS_DATED]
            if (repository := self._site.repositories.of(Path(each.path)))
        )
        return min(filter(None, days), default=None)
