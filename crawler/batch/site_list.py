"""A list of sites: one a line, or in TOML with settings for each."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from crawler import urls
from crawler.config import Config
from crawler.config.options import dashed, options_of
from crawler.config.settings import read_toml, settings_in, unknown_key
from crawler.errors import UsageError
from crawler.rules.addresses import web_address
from crawler.system.files import read_text

_OPTIONS = options_of(Config)
_NOT_FOR_A_SITE = {"target", "source", "update_baseline"}
_VARIABLE = re.compile(r"\$\{([^}]*)\}")


@dataclass(frozen=True)
class ListedSite:
    """A site with its own settings, which have the names of `Config`'s keywords."""

    url: str
    settings: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        typed = web_address(self.url)
        if logins := urls.logins_in([typed]):
            vars(self).update(settings={**self.settings, "url_logins": logins})
        vars(self).update(url=urls.split_login(typed)[0])


def read_site_list(path: Path | str) -> list[str] | list[ListedSite]:
    """The distinct URLs of a plain list, or the sites of a `.toml` one."""
    path = Path(path)
    sites = _from_toml(path) if path.suffix.lower() == ".toml" else _from_lines(path)
    if not sites:
        raise UsageError(f"{path} lists no site")
    return sites


def _from_lines(path: Path) -> list[str]:
    sites: dict[str, None] = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        # Quotes and trailing separators are what a spreadsheet's column leaves.
        entry = re.split(r"(?:^|\s)#", line.strip().strip('\ufeff\u200b"'))[0].strip(' \t\xa0,;"')
        try:
            if entry in ("[[site]]", "[defaults]"):
                raise UsageError("a TOML list needs a name that ends in .toml")
            if len(entry.split()) > 1 or re.search(r"[,;]\s*https?://", entry.partition("?")[0]):
                raise UsageError("expected one site on each line")
            if entry:
                sites[web_address(entry)] = None
        except UsageError as error:
            raise UsageError(f"{path}, line {number}: {error}") from None
    return list(sites)


def _from_toml(path: Path) -> list[ListedSite]:
    table, sites, where = read_toml(path), [], ""
    try:
        if unknown := table.keys() - {"defaults", "site"}:
            raise unknown_key(min(unknown), ["defaults", "site"])
        entries = table.get("site", [])
        if not isinstance(entries, list):
            raise UsageError("each site begins with [[site]], in two pairs of brackets")
        where = ", [defaults]"
        defaults = _settings(table.get("defaults", {}), path.parent)
        for number, entry in enumerate(entries, 1):
            where = f", site {number}"
            url = _url_of(entry)
            where += f" ({urls.split_login(url)[0]})"
            own = _settings({k: v for k, v in entry.items() if k != "url"}, path.parent)
            sites.append(ListedSite(url, defaults | own))
    except UsageError as error:
        raise UsageError(f"{path}{where}: {error}") from None
    return sites


def _url_of(entry: Any) -> str:
    if not isinstance(entry, dict) or not isinstance(entry.get("url"), str):
        raise UsageError('it needs a url, such as url = "https://example.org/"')
    return web_address(_VARIABLE.sub(lambda match: quote(_value_of(match), safe=""), entry["url"]))


def _settings(table: Any, folder: Path) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise UsageError("expected a table of settings")
    secret = {name for name, option in _OPTIONS.items() if option.secret}
    secret |= set(map(dashed, secret))
    filled = {key: _filled_in(value) if key in secret else value for key, value in table.items()}
    settings = settings_in(filled, folder)
    if wrong := [name for name in settings if name not in _OPTIONS or name in _NOT_FOR_A_SITE]:
        raise UsageError(f"{dashed(wrong[0])!r} cannot be set for a site")
    return settings


def _filled_in(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_filled_in, value))
    if isinstance(value, dict):
        return {key: _filled_in(item) for key, item in value.items()}
    return _VARIABLE.sub(_value_of, value) if isinstance(value, str) else value


def _value_of(variable: re.Match[str]) -> str:
    # Or a list that someone else wrote could send any of this machine's secrets to their site.
    if not variable[1].startswith("CRAWLER_"):
        raise UsageError(
            f"the variable {variable[1]} is not read: its name must begin with CRAWLER_"
        )
    if not os.environ.get(variable[1], "").strip():
        raise UsageError(f"the variable {variable[1]} is not set")
    return os.environ[variable[1]].strip()
