"""The place that a person edits to mend a link. A wrong origin is worse than none."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from crawler import urls
from crawler.core.graph import LinkGraph, Node, Place
from crawler.files.site import FileSite
from crawler.files.tree import FileTree, utf8_name
from crawler.files.written import key_of, names_a_source, plain, segments_of, split_written
from crawler.fix.sources import SourceFiles
from crawler.parse.document import Occurrence, Span
from crawler.parse.pool import ParserPool
from crawler.rules.results import is_source
from crawler.system import git
from crawler.system.paths import relative

if TYPE_CHECKING:
    from crawler.fix.mentions import Mention

# Without the link's text beside it, a mention is believed only in a template or a settings file.
_TEMPLATES = (
    ".html .htm .j2 .jinja .jinja2 .njk .liquid .tmpl .tpl .hbs .erb .twig .php .vue .svelte"
    " .astro .jsx .tsx .css .scss .yml .yaml .toml .mjs .mts"
)
_TEST = re.compile(
    r"(?:^|(?<=/))(?:_*(?:tests?|fixtures?|snapshots|mocks)_*|spec|e2e|cypress|testdata)(?=/)"
    r"|(?<=\.)(?:test|spec|stories)(?=\.\w+$)"
)
# Narrower than `is_test_data`, since `docs/tests/` may be a chapter whose links should be mended.
_TEST_DATA = re.compile(r"^tests?/|(?:^|/)(?:_*(?:fixtures?|snapshots)_*|__tests__|testdata)/")


class Written(NamedTuple):
    """Where a link is written, and whether that file may be edited."""

    path: str  # relative to the current folder
    span: Span
    may_be_edited: bool
    is_in_the_page: bool = False  # the audited file itself holds it, be that HTML or Markdown


class Origins:
    """Finds where each link of a page is written."""

    def __init__(self, graph: LinkGraph, site: FileSite) -> None:
        self._graph, self._site, self._config = graph, site, site.scope.config
        self._found: dict[Place, Written] = {}
        self.suppressed: set[Place] = set()  # by a comment at the origin, which the build dropped
        self._kept_files = cache(self._kept_files_of)
        self._spellings = cache(_spellings)
        self._sources = tuple(_spellings(folder)[0] for folder in self._config.source)
        self._targets = tuple(_spellings(target)[0] for target in site.targets)
        self._refused = cache(self._git_refuses)
        self._own_file = cache(self._own_file_of)
        self.sources = SourceFiles(self._source_folders(), graph, site)

    def of(self, place: Place) -> Written | None:
        own = self._own_file(place.page)
        if own and place.occurrence and place.occurrence.span:
            return Written(own[0], place.occurrence.span, own[1], is_in_the_page=True)
        return self._found.get(place)

    async def search(self, places: Mapping[Node, list[Place]], parsers: ParserPool) -> None:
        """Look in the sources for the links of pages that are not their own origin."""
        if not self.sources.folders:
            return
        built = [
            [place for place in group if place.occurrence and not self._own_file(place.page)]
            for group in places.values()
        ]
        keys = {key for group in built for place in group for key in _keys(place)}
        mentions = await self.sources.mentions(keys, parsers) if keys else {}
        for group in built:
            chosen = list(self._choose(group, mentions))
            editable = {mention for place, mention in chosen if self._may_edit(mention, place)}
            for place, mention in chosen:
                self._found[place] = Written(mention.path, mention.span, mention in editable)
                if mention.is_suppressed:
                    self.suppressed.add(place)

    def _may_edit(self, mention: "Mention", place: Place) -> bool:
        """Whether a mention is in the page's source or a template, and not in some other file."""
        path, text = mention.path, place.occurrence.text.lower() if place.occurrence else ""
        if self._refused(os.path.dirname(path)):
            return False
        if not self._made(mention, place.page):
            return _is_a_template(path)
        # Every README and index could have made a home page.
        rival = self.sources.file_that_made(place.page.url)
        return rival == path or (bool(text) and text in mention.context) or _is_a_template(path)

    def _choose(
        self, places: list[Place], mentions: Mapping[str, list["Mention"]]
    ) -> Iterator[tuple[Place, "Mention"]]:
        """The origins of one finding's places."""
        fitting = cache(lambda url, href, keys: _fitting(url, href, keys, mentions))
        ties: defaultdict[tuple[Node, tuple[Mention, ...]], list[Place]] = defaultdict(list)
        pages = {place.page for place in places}
        holds_it = cache(lambda path: any(self.sources.is_source_of(path, page) for page in pages))
        for place in places:
            assert place.occurrence
            candidates = fitting(place.occurrence.url, place.occurrence.href, _keys(place))
            ranks = {m: self._rank(m, place, holds_it(m.path)) for m in candidates}
            best = max(filter(None, ranks.values()), default=None)
            ties[place.page, tuple(m for m in ranks if best and ranks[m] == best)].append(place)
        for (_, tied), group in ties.items():
            if len(tied) == 1:
                yield from ((place, tied[0]) for place in group)
            elif len(tied) == len(group) and len({mention.path for mention in tied}) == 1:
                yield from zip(group, sorted(tied), strict=True)  # written as often as it is shown

    def _rank(self, mention: "Mention", place: Place, holds_it: bool) -> tuple[bool, ...] | None:
        """None if there is too little evidence that the mention made this link."""
        assert place.occurrence
        path, text = mention.path, place.occurrence.text.lower()
        has_text = bool(text) and text in mention.context
        if any(part not in place.page.url for part in _TEST.findall(Path(path).as_posix())):
            return None  # a test only quotes a link, though a page may be about tests
        is_own = self._made(mention, place.page)
        if is_own or not names_a_source(path):
            is_believed = is_own or has_text or _is_a_template(path)
        elif self.sources.page_made_by(path) is not None:
            # It made another page, which this one may quote, as a list of posts does.
            is_believed = has_text and holds_it
        else:
            is_believed = has_text and not _is_a_readme(path)
        is_exact = plain(mention.span.written) == plain(place.occurrence.href)
        rank = has_text, is_own, is_exact, not _is_a_readme(path), text == mention.context
        return rank if is_believed else None

    def _made(self, mention: "Mention", page: Node) -> bool:
        """Whether a mention's file is the page's source, by its path or else by its title."""
        if not names_a_source(mention.path) or self.sources.page_made_by(mention.path) is not None:
            return self.sources.is_source_of(mention.path, page)
        title = self._graph.store.about(page.number).title.lower()
        return bool(mention.title) and title.startswith(mention.title.lower())

    def _own_file_of(self, page: Node) -> tuple[str, bool] | None:
        """A page's file if that is what a person edits, and whether a fix may be written there."""
        folder = self._site.folder_of(page.url)
        parts = folder.file_of(page.url) if folder else None
        if not folder or not parts:
            return None
        tree, kept = folder.tree, self._kept_files(folder.tree)
        is_kept = kept is None or "/".join(parts) in kept
        path = tree.path_of(parts)
        path = os.path.realpath(path) if parts in tree.symlinks else path
        parent, separator, name = path.rpartition(os.sep)
        real, relative = self._spellings(parent + separator)
        in_sources = (real + name + os.sep).startswith(self._sources)
        is_built = not is_kept or (self._sources and kept is None)
        if is_built and not in_sources and not is_source(page.result):
            return None
        in_targets = (real + name + os.sep).startswith(self._targets)
        may_be_edited = is_kept and (in_sources or in_targets) and not self._refused(real)
        return relative + name, may_be_edited and not _is_test_data("/".join(parts))

    def _kept_files_of(self, tree: FileTree) -> set[str] | None:
        repository = self._site.repositories.of(tree.root)
        names = repository.files_in(tree.root) if repository else None
        return None if names is None else set(map(utf8_name, names))

    def _git_refuses(self, folder: str) -> bool:
        """Whether git will not read the folder. Then we cannot know which files may be edited."""
        repository = self._site.repositories.of(folder)
        return bool(repository and repository.refusal)

    def _source_folders(self) -> list[Path]:
        given = [Path(folder) for folder in self._config.source]
        roots = (git.root_of(folder.tree.root) for folder in self._site.folders.values())
        return given or list(dict.fromkeys(filter(None, roots)))


def _keys(place: Place) -> frozenset[str]:
    link: Occurrence | None = place.occurrence
    addresses = (link.href, link.url, _unresolved(link.href)) if link else ()
    return frozenset(map(key_of, addresses)) - {""}


def _unresolved(href: str) -> str:
    """MyST and Antora write a link that they cannot resolve after a "#"."""
    is_a_file = href[:1] == "#" and "." in href
    return href[1:].rpartition(":")[2] if is_a_file else href


def _fitting(
    url: str, href: str, keys: frozenset[str], mentions: Mapping[str, list["Mention"]]
) -> list["Mention"]:
    """The mentions in the sources that could have become this link."""
    found = []
    whole = split_written(plain(urls.rest_of(url) if urls.is_web(url) and "/" in url[8:] else url))
    for mention in (mention for key in sorted(keys) for mention in mentions.get(key, ())):
        written = plain(mention.span.written)
        path, *rest = split_written(written)
        names = segments_of(path)
        is_relative = "://" not in written and not (urls.is_web(href) and path[:1] == ".")
        ends_alike = names and segments_of(whole.path)[-len(names) :] == names
        if written in (plain(href), plain(url), plain(_unresolved(href))) or (
            is_relative and ends_alike and rest == [*whole[1:]]
        ):
            found.append(mention)
    return found


def _spellings(folder: str | os.PathLike[str]) -> tuple[str, str]:
    """Its real path, and that from the current folder, each ready for a name to be added."""
    real = os.path.realpath(folder)
    from_here = os.path.join(relative(real), "").removeprefix(f".{os.sep}")
    return os.path.join(real, ""), from_here


def _is_test_data(path: str) -> bool:
    """A test may need its dead link. A README beside the tests is written for people."""
    return _TEST_DATA.search(path) is not None and not _is_a_readme(path)


def _is_a_readme(path: str) -> bool:
    return os.path.basename(path).lower().startswith(("readme.", "changelog."))


def _is_a_template(path: str) -> bool:
    return os.path.splitext(path)[1] in _TEMPLATES.split()
