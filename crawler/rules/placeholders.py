"""Addresses that their reader is meant to fill in. This matters only for one that does not work."""

import re
from urllib.parse import unquote

from crawler import urls
from crawler.rules.known_hosts import is_this_machine

_THING = (
    "(?:user|username|name|org|organi[sz]ation|company|team|repo|repository|project|app|site"
    "|domain|subdomain|host|server|account|bucket|token|key|id)"
)
_SHORTHAND = rf"(?:user(?:-?name)?|org|repo|id|{_THING}-(?:name|id))"
_YOUR_THING = rf"(?i:your[_-]?(?:[a-z]+[_-])?{_THING}(?:[_-]?{_THING})?)"
# In a path, `your-account` may be a page's real name. These are not how anybody names a page.
_NO_PHRASE = rf"(?i:your_?(?:[a-z]+_)?{_THING}(?:_?{_THING})?|your-(?:[a-z]+-)?{_SHORTHAND})"
_has_blank = re.compile(
    r"\{+ ?[A-Za-z_][\w .-]{0,30}\}|<[A-Za-z_][\w .-]{0,30}>|\$[A-Z][A-Z0-9_]+\b"
    r"|/(?::[a-z_]{2,20}|\[[a-z_-]{2,20}\]|%s|OWNER|REPO|USER(?:_?NAME)?|ORG)(?![^/?#.])"
    r"|(?<![A-Za-z])YOUR[_-]?[A-Z]{2}"
    rf"|(?:[=.]|//){_YOUR_THING}(?![\w-])|/(?:{_NO_PHRASE})(?![^/?#.])"
).search
# What follows a bare URL in Markdown, which takes a blank such as `<id>` for a tag.
BLANK_AND_REST = re.compile(
    rb"(?<=[/=:@#._-])(?:<(?!(?i:[abipqsu]|[bh]r|wbr|t[dhr]|li|em|su[bp]|div|span|code|kbd|small"
    rb"|strong|details|summary)>)[A-Za-z_][\w-]{0,30}>[^\s<]*)+"
)
_TYPOS = ("http", "https", "www")  # as in `http://https//example.org`


def has_blank(address: str) -> bool:
    """Whether an address has a part for the reader to fill in, as `localhost:<port>` has."""
    return urls.is_web(address) and bool(_has_blank(unquote(address)))


def has_host_of_one_word(address: str) -> bool:
    """Such a name, as in `http://myserver/`, means something only on its reader's network."""
    url = urls.normalise(address) if urls.is_web(address) else None
    host = urls.host_of(url) if url else "."
    return not re.search(r"[.:]", host) and host not in _TYPOS and not is_this_machine(host)


def names_no_recipient(address: str) -> bool:
    """Whether the reader or a script must complete a mail link.

    A button for sharing leaves a blank such as `THE_RECIPIENT`, and `[at]` is a guard against spam.
    """
    is_disguised = re.match(r"(?i)mailto:[^@?]+[\[({ _]at[\])} _]\W*\w", unquote(address))
    return bool(is_disguised or re.match(r"mailto:[A-Z]+(?:_[A-Z]+)+\?", address))
