"""Inferring a site's routes from its own links, for a generator whose rules we do not have.

Nearly every generator publishes whole folders under a URL prefix. So each link from the root votes
for the pairs of a prefix and a folder under which it would name a file, and the few pairs that most
links agree on are taken as the site's rules.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Set
from typing import NamedTuple

from crawler.files.project import stem_of
from crawler.rules.media import media_of_name

Key = tuple[str, ...]  # what a file's path and its route have in common

WHOLESALE = 5  # distinct links, of which so many cannot all be mistakes
_LEAST_VOTES = 3
_NAMESAKES = 200  # of one link's page, beyond which they say nothing
_INDEXES = ("index", "-index", "readme", "page", "+page")
_TEMPLATES = (".njk", ".liquid", ".astro", ".mdoc", ".svx", ".erb", ".webc")
_PROGRAMS = (".js", ".jsx", ".ts", ".tsx", ".vue", ".svelte")
_ROUTED_FOLDERS = {"pages", "app", "routes"}
_ORDER = re.compile(r"^\d+[.](?=\D)|^\(\d+\)|^\d\d?[-_](?=\D)|^\d{4}-\d\d-\d\d[-_]")
_LOCALE = re.compile(r"\.[a-z]{2}(?:-[a-z]{2,4})?$", re.IGNORECASE)


def is_wholesale(votes: int, against: int) -> bool:
    """Whether links agree in such numbers that they show a rule of the site."""
    return votes >= WHOLESALE and votes > against


def is_a_page(path: str) -> bool:
    """Whether a generator may publish it under its name without the extension."""
    if path.endswith(_PROGRAMS):
        return not _ROUTED_FOLDERS.isdisjoint(path.split("/"))
    return media_of_name(path).is_page or path.endswith(_TEMPLATES)


def key_of_file(path: str) -> Key:
    if not is_a_page(path):
        return tuple(path.split("/"))
    *folders, name = stem_of(path).lower().split("/")
    plain = _LOCALE.sub("", name) if media_of_name(path).is_source else name
    names = _plain_names([*folders, plain])
    return names[:-1] if names[-1:] and names[-1] in _INDEXES else names


def locale_of(path: str) -> str:
    """It is `.de` for `kilns.de.md`, and empty for `kilns.md`."""
    return "".join(_LOCALE.findall(stem_of(path)))


def key_of_route(route: str) -> Key:
    """Some links name a page by its source's name, and those get the same key."""
    route = route.strip("/")
    if media_of_name(route).is_page:
        return key_of_file(route)
    names = _plain_names(route.lower().split("/"))
    return names[:-1] if names[-1:] in (("index",), ("readme",)) else names


def _plain_names(names: Iterable[str]) -> Key:
    """Without the numbers that only order files, and the folders in brackets that only group."""
    kept = (name for name in names if name and not (name[0] == "(" and name[-1] == ")"))
    return tuple(_ORDER.sub("", name).replace(" ", "-").replace("_", "-") for name in kept)


def shared_start(one: Key, other: Key) -> int:
    """With how many names both begin."""
    pairs = enumerate(zip(one, other, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(one), len(other)))


class Pair(NamedTuple):
    """The routes under `prefix` are answered by the files under `folder`."""

    prefix: Key
    folder: Key

    def applied_to(self, route: Key) -> Key | None:
        is_under = route[: len(self.prefix)] == self.prefix
        return self.folder + route[len(self.prefix) :] if is_under else None


class PageIndex:
    """A project's pages by their keys."""

    def __init__(
        self, files: Iterable[str], removed: Iterable[str] = (), symlinks: Mapping[str, str] = {}
    ) -> None:
        """The files that have just been `removed` still vote, or a renamed folder would pass."""
        self.files: defaultdict[Key, list[str]] = defaultdict(list)
        for file in filter(is_a_page, files):
            self.files[key_of_file(file)].append(file)
        for name in filter(is_a_page, symlinks):
            self.files[key_of_file(name)].append(symlinks[name])
        self.removed = {key_of_file(file): file for file in filter(is_a_page, removed)}
        self._by_name: defaultdict[Key, list[Key]] = defaultdict(list)
        for key in sorted({*self.files, *self.removed}):
            self._by_name[key[-1:]].append(key)

    def has_just_lost(self, key: Key) -> bool:
        return key not in self.files and key in self.removed

    def named(self, name: Key) -> list[Key]:
        """The pages whose keys end in this name."""
        return self._by_name.get(name, [])[:_NAMESAKES]

    def pairs_for(self, route: Key) -> list[Pair]:
        """For each page of that name, the shortest prefix and folder that would lead to it."""
        pairs = []
        for key in self.named(route[-1:]) if route else ():
            shared = shared_start(route[::-1], key[::-1])
            pairs.append(Pair(route[: len(route) - shared], key[: len(key) - shared]))
        return pairs


class Routes:
    """The pairs that a site's links bear out."""

    def __init__(self, index: PageIndex, routes: Set[Key]) -> None:
        votes: defaultdict[Pair, set[Key]] = defaultdict(set)
        for route in routes:
            for pair in index.pairs_for(route):
                votes[pair].add(route)
        in_folder = Counter(route[:-1] for route in routes)

        def is_borne_out(explained: set[Key]) -> bool:
            """It must explain most links to the folders that it leads into."""
            neighbours = sum(in_folder[folder] for folder in {route[:-1] for route in explained})
            return len(explained) >= _LEAST_VOTES and 2 * len(explained) > neighbours

        self.explained = {pair: found for pair, found in votes.items() if is_borne_out(found)}
        self._index = index
        self._chosen: dict[tuple[Pair, ...], list[Pair]] = {}

    def pairs_on(self, page: str) -> list[Pair]:
        """Of folders that explain the same links, as translations do, the nearest one counts."""
        here = key_of_file(page)

        def rank(pair: Pair) -> tuple[object, ...]:
            nearness = shared_start(here, pair.folder)
            return bool(pair.prefix), -nearness, -len(self.explained[pair]), pair

        order = tuple(sorted(self.explained, key=rank))
        if order not in self._chosen:
            chosen, covered = [], set[Key]()
            for pair in order:
                new = self.explained[pair] - covered
                if len(new) >= max(_LEAST_VOTES, len(self.explained[pair]) / 10):
                    chosen.append(pair)
                    covered |= new
            self._chosen[order] = chosen
        return self._chosen[order]

    def files_at(self, route: Key, pairs: Iterable[Pair]) -> list[str]:
        keys = (pair.applied_to(route) for pair in pairs)
        return [file for key in keys if key is not None for file in self._index.files.get(key, ())]

    def likeliest_pair(self, route: Key, pairs: list[Pair]) -> Pair | None:
        """The one that explains the routes nearest to this."""

        def nearness(pair: Pair) -> int:
            return max(shared_start(route, other) for other in self.explained[pair])

        fitting = (pair for pair in pairs if pair.applied_to(route) is not None)
        return max(fitting, key=nearness, default=None)
