"""The value of a `Refresh` header or a meta refresh."""

import re

AT_ONCE_SECONDS = 1  # a visitor has no time to read the page, so it counts as a redirect

_REFRESH = re.compile(
    r"\s*(?=[\d.])(\d{0,9})[\d.]*(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(.+)", re.IGNORECASE | re.DOTALL
)


def read_refresh(value: str) -> tuple[int, str] | None:
    """The seconds to wait and the href to go to, or None if the page only reloads."""
    match = _REFRESH.match(value)
    if not match:
        return None
    href = match[2]
    href = href[1:].partition(href[0])[0] if href.startswith(("'", '"')) else href
    return (int(match[1] or 0), href) if href.strip() else None
