"""A request that is under way."""

from dataclasses import dataclass


@dataclass(eq=False, slots=True)
class Flight:
    """The sender notes here how far the request has come, so that the throttle can watch it."""

    url: str
    started: float
    connecting: float = 0  # seconds until it could be sent
    has_headers: bool = False
