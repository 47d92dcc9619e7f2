"""The links that the start page's scripts write. A whole site may lie behind them."""

import re

from crawler import urls
from crawler.core.site import Site

_SCRIPT = re.compile(r"<script\b[^>]*+>((?:[^<]++|<(?!/script))*+)", re.IGNORECASE)
# In a script's string, the bracket and the quotes may be escaped.
_LINK = re.compile(
    r"""(?:<|\\x3c|\\u003c)a\s[^<>]{0,200}?href=\\?["'](/[\w/.~%-]+)\\?["'](?!\s*\+)"""
)


def scripted_links_of(site: Site) -> list[str]:
    found = set[str | None]()
    for url, answer in site.start_pages.items():
        if answer.document and answer.document.body and not site.scope.config.render:
            scripts = _SCRIPT.findall(answer.document.body.read().decode(errors="replace"))
            found |= {urls.normalise(path, url) for text in scripts for path in _LINK.findall(text)}
    return sorted(url for url in found if url and site.scope.contains(url))
