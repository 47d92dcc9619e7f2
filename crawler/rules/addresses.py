"""Web addresses as people type them."""

import re

from crawler import urls
from crawler.config.options import without_password
from crawler.errors import UsageError

_BARE_HOST = re.compile(
    r"(?:[^/@\s]+@)?(?P<host>\[[0-9a-f:.]+\]|\w[\w.-]*)(?::(?P<port>\d+))?(?:[/?#].*)?",
    re.IGNORECASE,
)
_is_file_name = re.compile(r".*\.(x?html?|json|toml|txt|xml|csv|markdown)").fullmatch


def web_address(typed: str, alternative: str = "") -> str:
    """The URL that a person means by a URL or a bare host name."""
    text = typed.strip()
    bare = None if "://" in text.partition("?")[0] else _BARE_HOST.fullmatch(text)
    # `.md` is also a country's domain, but a missing file is far more likely.
    is_file = bare and (_is_file_name(bare["host"].lower()) or bare[0].lower().endswith(".md"))
    if bare and not is_file:
        scheme = urls.usual_scheme(bare["host"], bare["port"])
        if scheme == "http" or bare["port"] or "." in bare["host"]:
            text = f"{scheme}://{text}"
    url = urls.normalise(text)
    if not url or not urls.is_web(url):
        what = f"not {alternative} or" if alternative else "not"
        shown = without_password(typed)
        raise UsageError(f"{shown!r} is {what} a web address such as https://example.org/")
    return urls.without_fragment(url)
