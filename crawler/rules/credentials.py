"""The user's headers, cookies and passwords: who gets them, and how they are kept out of sight."""

import base64
import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from crawler import urls
from crawler.config import Config

_SHORTEST_SECRET = 6  # hiding every "1" or "en" would wreck a report and protect nothing
_is_public_header = re.compile(r"accept.*|host|origin|referer|user-agent|cache-control").fullmatch


def basic_authorization(login: str) -> str:
    return "Basic " + base64.b64encode(login.encode()).decode()


class Credentials:
    def __init__(self, typed_urls: Sequence[str], config: Config) -> None:
        self._headers: dict[str, dict[str, str]] = {}  # by site
        self._secure_only: set[str] = set()
        secrets: set[str] = set()
        addresses = ""
        for typed in typed_urls:
            url, login = urls.split_login(typed)
            addresses += url
            login = (
                unquote(login if ":" in login or not login else f"{login}:") or config.login or ""
            )
            if headers := _headers(config, login):
                self._headers.setdefault(urls.site_of(url), {}).update(headers)
                secrets |= _secrets(headers) | {login.partition(":")[2]}
            self.landed_at(url)
        spellings = {
            spelling
            for secret in secrets
            if len(secret) >= _SHORTEST_SECRET and secret not in addresses
            for spelling in (secret, quote(secret), quote(secret, safe=""))
        }
        spellings |= {
            f"{login}@" for url in typed_urls if ":" in (login := urls.split_login(url)[1])
        }
        self._spellings = sorted(spellings, key=len, reverse=True)

    def __bool__(self) -> bool:
        return bool(self._headers)

    def landed_at(self, url: str) -> None:
        """Once a site is known to speak https, its secrets never travel over http."""
        if urls.is_secure(url):
            self._secure_only.add(urls.site_of(url))

    def headers_for(self, url: str) -> dict[str, str]:
        site = urls.site_of(url)
        if site in self._secure_only and not urls.is_secure(url):
            return {}
        return self._headers.get(site, {})

    def hide(self, text: str) -> str:
        """`text` without any secret that the site echoed into it."""
        for spelling in self._spellings:
            text = text.replace(spelling, "***@" if spelling.endswith("@") else "***")
        return text

    def identity(self) -> str:
        """Differs between logins. It holds the secrets, so it may be stored only as a slow hash."""
        return repr(sorted(sorted(headers.items()) for headers in self._headers.values()))


def _headers(config: Config, login: str) -> dict[str, str]:
    headers = {"Authorization": basic_authorization(login)} if login else {}
    cookies = list(config.cookie)
    for line in config.header:
        name, _, value = line.partition(":")
        if name.lower() == "cookie":
            cookies.append(value.strip())
        else:
            headers[name.title()] = value.strip()
    return headers | ({"Cookie": "; ".join(cookies)} if cookies else {})


def _secrets(headers: dict[str, str]) -> set[str]:
    secrets = set()
    for name, value in headers.items():
        if name == "Cookie":
            secrets |= {pair.partition("=")[2].strip() for pair in value.split(";")}
        elif not _is_public_header(name.lower()):
            secrets |= {value, value.rpartition(" ")[2]}  # "Bearer TOKEN", and the token alone
    return secrets
