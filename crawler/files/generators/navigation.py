"""The lists in a site's settings and data files whose entries name pages.

No generator's format is known here. A list is navigation if most of its entries name pages, and
then one that names none is dead.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from crawler.files.generators.data import OTHER_PROGRAMS, children_of
from crawler.files.generators.generator import Generator, key_of
from crawler.files.generators.inference import WHOLESALE, Key, PageIndex, key_of_file, key_of_route
from crawler.files.generators.resolution import Found, Missing, Resolution, Undecidable
from crawler.files.generators.sampling import may_be_a_route
from crawler.files.project import folder_of, join, stem_of
from crawler.files.sources.roles import SourceRole
from crawler.parse.document import Role
from crawler.rules.media import media_of_name

_is_an_entry = re.compile(r"(?:\.?/)?\w[\w./%@+-]*(?:#.*)?|\w[\w ./-]*\.(?:mdx?|qmd)").fullmatch
# The keys under which a list's entries give a page. The empty one stands for an entry with none.
SLOTS = {"", "link", "href", "url", "to", "path", "file", "id", "docid", "slug", "page", "pageref"}
_is_no_navigation = re.compile(
    r"(?i)exclude|ignore|redirect|rewrite|alias|not.in|tags|plugins"
).search
_says_navigation = re.compile(r"(?i)nav|sidebar|menu|toc|chapters|^pages$|^_?meta\.").search
_AS_HTML = Role.HYPERLINK | SourceRole.RAW | SourceRole.FROM_BASE


class DeadEntry(NamedTuple):
    """An entry that names no page."""

    file: str
    written: str
    resolution: Resolution


def dead_entries(
    file: str, values: list[Any], generator: Generator, index: PageIndex
) -> Iterator[DeadEntry]:
    for entries, is_named_so in _lists_in(
        values, _says_navigation(file.rpartition("/")[2]) is not None
    ):
        # Mere words may name pages by chance, as a list of languages or of packages does.
        if is_named_so or 2 * sum("/" in each or "." in each for each in entries) > len(entries):
            by_files = list(_Navigation(file, entries, generator, index).dead())
            for dead in by_files or _dead_routes(file, entries, generator):
                yield dead if generator.published else _unless_declared(dead, values)


def _unless_declared(dead: DeadEntry, values: list[Any]) -> DeadEntry:
    """An unknown generator may make a page for a name in its settings, such as a taxonomy's."""
    if not isinstance(dead.resolution, Missing):
        return dead
    for value in _all_within(values):
        keys = {key.lower() for key, child in children_of(value) if child == dead.written}
        if keys == {"name"}:
            cause = f"{dead.file} declares something of this name"
            return dead._replace(resolution=Undecidable(dead.resolution.path, cause))
    return dead


def _all_within(top: list[Any]) -> Iterator[Any]:
    """Each list and table once, since YAML lets them hold themselves."""
    waiting, met = [top], set[int]()
    while waiting:
        if id(value := waiting.pop()) not in met:
            met.add(id(value))
            yield value
            waiting += (child for _, child in children_of(value) if not isinstance(child, str))


def _dead_routes(file: str, entries: list[str], generator: Generator) -> Iterator[DeadEntry]:
    """For a list whose routes do not look like their files, so that only the rules can tell."""
    if (page := generator.any_page) is None:
        return
    paths = {entry: unquote(entry.partition("#")[0]) for entry in entries if entry[0] == "/"}
    found = {
        entry: generator.resolve(page, path, _AS_HTML)
        for entry, path in paths.items()
        if not media_of_name(path).is_source  # the search by files has found those
    }
    dead = {entry: each for entry, each in found.items() if isinstance(each, Missing)}
    working = sum(isinstance(each, Found) for each in found.values())
    if working > max(1, len(entries) / 2):
        yield from (DeadEntry(file, entry, each) for entry, each in dead.items())


def _lists_in(values: list[Any], is_named_so: bool) -> Iterator[tuple[list[str], bool]]:
    """For each outermost list, the entries that stand in one slot, at whatever depth.

    With each comes whether its file or a key above it is named as navigation is.
    """
    waiting, met = [(value, is_named_so) for value in values], set[int]()
    while waiting:
        value, is_named_so = waiting.pop()
        if isinstance(value, list) and (is_named_so or not _holds_navigation(value)):
            slots = defaultdict(list)
            for slot, entry in _entries_of(value, met):
                slots[slot].append(entry)
            yield from ((list(dict.fromkeys(each)), is_named_so) for each in slots.values())
        elif id(value) not in met:
            met.add(id(value))
            for key, child in children_of(value):
                if not _is_no_navigation(key):
                    waiting.append((child, is_named_so or bool(_says_navigation(key))))


def _holds_navigation(top: list[Any]) -> bool:
    """As a list of plugins does, whose other options are then no entries."""
    children = (pair for value in _all_within(top) for pair in children_of(value))
    return any(_says_navigation(key) and isinstance(child, list) for key, child in children)


def _entries_of(top: list[Any], met: set[int]) -> Iterator[tuple[str, str]]:
    waiting, rows = [top], set(map(id, top))
    while waiting:
        if id(value := waiting.pop()) in met:
            continue
        met.add(id(value))
        children = children_of(value)
        rows.update(map(id, value) if isinstance(value, list) else ())
        if (
            id(value) in rows
            and isinstance(value, list)
            and len(value) == 2
            and isinstance(value[1], str)
        ):
            children = children[:1]  # the second is its title
        for key, child in children:
            if not isinstance(child, str):
                waiting += [] if _is_no_navigation(key) else [child]
                continue
            # In `- Setup: setup.md`, the key is only a title.
            is_titled = len(children) == 1 and media_of_name(child).is_source
            slot = "" if is_titled else key.lower()
            if slot in SLOTS and _is_an_entry(child) and may_be_a_route(child.partition("#")[0]):
                yield slot, child


def _folders_name(path: str) -> str:
    return folder_of(path).rpartition("/")[2]


class _Navigation:
    """One list of entries."""

    def __init__(
        self, file: str, entries: list[str], generator: Generator, index: PageIndex
    ) -> None:
        self._file, self._generator, self._index = file, generator, index
        self._entries = entries = list(filter(self._key_of, entries))  # the home page is anywhere
        self._folders = {entry: self._folders_for(entry) for entry in entries}

    def dead(self) -> Iterator[DeadEntry]:
        votes = Counter(folder for folders in self._folders.values() for folder in folders)
        if not votes:
            return
        best = max(votes, key=lambda folder: (votes[folder], self._nearness(folder), folder))
        # A folder that has most of the same pages is another version, and answers for nothing.
        shared = Counter(f for found in self._folders.values() if best in found for f in found)
        rivals = {folder for folder, count in shared.items() if 2 * count > votes[best] > 1} - {
            best
        }
        yield from self._only_in_a_translation(best, rivals)
        # An entry starts from the same folder as its siblings, whatever namesakes it has.
        settled = {folder_of(e.strip("/")) for e, found in self._folders.items() if best in found}

        def is_unnamed(entry: str) -> bool:
            found, folder = self._folders[entry], folder_of(entry.strip("/"))
            return best not in found if folder and folder in settled else not found - rivals

        unnamed = list(filter(is_unnamed, self._entries))
        named = [entry for entry in self._entries if entry not in unnamed]
        if len(named) < 2 or len(named) <= len(unnamed):
            return
        if all(entry == entry.lower() for entry in named):  # then a capitalised word is a title
            unnamed = [entry for entry in unnamed if entry == entry.lower() or not entry.isalnum()]
        found = {entry: self._resolved(entry, best, named) for entry in unnamed}
        failing = (each.path for each in found.values() if not isinstance(each, Found))
        in_folder = Counter(map(_folders_name, failing))
        for entry, resolution in found.items():
            if isinstance(resolution, Missing) and not self._generator.published:
                resolution = self._without_rules(entry, resolution, in_folder)
            if not isinstance(resolution, Found):
                yield DeadEntry(self._file, entry, resolution)

    def _only_in_a_translation(self, best: Key, rivals: set[Key]) -> Iterator[DeadEntry]:
        """A translation wins the vote as soon as the original loses a page."""
        root = self._generator.root
        original = key_of_route(root)
        for entry, found in self._folders.items() if original in rivals else ():
            if entry[0] == "/" and best in found and original not in found:
                missing = join(root, unquote(entry.partition("#")[0]))
                doubt = Undecidable(missing, "another folder has a page of its name")
                yield DeadEntry(self._file, entry, doubt)

    def _without_rules(self, entry: str, missing: Missing, in_folder: Counter[str]) -> Resolution:
        """An unknown generator may make a whole section, or look for a page in other folders."""
        if self._file.endswith(OTHER_PROGRAMS):
            return Undecidable(missing.path, f"{self._file} may write it")
        if in_folder[_folders_name(missing.path)] >= WHOLESALE and "/" in entry.strip("/"):
            return Undecidable(missing.path, "the build may make the pages of its folder")
        if sum(count for count in in_folder.values() if count < WHOLESALE) >= WHOLESALE:
            return Undecidable(missing.path, "many entries are not named as their files are")
        if self._folders[entry]:
            return Undecidable(missing.path, "another folder has a page of its name")
        return missing

    def _folders_for(self, entry: str) -> set[Key]:
        """The folders of the site under which it names a page."""
        key = self._key_of(entry)
        if entry[0] != "/" and not media_of_name(entry).is_source and entry != entry.lower():
            key = key if self._is_spelt_so(entry) else ()  # a title is no name
        folders = {pair.folder for pair in self._index.pairs_for(key) if not pair.prefix}
        return {folder for folder in folders if self._has_a_page(folder + key)}

    def _is_spelt_so(self, entry: str) -> bool:
        key = self._key_of(entry)
        files = (self._index.files.get(p.folder + key, ()) for p in self._index.pairs_for(key))
        return any(entry.strip("./") in file for found in files for file in found)

    def _has_a_page(self, key: Key) -> bool:
        pages, home = self._generator.pages, self._generator.home
        return any(
            file in pages or file.startswith(home) for file in self._index.files.get(key, ())
        )

    def _resolved(self, entry: str, folder: Key, named: list[str]) -> Resolution:
        """What the generator says of an entry for which no file was found by its name."""
        generator, path = self._generator, unquote(entry.partition("#")[0])
        sibling = next(
            self._index.files[folder + self._key_of(e)][0]
            for e in named
            if folder in self._folders[e]
        )
        missing = self._path_for(path, folder, sibling)
        if self._is_known_otherwise(path, folder, missing):
            return Found(missing)
        page = generator.any_page
        if page and not media_of_name(path).is_source:
            as_a_route = generator.resolve(page, "/" + join(path), _AS_HTML)
            if isinstance(as_a_route, Found) or self._is_in_doubt(as_a_route, path, named):
                return as_a_route
        end = f"/{key_of(path)}"
        if (
            "/" in path.strip("/")
            and path[0] != "/"
            and any(r.endswith(end) for r in generator.routes)
        ):
            return Undecidable(missing, "it is the end of another page's address")
        absent = generator.absent(missing)
        if isinstance(absent, Missing) and (generator.plugin or "" in generator.made_by_build):
            cause = f"{generator.plugin or 'a plugin'} in {generator.settings} may make it"
            return Undecidable(missing, cause)
        return absent

    def _is_in_doubt(self, route: Resolution, path: str, named: list[str]) -> bool:
        """Under an unknown generator every route is, but not one whose siblings all have files."""
        if not isinstance(route, Undecidable):
            return False
        if not route.is_general or path[0] != "/":
            return not route.is_general
        folder = folder_of(path.rstrip("/"))
        has_siblings = folder and any(folder_of(each.rstrip("/")) == folder for each in named)
        return bool(self._generator.published) or not has_siblings

    def _is_known_otherwise(self, path: str, folder: Key, missing: str) -> bool:
        """It may name a folder, or a page's id."""
        generator = self._generator
        if generator.project.is_folder(missing) or generator.project.has(missing):
            return True
        key = self._key_of(path)
        if any(other[: len(folder) + len(key)] == folder + key for other in self._index.files):
            return True
        is_an_id = path[0] != "/" and not media_of_name(path).is_source
        return is_an_id and key_of_route(missing) in map(key_of_route, generator.ids)

    def _path_for(self, path: str, folder: Key, sibling: str) -> str:
        """The folder is known by its key, and its real name is the start of a sibling's path."""
        top = folder_of(sibling)
        while top and len(key_of_route(top)) > len(folder):
            top = folder_of(top)
        return join(top, path)

    def _key_of(self, entry: str) -> Key:
        return key_of_route(join(unquote(entry.partition("#")[0])))

    def _nearness(self, folder: Key) -> tuple[bool, int]:
        """Of equal folders, that of the file itself, or else the generator's usual one."""
        here = key_of_file(f"{stem_of(self._file)}.md")
        is_usual = folder == key_of_route(self._generator.root)
        return folder == here[:-1], is_usual - len(folder)
