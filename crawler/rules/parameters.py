"""Query parameters: those that say nothing of what a URL names, and the names of the rest."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from functools import lru_cache
from urllib.parse import unquote_plus

from crawler import urls
from crawler.rules.media import IMAGE_EXTENSIONS

TRACKING = (
    r"(?:utm|mtm|pk|hsa|piwik|matomo)_\w+|(?:fb|g|d|ms|tw|tt|y)clid|msclkid|[gw]braid|gclsrc|igshid"
    r"|gad_\w+|srsltid|mc_[ce]id|_ga|_gl|_hs(?:enc|mi)|__hs\w+|mkt_tok|li_fat_id|oly_\w+_id|vero_id"
)
is_tracking = re.compile(TRACKING, re.IGNORECASE).fullmatch
_is_session = re.compile(
    r"(?:php|j|asp)sess(?:ion)?id\w*|cfid|cftoken|oscsid|zenid|cgisessid|force_sid", re.IGNORECASE
).fullmatch
# These names also number stories and sections, so their value must look random too.
_is_random_session = re.compile(
    r"(?:s|_*sid|sess|(?:\w+_)?sess(?:ion)?_?id)=(?=.*\d)(?=.*[a-z])[a-z0-9,]{24,}", re.IGNORECASE
).fullmatch
# The time or a random number after a file's name, which only keeps browsers from caching it.
_CACHE_BUSTER = re.compile(
    rf"(?i)({'|'.join(map(re.escape, ('.css', '.js', '.mjs', *IMAGE_EXTENSIONS)))})"
    r"\?(?:(?:v|ver|version|t|ts|time|r|rand|_)=)?(?:0\.)?\d{6,}(?=#|$)"
)
_PATH_PARAMETER = re.compile(r";([^/;=]+=[^/;]*)")


def without_noise(url: str, ignored: tuple[str, ...] = ()) -> str:
    """The URL without tracking parameters, session ids, cache busters and `ignored` names."""
    return _without_noise(url, ignored) if ("?" in url or ";" in url) and urls.is_web(url) else url


def parameters_of(url: str) -> list[tuple[str, str]]:
    """The decoded names and values in the path and the query, or in those of a route."""
    path, _, query = url.partition("?")
    pairs = [*_PATH_PARAMETER.findall(path), *re.split("[&;]", query)]
    return [_decoded(pair) for pair in pairs if pair]


def without_parameters(url: str) -> str:
    return _PATH_PARAMETER.sub("", url.partition("?")[0])


def is_variant(url: str) -> bool:
    return "?" in url[:-1] or (";" in url and _PATH_PARAMETER.search(url) is not None)


def matches_any(name: str, globs: Sequence[str]) -> bool:
    return any(name == glob or fnmatchcase(name, glob) for glob in globs)


@lru_cache(maxsize=4096)
def _without_noise(url: str, ignored: tuple[str, ...]) -> str:
    def is_noise(pair: str) -> bool:
        name = _decoded(pair)[0]
        known = is_tracking(name) or _is_session(name) or _is_random_session(pair)
        return bool(known) or matches_any(name, ignored)

    page, mark, fragment = _CACHE_BUSTER.sub(r"\1", url).partition("#")
    path, question, query = page.partition("?")
    path = _PATH_PARAMETER.sub(lambda match: "" if is_noise(match[1]) else match[0], path)
    pairs = query.split("&")
    kept = [pair for pair in pairs if not (pair and is_noise(pair))]
    if len(kept) < len(pairs) and not any(kept):
        return path + mark + fragment
    return path + question + "&".join(kept) + mark + fragment


def _decoded(pair: str) -> tuple[str, str]:
    name, _, value = pair.partition("=")
    return unquote_plus(name), unquote_plus(value)
