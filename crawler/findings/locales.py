"""The language, version and package that a page belongs to. No hint leads out of them.

These are guesses from names, which is safe here: they can only withhold a hint or an edit.
"""

import re
from urllib.parse import unquote

from crawler import urls
from crawler.core.site import Site
from crawler.findings.similar import stem_of

_TAG = r"[a-z]{2}(?:[-_](?:[a-z]{2}|han[st]|\d{3}))?"
_is_language = re.compile(_TAG, re.IGNORECASE).fullmatch
_LANGUAGE_IN_NAME = re.compile(rf"(?:[-_]({_TAG})|\.([a-z][\w-]*))$", re.IGNORECASE)
_is_version = re.compile(r".*\d.*|latest|stable|next|current|dev", re.IGNORECASE).fullmatch
_LOCALE_OR_VERSION = re.compile(r"/([a-z]{2}|v\d[\d.]*|\d+\.[\d.x]+)(?:[-_][A-Za-z]{2,4})?(?=/)")
_HOLDS_LOCALES_OR_PACKAGES = (
    "packages",
    "crates",
    "apps",
    "translations",
    "i18n",
    "locales",
    "versions",
)


def locale_and_version_of(url: str, site: Site) -> tuple[str, ...]:
    """The parts of a URL that name its package, language and version."""
    names = unquote(urls.path_of(url)).split("/")[:-1]
    marks = [
        name
        for parent, name in zip(["", *names], names, strict=False)
        if _is_language(name) or _is_version(name) or parent in _HOLDS_LOCALES_OR_PACKAGES
    ]
    suffix = _LANGUAGE_IN_NAME.search(stem_of(url))
    return (site.package_of(url), *marks, suffix[0] if suffix else "")


def changes_locale_or_version(old: str, new: str) -> bool:
    """Whether `new` is in another language or version. git may mistake such files for renames."""
    before, after = (
        {mark.lower() for mark in _LOCALE_OR_VERSION.findall(urls.path_of(url))}
        for url in (old, new)
    )
    return bool(before - after and after - before)


def are_counterparts(one: str, other: str) -> bool:
    """Whether they look like one page in two languages, as README.md and README-french.md do."""
    shorter, longer = sorted((stem_of(url).casefold() for url in (one, other)), key=len)
    return longer == shorter or longer.startswith(tuple(shorter + sign for sign in "-_."))
