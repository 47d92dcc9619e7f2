"""A start that is files and folders: built sites, and the sources in repositories."""

import asyncio
import contextlib
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.core.scope import Use
from crawler.errors import UsageError
from crawler.fetch import Client
from crawler.files.additions import with_folders
from crawler.files.address import infer_address
from crawler.files.apps import Apps
from crawler.files.folder import INDEXES, Folder
from crawler.files.git.repository import Repositories
from crawler.files.mounting import Plan, made_up_origin, with_folder
from crawler.files.project import Project
from crawler.files.site import FileSite
from crawler.files.static_hosts.hosting import hosting_of
from crawler.files.static_hosts.published import PublishedFolders
from crawler.files.subsites import address_of
from crawler.files.tree import FileTree, Parts, utf8_name
from crawler.parse.pool import HTML_READER
from crawler.rules.media import UNREAD_EXTENSIONS, Media, media_of_name
from crawler.start.additions import with_additions
from crawler.system import git
from crawler.system.paths import common_folder, relative
from crawler.system.paths import name as path_name

_MARKDOWN_READER = ["crawler.files.sources.pages", "crawler.files.sources.markdown.reader"]


class _Contents(NamedTuple):
    tree: FileTree
    files: list[Parts]
    has_sources: bool

    def named(self, media: Media) -> list[Parts]:
        return [parts for parts in self.files if media_of_name(parts[-1]) is media]

    def sources(self) -> list[Parts]:
        return [parts for parts in self.files if media_of_name(parts[-1]).is_source]


class LocalStart(NamedTuple):
    """The files and folders that the user named."""

    paths: tuple[Path, ...]
    urls: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self.paths))

    @property
    def identity(self) -> tuple[str, ...]:
        return tuple(str(path.resolve()) for path in self.paths)

    async def open(self, client: Client, site: FileSite | None = None) -> FileSite:
        repositories = Repositories(tracked_only=client.config.tracked)
        site = replace(
            site or FileSite(client.scope, repositories=repositories), targets=self.paths
        )
        first, *others = self.paths
        is_built = (first / "index.html").exists() or media_of_name(first.name) is Media.HTML
        readers = [HTML_READER] if is_built else _MARKDOWN_READER
        await client.parsers.warm_up(*readers, count=2 if others or first.is_dir() else 1)

        # Listing folders and asking git take seconds on a large project, so threads do that.
        built, sources = await asyncio.to_thread(self._sorted_out, site, is_built)
        for root, paths in sources.items():
            site, plan = await asyncio.to_thread(
                _plan_sources, site, root, paths, len(sources) == 1
            )
            site = await with_folder(site, plan, client)
        for contents in built:
            site = await _with_built(site, contents, client, is_alone=not sources and not others)
        if not site.folders:
            site = await _with_one_page(site, first, client)
        extended = await with_additions(replace(site, origin=_origin(site)), client)
        return await _with_start_pages(await with_folders(extended, client), client, self.paths)

    def _sorted_out(
        self, site: FileSite, is_built: bool
    ) -> tuple[list[_Contents], dict[Path, list[Path]]]:
        """The built sites, and the sources by the root of their links. A lone page is neither."""
        built, sources = list[_Contents](), defaultdict[Path, list[Path]](list)
        for path in self.paths:
            if path.is_dir() and _is_a_site(site, contents := _contents_of(site, path)):
                built.append(contents)
            elif len(self.paths) > 1 or not is_built or path.is_dir():
                sources[self._root_for(path)].append(path)
        return built, sources

    def _root_for(self, path: Path) -> Path:
        """The repository, or else the current folder, or else the folder of all the targets."""
        folder = path if path.is_dir() else path.parent
        root = git.root_of(folder)
        if root is None and folder.resolve().is_relative_to(Path.cwd()):
            root = Path.cwd()
        folders = [(p if p.is_dir() else p.parent).resolve() for p in self.paths]
        root = root or Path(common_folder(folders) or folder.resolve())
        return root if path.is_absolute() else Path(relative(root))


def _contents_of(site: FileSite, path: Path) -> _Contents:
    tree = site.tree_at(path)
    is_a_project = git.root_of(path) == path.resolve() or (
        _is_an_app(tree) and not site.repositories.ignores(path)
    )
    has_sources = is_a_project or not _has_index(tree)
    tree = site.published_tree_at(path) if has_sources else tree
    files = _kept_files(site, tree, path) if has_sources else tree.files()
    return _Contents(tree, files, has_sources)


def _is_an_app(tree: FileTree) -> bool:
    """Whether its `index.html` is what a bundler starts from, and not what one has made."""
    files = [(name,) for name in ("package.json", INDEXES[0])]
    has_both = all(map(tree.find, files))
    return has_both and Apps(Project(tree, files, is_whole=False)).has_a_bundler(INDEXES[0])


def _kept_files(site: FileSite, tree: FileTree, folder: Path) -> list[Parts]:
    """The files under a folder of the tree, without those that git ignores, unless it is too."""
    prefix = _parts_of(folder, tree)
    names = site.repositories.files_to_read(folder)
    if names is None:
        return tree.files(prefix)
    entries = (tree.find((*prefix, *utf8_name(name).split("/"))) for name in names)
    return list(dict.fromkeys(entry.parts for entry in entries if entry and not entry.is_folder))


def _parts_of(path: Path, tree: FileTree) -> Parts:
    real = path.resolve() if path.is_dir() else path.parent.resolve() / path.name
    return tuple(map(utf8_name, real.relative_to(tree.root.resolve()).parts))


def _has_index(tree: FileTree) -> bool:
    """One with front matter is a generator's source."""
    files = filter(None, map(tree.file_to_read, INDEXES))
    with contextlib.suppress(OSError):
        for file in files:
            with file.open("rb") as start:
                return start.read(3) != b"---"
    return any(tree.find((name,)) for name in INDEXES)


def _is_a_site(site: FileSite, contents: _Contents) -> bool:
    """Whether "/" in its links means this folder, and not the repository that holds it."""
    if _has_index(contents.tree):
        return True
    pages, sources = contents.named(Media.HTML), contents.sources()
    is_for_a_generator = any(contents.tree.find((name,)) for name in INDEXES)
    is_mostly_html = len(pages) > len(sources) and not is_for_a_generator
    if is_mostly_html and not _published_subfolders(contents):
        return True
    return site.repositories.ignores(contents.tree.root)


def _published_subfolders(contents: _Contents) -> list[Parts]:
    project = Project(contents.tree, contents.files, is_whole=False)
    return [tuple(path.split("/")) for path in PublishedFolders(project).kept_in_git]


async def _is_claimed_below(
    url: str, folder: Folder, contents: _Contents, site: FileSite, client: Client
) -> bool:
    """Whether a published subfolder seems to have the same public address as the whole."""
    for top in await asyncio.to_thread(_published_subfolders, contents):
        if (await address_of(folder, top, site.published_tree_at, client)).url == url:
            return True
    return False


def _plan_sources(
    site: FileSite, root: Path, paths: list[Path], is_alone: bool
) -> tuple[FileSite, Plan]:
    tree, targets = site.published_tree_at(root), list[Parts]()
    if not all(path.is_dir() or tree.find(_parts_of(path, tree)) for path in paths):
        tree = site.tree_at(root)  # whoever names a file that git ignores wants its neighbours too
    for path in paths:
        if path.is_dir():
            targets += _kept_files(site, tree, path)
        elif media_of_name(path.name).is_page and (entry := tree.find(_parts_of(path, tree))):
            targets.append(entry.parts)
        else:
            raise UsageError(
                f"{path} is neither HTML nor a source that crawler reads, such as Markdown"
            )
    is_repository = git.root_of(root) is not None
    files = _kept_files(site, tree, root) if is_repository else targets
    folder = Folder(tree, made_up_origin(site) + "/", files, has_sources=True)
    pages = [parts for parts in targets if media_of_name(parts[-1]).is_page]
    plan = Plan(folder, pages, label=_label(root, is_alone), is_repository=is_repository)
    return _with_unread(site, targets), plan


async def _with_built(
    site: FileSite, contents: _Contents, client: Client, is_alone: bool
) -> FileSite:
    tree, config, origin = contents.tree, client.config, made_up_origin(site)
    folder = Folder(tree, origin + "/", contents.files, has_sources=contents.has_sources)
    hosting = await asyncio.to_thread(hosting_of, tree)
    pages = [parts for parts in contents.named(Media.HTML) if parts not in hosting.withheld]
    notes = list(hosting.notes)
    if contents.has_sources and any(parts[-1] != "README.md" for parts in contents.sources()):
        hosting = hosting._replace(origin="")  # that host has the pages that the sources make, too
    address = await infer_address(folder, pages, hosting, config, client.parsers)
    is_a_guess = contents.has_sources and urls.is_web(address.url) and not config.base_url
    if is_a_guess and await _is_claimed_below(address.url, folder, contents, site, client):
        notes.append(
            f"both {tree.root} and a folder in it seem to be published at {address.url}, so links"
            " to that address count as links to another site; audit the one that is"
        )
        site = replace(site, contested=(*site.contested, address.url))
        address = address._replace(url="/", evidence="")
    base = config.base_url or address.url
    if not urls.is_web(base) or base in site.folders:
        base = origin + (urls.path_of(base) if urls.is_web(base) else base)
    folder = replace(folder, base=base, clean_urls=address.clean_urls).on(hosting)
    is_repository = git.root_of(tree.root) == tree.root.resolve()
    is_kept = git.root_of(tree.root) and not site.repositories.ignores(tree.root)
    if is_kept and not contents.has_sources and (unread := len(contents.sources())):
        notes.append(
            f"{tree.root} has an index.html, so it is audited as a site and its source files"
            f" ({unread:,}) are not read; name them, or the whole repository"
        )
    site = replace(site, notes=[*site.notes, *address.notes(tree.root), *notes])
    if contents.has_sources:
        withheld = hosting.withheld & {*contents.sources()}
        counts = Counter(site.not_checked) + Counter({"skipped-files": len(withheld)})
        site = _with_unread(replace(site, not_checked=counts), contents.files)
        pages += [parts for parts in contents.sources() if parts not in withheld]
    label, is_inferred = _label(tree.root, is_alone), not config.base_url
    plan = Plan(folder, pages, label=label, inferred=is_inferred, is_repository=is_repository)
    return await with_folder(site, plan, client)


async def _with_one_page(site: FileSite, file: Path, client: Client) -> FileSite:
    """The crawl starts there, with its folder as the root."""
    config, tree = site.scope.config, await asyncio.to_thread(site.tree_at, file.parent)
    base = urls.normalise(config.base_url or "/", urls.FOLDER_ORIGIN) or ""
    hosting = await asyncio.to_thread(hosting_of, tree)
    is_clean = hosting.has_clean_urls if config.clean_urls is None else config.clean_urls
    folder = Folder(tree, base, clean_urls=bool(is_clean), host=hosting)
    site = replace(site, targets=[file.parent])
    return await with_folder(site, Plan(folder, [(utf8_name(file.name),)]), client)


def _with_unread(site: FileSite, files: list[Parts]) -> FileSite:
    unread = sum(parts[-1].lower().endswith(UNREAD_EXTENSIONS) for parts in files)
    return replace(site, not_checked=Counter(site.not_checked) + Counter(formats=unread))


async def _with_start_pages(site: FileSite, client: Client, paths: tuple[Path, ...]) -> FileSite:
    """Depth and orphans are measured from each built folder's index, or from the one page."""
    listed = [url for seeds in site.seeds for url in seeds.listed()]
    if not listed:
        problem = f"found no HTML or Markdown page to read in {', '.join(map(str, paths))}"
        return replace(site, problems=[*site.problems, problem])
    is_one_page = len(paths) == 1 and media_of_name(paths[0].name) is Media.HTML
    start_pages: dict[str, Response] = {}
    for url in listed[:1] if is_one_page else (m.url for m in site.scope.mounts):
        if site.scope.contains(url):
            chain = await client.within(site.scope).follow(
                Job(url, Need.LINKS, Purpose.START), Use.CLICK
            )
            if chain.response.document:
                start_pages.update(chain.steps)
    return replace(site, start_pages=start_pages)


def _label(root: Path, is_alone: bool) -> str:
    label = path_name(root).strip("./")
    return "" if is_alone or not label else f"/{label}"


def _origin(site: FileSite) -> str:
    return urls.origin_of(next(iter(site.folders)))
