"""The settings that hold for one host: its `[host."NAME"]` table, and its `--host-header`."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from crawler import urls
from crawler.config import values
from crawler.config.options import Count, positive, switch

_NAME = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w-][\w.-]*)(?::(\d{1,5}))?")
_HOST_HEADER = re.compile(rf"(https?://)?({_NAME.pattern})/?\s+(?P<header>{values.HEADER}.*)")


class HostSettings(NamedTuple):
    """None leaves a setting to a wider name, or to the audit as a whole."""

    host: str = ""  # it covers its subdomains
    port: int | None = None
    rate: float | None = None
    concurrency: int | None = None
    accept: frozenset[int] = frozenset()
    fragments: bool | None = None

    def covers(self, url: str) -> bool:
        port = urls.port_of(url) or (443 if urls.is_secure(url) else 80)
        return f".{urls.host_of(url)}".endswith(f".{self.host}") and self.port in (None, port)


class HostHeader(NamedTuple):
    """A header that goes to one host only."""

    url: str  # of the host's root
    name: str
    value: str


def settings_for(url: str, tables: Sequence[HostSettings]) -> HostSettings:
    """All that the tables say of a URL. Where they differ, the narrowest name wins."""
    merged: dict[str, Any] = {}
    for table in sorted(tables, key=lambda table: (len(table.host), table.port is not None)):
        if table.covers(url):
            merged |= {k: v for k, v in table._asdict().items() if v not in (None, frozenset())}
    return HostSettings(**merged)


def host_table(value: Any) -> HostSettings:
    """From a name and its table."""
    if isinstance(value, HostSettings):
        return value
    name, table = value if isinstance(value, tuple) and len(value) == 2 else ("", None)
    match = _NAME.fullmatch(str(name))
    url = match and urls.normalise(f"http://{match[1]}/")
    if not (match and url and isinstance(table, Mapping)):
        raise ValueError('expected a table such as [host."example.org"]')
    settings = dict(_setting(str(key).replace("_", "-"), item) for key, item in table.items())
    return HostSettings(urls.host_of(url), int(match[2]) if match[2] else None, **settings)


def host_header(value: Any) -> str:
    read_host_header(values.line(value))
    return values.line(value)


def read_host_header(line: str) -> HostHeader:
    """A bare host means https, as it does in a target, unless it is plainly a local one."""
    match = _HOST_HEADER.fullmatch(line)
    if match is None:
        raise ValueError("expected the form 'HOST Name: value'")
    scheme, authority, host, port = match.groups()[:4]
    scheme = scheme or urls.usual_scheme(host, port) + "://"
    name, _, text = match["header"].partition(":")
    return HostHeader(values.web_url(scheme + authority), name.title(), text.strip())


def _setting(key: str, value: Any) -> tuple[str, Any]:
    match key:
        case "rate":
            return key, positive(value)
        case "concurrency":
            return key, Count(1)(value)
        case "accept":
            listed = value if isinstance(value, list | tuple) else [value]
            return key, values.statuses_in(map(values.statuses, listed))
        case "fragments" | "no-fragments":
            return "fragments", switch(value) == (key == "fragments")
    raise ValueError(
        f"unknown key {key!r}; a host takes rate, concurrency, accept and no-fragments, and its"
        ' name needs quotes, as in [host."example.org"]'
    )
