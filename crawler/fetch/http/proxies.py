"""Choosing a proxy. aiohttp's `trust_env` would, but it also sends netrc's default login."""

import contextlib
from ipaddress import ip_address, ip_network
from urllib.request import getproxies_environment

from crawler import urls
from crawler.errors import UsageError


class Proxies:
    """Says which proxy, if any, a URL goes through."""

    def __init__(self, chosen: str | None) -> None:
        environment = getproxies_environment()
        self._exempt = environment.get("no", "").lower().replace(",", " ").split()
        self._by_scheme = {
            scheme: proxy
            for scheme in ("http", "https")
            if (proxy := chosen or environment.get(scheme) or environment.get("all"))
        }

    def for_url(self, url: str) -> str | None:
        proxy = self._by_scheme.get(url.partition(":")[0])
        if not proxy or any(_covers(entry, url) for entry in self._exempt):
            return None
        return _checked(proxy)


def _checked(proxy: str) -> str:
    url = urls.normalise(proxy if "://" in proxy else f"http://{proxy}")
    if not url or not urls.is_web(url):
        raise UsageError("http_proxy, https_proxy or all_proxy is not the URL of an HTTP proxy")
    return url


def _covers(entry: str, url: str) -> bool:
    """Whether an entry of `no_proxy` (a domain, `host:port`, an address range or `*`) applies."""
    host = urls.host_of(url)
    with contextlib.suppress(ValueError):
        return ip_address(host) in ip_network(entry.strip("[]"), strict=False)
    domain = "." + entry.lstrip("*.")
    authority = urls.origin_of(urls.split_login(url)[0]).partition("://")[2]
    return entry == "*" or f".{host}".endswith(domain) or f".{authority}".endswith(domain)
