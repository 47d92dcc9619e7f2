"""Addresses that their reader is meant to fill in. This matters only for one that does not work."""

import re
from urllib.parse import unquote

from crawler import urls
from crawler.rules.known_hosts import is_this_machine

_THING = (
    "(?:user|username|name|org|organi[sz]ation|company|team|repo|repository|project|app|site"
    "|domain|subdomain|host|server|account|bucket|token|key|id)"
)
_YOUR_THING = rf"(?i:your[_-]?(?:[a-z]+[_-])?{_THING}(?:[_-]?{_THING})?)"
_has_blank = re.compile(
    r"\{+ ?[A-Za-z_][\w .-]{0,30}\}|<[A-Za-z_][\w .-]{0,30}>|\$[A-Z][A-Z0-9_]+\b"
    r"|/(?::[a-z_]{2,20}|\[[a-z_-]{2,20}\]|%s|OWNER|REPO|USER(?:_?NAME)?|ORG)(?![^/?#.])"
    r"|(?<![A-Za-z])YOUR[_-]?[A-Z]{2}"
    # In small letters it may be a page's real name, if it ends a longer path.
    rf"|(?:[=.]|//(?:[^/]*/)?){_YOUR_THING}(?![\w-])|/{_YOUR_THING}(?:/.|\.git\b)"
).search
# What follows a bare URL in Markdown, which takes a blank such as `<id>` for a tag.
BLANK_AND_REST = re.compile(
    rb"(?<=[/=:@#._-])(?:<(?!(?i:[abipqsu]|[bh]r|wbr|t[dhr]|li|em|su[bp]|div|span|code|kbd|small"
    rb"|strong|details|summary)>)[A-Za-z_][\w-]{0,30}>[^\s<]*)+"
)
_TYPOS = ("http", "https", "www")  # as in `http://https//example.org`


def has_blank(address: str) -> bool:
    """Whether an address has a part for the reader to fill in, as `localhost:<port>` has."""
    if not urls.is_web(address):
        return False
    url = urls.normalise(address)
    return bool(_has_blank(unquote(address))) or (url is not None and _is_one_label(url))


def _is_one_label(url: str) -> bool:
    """Such a name, as in `http://myserver/`, means something only on its reader's network."""
    host = urls.host_of(url)
    return not re.search(r"[.:]", host) and host not in _TYPOS and not is_this_machine(host)
