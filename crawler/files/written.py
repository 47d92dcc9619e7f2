"""Links as people write them in source files, which a generator may rewrite on the way."""

import html
import re
from typing import NamedTuple
from urllib.parse import unquote

from crawler.rules.media import PAGE_EXTENSIONS, SOURCE_EXTENSIONS
from crawler.urls import with_slash_of

_PAGE_EXTENSION = re.compile(f"(?:{'|'.join(map(re.escape, PAGE_EXTENSIONS))})$", re.IGNORECASE)
_INDEX_NAMES = ("index", "_index", "readme")
_PARTS = re.compile(r"((?:&#\w+;|[^?#])*)(\?(?:&#|[^#])*)?(#.*)?", re.DOTALL)


class WrittenParts(NamedTuple):
    """The parts of an address, each as it is written and with its mark."""

    path: str
    query: str
    fragment: str


def split_written(text: str) -> WrittenParts:
    match = _PARTS.match(text)
    assert match
    return WrittenParts(*match.groups(""))


def plain(text: str) -> str:
    """Without the escapes of HTML and URLs, or a backslash before a sign."""
    return unquote(re.sub(r"\\(?=\W|_)", "", html.unescape(text.strip())))


def segments_of(path: str) -> tuple[str, ...]:
    """What a page's address and the path of its source have in common."""
    names = [name for name in _PAGE_EXTENSION.sub("", path).lower().split("/") if name.strip(".")]
    return tuple(names[:-1] if names and names[-1] in _INDEX_NAMES else names)


def key_of(address: str) -> str:
    """The same for the ways in which one link may be written, and for few others."""
    is_escaped = "%" in address or "&" in address or "\\" in address
    path, _, fragment = split_written(plain(address) if is_escaped else address)
    return "".join(segments_of(path)[-1:]) + fragment


def names_a_source(path: str) -> bool:
    return path.lower().endswith(SOURCE_EXTENSIONS)


def with_name_of(path: str, other: str) -> str:
    """`path` with the name of the page `other`, but its own folder, extension and final slash."""
    folder, slash, name = path.rstrip("/").rpartition("/")
    extension = "".join(_PAGE_EXTENSION.findall(name))
    stem = _PAGE_EXTENSION.sub("", other.rstrip("/").rpartition("/")[2])
    return with_slash_of(f"{folder}{slash}{stem}{extension}", path)
