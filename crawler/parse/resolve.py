"""Turning an href into a URL, exactly as a browser does."""

import re
from urllib.parse import quote

from ada_url import join_url

from crawler import urls

_BLANKS = "".join(map(chr, range(0x21)))
_is_plain_fragment = re.compile(r"[!#-;=?-_a-~]*").fullmatch
_REMEMBERED = 40_000

_Split = tuple[str | None, str | None]
# Pages share most of their hrefs, so results are remembered: by base, then by href.
_memory: dict[tuple[str, str | None], dict[str, _Split]] = {}


class Resolver:
    """Resolves the hrefs of one document."""

    def __init__(self, base: str, encoding: str = "utf-8") -> None:
        self.base = root = folder = urls.without_fragment(base)
        self._encoding = None if encoding.lower().startswith("utf") else encoding
        if urls.is_web(base):
            root = urls.origin_of(base) + "/"
            folder = urls.origin_of(base) + urls.folder_of(urls.path_of(base))
        if len(_memory) > 64 or sum(map(len, _memory.values())) > _REMEMBERED:
            _memory.clear()
        self._of_site = _memory.setdefault((root + "*", self._encoding), {})
        self._of_folder = _memory.setdefault((folder, self._encoding), {})
        self._of_page: dict[str, _Split] = {}

    def resolve(self, href: str) -> str | None:
        """The absolute URL, or None if the href is malformed."""
        url, fragment = self.split(href)
        return url if url is None or fragment is None else f"{url}#{fragment}"

    def split(self, href: str) -> _Split:
        """The URL without its fragment, and the fragment."""
        return self._of_folder.get(href) or self._of_site.get(href) or self._work_out(href)

    def _work_out(self, href: str) -> _Split:
        reference, mark, fragment = href.strip(_BLANKS).partition("#")
        # A result holds for all pages that share as much of the base as it depends on.
        first = reference[:1]
        if first == "/" or reference.startswith(("https://", "http://")):
            known = self._of_site
        elif (first == "." or first.isalnum()) and ":" not in reference:
            known = self._of_folder
        else:
            known = self._of_page
        key = reference + "#"  # blanks before a fragment are kept, but not those at the end
        url = (known.get(key) or known.setdefault(key, (self._join(key), "")))[0]
        if fragment and not _is_plain_fragment(fragment):
            fragment = join_url("http://h/", f"#{fragment}").partition("#")[2]
        result = known[href] = url, fragment if mark else None
        return result

    def _join(self, reference: str) -> str | None:
        if self._encoding and not reference.isascii():
            reference = _encode_query(reference, self._encoding)
        try:
            return join_url(self.base, reference)[:-1]
        except ValueError:
            return None


def _encode_query(reference: str, encoding: str) -> str:
    """A query goes out in the page's encoding, with `&#N;` for what that cannot spell."""

    def encode(match: re.Match[str]) -> str:
        return quote(match[0].encode(encoding, "xmlcharrefreplace"), safe="@[\\]^`{|}")

    path, mark, query = reference.partition("?")
    return path + mark + re.sub(r"[^\x00-\x7f]+", encode, query)
