"""Making sense of what the user asked to audit."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from crawler import urls
from crawler.errors import UsageError
from crawler.urls import split_login

if TYPE_CHECKING:
    from yarl import URL

Target: TypeAlias = "str | URL | os.PathLike[str]"

_BARE_HOST = re.compile(
    r"(?:[^/@\s]+@)?(?P<host>\[[0-9a-f:.]+\]|\w[\w.-]*)(?P<port>:\d+)?(?:[/?#].*)?", re.IGNORECASE
)
_is_local_name = re.compile(r"(.*\.)?localhost|[\d.]+|\[.*", re.IGNORECASE).fullmatch
_is_file_name = re.compile(r".*\.(x?html?|json|toml|txt|xml|csv)", re.IGNORECASE).fullmatch


class Targets(NamedTuple):
    """One of: start URLs, passwords included; a folder or file; links to check with no crawl."""

    urls: tuple[str, ...] = ()
    path: Path | None = None
    links: tuple[str, ...] = ()

    @property
    def shown(self) -> list[str]:
        """The start URLs without their passwords."""
        return [split_login(url)[0] for url in self.urls]


def read_targets(given: "Target | Iterable[Target]") -> Targets:
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not items:
        raise UsageError("name a URL or a folder to audit")
    paths = [Path(str(item)) for item in items if _is_path(item)]
    if not paths:
        return Targets(tuple(dict.fromkeys(web_address(str(i), "a folder") for i in items)))
    if len(items) > 1:
        raise UsageError(f"{paths[0]} must be the only target: a folder is audited alone")
    if not paths[0].exists():
        raise UsageError(f"no such folder: {paths[0]}")
    return Targets(path=paths[0])


def web_address(typed: str, alternative: str = "") -> str:
    """The URL that a person means by a URL or a bare host name."""
    text = typed.strip()
    bare = None if "://" in text.partition("?")[0] else _BARE_HOST.fullmatch(text)
    if bare and not _is_file_name(bare["host"]):
        if bare["port"] not in (":443", ":8443") and (bare["port"] or _is_local_name(bare["host"])):
            text = f"http://{text}"
        elif bare["port"] or "." in bare["host"]:
            text = f"https://{text}"
    url = urls.normalise(text)
    if not url or not urls.is_web(url):
        shown = re.sub(r"[^/]*:[^/].*@", "…@", typed)  # it may hold a password
        what = f"neither {alternative} nor" if alternative else "not"
        raise UsageError(f"{shown!r} is {what} a web address such as https://example.org/")
    return urls.without_fragment(url)


def _is_path(item: object) -> bool:
    return isinstance(item, os.PathLike) or (isinstance(item, str) and os.path.exists(item))
