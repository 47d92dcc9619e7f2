"""Where a redirect ends: on a sign-in page, on a home page, or above the page that was linked."""

import re
from urllib.parse import unquote, urlencode

from crawler import urls
from crawler.rules.known_hosts import ANY_HOST, facts_of
from crawler.rules.parameters import parameters_of, without_parameters

_is_sign_in_path = re.compile(
    r"[/:](?:wp-|user)?(?:log[-_]?[io]n|sign[-_]?in|sso|authwall|authorize|sessions?/new)(?:\.\w+)?(?:/|$)",
    re.IGNORECASE,
).search
_INDEX = r"(?:index|default|home|readme)(?:\.\w+)?"
_LANGUAGE = (
    "(?:ar|bg|bn|ca|cs|da|de|el|en|es|et|eu|fa|fi|fr|gl|he|hi|hr|hu|id|it|ja|ko|lt|lv|ms|nb|nl|nn"
    "|no|pl|pt|ro|ru|sk|sl|sr|sv|sw|ta|th|tr|uk|ur|vi|zh|us|gb|jp|cn|kr|tw|br)"
)
_LOCALE = (
    rf"(?:{_LANGUAGE}(?:[-_](?:han[st]|latn|cyrl|419))?|[a-z]{{2}}(?=[-_]))(?:[-_][a-z]{{2}})?"
)
# Paths that mean the home page anyway: /, /index.html, /home, /en/ and the like.
is_home_path = re.compile(
    r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?/?|/(?:index|default|home)(?:\.\w+|/)?", re.IGNORECASE
).fullmatch
# Two letters may as well name a section, as /js/ does, so a finding needs them to be a language.
is_front_page = re.compile(
    rf"(?:(?:/intl|/[a-z]{{2}})?/{_LOCALE}(?:/[a-z]{{2}})?)?(?:/{_INDEX})?/?", re.IGNORECASE
).fullmatch
_is_index = re.compile(_INDEX).fullmatch


def is_sign_in(url: str) -> bool:
    return urls.is_web(url) and bool(_is_sign_in_path(urls.path_of(url)))


def leads_back(landed: str, linked: str) -> bool:
    """Whether the query of another page holds the linked address, as `?next=/members` does."""
    if urls.path_of(landed) == urls.path_of(linked):
        return False
    ways_back = (unquote(value) for _, value in parameters_of(landed) if _is_an_address(value))
    ends = (urls.normalise(way, landed) or "" for way in ways_back)
    return linked.partition("?")[0] in (end.partition("?")[0] for end in ends)


def has_a_way_back(url: str) -> bool:
    return any(_is_an_address(value) for _, value in parameters_of(url))


def without_ways_back(url: str) -> str:
    kept = [pair for pair in parameters_of(url) if not _is_an_address(pair[1])]
    return f"{without_parameters(url)}?{urlencode(kept)}"


def _is_an_address(value: str) -> bool:
    return unquote(value).startswith(("/", "http"))  # some escape it twice


def is_sent_home(linked: str, landed: str) -> bool:
    if not urls.is_web(landed) or urls.query_of(landed) or is_sign_in(linked):
        return False
    path, end = urls.path_of(linked), urls.path_of(landed)
    if is_home_path(path) or is_front_page(path) or not is_front_page(end):
        return False
    if _names_in(path)[-1:] == _names_in(end)[-1:] != []:  # as /docs/de is, at de.example.org/de
        return False
    # One segment on another host is what a link shortener looks like.
    return urls.site_of(linked) == urls.site_of(landed) or "/" in path.strip("/")


def goes_up(linked: str, location: str) -> bool:
    """Whether a redirect leads to a shorter path, and leaves behind the name of the page."""
    is_shorter = len(_names_in(urls.path_of(location))) < len(_names_in(urls.path_of(linked)))
    if not (is_shorter and loses_its_name(linked, location)):
        return False
    kept = re.split(r"[=&/]", unquote(urls.query_of(location)).lower())
    return _stem(_names_in(urls.path_of(linked))[-1]) not in map(_stem, kept)


def loses_its_name(linked: str, location: str) -> bool:
    """Whether a redirect's path has nothing of the page that was asked for."""
    old, new = _names_in(urls.path_of(linked)), _names_in(urls.path_of(location))
    if not old or is_front_page(urls.path_of(linked)):
        return False
    return _stem(old[-1]) not in map(_stem, new)


def is_sent_up_by_a_forge(linked: str, location: str) -> bool:
    patterns = filter(None, (facts.sends_missing_up for facts in (facts_of(linked), ANY_HOST)))
    is_known = any(re.match(pattern, urls.path_of(linked)) for pattern in patterns)
    return is_known and urls.site_of(linked) == urls.site_of(location) and goes_up(linked, location)


def _names_in(path: str) -> list[str]:
    names = [name for name in unquote(path).lower().split("/") if name]
    return names[:-1] if names and _is_index(names[-1]) else names


def _stem(name: str) -> str:
    return re.sub(r"\.[a-z]{2,5}$", "", name)
