"""Which attributes of which elements make a browser fetch or navigate."""

import re
from collections.abc import Iterator, Mapping

from crawler.parse.document import Role
from crawler.rules.actions import gives_a_command
from crawler.rules.media import names_an_image
from crawler.rules.refresh import read_refresh

Attributes = Mapping[str, str | None]

_LOADED = Role.ASSET | Role.EMBEDDED
_LINKED = Role.PAGE | Role.FOLLOW
_FRAMED = Role.HYPERLINK | Role.EMBEDDED
_SCRIPT = Role.IMAGE | Role.SCRIPT
_MEDIA = {"src": _LOADED, "data-src": _LOADED}
_PICTURE = dict.fromkeys(("src", "data-src", "srcset", "data-srcset"), Role.IMAGE)
_FRAME = {"src": _FRAMED, "data-src": _FRAMED}
_SVG = {"href": Role.IMAGE}

_URL_ATTRIBUTES: dict[str, dict[str, int]] = {
    "img": _PICTURE,
    "source": _PICTURE,
    "video": _MEDIA | {"poster": Role.IMAGE},
    "audio": _MEDIA,
    "track": _MEDIA,
    "embed": _MEDIA,
    "iframe": _FRAME,
    "frame": _FRAME,
    "object": {"data": _LOADED},
    "script": {"src": _SCRIPT, "href": _SCRIPT},  # the second in SVG
    "image": _SVG,
    "use": _SVG,
    "feimage": _SVG,
}
_WITH_BACKGROUND = {"body", "table", "thead", "tbody", "tfoot", "tr", "td", "th"}
# Beside these and `<a>`, any element may have a `style` or `background`, and a custom one a `src`.
TAGS = (*_URL_ATTRIBUTES, "area", "link", "meta", "input", "style")

# Relations that name a connection hint, a vocabulary, an endpoint that takes only POST, or the
# short address that a CMS makes up for a page.
_is_not_fetched = re.compile(
    r"preconnect|dns-prefetch|profile|schema\..*|pingback|webmention|hub|edituri|openid.*"
    r"|shortlink|micropub|microsub|.*_endpoint|https?://.*"
).fullmatch
# With any other type, a `<script>` holds data, such as a template, which may well be HTML.
_is_for_code = re.compile(r"(?i)^\s*$|module|script|babel|jsx|plain|partytown").search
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
_NEEDS_A_SOURCE = {"img", "script", "source", "audio", "video", "embed", "track"}
_is_a_path = re.compile(r"(?:https?:|\.{0,2})/|[\w./%-]+\.\w{2,4}$").match
_SRCSET_CANDIDATE = re.compile(r"[\s,]*+(\S*[^\s,])(?:,+|(?:[^,(]|\([^)]*\)?)*)", re.ASCII)


def href_of(attributes: Attributes) -> str | None:
    """The `href` of HTML or SVG. One without a value is the empty string."""
    if "href" in attributes:
        return attributes["href"] or ""
    return attributes.get("xlink:href")


def refresh_of(attributes: Attributes) -> tuple[int, str] | None:
    """The delay and the href of a meta refresh."""
    is_refresh = (attributes.get("http-equiv") or "").strip().lower() == "refresh"
    return read_refresh(attributes.get("content") or "") if is_refresh else None


def element_references(tag: str, attributes: Attributes) -> Iterator[tuple[str, int]]:
    """Each href of an element with its role, leaving CSS aside."""
    if tag in ("a", "area"):
        if (href := href_of(attributes)) is not None:
            yield href, Role.HYPERLINK
        return
    if tag in _NEEDS_A_SOURCE and _has_empty_source(attributes):
        yield "", Role.MALFORMED
    for name, value, role in _candidates(tag, attributes):
        is_not_filled_in = name == "data-src" and value in ("/", "#")
        if not value or value.isspace() or is_not_filled_in:
            continue
        if name.endswith("srcset"):
            yield from ((href, role) for href in _srcset(value))
        else:
            yield value, role | (Role.INTEGRITY if attributes.get("integrity") else 0)


def _has_empty_source(attributes: Attributes) -> bool:
    if "src" not in attributes or (attributes["src"] or "").strip():
        return False
    # A lazy loader or a framework fills it in from another attribute.
    return not any(
        value and name != "src" and ("src" in name or name.startswith("data-"))
        for name, value in attributes.items()
    )


def _candidates(tag: str, attributes: Attributes) -> Iterator[tuple[str, str | None, int]]:
    is_data = tag == "script" and not _is_for_code(attributes.get("type") or "")
    for name, role in (_MEDIA if is_data else _URL_ATTRIBUTES.get(tag, {})).items():
        yield name, href_of(attributes) if name == "href" else attributes.get(name), role
    if tag == "link":
        if role := _link_role(attributes):
            yield "href", attributes.get("href"), role
            yield "imagesrcset", attributes.get("imagesrcset"), Role.IMAGE
    elif tag == "meta":
        if refresh := refresh_of(attributes):
            yield "content", refresh[1], Role.HYPERLINK
        if any(
            (attributes.get(key) or "").lower() in _SHARED_IMAGES for key in ("property", "name")
        ):
            yield "content", attributes.get("content"), Role.ASSET | Role.NO_PAGE
    elif tag == "use" and "#" in (href := href_of(attributes) or "") and href[:5] != "data:":
        yield "href", href, Role.FRAGMENT
    elif tag == "img" and "#" in (name := attributes.get("usemap") or ""):
        yield "usemap", name[name.index("#") :], Role.FRAGMENT
    elif tag == "input" and (attributes.get("type") or "").lower() == "image":
        yield "src", attributes.get("src"), Role.IMAGE
    elif tag in _WITH_BACKGROUND:
        yield "background", attributes.get("background"), Role.IMAGE
    elif "-" in tag and _is_a_path(source := attributes.get("src") or ""):
        # Only a custom element's own script knows what it does with anything but an image.
        yield "src", source, Role.IMAGE if names_an_image(source) else _LOADED | Role.OPTIONAL


def _link_role(attributes: Attributes) -> int:
    relations = (attributes.get("rel") or "").lower().split()
    preloaded = attributes.get("as") if "preload" in relations else None
    if "stylesheet" in relations or preloaded == "style":
        return Role.STYLESHEET
    if _LOADED_RELATIONS.intersection(relations):
        return _LOADED if preloaded in ("fetch", "document") else Role.IMAGE
    if "itemprop" in attributes or any(map(_is_not_fetched, relations)):
        return 0
    # A wiki names its editor so, and a `<link>` is seldom marked `nofollow`.
    href = attributes.get("href") or ""
    role = Role.PAGE if "?" in href and gives_a_command(href) else _LINKED
    is_a_feed = "alternate" in relations and "hreflang" not in attributes  # people subscribe to it
    return role if is_a_feed else role | Role.UNFOLLOWED


def _srcset(value: str) -> Iterator[str]:
    """A URL runs to the next blank, so it may hold commas; its descriptors run to a comma."""
    position = 0
    while match := _SRCSET_CANDIDATE.match(value, position):
        yield match[1]
        position = match.end()
