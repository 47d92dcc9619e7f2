"""The cookies of an audit. aiohttp would requote those that the user typed, so we send them."""

import re
from collections.abc import Sequence

from aiohttp import CookieJar
from yarl import URL

from crawler import urls
from crawler.rules.credentials import Credentials, cookie_pairs, is_setting, names_a_secret
from crawler.rules.parameters import parameters_of

# Not an address, as the page that was last seen would be.
_may_be_a_token = re.compile(r'(?!"?(?:/|%2f|http))(?=.*\d).{8,}', re.IGNORECASE).match
_is_for_scripts = re.compile(r"[cx]srf", re.IGNORECASE).search


class Cookies:
    """The cookies that the user gave, and those that sites have set."""

    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        # What a site sets in return for a login is as secret as the login: it gets its own jar.
        self._jars: dict[bool, CookieJar] = {}
        self._hidden_from_scripts: set[str] = set()

    def header_for(self, url: str, *given: str, signed_in: bool) -> str:
        """The given cookies as they were typed, but for those that the site has set anew."""
        if not self._jars and not any(given):
            return ""
        pairs = self._set_by_site(url, signed_in)
        for header in filter(None, given):
            names = {name for name, _ in pairs}
            pairs = [pair for pair in cookie_pairs(header) if pair[0] not in names] + pairs
        return "; ".join(f"{name}={value}" for name, value in pairs)

    def for_scripts(self, url: str, given: str, *, signed_in: bool) -> dict[str, str]:
        """What `document.cookie` may show. A typed secret may be `HttpOnly`, so it is left out."""
        shown = {k: v for k, v in cookie_pairs(given) if is_setting(k, v) or _is_for_scripts(k)}
        shown.update(self._set_by_site(url, signed_in))
        return {k: v for k, v in shown.items() if k not in self._hidden_from_scripts}

    def keep(self, headers: Sequence[str], url: str, *, signed_in: bool) -> None:
        if signed_in not in self._jars:
            self._jars[signed_in] = CookieJar(unsafe=True, quote_cookie=False)
        self._jars[signed_in].update_cookies_from_headers(headers, URL(url, encoded=True))
        for header in headers:
            (name, value), *attributes = cookie_pairs(header) or [("", "")]
            is_hidden = any(attribute.lower() == "httponly" for attribute, _ in attributes)
            if is_hidden:
                self._hidden_from_scripts.add(name)
            is_session = (is_hidden or names_a_secret(name)) and _may_be_a_token(value)
            if signed_in and self._credentials.has_session and is_session:
                self._credentials.redact.add_from_site(name, value)

    def _set_by_site(self, url: str, signed_in: bool) -> list[tuple[str, str]]:
        if signed_in not in self._jars:
            return []
        found = self._jars[signed_in].filter_cookies(URL(url, encoded=True))
        pairs = [(name, morsel.coded_value) for name, morsel in found.items()]
        return [pair for pair in pairs if "".join(pair).isprintable()]


def without_choices(headers: Sequence[str], url: str) -> list[str]:
    """Without the cookies that only repeat a part of a link, as that of a language switch does.

    Each would change the pages that happen to be read after it, and so the result of the audit.
    """
    parts = {*urls.path_of(url).split("/"), *(value for _, value in parameters_of(url))} - {""}
    return [h for h in headers if parts.isdisjoint(value for _, value in cookie_pairs(h)[:1])]
