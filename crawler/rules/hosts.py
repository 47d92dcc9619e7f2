"""All that is particular to named hosts. A name covers its subdomains."""

import re
from enum import Enum, auto


class Quirk(Enum):
    PLACEHOLDER = auto()  # reserved for examples by RFC 2606
    SIGN_IN = auto()  # a redirect to it is a login wall
    HIDES_FROM_ROBOTS = auto()  # its errors, even 404, say nothing of what a visitor sees


_QUIRKS = {
    "example": Quirk.PLACEHOLDER,
    "example.com": Quirk.PLACEHOLDER,
    "example.net": Quirk.PLACEHOLDER,
    "example.org": Quirk.PLACEHOLDER,
    "accounts.google.com": Quirk.SIGN_IN,
    "cloudflareaccess.com": Quirk.SIGN_IN,
    "login.live.com": Quirk.SIGN_IN,
    "login.microsoftonline.com": Quirk.SIGN_IN,
    "facebook.com": Quirk.HIDES_FROM_ROBOTS,
    "instagram.com": Quirk.HIDES_FROM_ROBOTS,
    "linkedin.com": Quirk.HIDES_FROM_ROBOTS,
    "twitter.com": Quirk.HIDES_FROM_ROBOTS,
    "x.com": Quirk.HIDES_FROM_ROBOTS,
}


def quirk_of(host: str) -> Quirk | None:
    labels = host.rsplit(".", 3)
    domains = (".".join(labels[-count:]) for count in (3, 2, 1))
    return next((_QUIRKS[domain] for domain in domains if domain in _QUIRKS), None)


def is_this_machine(host: str) -> bool:
    return re.fullmatch(r"(?:.*\.)?localhost|127\.[\d.]+|0\.0\.0\.0|::1?", host) is not None
