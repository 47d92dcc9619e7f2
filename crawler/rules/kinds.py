"""What kind of thing a link points at, judged by its URL alone."""

import re
from urllib.parse import unquote

from crawler import urls
from crawler.document import Place
from crawler.model import Kind, Link

_is_download = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|mp[34]|m4[av]|mov|webm|og[gv]|wav|flac"
    r"|pdf|epub|docx?|xlsx?|pptx?|od[tsp]|zip|t?gz|bz2|xz|zst|7z|rar|tar|jar|whl|deb|rpm"
    r"|exe|msi|dmg|iso|apk|woff2?|[ot]tf|eot)$",
    re.IGNORECASE,
).search
_is_mailbox = re.compile(r"[^<>]*<[^@]+@[^@\s<>]+>|[^@]+@[^@\s<>/]+").fullmatch


def looks_like_download(url: str) -> bool:
    """A guess that picks HEAD over GET. The answer's media type has the last word."""
    return _is_download(urls.path_of(url)[-7:]) is not None


def is_contact(url: str) -> bool:
    return url.startswith(("mailto:", "tel:"))


def contact_is_well_formed(url: str) -> bool:
    scheme, _, rest = url.partition(":")
    if scheme == "tel":
        return any(character.isdigit() for character in unquote(rest))
    recipients, _, fields = rest.partition("?")
    mailboxes = [box for part in re.split("[,;]", unquote(recipients)) if (box := part.strip())]
    return all(map(_is_mailbox, mailboxes)) if mailboxes else bool(fields)


def as_link(place: Place, page: str) -> Link:
    url = place.url
    if urls.is_web(url) and (url != place.href or urls.normalise(url)):
        same_site = urls.is_web(page) and urls.site_of(url) == urls.site_of(page)
        kind = Kind.INTERNAL if same_site else Kind.EXTERNAL
    else:
        schemes = {"mailto": Kind.EMAIL, "tel": Kind.PHONE}
        kind = schemes.get(url.partition(":")[0], Kind.OTHER)
    return Link(url, place.href, place.text, kind, place.element, place.line)
