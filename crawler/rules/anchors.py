"""When a fragment needs an anchor, and when a page has it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Set
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple, Self
from urllib.parse import unquote

from crawler.rules.known_hosts import ANY_HOST
from crawler.rules.parameters import without_noise

# In packed anchors, these stand before what is no id, or before an id that begins like one.
_SCRIPT, _LINES, _BUILD, _ID, _PERHAPS, _GITHUB, _TRAIT = "\1\2\3\4\5\6\7"
_PREFIXED = re.compile("\0([\1-\7])([^\0]*)")
_LINE_ANCHOR = re.compile(ANY_HOST.script_anchors)
_RANGE = re.compile(r"(L?)(\d+)-\1?(\d+)")  # of lines, as listings of source code have
_is_escaped_state = re.compile(r"(?:[\w.:-]|%3A)++%3D\w", re.IGNORECASE).match
_decoded = lru_cache(maxsize=256)(unquote)  # generated pages repeat their escaped names


class ScriptTrait(StrEnum):
    """What is known of a document's scripts. Cache files hold these values."""

    READ_THE_FRAGMENT = "fragment"
    MAKE_THE_PAGE = "page"
    UNREAD = "unread"  # the page loads some, but was read without its links


class Anchors(NamedTuple):
    """What a fragment may name in one document."""

    ids: Set[str] = frozenset()
    handled_by_script: Set[str] = frozenset()
    line_count: int | None = None  # of a file whose lines can be linked to
    made_by_build: bool = False  # it has directives, whose anchors only the generator knows
    perhaps: Set[str] = frozenset()  # those that a component or a theme may make
    on_github: Set[str] = frozenset()  # only if a generator builds it, which forgives no capitals
    scripts: Set[str] = frozenset()  # each a `ScriptTrait`

    def pack(self) -> str:
        """As one string, for the store and the cache. No parser lets a NUL into a name."""
        names = [_ID + name if _SCRIPT <= name[:1] <= _TRAIT else name for name in self.ids]
        names += [_SCRIPT + name for name in self.handled_by_script]
        names += [_PERHAPS + name for name in self.perhaps]
        names += [_GITHUB + name for name in self.on_github]
        names += [_TRAIT + trait for trait in self.scripts]
        names += [] if self.line_count is None else [f"{_LINES}{self.line_count}"]
        return "\0".join([*names, _BUILD] if self.made_by_build else names)

    @classmethod
    def unpack(cls, text: str) -> Self:
        ids, prefixed = set(text.split("\0")), defaultdict(set)
        for prefix, name in _PREFIXED.findall("\0" + text):
            ids.discard(prefix + name)
            prefixed[prefix].add(name)
        lines = next((int(count) for count in prefixed[_LINES] if count.isdecimal()), None)
        of_a_source = _BUILD in prefixed, prefixed[_PERHAPS], prefixed[_GITHUB]
        return cls(ids | prefixed[_ID], prefixed[_SCRIPT], lines, *of_a_source, prefixed[_TRAIT])

    @classmethod
    def of_scripts_in(cls, documents: Iterable[Self]) -> Self:
        """What the scripts of them all may handle."""
        names, traits = set[str](), set[str]()
        for anchors in documents:
            names |= anchors.handled_by_script
            traits |= anchors.scripts
        return cls(handled_by_script=names, scripts=traits)


def anchor_named(fragment: str) -> str:
    """The part of a fragment that must be an anchor; empty for routes, state and the like."""
    name = fragment.partition(":~:")[0]
    is_state = "=" in name or ("%" in name and _is_escaped_state(name))
    return "" if name[:1] in "/!" or is_state or name.lower() == "top" else name


def data_entry(attribute: str, value: str = "") -> str:
    """How `handled_by_script` holds a page's `data-` attribute, or with no value, a script's."""
    return f"{attribute}={value}"  # no fragment that needs an anchor has this sign


def is_handled(name: str, anchors: Anchors) -> bool:
    """Whether a script names it, a `data-` attribute with it as value, or its link's class."""
    if ScriptTrait.MAKE_THE_PAGE in anchors.scripts:
        return True
    named = anchors.handled_by_script
    attributes = (each for each in named if each.endswith("="))
    if not named.isdisjoint((name, *(each + name for each in attributes))):
        return True
    # A script may take a fragment apart, and no script would list the days or slides that it shows.
    has_known_parts = all(part.isdigit() or part in named for part in re.split(r"[./,]", name))
    return has_known_parts and ScriptTrait.READ_THE_FRAGMENT in anchors.scripts


def is_route(fragment: str) -> bool:
    """Whether a fragment names a view of a single-page app, other than its first."""
    return fragment.startswith(("/", "!/")) and fragment.lstrip("!") != "/"


@lru_cache(maxsize=64)  # a link in a template is asked about for every page
def link_keys(url: str, ignored_parameters: tuple[str, ...] = ()) -> Set[str]:
    """The URLs under which a link may be reported: itself, its page, and its anchor."""
    clean = without_noise(url, ignored_parameters)
    page, mark, fragment = clean.partition("#")
    anchor = f"{page}#{anchor_named(fragment)}" if mark else page
    return {url, url.partition("#")[0], clean, page, anchor}


def is_line_anchor(name: str) -> bool:
    return _LINE_ANCHOR.fullmatch(name) is not None


def has_anchor(anchors: Anchors, name: str, *, own: bool) -> bool:
    ids = anchors.ids
    if name in ids:
        return True
    decoded = _decoded(name)
    if decoded in ids or ANY_HOST.anchor_prefix + decoded in ids:
        return True
    if not own and ANY_HOST.anchor_prefix + decoded.lower() in ids:
        return True
    if (ends := _RANGE.fullmatch(name)) and {ends[1] + ends[2], ends[1] + ends[3]} <= ids:
        return True
    if lines := _LINE_ANCHOR.fullmatch(name):
        count = anchors.line_count
        return not own or (count is not None and int(lines[2] or lines[1]) <= count)
    return False
