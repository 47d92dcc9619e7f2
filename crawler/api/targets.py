"""Making sense of what the user asked to audit."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from crawler import urls
from crawler.config import Config
from crawler.errors import UsageError
from crawler.model import Report
from crawler.rules.addresses import web_address
from crawler.rules.credentials import has_secret
from crawler.start.base import Start
from crawler.start.from_a_sitemap import SitemapCrawl
from crawler.start.listed import STDIN, ListStart, SitemapStart, is_a_sitemap, names_a_list
from crawler.start.live import LiveStart
from crawler.system import git
from crawler.system.git import refuse_tracked_symlink

if TYPE_CHECKING:
    from yarl import URL

Target: TypeAlias = "str | URL | os.PathLike[str]"
Targets: TypeAlias = "Target | Iterable[Target] | None"


def read_start(
    given: Targets, config: Config, *, of_an_old_site: bool = False
) -> tuple[Start, Config]:
    """Any login in a URL moves to the settings here, and is in no URL from now on.

    A list `of_an_old_site` may give addresses without their host.
    """
    is_from_settings, given = given is None, config.target if given is None else given
    items = _items_of(given)
    if not items:
        raise UsageError("name a URL, a folder or a file to audit")
    _check_folders(config)
    paths = [Path(str(item)) for item in items if _is_path(item)]
    typed = [web_address(str(item), "a file, a folder") for item in items if not _is_path(item)]
    if paths and typed:
        raise UsageError(f"{paths[0]} cannot be audited together with a web address")
    if missing := [path for path in paths if not path.exists() and path != STDIN]:
        raise UsageError(f"no such file or folder: {missing[0]}")
    remapped = (remap.partition("=")[2] for remap in config.remap)
    for path in (*paths, *map(Path, config.source), *map(Path, remapped)):
        _check_symlinks(path)
    if any(map(_is_a_list, paths)):
        return _list_start(paths, config, of_an_old_site), config
    if paths:
        from crawler.files.start import LocalStart

        return LocalStart(tuple(dict.fromkeys(paths))), config
    public = tuple(dict.fromkeys(urls.split_login(url)[0] for url in typed))
    config = replace(config, url_logins=config.url_logins + urls.logins_in(typed))
    if not is_from_settings:
        config = replace(config, found=config.found.without("target"))
    if of_an_old_site and all(map(is_a_sitemap, public)):
        return SitemapStart(public), config
    return live_start(public, config), config


def saved_report(given: "Targets | Report", config: Config) -> Report | None:
    """The report to recheck, if that is what was asked for."""
    if isinstance(given, Report):
        return given
    items = _items_of(config.target if given is None else given)
    if len(items) != 1 or not str(items[0]).lower().endswith(".json") or not _is_path(items[0]):
        return None
    if given is None:  # a report names any address or folder that its author likes
        config.found.refuse("target", "set 'target' to a report")
    from crawler.report.json import read_report

    return read_report(str(items[0]))


def _items_of(given: "Target | Iterable[Target]") -> list[Target]:
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]


def live_start(start_urls: tuple[str, ...], config: Config) -> LiveStart:
    """The code for files is loaded only if the settings name a folder."""
    kind = SitemapCrawl if all(map(is_a_sitemap, start_urls)) else LiveStart
    remapped = (remap.partition("=")[2] for remap in config.remap)
    if not config.source and all(map(urls.is_web, remapped)):
        return kind(start_urls)
    from crawler.files.additions import with_folders

    return kind(start_urls, with_folders)


def refuse_a_list(start: Start) -> None:
    """For those who want pages."""
    if isinstance(start, ListStart):
        raise UsageError("a list of addresses is not crawled, so it has no pages; name its site")


def _is_a_list(path: Path) -> bool:
    return bool(names_a_list(path.name)) and not path.is_dir()


def _list_start(paths: list[Path], config: Config, of_an_old_site: bool) -> ListStart:
    if others := [path for path in paths if not _is_a_list(path)]:
        raise UsageError(f"{others[0]} cannot be audited together with a list of addresses")
    if has_secret(config):
        raise UsageError("a header, cookie or login goes only to an audited site; a list has none")
    if not config.external or config.was:
        flag = "--was" if config.external else "--no-external"
        raise UsageError(f"a list of addresses is no site, so {flag} has no meaning for it")
    return ListStart.read(paths, of_an_old_site=of_an_old_site)


def _is_path(item: object) -> bool:
    is_named = isinstance(item, str) and (item == str(STDIN) or os.path.exists(item))
    return is_named or isinstance(item, os.PathLike)


def _check_folders(config: Config) -> None:
    remapped = (remap.partition("=")[2] for remap in config.remap)
    for option, folders in (("remap", remapped), ("source", map(str, config.source))):
        for folder in folders:
            if not (option == "remap" and urls.is_web(folder)) and not os.path.isdir(folder):
                raise UsageError(f"bad {option}: there is no folder {folder}")


def _check_symlinks(path: Path) -> None:
    """A name in a repository may be its author's way to have other files read."""
    whole = path.absolute()
    for link in filter(os.path.islink, (whole, *whole.parents)):
        if (root := git.root_of(link.parent)) and not git.is_in_checkout(path, root):
            refuse_tracked_symlink(path, "read")
