"""The client, as its own parts see it."""

from typing import Protocol

from crawler.core.jobs import Job, Response
from crawler.core.scope import Scope


class SignInError(Exception):
    """The message says why."""


class Fetcher(Protocol):
    """Makes the requests that the layers, the login and the browser need for themselves."""

    scope: Scope

    async def fetch(self, job: Job) -> Response: ...
