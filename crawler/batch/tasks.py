"""From a list of sites and the settings that they share to one task for each."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from crawler import urls
from crawler.batch.site import SiteTask
from crawler.batch.site_list import ListedSite
from crawler.config import Config
from crawler.errors import UsageError
from crawler.rules.credentials import Credentials, has_secret


def tasks_for(sites: Iterable[str | ListedSite], shared: Config) -> list[SiteTask]:
    distinct: dict[str, ListedSite] = {}
    for given in sites:
        site = given if isinstance(given, ListedSite) else ListedSite(str(given))
        distinct.setdefault(repr((site.url, site.settings)), site)
    if has_secret(shared) and len({urls.site_of(site.url) for site in distinct.values()}) > 1:
        raise UsageError(
            "a header, cookie or login would go to every site of the list;"
            " give each site its own in a TOML list"
        )
    if shared.update_baseline or (shared.baseline and not Path(shared.baseline).is_dir()):
        raise UsageError("for many sites, --baseline names the folder of an earlier run's reports")
    names = file_names(site.url for site in distinct.values())
    return [_task(site, name, shared) for site, name in zip(distinct.values(), names, strict=True)]


def file_names(sites: Iterable[str]) -> list[str]:
    """For each site, a name that is safe and unique on every file system."""
    names = {"index": None}
    for url in sites:
        name = re.sub(r"[^a-z0-9.-]+", "_", url.partition("://")[2].lower())[:100].strip("_.")
        while name in names:
            name += "-" + hashlib.sha256(url.encode()).hexdigest()[:6]
        names[name] = None
    return list(names)[1:]


def _task(site: ListedSite, name: str, shared: Config) -> SiteTask:
    files = {"baseline": None, "cache": shared.cache and Path(shared.cache, f"{name}.db")}
    try:
        found = shared.found.without("target", *site.settings)
        config = replace(shared, found=found, **{**files, **site.settings})
        Credentials([site.url], config)  # for its checks, before any site is asked
    except UsageError as error:
        raise UsageError(f"{site.url}: {error}") from None
    earlier = Path(shared.baseline, f"{name}.json") if shared.baseline else None
    has_earlier = earlier and earlier.exists() and not config.baseline
    return SiteTask(name, site.url, config, earlier if has_earlier else None)
