"""Which URLs belong to the audited site, which are crawled, and which may be requested."""

import contextlib
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, Protocol, Self

from crawler import urls
from crawler.config import Config
from crawler.config.found import URL_PATTERNS
from crawler.config.values import UrlFilter
from crawler.core.mounts import Mount
from crawler.model import Reason
from crawler.rules.actions import ActionRule, url_acts
from crawler.rules.forges import Remote
from crawler.rules.kinds import looks_like_static_file
from crawler.rules.known_hosts import facts_of, is_this_machine
from crawler.rules.soft404 import NotFoundPage
from crawler.system.callbacks import users_code
from crawler.system.patterns import LinearPattern

if TYPE_CHECKING:
    from crawler.rules.robots import Robots

UrlTest = Callable[[str], object]

_PATHS_OF_HOSTS = ("/.netlify/", "/_vercel/", "/_next/image?", "/__/", "/.auth/")


class Use(Enum):
    """Why a URL would be requested."""

    CLICK = auto()  # a visitor would have to click it
    EMBED = auto()  # a browser loads it by itself
    SUPPORT = auto()  # the audit rests on it: robots.txt, a sitemap, a rendered page's script
    START = auto()  # a start URL redirects to it


class Alias(NamedTuple):
    """URLs under `source` are answered by those under `target`."""

    source: str
    target: str


class Respelling(Protocol):
    """An alias that takes more than a change of prefix."""

    def respelt(self, url: str) -> str | None:
        """The URL that answers for this one, if it is one of those that it knows."""


@dataclass(frozen=True)
class Scope:
    """The bounds of one audit. It is a value, and each step of the start makes a new one."""

    config: Config
    actions: ActionRule | None = None  # None unless signed in
    folders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # crawled paths, by site
    wildcards: tuple[str, ...] = ()  # URLs such as `https://*.example.org/`, which are crawled too
    homes: Mapping[str, str] = field(default_factory=dict)  # a start page that answered, by site
    robots: Mapping[str, "Robots | None"] = field(default_factory=dict)  # by site
    mounts: tuple[Mount, ...] = ()
    aliases: tuple[Alias, ...] = ()
    base: str = ""  # where a preview server's site is published, if that is under a path
    root: str = ""  # what "/" means on its pages, if it serves them at another path
    not_found: Mapping[str, NotFoundPage] = field(default_factory=dict)  # by site
    # A sitemap lists these and their words may act, so they are read without the login.
    read_anonymously: frozenset[str] = frozenset()
    signed_in_elsewhere: frozenset[str] = frozenset()  # the sites with a secret `--host-header`
    remotes: tuple[Remote, ...] = ()  # where the audited repositories are published
    respellings: tuple[Respelling, ...] = ()  # of their files' addresses, there or on their sites
    unchanged: frozenset[str] = frozenset()  # links to other sites that `--since` spares

    def with_site(self, url: str, *folders: str) -> Self:
        site = urls.site_of(url)
        return replace(self, folders={**self.folders, site: self.folders.get(site, ()) + folders})

    def with_mount(self, mount: Mount) -> Self:
        """The longest URL answers first, and of equal ones the latest."""
        return replace(self, mounts=tuple(sorted((mount, *self.mounts), key=lambda m: -len(m.url))))

    def without_site(self, url: str) -> Self:
        """Forget a site that has moved, unless some other start URL is on it."""
        moved = urls.site_of(url)
        return replace(self, folders={s: f for s, f in self.folders.items() if f or s != moved})

    def owns(self, url: str) -> bool:
        """Whether a web URL is on the audited site."""
        return urls.site_of(url) in self.folders or self.is_local(url) or self.is_by_wildcard(url)

    def is_by_wildcard(self, url: str) -> bool:
        """Whether it is on a subdomain that belongs to the site only by `--scope '*.NAME'`."""
        return bool(self.wildcards and self._wildcard_folders(url))

    def contains(self, url: str) -> bool:
        """Whether a page at this web URL is searched for links."""
        if self.mounts and (mount := self.mount_of(url)):
            return url not in mount.skipped if mount.searched is None else url in mount.searched
        folders = self.folders.get(urls.site_of(url)) or self._wildcard_folders(url)
        return "/" in folders or (urls.path_of(url) + "/").startswith(folders)

    def is_local(self, url: str) -> bool:
        """Whether the URL is answered without a request."""
        return bool((self.mounts or self.aliases) and (self.mount_of(url) or self.alias_of(url)))

    def mount_of(self, url: str) -> Mount | None:
        for mount in self.mounts:
            if url.startswith(mount.url) or path_under(mount.url, url) is not None:
                return mount
        return None

    def alias_of(self, url: str) -> str | None:
        """The URL that answers for this one, on a preview server or by `--remap`."""
        for source, target in self.aliases:
            rest = path_under(source, url)
            is_answer = path_under(source, target) is not None and url.startswith(target)
            if rest is not None and not is_answer:
                return target + rest
        for own in self.respellings:
            if respelt := own.respelt(url):
                return respelt
        return None

    def base_of(self, page: str) -> str:
        """Where the site of a page is published, if that is under a path."""
        mount = self.mount_of(page)
        if mount is None:
            return self.base
        return mount.url if mount.searched != frozenset() and urls.path_of(mount.url) != "/" else ""

    def inside_base(self, url: str, page: str) -> str:
        """The URL that a page's link would have if it had not left out the site's base path."""
        return urls.origin_of(url) + urls.path_of(self.base_of(page)) + urls.rest_of(url)[1:]

    def shown(self, url: str) -> str:
        """The URL as reports give it: a path, in a folder that has no public address."""
        for origin, label in self._labels:
            if url.startswith(origin):
                return label + url[len(origin) :]
        return url

    def is_excluded(self, url: str) -> bool:
        return bool(self._exclude) and self.matches(self._exclude, url)

    def is_forbidden(self, url: str) -> bool:
        return bool(self._forbid) and self.matches(self._forbid, url) and not self.is_excluded(url)

    def is_filtered(self, url: str) -> bool:
        """Whether `exclude` or `include` rules out a URL or a malformed href."""
        return self.is_excluded(url) or bool(self._include and not self.matches(self._include, url))

    def seeks_anchor(self, page: str, name: str) -> bool:
        """Whether a page of this host would show the anchor, and the user wants it looked for."""
        if self.config.host and self.config.for_host(page).fragments is False:
            return False
        if ("?tab=" in page or name.endswith("-ov-file")) and self.remote_of(page):
            return False  # it names one of the tabs below a repository's files
        by_script = facts_of(page).script_anchors
        return not (by_script and re.fullmatch(by_script, name)) or self.is_local(page)

    def remote_of(self, url: str) -> Remote | None:
        """The audited repository that a URL on another site leads into."""
        host = facts_of(url).serves_files_of or urls.host_of(url)
        return next((each for each in self.remotes if each.holds(host, urls.path_of(url))), None)

    def robots_allow(self, url: str) -> bool:
        robots = self.robots.get(urls.site_of(url)) if self.robots else None
        return robots is None or robots.allows(url)

    def is_downgrade(self, url: str) -> bool:
        """Whether this is http, on a site that is known to speak https."""
        return urls.is_less_secure(url, self.homes.get(urls.site_of(url), ""))

    def refusal(self, url: str, use: Use) -> Reason | None:
        """Why a web URL is not requested, if it is not. Every request and every hop asks this."""
        is_link = use in (Use.CLICK, Use.EMBED)
        if is_link and self.is_forbidden(url):
            return Reason.FORBIDDEN
        if self.is_excluded(url) or (is_link and (self.is_filtered(url) or _is_cdn_path(url))):
            return Reason.EXCLUDED
        if is_link and self.mounts and self._is_served_by_the_host(url):
            return Reason.HOST
        own = self.owns(url)
        if not own and use is not Use.START and (reason := self._refusal_elsewhere(url)):
            return reason
        if (self.actions or self.signed_in_elsewhere) and self._may_act(url, use, own):
            return Reason.ACTION
        return Reason.ROBOTS if is_link and not self.robots_allow(url) else None

    def _wildcard_folders(self, url: str) -> tuple[str, ...]:
        if urls.site_of(url) in self.folders:
            return ()
        covering = (each for each in self.wildcards if urls.is_under_wildcard(url, each))
        return tuple(urls.path_of(each).rstrip("/") + "/" for each in covering)

    def _refusal_elsewhere(self, url: str) -> Reason | None:
        host = urls.host_of(url)
        if any(url.startswith(alias.target) for alias in self.aliases):
            return None
        if not self.config.external or urls.is_made_up(url):
            unpublished = self.mounts and not self.homes and not self.config.allow_private
            return (
                Reason.PRIVATE_ADDRESS if unpublished and is_this_machine(host) else Reason.EXTERNAL
            )
        if url in self.unchanged:
            return Reason.UNCHANGED
        if not facts_of(url).is_reserved:
            return None
        # Whoever has settings for such a host is on its network.
        is_named = urls.site_of(url) in self.signed_in_elsewhere or self.config.for_host(url).host
        return None if is_named else Reason.PLACEHOLDER

    def _is_served_by_the_host(self, url: str) -> bool:
        """Whether a built folder's host answers it with something of its own."""
        sites = (urls.site_of(mount.url) for mount in self.mounts)
        # At any depth, since a repository may keep its site in a folder.
        return any(path in url for path in _PATHS_OF_HOSTS) and urls.site_of(url) in sites

    def _may_act(self, url: str, use: Use, own: bool) -> bool:
        has_header = urls.site_of(url) in self.signed_in_elsewhere
        if not (has_header or self.actions):
            return False
        is_clicked = use in (Use.CLICK, Use.START)
        # No browser would add the header to what a page embeds, so only plain files are spared.
        if ((own or has_header) and is_clicked) or (has_header and not looks_like_static_file(url)):
            rule = (own and self.actions) or ActionRule.for_start((), self.config.safe_param)
            return url not in self.read_anonymously and rule.may_act(url)
        return not looks_like_static_file(url) and url_acts(url)

    def matches(self, tests: list[UrlTest], url: str) -> bool:
        spellings = [self.shown(url)]
        # A pattern for paths from the folder's root holds whether or not an address is inferred.
        spellings += [
            url[len(m.url) - 1 :] for m in self.mounts if m.inferred and url.startswith(m.url)
        ]
        return any(test(spelling) for test in tests for spelling in spellings)

    def compiled(self, given: UrlFilter) -> UrlTest:
        """Make a function of one of `exclude`, `include` or `forbid`.

        RE2 runs those of a found settings file, so that a stranger's pattern cannot take for ever.
        """
        if callable(given):
            return users_code()(given)
        is_found = not self.config.found.names.isdisjoint(URL_PATTERNS)
        if is_found and isinstance(given, str):
            with contextlib.suppress(ValueError):
                return LinearPattern(given).search
        return re.compile(given).search

    @cached_property
    def _exclude(self) -> list[UrlTest]:
        return list(map(self.compiled, self.config.exclude))

    @cached_property
    def _include(self) -> list[UrlTest]:
        return list(map(self.compiled, self.config.include))

    @cached_property
    def _forbid(self) -> list[UrlTest]:
        return list(map(self.compiled, self.config.forbid))

    @cached_property
    def _labels(self) -> list[tuple[str, str]]:
        mounted = [(urls.origin_of(m.url), m.label) for m in self.mounts if urls.is_made_up(m.url)]
        return [*mounted, (urls.FOLDER_ORIGIN, "")]


def path_under(base: str, url: str) -> str | None:
    """What follows the folder URL `base` in `url`, or None if `url` is not under it."""
    if urls.site_of(url) != urls.site_of(base):
        return None
    folder, rest = urls.rest_of(base), urls.rest_of(url)
    if rest.startswith(folder):
        return rest[len(folder) :]
    return "" if urls.path_of(url) + "/" == folder else None


def _is_cdn_path(url: str) -> bool:
    return urls.rest_of(url).startswith("/cdn-cgi/")
