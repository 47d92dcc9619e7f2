"""Turning an href into a URL, exactly as a browser does."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import lru_cache
from urllib.parse import quote

from crawler import urls

_BLANKS = "".join(map(chr, range(0x21)))
_FRAGMENT = r"[!#-;=?-_a-~]*+"  # nothing that gets escaped
_is_plain_fragment = re.compile(_FRAGMENT).fullmatch
# Most hrefs are plain: a path with nothing to escape, after a few "../" or an ordinary host, and
# perhaps an ordinary anchor. Each href stands after a NUL, which none can hold.
_MOST_UPS = 8
_HOST = r"https?://(?:(?!xn--)[a-z][a-z0-9-]*+\.)++(?!xn--)[a-z]++/"
_PATH = r"[A-Za-z0-9_-][A-Za-z0-9_./-]*+"
_ANCHOR = r"(?![/!]|(?i:top)(?![^\0]))(?:[!#-9;?-_a-~]++|:(?!~))++"
_PLAIN = rf"(/|{_HOST}|(?:\.\./){{0,{_MOST_UPS}}}+)({_PATH})(?:#({_ANCHOR}))?+"
_PLAIN_OR_NOT = re.compile(rf"\0(?:{_PLAIN}(?![^\0])|([^\0]*))")

Fragments = defaultdict[str, list[str]]  # by URL, the anchors that its links name


class Resolver:
    """Resolves the hrefs of one document. `root` is what a leading "/" means, if it is unusual."""

    def __init__(self, base: str, encoding: str = "utf-8", root: str = "") -> None:
        self.base = self._origin = self._folder = urls.without_fragment(base)
        self._encoding = None if encoding.lower().startswith("utf") else encoding
        self._root = root
        self._starts: Mapping[str, str] = {}
        if urls.is_web(base):
            self._origin = urls.origin_of(base) + "/"
            self._folder = urls.folder_of(self.base.partition("?")[0])
            self._starts = _starts(self._folder, root or self._origin)

    def resolve(self, href: str) -> str | None:
        """The absolute URL, or None if the href is malformed."""
        url, fragment = self.split(href)
        return url if url is None or fragment is None else f"{url}#{fragment}"

    def split(self, href: str) -> tuple[str | None, str | None]:
        """The URL without its fragment, and the fragment."""
        reference, mark, fragment = href.strip(_BLANKS).partition("#")
        if self._encoding and not reference.isascii():
            reference = _encode_query(reference, self._encoding)
        # Resolve against as little of the base as matters, so that pages share the result.
        first = reference[:1]
        if first == "/" and self._root and reference[1:2] not in ("/", "\\"):
            base, reference = self._root, "." + reference
        elif first == "/" or reference.startswith(("https://", "http://")):
            base = self._origin
        elif (first == "." or first.isalnum()) and ":" not in reference:
            base = self._folder
        else:
            base = self.base
        url = _join(base, reference)
        if not mark:
            return url, None
        if not _is_plain_fragment(fragment):
            fragment = (urls.normalise(f"http://h/#{fragment}") or "").partition("#")[2]
        return url, fragment

    def resolve_plain(self, hrefs: Collection[str], found: Fragments) -> list[str]:
        """Add the plain hrefs to `found`, all at once. Returns the others, which need `split`."""
        starts, others = self._starts, []
        if not hrefs or not starts:
            return list(hrefs)
        for start, path, anchor, other in _PLAIN_OR_NOT.findall("\0" + "\0".join(hrefs)):
            if not path or "/." in path:
                others.append(other or start + path + (anchor and f"#{anchor}"))
            else:
                names = found[starts.get(start, start) + path]
                if anchor:
                    names.append(anchor)
        return others


@lru_cache(maxsize=256)
def _starts(folder: str, root: str) -> dict[str, str]:
    """The URL that each beginning of a plain href stands for."""
    starts, top = {"": folder, "/": root}, len(urls.origin_of(folder))
    for ups in range(1, _MOST_UPS + 1):
        folder = starts["../" * ups] = folder[: max(folder.rfind("/", 0, -1), top) + 1]
    return starts


@lru_cache(maxsize=1 << 14)
def _join(base: str, reference: str) -> str | None:
    # The "#" stands in for a fragment, before which blanks are kept.
    url = urls.normalise(reference + "#", base)
    return url and url[:-1]


def _encode_query(reference: str, encoding: str) -> str:
    """A query goes out in the page's encoding, with `&#N;` for what that cannot spell."""

    def encode(match: re.Match[str]) -> str:
        return quote(match[0].encode(encoding, "xmlcharrefreplace"), safe="@[\\]^`{|}")

    path, mark, query = reference.partition("?")
    return path + mark + re.sub(r"[^\x00-\x7f]+", encode, query)
