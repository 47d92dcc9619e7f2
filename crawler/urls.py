"""The parts of a URL.

Every function but `normalise` takes an http(s) URL as the URL standard serialises it. That form
is so regular that slicing it is exact, and far cheaper than parsing it again.
"""

from functools import lru_cache

# A folder that has no public address is audited under this one, which reports leave out.
FOLDER_ORIGIN = "https://folder.invalid"


def normalise(text: str) -> str | None:
    """The standard form of an absolute URL, or None if it is malformed."""
    from ada_url import normalize_url

    try:
        return normalize_url(text)
    except ValueError:
        return None


def is_web(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def is_secure(url: str) -> bool:
    return url.startswith("https://")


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


def name_of(url: str) -> str:
    """The last segment of the path."""
    return path_of(url).rpartition("/")[2]


def host_of(url: str) -> str:
    authority = _authority(origin_of(url))
    if authority.startswith("["):
        return authority[1 : authority.index("]")]
    return authority.partition(":")[0].rstrip(".")


def site_of(url: str) -> str:
    """Host and port, the same for `www.` and the bare domain, and for http and https."""
    return _site(url[: url.index("/", 8)])


def split_login(url: str) -> tuple[str, str]:
    """The URL without its `user:password@`, and that part, still percent-encoded."""
    origin = origin_of(url)
    if "@" not in origin:
        return url, ""
    scheme, _, authority = origin.partition("://")
    login, _, host = authority.rpartition("@")
    return f"{scheme}://{host}{rest_of(url)}", login


def _authority(origin: str) -> str:
    return origin.partition("://")[2].rpartition("@")[2]


@lru_cache(maxsize=4096)
def _site(origin: str) -> str:
    return _authority(origin).removeprefix("www.").replace(".:", ":").rstrip(".")
