"""For `--since`: the faults and the links to other sites that an earlier revision had already."""

import contextlib
import posixpath
from collections.abc import Iterable, Iterator, Mapping, Set
from dataclasses import replace
from pathlib import Path

from crawler import urls
from crawler.compare.comparison import Comparison, Earlier
from crawler.compare.entries import all_entries, entries_of, relative
from crawler.core.graph import LinkGraph
from crawler.core.loop import crawl
from crawler.core.site import Site
from crawler.core.state import CrawlState
from crawler.core.store import PageStore
from crawler.errors import UsageError
from crawler.fetch import Client
from crawler.files.failed_link import REMOVED
from crawler.files.folder import INDEXES, Folder
from crawler.files.git.repository import Repositories, Repository
from crawler.files.git.revisions import Revision
from crawler.files.site import FileSite
from crawler.files.start import LocalStart
from crawler.files.static_hosts.wrangler import NAMES
from crawler.model import Entry, Finding, Reason, Report, Verdict
from crawler.rules.media import media_of_name
from crawler.start.base import Start
from crawler.system import git
from crawler.verdict.tally import tally_links

# Beside the pages, these are read as files. Any other is read from git, if at all.
_SETTINGS = (".gitignore", "_redirects", "CNAME", ".toml", "vercel.json", ".css", ".xml", *NAMES)
_UNREADABLE = (Reason.UNAVAILABLE, Reason.TOO_LARGE, Reason.TOO_COMPLEX)


class Since:
    """Audits an earlier revision, so that only what is new since then fails."""

    def __init__(self, start: Start, name: str) -> None:
        paths = start.paths if isinstance(start, LocalStart) else ()
        roots = {git.root_of(path) for path in paths}
        if len(roots) != 1 or not (root := roots.pop()):
            raise UsageError("--since compares the sources of one git repository; name those")
        self._paths, self._root, self._revision = paths, root, Revision(root, name)
        self._entries: dict[Entry, Verdict] = {}
        self._moved: dict[str, str] = {}  # pages, as entries spell them

    async def added_to(self, site: Site, client: Client) -> Site:
        """Audit the revision, with no request, and spare the links that it had."""
        site = FileSite.of(site)
        repository = site.repositories.of(self._root)
        assert repository
        if built := next(filter(repository.ignores, self._paths), None):
            raise UsageError(f"--since compares sources, and git ignores {built}; use --baseline")
        shown = client.within(site.scope).redact
        # A built site is read from the disk, with its pictures and its host's settings.
        is_built = any(map(_is_a_built_site, site.folders.values()))
        sparse = set(repository.sparse)
        is_wanted = (lambda name: name not in sparse) if is_built else _is_read
        try:
            with self._revision.checked_out(is_wanted) as copy:
                renames = self._revision.renames(repository.files_in(self._root) or (), _is_read)
                names = _earlier_names([_name_of(p, repository) for p in self._paths], renames)
                faults, elsewhere, then = await self._audit(copy, names, repository, client)
                old_urls = _urls_of(renames.keys(), copy, then)
        except git.GitError as error:
            raise UsageError(f"--since: {error}") from None

        def spelt(url: str) -> str:
            return relative(shown(url), shown(site.origin))

        self._entries = {
            Entry(spelt(page), spelt(url), reason): level
            for (page, url, reason), level in faults.items()
        }
        new_urls = _urls_of(renames.values(), self._root, site)
        self._moved = {
            spelt(old_urls[old]): spelt(new_urls[new])
            for old, new in renames.items()
            if old in old_urls and new in new_urls
        }
        scope = replace(site.scope, unchanged=frozenset(elsewhere))
        unreadable = {url for _, url, reason in faults if reason in _UNREADABLE}
        excused = frozenset(url for url in unreadable if self._is_untouched(url, site))
        return replace(site, scope=scope, excused=excused)

    def _is_untouched(self, url: str, site: FileSite) -> bool:
        folder = site.folder_of(url)
        parts = folder.file_of(url) if folder else None
        return bool(folder and parts and self._revision.has_as_it_is(folder.tree.path_of(parts)))

    def compared(self, report: Report) -> Report:
        """The report with the faults that the revision had already marked as known."""
        earlier = Earlier(dict.fromkeys(self.entries_for(report)), has_templates=False)
        return Comparison(report, earlier).report()

    def entries_for(self, report: Report) -> set[Entry]:
        """The old faults, each spelt as it is found now: after a move, or with another reason."""
        current, found = all_entries(report), set()
        broken = {e[:2]: (e, f) for f in report.broken for e in entries_of(f, report.site).values()}
        for entry, level in self._entries.items():
            spellings = list(_after_moves(entry, self._moved))
            again = filter(None, [broken.get(each[:2]) for each in spellings])
            spellings += (now for now, finding in again if _is_the_same(entry, level, finding))
            same = next(filter(current.__contains__, spellings), None)
            if same or entry.reason != Reason.ORPHAN:  # not every change leaves orphans judged
                found.add(same or spellings[0])
        return found

    async def _audit(
        self, copy: Path, names: list[str], repository: Repository, client: Client
    ) -> tuple[dict[Entry, Verdict], Set[str], FileSite]:
        """The revision's faults, its links to other sites, and its site."""
        if not (paths := tuple(copy / name for name in names if (copy / name).exists())):
            return {}, set(), FileSite(client.scope)
        repositories, offline = Repositories(), replace(client.config, external=False)
        if twin := repositories.of(copy):
            twin.publication, twin.original = repository.publication, repository
        client = client.within(replace(client.scope, config=offline))
        blank = FileSite(client.scope, repositories=repositories, stands_for={copy: self._root})
        site = await LocalStart(paths).open(client, blank)
        with contextlib.closing(PageStore()) as store:
            state = CrawlState(site, store)
            await crawl(state, client.within(site.scope))
            faults = dict(_faults_in(state.graph, site))
        links = (node.url for node in state.graph.linked() if node.is_web)
        elsewhere = {url for url in links if not (site.scope.owns(url) or urls.is_made_up(url))}
        return faults, elsewhere, site


def _is_the_same(old: Entry, level: Verdict, now: Finding) -> bool:
    """Whether a link that is broken now had that fault already, though for another reason.

    The copy has no history, so what only history shows to be broken was in doubt there.
    """
    was_in_doubt = old.reason == Reason.NEEDS_BUILD and now.message == REMOVED.message
    return level is Verdict.BROKEN or was_in_doubt


def _faults_in(graph: LinkGraph, site: FileSite) -> Iterator[tuple[Entry, Verdict]]:
    """On every page that links to each, and not just on those that make its finding."""
    reported = tally_links(graph, site, interrupted=False).reported
    faulty = [node for node, judged in reported.items() if judged.verdict.level.needs_attention]
    for node, edges in graph.edges_to(faulty).items():
        url, (level, reason, _) = _comparable(node.url, site), reported[node].verdict
        for page in [edge.page for edge in edges] or [node]:
            yield Entry(_comparable(page.url, site), url, str(reason)), level


def _comparable(url: str, site: FileSite) -> str:
    """A published folder's origin is of our making, and another revision may not have it."""
    published = tuple(base for base, backend in site.backends.items() if backend.top)
    return site.scope.shown(url) if url.startswith(published) else url


def _urls_of(names: Iterable[str], top: Path, site: FileSite) -> dict[str, str]:
    """Only a folder that has the file can tell whether its URL ends in its name or in a slash."""
    found, files = {}, {name: top / name for name in names}
    for folder in site.folders.values():
        root = folder.tree.root.resolve()
        for name, file in files.items():
            if file.is_relative_to(root):
                found[name] = _comparable(folder.url_of(file.relative_to(root).parts), site)
    return found


def _is_read(name: str) -> bool:
    return media_of_name(name).is_page or name.endswith(_SETTINGS)


def _is_a_built_site(folder: Folder) -> bool:
    return not folder.has_sources or any(folder.tree.find((name,)) for name in INDEXES)


def _name_of(path: Path, repository: Repository) -> str:
    return (
        posixpath.join(repository.name_of(path.parent), path.name)
        if path.is_file()
        else repository.name_of(path)
    )


def _earlier_names(targets: list[str], renames: Mapping[str, str]) -> list[str]:
    """The targets, and the pages that have since been moved into them from elsewhere."""
    folders = tuple(f"{name}/".lstrip("/") for name in targets)
    moved_in = (
        old
        for old, new in renames.items()
        if f"{new}/".startswith(folders) and not f"{old}/".startswith(folders)
    )
    return [*targets, *(old for old in moved_in if media_of_name(old).is_page)]


def _after_moves(entry: Entry, moved: Mapping[str, str]) -> Iterator[Entry]:
    page, (path, mark, anchor) = moved.get(entry.page, entry.page), entry.target.partition("#")
    yield Entry(page, moved.get(path, path) + mark + anchor, entry.reason)
    if page != entry.page and path.startswith("/"):  # a relative link now starts elsewhere
        way = urls.with_slash_of(posixpath.relpath(path, posixpath.dirname(entry.page)), path)
        target = urls.normalise(f"./{way}", urls.FOLDER_ORIGIN + page) or urls.FOLDER_ORIGIN + path
        yield Entry(page, urls.rest_of(target) + mark + anchor, entry.reason)
