"""Which attributes of which elements make a browser fetch or navigate."""

import re
from collections.abc import Iterator, Mapping

from crawler.document import Role

Attributes = Mapping[str, str | None]

_LOADED = Role.ASSET | Role.EMBEDDED
_FRAMED = Role.PAGE | Role.EMBEDDED
_MEDIA = {"src": _LOADED, "data-src": _LOADED}
_PICTURE = _MEDIA | {"srcset": _LOADED, "data-srcset": _LOADED}
_FRAME = {"src": _FRAMED, "data-src": _FRAMED}
_SVG = {"href": _LOADED}

_URL_ATTRIBUTES: dict[str, dict[str, int]] = {
    "img": _PICTURE,
    "source": _PICTURE,
    "video": _MEDIA | {"poster": _LOADED},
    "audio": _MEDIA,
    "track": _MEDIA,
    "embed": _MEDIA,
    "iframe": _FRAME,
    "frame": _FRAME,
    "object": {"data": _LOADED},
    "script": {"src": _LOADED},
    "image": _SVG,
    "use": _SVG,
    "feimage": _SVG,
}
_WITH_BACKGROUND = {"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"}
# Beside these and `<a>`, any element may have a `style` or `background` attribute.
TAGS = (*_URL_ATTRIBUTES, "area", "link", "meta", "input", "style")

# Relations that name a connection hint, a vocabulary or an endpoint that takes only POST.
_is_not_fetched = re.compile(
    r"preconnect|dns-prefetch|profile|schema\..*|pingback|webmention|hub|edituri|openid.*"
    r"|micropub|microsub|.*_endpoint|https?://.*"
).fullmatch
_LOADED_RELATIONS = {
    "icon",
    "apple-touch-icon",
    "mask-icon",
    "manifest",
    "preload",
    "modulepreload",
}
_SHARED_IMAGES = {
    "og:image",
    "og:image:url",
    "og:image:secure_url",
    "twitter:image",
    "twitter:image:src",
}
_REFRESH = re.compile(r"\s*[\d.]+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(.*)", re.IGNORECASE | re.DOTALL)
_SRCSET_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+|(?:[^,(]|\([^)]*\)?)*)", re.ASCII)


def href_of(attributes: Attributes) -> str | None:
    """The `href` of HTML or SVG. One without a value is the empty string."""
    if "href" in attributes:
        return attributes["href"] or ""
    return attributes.get("xlink:href")


def is_self_contained(href: str, role: int) -> bool:
    """Whether an embedded thing is inline data or a part of the same document."""
    return bool(role & Role.EMBEDDED) and href.lstrip()[:5].lower().startswith(("data:", "#"))


def element_references(tag: str, attributes: Attributes) -> Iterator[tuple[str, int]]:
    """Each href of an element with its role, leaving CSS aside."""
    if tag in ("a", "area"):
        if (href := href_of(attributes)) is not None:
            yield href, Role.PAGE
        return
    for name, value, role in _candidates(tag, attributes):
        if not value or value.isspace():
            continue
        if name.endswith("srcset"):
            yield from ((href, role) for href in _srcset(value))
        else:
            yield value, role


def _refresh_target(attributes: Attributes) -> str | None:
    if (attributes.get("http-equiv") or "").strip().lower() != "refresh":
        return None
    match = _REFRESH.match(attributes.get("content") or "")
    if not match:
        return None
    target = match[1]
    return target[1:].partition(target[0])[0] if target.startswith(("'", '"')) else target


def _candidates(tag: str, attributes: Attributes) -> Iterator[tuple[str, str | None, int]]:
    for name, role in _URL_ATTRIBUTES.get(tag, {}).items():
        yield name, href_of(attributes) if name == "href" else attributes.get(name), role
    if tag == "link":
        if role := _link_role(attributes):
            yield "href", attributes.get("href"), role
            yield "imagesrcset", attributes.get("imagesrcset"), _LOADED
    elif tag == "meta":
        yield "content", _refresh_target(attributes), Role.PAGE | Role.FORWARDS
        if any(
            (attributes.get(key) or "").lower() in _SHARED_IMAGES for key in ("property", "name")
        ):
            yield "content", attributes.get("content"), Role.ASSET
    elif tag == "script":
        yield "href", href_of(attributes), _LOADED  # in SVG
    elif tag == "input" and (attributes.get("type") or "").lower() == "image":
        yield "src", attributes.get("src"), _LOADED
    elif tag in _WITH_BACKGROUND:
        yield "background", attributes.get("background"), _LOADED


def _link_role(attributes: Attributes) -> int:
    relations = (attributes.get("rel") or "").lower().split()
    if "stylesheet" in relations or ("preload" in relations and attributes.get("as") == "style"):
        return Role.SHEET | Role.EMBEDDED
    if _LOADED_RELATIONS.intersection(relations):
        return _LOADED
    if "itemprop" in attributes or any(map(_is_not_fetched, relations)):
        return 0
    return Role.PAGE


def _srcset(value: str) -> Iterator[str]:
    """A URL runs to the next blank, so it may hold commas; its descriptors run to a comma."""
    position = 0
    while match := _SRCSET_CANDIDATE.match(value, position):
        yield match[1]
        position = match.end()
