"""The checks on values that are particular to one or two options."""

import inspect
import os
import re
from collections.abc import Callable, Iterable
from typing import Any, cast

from crawler import urls
from crawler.config.options import text

UrlFilter = str | re.Pattern[str] | Callable[[str], object]

HEADER = r"[-!#$%&'*+.^_`|~0-9A-Za-z]+:"


def web_url(value: Any) -> str:
    url = urls.normalise(str(value).strip())
    if not url or not urls.is_web(url):
        raise ValueError("expected a URL that starts with http:// or https://")
    return urls.without_fragment(url)


def url_or_wildcard(value: Any) -> str:
    typed = str(value).strip()
    url = web_url(f"https://{typed}" if typed.startswith("*.") else typed)
    if "*" in urls.host_of(url).removeprefix("*."):
        raise ValueError("a * stands only for the subdomains of a name, as in *.example.org")
    return url


def url_or_path(value: Any) -> str:
    """A URL, or a path from the root of the audited site."""
    typed = str(value).strip()
    if typed.startswith("/") and not typed.startswith("//"):
        return urls.rest_of(web_url(urls.FOLDER_ORIGIN + typed))
    return web_url(typed)


def folder_url(value: Any) -> str:
    url = url_or_path(value)
    url = urls.split_login(url)[0] if urls.is_web(url) else url
    return url.partition("?")[0].removesuffix("/") + "/"


def remapping(value: Any) -> str:
    source, _, target = text(value).partition("=")
    if not target.strip():
        raise ValueError("expected FROM=TO, where FROM is a URL and TO is a folder or a URL")
    return f"{folder_url(source)}={target.strip()}"


def proxy(value: Any) -> str:
    return web_url(value if "://" in text(value) else f"http://{value}")


def url_filter(value: Any) -> UrlFilter:
    if isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        return value
    if inspect.iscoroutinefunction(value):
        raise ValueError("expected a plain function, which is not awaited")
    if _takes(value, 1):
        return cast(UrlFilter, value)
    if not isinstance(value, str):
        raise ValueError("expected a regular expression, or a function from a URL to a bool")
    try:
        return re.compile(text(value)).pattern
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    except RecursionError:
        raise ValueError("it is nested too deep") from None


def describe(value: object) -> str:
    """A setting as text that is the same in every run, which a function's `repr` is not."""
    if isinstance(value, tuple):
        return str(tuple(each if isinstance(each, str) else describe(each) for each in value))
    return getattr(value, "__qualname__", type(value).__name__) if callable(value) else str(value)


def middleware(value: Any) -> Any:
    if isinstance(value, type) or not _takes(value, 2):
        raise ValueError("expected an aiohttp client middleware: async def (request, handler)")
    return value


def trace_config(value: Any) -> Any:
    from aiohttp import TraceConfig  # slow to import

    if not isinstance(value, TraceConfig):
        raise ValueError("expected an aiohttp.TraceConfig")
    return value


def _takes(value: Any, count: int) -> bool:
    """Whether it can be called with that many arguments."""
    try:
        inspect.signature(value).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # some built-in functions have no signature
        pass
    return True


def selector(value: Any) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError  # slow to import

    try:
        LexborHTMLParser("").css(text(value))
    except SelectolaxError:
        raise ValueError("not a CSS selector") from None
    return text(value)


def line(value: Any) -> str:
    stripped = text(value).strip()
    if not stripped.replace("\t", " ").isprintable():
        raise ValueError("it holds a line break or control character")
    return stripped


def shaped(pattern: str, example: str) -> Callable[[Any], str]:
    def check(value: Any) -> str:
        if not re.match(pattern, line(value)):
            raise ValueError(f"expected the form {example!r}")
        return line(value)

    return check


def contact(value: Any) -> str:
    if not re.fullmatch(r"(?=.*[@.])[!-'*-~]+", line(value)):
        raise ValueError("expected an email address or a URL")
    return line(value)


def statuses_in(lists: Iterable[int | str]) -> frozenset[int]:
    spans = re.findall(r"(\d+)(?:[-. ]+(\d+))?", ",".join(map(str, lists)))
    return frozenset(n for low, high in spans for n in range(int(low), int(high or low) + 1))


def statuses(value: Any) -> str:
    if not re.fullmatch(
        r"\d{3}((-|\.\.)\d{3})?(,\d{3}((-|\.\.)\d{3})?)*", str(value).replace(" ", "")
    ):
        raise ValueError("expected status codes, such as 403,500-599")
    return str(value)


def url_or_file(value: Any) -> str:
    return os.fspath(value) if isinstance(value, os.PathLike) else line(str(value))


def glob(value: Any) -> str:
    from pathspec import GitIgnoreSpec  # slow to import

    pattern = line(value).removeprefix("./")
    try:
        GitIgnoreSpec.from_lines([pattern])
    except (ValueError, re.error):
        raise ValueError("expected a pattern as in .gitignore") from None
    return pattern
