"""The settings that a report keeps, so that its recheck judges as the audit did."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from crawler.config import Config
from crawler.config.options import dashed
from crawler.errors import UsageError

# None of these holds a secret, names a file or weakens a guard, since reports are passed around.
_KEPT = (
    *("scope", "exclude", "include", "forbid", "skip", "tracked", "ignore_selector"),
    *("ignore_param", "all_variants", "external", "fragments", "max_depth", "max_pages", "render"),
    *("pdf", "base_url", "clean_urls", "concurrency", "host_concurrency", "rate", "timeout"),
    *("user_agent", "fail_on", "accept", "ignore"),
)
# These change verdicts too, but only the user may give them. A report keeps just their names.
_WITHHELD = ("remap", "host", "host_header", "robots", "allow_private")
_LOGIN = "login"


def settings_to_store(
    config: Config, is_signed_in: bool, redact: Callable[[str], str]
) -> dict[str, Any]:
    """Those that differ from their defaults. Under `withheld` are the names of the rest."""

    def is_plain(item: object) -> bool:
        return redact(item) == item if isinstance(item, str) else isinstance(item, int | float)

    stored, withheld = dict[str, Any](), [_LOGIN] if is_signed_in else []
    for name in (name for name in (*_KEPT, *_WITHHELD) if _is_set(config, name)):
        value = getattr(config, name)
        is_a_list = isinstance(value, tuple)
        if name in _KEPT and all(map(is_plain, value if is_a_list else [value])):
            stored[name] = list(value) if is_a_list else value
        else:
            withheld.append(name)
    return {**stored, "withheld": withheld} if withheld else stored


def with_stored_settings(config: Config, stored: Mapping[str, Any], is_signed_in: bool) -> Config:
    """What the user has set wins. Raises `UsageError` if a withheld setting is not given again."""
    withheld = stored.get("withheld")
    for name in withheld if isinstance(withheld, list) else ():
        if name == _LOGIN and not is_signed_in:
            raise UsageError("that audit was signed in; give its login, header or cookie again")
        if name in (*_KEPT, *_WITHHELD) and not _is_set(config, name):
            flag = "--no-robots" if name == "robots" else f"--{dashed(name)}"
            raise UsageError(f"that audit had {flag}, which a report does not keep; give it again")
    taken = {name: stored[name] for name in _KEPT if name in stored and not _is_set(config, name)}
    config = replace(config, **taken)
    # Without its pattern, a forbidden link would seem to have been mended.
    forbidden = replace(config, forbid=stored.get("forbid", ())).forbid
    return replace(config, forbid=tuple(dict.fromkeys((*forbidden, *config.forbid))))


def _is_set(config: Config, name: str) -> bool:
    return bool(getattr(config, name) != getattr(Config, name))
