"""Every setting of an audit, with its default, its help and the check on its value."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from crawler import urls
from crawler.errors import UsageError
from crawler.options import (
    Count,
    convert_fields,
    duration,
    one_of,
    option,
    path,
    positive,
    switch,
    text,
)
from crawler.version import __version__

EXTENSIONS = {
    ".txt": "text",
    ".json": "json",
    ".csv": "csv",
    ".html": "html",
    ".md": "markdown",
    ".xml": "junit",
    ".sarif": "sarif",
}
FORMATS = (*EXTENSIONS.values(), "github")


def _web_url(value: Any) -> str:
    url = urls.normalise(str(value).strip())
    if not url or not urls.is_web(url):
        raise ValueError("expected a URL that starts with http:// or https://")
    return urls.without_fragment(url)


def _folder_url(value: Any) -> str:
    return urls.split_login(_web_url(value))[0].partition("?")[0].removesuffix("/") + "/"


def _proxy(value: Any) -> str:
    return _web_url(value if "://" in text(value) else f"http://{value}")


def _regex(value: Any) -> str:
    try:
        return re.compile(text(value)).pattern
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None


def _selector(value: Any) -> str:
    from selectolax.lexbor import LexborHTMLParser, SelectolaxError

    try:
        LexborHTMLParser("").css(text(value))
    except SelectolaxError:
        raise ValueError("not a CSS selector") from None
    return text(value)


def _line(value: Any) -> str:
    line = text(value).strip()
    if not line.replace("\t", " ").isprintable():
        raise ValueError("it holds a line break or control character")
    return line


def _shaped(pattern: str, example: str) -> Any:
    def check(value: Any) -> str:
        if not re.match(pattern, _line(value)):
            raise ValueError(f"expected the form {example!r}")
        return _line(value)

    return check


def _format(value: Any) -> str:
    return one_of(*FORMATS)(EXTENSIONS.get(f".{value}", value))


def _statuses(value: Any) -> str:
    if not re.fullmatch(
        r"\d{3}((-|\.\.)\d{3})?(,\d{3}((-|\.\.)\d{3})?)*", str(value).replace(" ", "")
    ):
        raise ValueError("expected status codes, such as 403,500-599")
    return str(value)


@dataclass(frozen=True, kw_only=True)
class Config:
    """The settings of an audit. Each is a flag of the command: `max_depth` is `--max-depth`."""

    scope: Sequence[str] = option((), "Also crawl the pages under this URL.", _web_url, "URL")
    exclude: Sequence[str] = option((), "Skip URLs that match this regex.", _regex, "RE")
    include: Sequence[str] = option((), "Request only URLs that match this regex.", _regex, "RE")
    ignore_selector: Sequence[str] = option((), "Skip links in these elements.", _selector, "CSS")
    external: bool = option(True, "Check links to other sites.", switch)
    fragments: bool = option(True, "Check that each #fragment has its anchor.", switch)
    robots: bool = option(True, "Obey the site's robots.txt.", switch)
    sitemap: bool = option(True, "Add the pages that sitemaps list.", switch)
    max_depth: int | None = option(None, "Read pages at most N links deep.", Count(0), "N")
    max_pages: int | None = option(None, "Read at most N pages.", Count(1), "N")
    base_url: str | None = option(
        None, "The public address of the folder or preview server.", _folder_url, "URL"
    )
    clean_urls: bool = option(False, "In a folder, let a.html answer /a.", switch)
    render: bool = option(False, "Run the site's scripts in headless Chromium.", switch)

    concurrency: int = option(128, "Requests at once, in all.", Count(1), "N")
    host_concurrency: int = option(
        32, "Most requests at once to the audited site; others get at most 4.", Count(1), "N"
    )
    rate: float | None = option(None, "Most requests a second to one host.", positive, "N")
    timeout: float = option(20, "The deadline of one whole request.", positive, "SECONDS")
    retries: int = option(2, "Further tries after a fault that may pass.", Count(0), "N")

    header: Sequence[str] | Mapping[str, str] = option(
        (),
        "Send this header to the audited site.",
        _shaped(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+:", "Name: value"),
        "'K: V'",
        env="CRAWLER_HEADER",
        secret=True,
    )
    cookie: Sequence[str] | Mapping[str, str] = option(
        (),
        "Send this cookie to the audited site.",
        _shaped(r"[^\s=;]+=", "name=value"),
        "K=V",
        env="CRAWLER_COOKIE",
        secret=True,
    )
    login: str | None = option(
        None,
        "Sign in to the audited site with HTTP Basic.",
        _shaped(r".*:", "user:password"),
        "USER:PASSWORD",
        env="CRAWLER_LOGIN",
        secret=True,
    )
    user_agent: str = option(
        f"Mozilla/5.0 (compatible; link-crawler/{__version__})", "Who we say we are.", _line, "TEXT"
    )
    proxy: str | None = option(
        None, "Send requests through this proxy.", _proxy, "URL", secret=True
    )
    ca_file: Path | str | None = option(None, "Also trust these certificates.", path, "FILE")
    insecure: bool = option(False, "Accept any certificate from the audited site.", switch)
    allow_private: bool = option(False, "Let links lead to private addresses.", switch)
    accept: Sequence[int | str] = option(
        (), "Count these statuses as working, such as 403,500-599.", _statuses, "CODES"
    )

    all: bool = option(False, "Report working and skipped links too.", switch)
    fail_on: str = option(
        "broken",
        "The mildest verdict that fails: broken, unverified, warning or never.",
        one_of("broken", "unverified", "warning", "never"),
        "VERDICT",
    )
    baseline: Path | str | None = option(None, "Fail only on what this file lacks.", path, "FILE")
    update_baseline: bool = option(False, "Write the findings to the baseline.", switch)
    cache: Path | str | None = option(None, "Keep the audit, to resume or repeat.", path, "FILE")
    cache_age: float | str = option(
        86400, "Trust other sites' good results this long: seconds, 12h, 7d.", duration, "TIME"
    )
    resume: bool = option(False, "Go on with the cache's unfinished audit.", switch)

    def __post_init__(self) -> None:
        convert_fields(self)
        if self.update_baseline and not self.baseline:
            raise UsageError("--update-baseline needs --baseline FILE")
        if self.resume and not self.cache:
            raise UsageError("--resume needs --cache FILE")

    @property
    def accepted_statuses(self) -> frozenset[int]:
        spans = re.findall(r"(\d+)(?:[-. ]+(\d+))?", ",".join(map(str, self.accept)))
        return frozenset(n for low, high in spans for n in range(int(low), int(high or low) + 1))


@dataclass(frozen=True, kw_only=True)
class Output:
    """Where the command puts its report."""

    format: str = option(
        "text", f"What to print: {', '.join(FORMATS)}.", _format, "NAME", short="-f"
    )
    output: Sequence[Path] = option(
        (), "Also write a .txt .json .csv .html .md .xml or .sarif file.", path, "FILE", short="-o"
    )
    verbose: bool = option(False, "List every finding and every source.", switch, short="-v")
    quiet: bool = option(False, "Show no progress, and only what fails.", switch, short="-q")

    def __post_init__(self) -> None:
        convert_fields(self)
