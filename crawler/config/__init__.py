"""Every setting of an audit, with its default, its help and the check on its value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from crawler import urls
from crawler.config import hosts, values
from crawler.config.found import FoundSettings
from crawler.config.options import (
    Command,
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
from crawler.config.output import EXTENSIONS, FORMATS, REDIRECT_FORMATS, Output
from crawler.errors import UsageError
from crawler.reasons import FINDING_REASONS
from crawler.version import __version__

if TYPE_CHECKING:
    from aiohttp import ClientMiddlewareType, TraceConfig

__all__ = ["EXTENSIONS", "FORMATS", "REDIRECT_FORMATS", "Config", "Output"]

_ALL = ~Command(0)
_AUDITS = Command.AUDIT | Command.SITES
_ONE_SITE = Command.AUDIT | Command.PAGES | Command.LINKS

_crawling = partial(option, heading="What to check", affects_crawl=True)
_building = partial(option, heading="Built folders", commands=_ONE_SITE, affects_crawl=True)
_signing_in = partial(option, heading="Signing in")
_elsewhere = partial(option, heading="Other sites", commands=_AUDITS)
_requesting = partial(option, heading="Requests")
_judging = partial(option, heading="What fails", commands=_AUDITS)
_caching = partial(option, heading="Resuming and repeating", commands=_AUDITS)
_printing = partial(option, heading="Output")


@dataclass(frozen=True, kw_only=True)
class Config:
    """The settings of an audit. Each is a flag of the command: `max_depth` is `--max-depth`."""

    target: Sequence[str] = option(
        (), "What to audit if nothing else is named.", str, "TARGET", commands=Command(0)
    )
    scope: Sequence[str] = _crawling(
        (),
        "Also crawl under this URL, or on *.example.org.",
        values.url_or_wildcard,
        "URL",
        commands=_ONE_SITE,
    )
    exclude: Sequence[values.UrlFilter] = _crawling(
        (), "Skip URLs that match this regex.", values.url_filter, "RE", commands=_ALL
    )
    include: Sequence[values.UrlFilter] = _crawling(
        (), "Request only URLs that match this regex.", values.url_filter, "RE"
    )
    forbid: Sequence[values.UrlFilter] = _crawling(
        (),
        "Links that match this regex are broken, and are not requested.",
        values.url_filter,
        "RE",
        commands=_AUDITS,
    )
    skip: Sequence[str] = _crawling(
        (), "Leave the links of these files unread.", values.glob, "GLOB", commands=_ONE_SITE
    )
    tracked: bool = _crawling(
        False, "Leave out the files that were not added to git.", switch, commands=_ONE_SITE
    )
    ignore_selector: Sequence[str] = _crawling(
        (), "Skip links in these elements.", values.selector, "CSS"
    )
    ignore_param: Sequence[str] = _crawling(
        (),
        "This query parameter (a glob) does not make another page.",
        values.line,
        "NAME",
        commands=_ALL,
    )
    all_variants: bool = _crawling(
        False, "Read every filter, sort order and revision.", switch, commands=_ALL
    )
    external: bool = _crawling(True, "Check links to other sites.", switch, commands=_ALL)
    fragments: bool = _crawling(
        True, "Check that each #fragment has its anchor.", switch, commands=_AUDITS | Command.SERVE
    )
    robots: bool = _crawling(True, "Obey the site's robots.txt.", switch, commands=_ALL)
    sitemap: bool = _crawling(True, "Add the pages that sitemaps list.", switch)
    max_depth: int | None = _crawling(None, "Read pages at most N links deep.", Count(0), "N")
    max_pages: int | None = _crawling(None, "Read at most N pages.", Count(1), "N", commands=_ALL)
    render: bool = _crawling(
        False, "Run the site's scripts in headless Chromium.", switch, commands=_ALL
    )
    pdf: bool = _crawling(False, "Check the links in the site's PDFs.", switch, commands=_ALL)

    base_url: str | None = _building(
        None,
        "The public address or path of the folder or preview server.",
        values.folder_url,
        "URL",
        commands=Command.AUDIT | Command.PAGES,
    )
    clean_urls: bool | None = _building(None, "In a folder, let a.html answer /a.", switch)
    remap: Sequence[str] | Mapping[str, str] = _building(
        (), "Answer URLs under FROM from the folder or URL TO.", values.remapping, "FROM=TO"
    )
    source: Sequence[Path | str] = option(
        (),
        "Look here for the files that the pages were made from.",
        path,
        "DIR",
        heading="Fixing",
        commands=Command.AUDIT,
    )

    header: Sequence[str] | Mapping[str, str] = _signing_in(
        (),
        "Send this header to the audited site.",
        values.shaped(values.HEADER, "Name: value"),
        "'K: V'",
        env="CRAWLER_HEADER",
        secret=True,
    )
    cookie: Sequence[str] | Mapping[str, str] = _signing_in(
        (),
        "Send this cookie to the audited site.",
        values.shaped(r"[^\s=;]+=", "name=value"),
        "K=V",
        env="CRAWLER_COOKIE",
        secret=True,
    )
    login: str | None = _signing_in(
        None,
        "Sign in with HTTP Basic, or on the --login-page.",
        values.shaped(r".*:", "user:password"),
        "USER:PASSWORD",
        env="CRAWLER_LOGIN",
        secret=True,
    )
    login_page: str | None = _signing_in(
        None, "Fill in the form on this page with --login.", values.url_or_path, "URL"
    )
    auth: "ClientMiddlewareType | None" = option(
        None,
        "Signs the audited site's requests.",
        values.middleware,
        commands=Command(0),
        secret=True,
    )
    safe_param: Sequence[str] = _signing_in(
        (),
        "This query parameter (a glob) only reads, so follow links with it.",
        values.line,
        "NAME",
        affects_crawl=True,
    )

    github_token: str | None = _elsewhere(
        None,
        "Ask GitHub's API about links to GitHub, in bulk.",
        values.line,
        "TOKEN",
        env="GITHUB_TOKEN GH_TOKEN",
        secret=True,
    )
    host_header: Sequence[str] = _elsewhere(
        (),
        "Send this header to one other host.",
        hosts.host_header,
        "'HOST K: V'",
        env="CRAWLER_HOST_HEADER",
        secret=True,
    )
    host: Mapping[str, Mapping[str, Any]] | Sequence[hosts.HostSettings] = option(
        (), "The settings of single hosts, by name.", hosts.host_table, "NAME", commands=Command(0)
    )
    archive: bool = _elsewhere(False, "Ask the Wayback Machine for copies of dead links.", switch)

    concurrency: int = _requesting(128, "Requests at once, in all.", Count(1), "N")
    host_concurrency: int | None = _requesting(
        None, "A hard limit on requests at once to the site.", Count(1), "N"
    )
    rate: float | None = _requesting(None, "Most requests a second to one host.", positive, "N")
    timeout: float = _requesting(20, "The deadline of one whole request.", positive, "SECONDS")
    retries: int = _requesting(2, "Further tries after a fault that may pass.", Count(0), "N")
    user_agent: str = _requesting(
        f"Mozilla/5.0 (compatible; link-crawler/{__version__})",
        "Who we say we are.",
        values.line,
        "TEXT",
        affects_crawl=True,
    )
    contact: str | None = _requesting(
        None, "Add this email address or URL to the User-Agent.", values.contact, "ADDRESS"
    )
    proxy: str | None = _requesting(
        None, "Send requests through this proxy.", values.proxy, "URL", secret=True
    )
    ca_file: Path | str | None = _requesting(
        None, "Also trust these certificates.", path, "FILE", affects_crawl=True
    )
    insecure: bool = _requesting(
        False,
        "Accept any certificate from the audited site.",
        switch,
        affects_crawl=True,
        commands=_ALL,
    )
    trace_configs: Sequence["TraceConfig"] = option(
        (), "These see every request.", values.trace_config, commands=Command(0)
    )
    allow_private: bool = _requesting(
        False, "Let links lead to private addresses.", switch, affects_crawl=True
    )

    fail_on: str = _judging(
        "broken",
        "The mildest verdict that fails: broken, unverified, warning or never.",
        one_of("broken", "unverified", "warning", "never"),
        "VERDICT",
    )
    accept: Sequence[int | str] = _judging(
        (), "Count these statuses as working, such as 403,500-599.", values.statuses, "CODES"
    )
    ignore: Sequence[str] = _judging(
        (), "Drop the findings of this reason, such as orphan.", one_of(*FINDING_REASONS), "REASON"
    )
    baseline: Path | str | None = _judging(
        None, "Fail only on what this baseline or earlier report lacks.", path, "FILE"
    )
    update_baseline: bool = _judging(
        False, "Write the findings to the baseline.", switch, commands=Command.AUDIT
    )

    since: str | None = _judging(
        None, "Fail only on what this commit lacks.", values.line, "REF", commands=Command.AUDIT
    )
    was: Path | str | None = _judging(
        None,
        "Check the addresses of the old site: a URL, folder, sitemap, list or report.",
        values.url_or_file,
        "OLD",
        commands=Command.AUDIT | Command.SERVE,
        secret=True,  # it may hold a login
    )

    cache: Path | str | None = _caching(None, "Keep the audit, to resume or repeat.", path, "FILE")
    cache_age: float | str = _caching(
        86400, "Trust a stored result this long: seconds, 12h, 7d.", duration, "TIME"
    )
    resume: bool = _caching(False, "Go on with the cache's unfinished audit.", switch)

    all: bool = _printing(False, "Report working and skipped links too.", switch, commands=_AUDITS)
    title: str | None = _printing(
        None, "Head the HTML report with this.", text, "TEXT", commands=Command.AUDIT
    )

    coverage: bool = True  # in the report; the command has no flag, but sees if it is of use
    # The logins that were typed into URLs, as (URL without it, "user:password").
    url_logins: tuple[tuple[str, str], ...] = field(default=(), repr=False)
    found: FoundSettings = field(default=FoundSettings(), repr=False, compare=False)

    def __post_init__(self) -> None:
        convert_fields(self)
        self._take_logins_out_of_urls()
        if self.update_baseline and not self.baseline:
            raise UsageError("--update-baseline needs --baseline FILE")
        if self.update_baseline and self.since:
            raise UsageError("--since checks only a change, so it cannot write a baseline")
        if self.resume and not self.cache:
            raise UsageError("--resume needs --cache FILE")

    @property
    def records_coverage(self) -> bool:
        """A comparison needs it, and a cache may serve a later audit that does."""
        return bool(self.coverage or self.baseline or self.since or self.was or self.cache)

    def for_host(self, url: str) -> hosts.HostSettings:
        return hosts.settings_for(url, cast(Sequence[hosts.HostSettings], self.host))

    def accepted_at(self, url: str) -> frozenset[int]:
        """The statuses that count as working there."""
        has_own = self.host and urls.is_web(url) and urls.normalise(url) == url
        return self._accepted | self.for_host(url).accept if has_own else self._accepted

    @cached_property
    def _accepted(self) -> frozenset[int]:
        return values.statuses_in(self.accept)

    def _take_logins_out_of_urls(self) -> None:
        logins = list(self.url_logins)

        def public(typed: str) -> str:
            url = urls.normalise(typed) if urls.is_web(typed) else None
            if url is None:
                return typed
            logins.extend(urls.logins_in([url]))
            return urls.split_login(url)[0]

        remaps = (remap.partition("=") for remap in self.remap)
        vars(self).update(
            target=tuple(map(public, self.target)),
            scope=tuple(map(public, self.scope)),
            remap=tuple(f"{source}={public(target)}" for source, _, target in remaps),
            login_page=self.login_page and public(self.login_page),
        )
        vars(self).update(url_logins=tuple(logins))
