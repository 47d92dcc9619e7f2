"""What kind of thing a link points at, judged by its URL alone."""

import re
from urllib.parse import unquote

from crawler import urls
from crawler.model import Kind

_is_download = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|mov|webm|og[gv]|wav|flac"
    r"|pdf|epub|docx?|xlsx?|pptx?|od[tsp]|zip|t?gz|bz2|xz|zst|7z|rar|tar|jar|whl|deb|rpm"
    r"|exe|msi|dmg|iso|apk|woff2?|[ot]tf|eot)$",
    re.IGNORECASE,
).search
_is_media_or_font = re.compile(
    r"\.(?:mp[34]|m4[av]|mov|webm|og[gv]|wav|flac|vtt|pdf|json|woff2?|[ot]tf|eot)$", re.IGNORECASE
).search
_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_is_mailbox = re.compile(r"[^<>]*<[^@:]+@[^@\s<>]+>|[^@:]+@[^@\s<>/]+").fullmatch
# One typo away from http, https or mailto; a file or drive of the author's; a host and its port.
_has_bad_scheme = re.compile(
    r"(?:(?:.ttp|h.tp|ht.p|htt.|.http|h.ttp|ht.tp|htt.p|ttp|htp|hpp|htt|thtp|htpt)s?|https.?|httsp"
    r"|mail|mail[to]|m[ai]lto|mialto|mailtoo|emailto|file|[a-z]):|localhost:\d|www\.[^:]*:\d"
).match


def looks_like_download(url: str) -> bool:
    """A guess that picks HEAD over GET. The answer's media type has the last word."""
    return _is_download(urls.path_of(url)[-7:]) is not None


def looks_like_media_or_font(url: str) -> bool:
    return _is_media_or_font(urls.path_of(url)[-7:]) is not None


def looks_like_static_file(url: str) -> bool:
    return looks_like_download(url) or urls.path_of(url).endswith((".js", ".mjs", ".css"))


def is_contact(url: str) -> bool:
    return url.startswith(("mailto:", "tel:"))


def has_bad_scheme(url: str) -> bool:
    """Whether a URL that is not http(s) opens nothing for any visitor, unlike an app's scheme."""
    return _has_bad_scheme(url) is not None


def contact_is_well_formed(url: str) -> bool:
    scheme, _, rest = url.partition(":")
    if scheme == "tel":
        number = unquote(rest).partition(";")[0]
        return ":" not in number and any(character.isdigit() for character in number)
    recipients, _, fields = rest.partition("?")
    parts = re.split("[,;]", _QUOTED.sub("quoted", unquote(recipients)))
    mailboxes = [box for part in parts if (box := part.strip())]
    return all(map(_is_mailbox, mailboxes)) if mailboxes else bool(fields)


def kind_of(url: str, href: str, page: str) -> Kind:
    if urls.is_web(url) and (url != href or urls.normalise(url)):
        same_site = urls.is_web(page) and urls.site_of(url) == urls.site_of(page)
        return Kind.INTERNAL if same_site else Kind.EXTERNAL
    return {"mailto": Kind.EMAIL, "tel": Kind.PHONE}.get(url.partition(":")[0], Kind.OTHER)
