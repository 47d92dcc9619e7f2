"""The parts of a URL.

Every function but `normalise` takes an http(s) URL as the URL standard serialises it. That form
is so regular that slicing it is exact, and far cheaper than parsing it again.
"""

import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import unquote

from upa_url import URL

# A folder that has no public address is audited under this one, which reports leave out.
FOLDER_ORIGIN = "https://folder.invalid"
UNESCAPED = "/!$&'()*+,;=:@[]|"  # what a browser leaves alone in a path


def normalise(text: str, base: str | None = None) -> str | None:
    """The standard form of a URL, or None if it is malformed."""
    try:
        url = URL.parse(text, base) if base else URL.parse(text)
    except TypeError:  # a lone surrogate
        return None
    return None if url is None else url.href


def is_made_up(url: str) -> bool:
    """Whether the URL is under `FOLDER_ORIGIN`, or a subdomain that stands for a further folder."""
    return origin_of(url).endswith("folder.invalid")


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def is_secure(url: str) -> bool:
    return url.startswith("https://")


def is_less_secure(url: str, than: str) -> bool:
    return is_secure(than) and not is_secure(url)


def usual_scheme(host: str, port: str | None) -> str:
    """What a person means who types a host and no scheme."""
    is_local = port or re.fullmatch(r"(.*\.)?localhost|[\d.]+|\[.*", host, re.IGNORECASE)
    return "http" if is_local and port not in ("443", "8443") else "https"


def without_fragment(url: str) -> str:
    return url.partition("#")[0]


def origin_of(url: str) -> str:
    return url[: url.index("/", 8)]


def rest_of(url: str) -> str:
    """All that follows the origin: path, query and fragment."""
    return url[url.index("/", 8) :]


def path_of(url: str) -> str:
    return rest_of(url).partition("#")[0].partition("?")[0]


def query_of(url: str) -> str:
    return without_fragment(url).partition("?")[2]


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def with_slash_of(path: str, model: str) -> str:
    """`path` with a last slash if `model` has one. Joining and normalising paths drop it."""
    return f"{path}/" if model.endswith("/") else path


def name_of(url: str) -> str:
    """The last segment of the path."""
    return path_of(url).rpartition("/")[2]


def last_name_of(url: str) -> str:
    """The same, but a folder's own name if the path ends in a slash."""
    return path_of(url).rstrip("/").rpartition("/")[2]


def host_of(url: str) -> str:
    authority = _authority(origin_of(url))
    if authority.startswith("["):
        return authority[1 : authority.index("]")]
    return authority.partition(":")[0].rstrip(".")


def port_of(url: str) -> int | None:
    """None for the scheme's usual one."""
    port = _authority(origin_of(url)).rpartition("]")[2].partition(":")[2]
    return int(port) if port else None


@lru_cache(maxsize=1024)  # each step of a URL's way asks again
def site_of(url: str) -> str:
    """Host and port, the same for `www.` and the bare domain, and for http and https."""
    return _site(url[: url.index("/", 8)])


def is_under_wildcard(url: str, wildcard: str) -> bool:
    """Whether a URL is on the domain or a subdomain of one such as `https://*.example.org/`."""
    domain = site_of(wildcard)
    return domain.startswith("*.") and f".{site_of(url)}".endswith(domain[1:])


def split_login(url: str) -> tuple[str, str]:
    """The URL without its `user:password@`, and that part, still percent-encoded."""
    origin = origin_of(url)
    if "@" not in origin:
        return url, ""
    scheme, _, authority = origin.partition("://")
    login, _, host = authority.rpartition("@")
    return f"{scheme}://{host}{rest_of(url)}", login


def logins_in(typed: Iterable[str]) -> tuple[tuple[str, str], ...]:
    """For each URL that holds a login: the URL without it, and the decoded `user:password`."""
    pairs = map(split_login, typed)
    return tuple(
        (url, unquote(login if ":" in login else f"{login}:")) for url, login in pairs if login
    )


def _authority(origin: str) -> str:
    return origin.partition("://")[2].rpartition("@")[2]


@lru_cache(maxsize=4096)
def _site(origin: str) -> str:
    return _authority(origin).removeprefix("www.").replace(".:", ":").rstrip(".")
