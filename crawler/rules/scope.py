"""Which URLs belong to the audited site, which are crawled, and which are left alone."""

import re
from typing import TYPE_CHECKING

from crawler import urls
from crawler.config import Config
from crawler.jobs import Fault
from crawler.rules.actions import url_acts
from crawler.rules.hosts import Quirk, quirk_of

if TYPE_CHECKING:
    from crawler.rules.robots import Robots


def start_folder(typed: str, landed: str) -> str:
    """The path under which a start URL's pages are crawled."""
    typed_path, landed_path = urls.path_of(typed), urls.path_of(landed)
    for folder in (typed_path + "/", urls.folder_of(typed_path)):
        if landed_path.startswith(folder) or landed_path + "/" == typed_path == folder:
            return folder
    return urls.folder_of(landed_path)


def path_under(base: str, url: str) -> str | None:
    """What follows the folder URL `base` in `url`, or None if `url` is not under it."""
    if urls.site_of(url) != urls.site_of(base):
        return None
    folder, rest = urls.rest_of(base), urls.rest_of(url)
    if rest.startswith(folder):
        return rest[len(folder) :]
    return "" if urls.path_of(url) + "/" == folder else None


class Scope:
    """Filled in while the start pages are found, and fixed once the crawl begins."""

    def __init__(self, config: Config, signed_in: bool) -> None:
        self.signed_in = signed_in
        self.homes: dict[str, str] = {}  # by site, a start page that answered
        self.robots: dict[str, Robots] = {}  # by site
        self.mount: str | None = None  # the URL under which a folder answers
        self.preview: tuple[str, str] | None = None  # a public URL and the one that answers it
        self._external = config.external
        self._exclude = [re.compile(pattern) for pattern in config.exclude]
        self._include = [re.compile(pattern) for pattern in config.include]
        self._folders: dict[str, tuple[str, ...]] = {}  # by site

    def add_site(self, url: str) -> None:
        self._folders.setdefault(urls.site_of(url), ())

    def drop_site(self, url: str) -> None:
        """Forget a site that has moved, unless some other start URL is on it."""
        if not self._folders.get(urls.site_of(url)):
            self._folders.pop(urls.site_of(url), None)

    def add_folder(self, url: str, folder: str) -> None:
        site = urls.site_of(url)
        self._folders[site] = (*self._folders.get(site, ()), folder)

    def owns(self, url: str) -> bool:
        """Whether a web URL is on the audited site."""
        return urls.site_of(url) in self._folders or self.is_local(url)

    def contains(self, url: str) -> bool:
        """Whether a page at this web URL is searched for links."""
        folders = self._folders.get(urls.site_of(url), ())
        return (
            "/" in folders or (urls.path_of(url) + "/").startswith(folders) or self.is_mounted(url)
        )

    def is_mounted(self, url: str) -> bool:
        return self.mount is not None and (
            url.startswith(self.mount) or path_under(self.mount, url) is not None
        )

    def is_local(self, url: str) -> bool:
        """Whether the URL is answered without a request."""
        return self.is_mounted(url) or self.previewed(url) is not None

    def previewed(self, url: str) -> str | None:
        """Where the preview server has a URL of the public site."""
        if not self.preview or path_under(self.preview[1], url) is not None:
            return None
        rest = path_under(self.preview[0], url)
        return None if rest is None else self.preview[1] + rest

    def shown(self, url: str) -> str:
        """The URL as reports give it: a path, in a folder that has no public address."""
        return url.removeprefix(urls.FOLDER_ORIGIN) if self.mount else url

    def is_excluded(self, url: str) -> bool:
        return bool(self._exclude) and any(rule.search(self.shown(url)) for rule in self._exclude)

    def is_filtered(self, url: str) -> bool:
        """Whether `exclude` or `include` rules out a URL or a malformed href."""
        if self._include and not any(rule.search(self.shown(url)) for rule in self._include):
            return True
        return self.is_excluded(url)

    def robots_allow(self, url: str) -> bool:
        robots = self.robots.get(urls.site_of(url)) if self.robots else None
        return robots is None or robots.allows(url)

    def refusal(self, url: str, *, acts: bool = False) -> Fault | None:
        """Why a linked web URL is not requested, if it is not."""
        if self.is_filtered(url) or urls.rest_of(url).startswith("/cdn-cgi/"):
            return Fault.EXCLUDED
        return self.any_refusal(url, acts=acts) or (
            None if self.robots_allow(url) else Fault.ROBOTS
        )

    def any_refusal(self, url: str, *, acts: bool = False) -> Fault | None:
        """The refusals that hold for every request, even one for a sitemap or a page's script."""
        if self.is_excluded(url):
            return Fault.EXCLUDED
        if not self.owns(url):
            if not self._external:
                return Fault.EXTERNAL
            if quirk_of(urls.host_of(url)) is Quirk.PLACEHOLDER:
                return Fault.PLACEHOLDER
        if self.signed_in and (acts or url_acts(url)):
            return Fault.ACTION
        return None
