"""How long another site may hold up an audit, and which of its paths it seems to throttle."""

from collections import Counter

from crawler import urls

_SEGMENTS = 4  # of a path, among which stands the kind of page, as in /owner/name/blob/main


class WaitBudget:
    """A budget of seconds. Waits that overlap count once."""

    def __init__(self, seconds: float) -> None:
        self._left = seconds
        self._counted_until = 0.0

    def spend(self, start: float, end: float) -> None:
        self._left -= max(0, end - max(start, self._counted_until))
        self._counted_until = max(self._counted_until, end)

    def waive(self, until: float) -> None:
        """The host has answered, so a request that hangs beside that one holds nothing up."""
        self._counted_until = max(self._counted_until, until)

    def covers(self, seconds: float) -> bool:
        return self._left >= seconds


class ThrottledPaths:
    """A host may limit only some kinds of page. Asking for those last lets the others through."""

    def __init__(self) -> None:
        self._refusals = Counter[tuple[int, str]]()

    def __bool__(self) -> bool:
        return bool(self._refusals)

    def add(self, url: str) -> None:
        self._refusals.update(_segments(url))

    def likeness(self, url: str) -> int:
        return sum(self._refusals[segment] for segment in _segments(url))


def _segments(url: str) -> list[tuple[int, str]]:
    return list(enumerate(urls.path_of(url).split("/")[1 : _SEGMENTS + 1]))
