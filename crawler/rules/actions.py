"""Links that change something when a signed-in user follows them."""

import re
from collections.abc import Mapping
from urllib.parse import unquote

from crawler import urls

_LEAVING = r"(?:log|sign)[-_ ]?(?:out|off)"
_VERB = rf"(?:{_LEAVING}|delete|destroy|remove|trash|unsubscribe|revoke|deactivate)"
_says_it_acts = re.compile(rf"\W*{_VERB}(?: \w+){{0,2}}\W*", re.IGNORECASE).fullmatch
# `delete`, `delete-account` and `user_logout.php` act; `how-to-delete-files` is an article.
_names_an_action = re.compile(
    rf"(?:[a-z0-9]+[-_.])?{_VERB}(?:[-_.][a-z0-9]+){{0,2}}|{_LEAVING}.*", re.IGNORECASE
).fullmatch
_METHOD_ATTRIBUTES = ("data-method", "data-turbo-method")


def url_acts(url: str) -> bool:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", unquote(urls.rest_of(url)))
    return any(map(_names_an_action, re.split(r"[/?&=;]", spaced)))


def element_acts(attributes: Mapping[str, str | None], text: str) -> bool:
    if any((attributes.get(name) or "get").lower() != "get" for name in _METHOD_ATTRIBUTES):
        return True
    return _says_it_acts(" ".join(text.split())) is not None
