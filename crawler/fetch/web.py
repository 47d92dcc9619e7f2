"""The HTTP fetcher, made on first use.

Importing aiohttp takes a fifth of a second, which an audit of a folder may never need to spend.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

from crawler.config import Config
from crawler.jobs import Job, Response
from crawler.rules.credentials import Credentials
from crawler.rules.scope import Scope

if TYPE_CHECKING:
    from crawler.fetch.http import HttpFetcher


class Web:
    def __init__(self, config: Config, scope: Scope, credentials: Credentials) -> None:
        self._arguments = config, scope, credentials

    @cached_property
    def http(self) -> "HttpFetcher":
        from crawler.fetch.http import HttpFetcher

        return HttpFetcher(*self._arguments)

    async def fetch(self, job: Job, headers: Mapping[str, str]) -> Response:
        return await self.http.fetch(job, headers)

    async def close(self) -> None:
        if "http" in vars(self):
            await self.http.connections.close()
