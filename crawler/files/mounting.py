"""Giving a folder its place in a site: its URLs, its backend and the pages to read."""

import asyncio
from collections import Counter
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote

from crawler import urls
from crawler.core.mounts import Mount
from crawler.core.scope import Alias
from crawler.core.site import Seeds
from crawler.fetch import Client
from crawler.files.address import infer_address
from crawler.files.apps import Apps
from crawler.files.backend import FolderBackend
from crawler.files.dead_rules import dead_rules
from crawler.files.dead_symlinks import dead_symlinks
from crawler.files.evidence import Evidence
from crawler.files.folder import INDEXES, Folder
from crawler.files.generated import Generated
from crawler.files.generators.discovery import discover
from crawler.files.project import Project, folders_above, join
from crawler.files.site import FileSite
from crawler.files.sitemaps import entries_without_a_file
from crawler.files.skipping import with_documentation_only, with_skipped
from crawler.files.sparse import missing_host_files
from crawler.files.static_hosts.hosting import hosting_of
from crawler.files.subsites import folders_with_clean_urls, subfolder_of
from crawler.files.tree import Parts
from crawler.parse.document import Links, Role
from crawler.rules.media import Media, media_of_name


class Plan(NamedTuple):
    """A folder that is about to be mounted."""

    folder: Folder
    pages: list[Parts]  # those whose links are checked
    skipped: frozenset[Parts] = frozenset()  # pages that are only targets
    label: str = ""
    inferred: bool = False
    is_repository: bool = False


async def with_folder(site: FileSite, plan: Plan, client: Client) -> FileSite:
    """Each folder of a repository that a host publishes becomes a site of its own."""
    folder = plan.folder
    site, plan = await asyncio.to_thread(_with_pages_to_read, site, plan)
    backend = FolderBackend(
        folder, client.parsers, client.config.pdf, is_repository=plan.is_repository
    )
    published = dict[Parts, list[Parts]]()
    if folder.has_sources:
        site, plan, backend = await _with_sources(site, plan, backend, client)
        published = await asyncio.to_thread(_pages_by_published_folder, plan.pages, backend)
    problems = [f"could not read the folder {name}" for name in folder.tree.unreadable]
    if checkout := site.repositories.of(folder.tree.root):
        problems += missing_host_files(folder, plan.pages, checkout)
    site = replace(site, problems=[*site.problems, *problems])

    taken = {(*top, *parts) for top, pages in published.items() for parts in pages}
    rest = plan._replace(pages=[parts for parts in plan.pages if parts not in taken])
    site = _with_mount(site, rest, backend)
    if not (backend.built or urls.is_made_up(folder.base)):
        site = await _with_sitemaps(site, folder, folder.base, client)
    if _is_whole(backend) and not published:
        site = await asyncio.to_thread(_with_dead_rules, site, backend.folder)
    for top, pages in published.items():
        site = await _with_published(site, top, pages, backend, plan.label, client)
    return site


def made_up_origin(site: FileSite) -> str:
    """Each folder needs an origin of its own, since each has its own "/"."""
    further = f"https://{len(site.folders)}.{urls.FOLDER_ORIGIN.removeprefix('https://')}"
    return further if site.folders else urls.FOLDER_ORIGIN


def _with_pages_to_read(site: FileSite, plan: Plan) -> tuple[FileSite, Plan]:
    """The site counts the pages that are left unread."""
    folder, pages = plan.folder, plan.pages
    exits = folder.tree.exits.intersection(folder.files)
    absent = folder.tree.absent.intersection(pages)
    counts = Counter(site.not_checked) + Counter(symlinks=len(exits), sparse=len(absent))
    site, skipped = with_skipped(replace(site, not_checked=counts), folder.tree, pages)
    unread = exits | absent | skipped
    pages = [parts for parts in pages if parts not in unread]
    return site, plan._replace(pages=pages, skipped=frozenset(skipped | absent))


async def _with_sources(
    site: FileSite, plan: Plan, backend: FolderBackend, client: Client
) -> tuple[FileSite, Plan, FolderBackend]:
    """With what its generators and its history say."""
    folder = plan.folder
    project = await asyncio.to_thread(
        Project, folder.tree, folder.files, is_whole=plan.is_repository
    )
    paths = ["/".join(parts) for parts in plan.pages]
    discovery = await discover(project, paths, client.parsers)
    site, left_out = await asyncio.to_thread(
        with_documentation_only, site, folder, discovery, project, paths
    )
    plan = plan._replace(
        pages=[
            parts for parts, path in zip(plan.pages, paths, strict=True) if path not in left_out
        ],
        skipped=plan.skipped | {tuple(path.split("/")) for path in left_out},
    )
    generated = Generated(discovery, folder, set(paths) - left_out)
    site = await asyncio.to_thread(generated.added_to, site)
    site = replace(site, seeds=[*site.seeds, *dead_symlinks(site, folder, project)])
    repository = site.repositories.of(folder.tree.root) if plan.is_repository else None
    apps = Apps(project)
    published = await asyncio.to_thread(lambda: apps.published.kept_in_git)
    clean = await folders_with_clean_urls(folder, published, site.published_tree_at, client)
    backend = replace(
        backend,
        folder=replace(folder, clean_folders=clean) if clean else folder,
        has_templates=True,
        site_roots=_site_roots(folder),
        built=generated.by_url,
        evidence=Evidence(project, repository),
        apps=apps,
        readmes=_readmes_beside_indexes(folder),
    )
    return site, plan, backend


def _pages_by_published_folder(
    pages: list[Parts], backend: FolderBackend
) -> dict[Parts, list[Parts]]:
    """The HTML pages that a host serves as they are, by their paths in the innermost folder."""
    assert backend.apps
    tops = [tuple(path.split("/")) for path in reversed(backend.apps.published.kept_in_git)]
    found: dict[Parts, list[Parts]] = {}
    for parts in pages if tops else ():
        top = next((top for top in tops if parts[: len(top)] == top), None)
        is_html = media_of_name(parts[-1]) is Media.HTML
        if top and is_html and backend.folder.url_of(parts) not in backend.built:
            found.setdefault(top, []).append(parts[len(top) :])
    return found


async def _with_published(
    site: FileSite, top: Parts, pages: list[Parts], outer: FolderBackend, label: str, client: Client
) -> FileSite:
    """Reports name its pages by their paths in the repository, wherever it is published."""
    assert outer.apps
    base = made_up_origin(site) + "/"
    folder = await asyncio.to_thread(subfolder_of, outer.folder, top, base, site.published_tree_at)
    hosting = await asyncio.to_thread(hosting_of, folder.tree)
    pages = [parts for parts in pages if parts not in hosting.withheld]
    address = await infer_address(folder, pages, hosting, client.config, client.parsers)
    folder = replace(folder, clean_urls=address.clean_urls).on(hosting)
    generators = {page.generator for page in outer.built.values() if page.generator.settings}
    homes = set(folders_above(join(*top)))
    backend = FolderBackend(
        folder,
        client.parsers,
        client.config.pdf,
        has_templates=True,
        site_roots=(folder.base,),
        evidence=outer.evidence,
        apps=outer.apps,
        top=join(*top),
        may_be_stale=any(generator.home in homes for generator in generators),
    )
    label += "/" + quote(backend.top, urls.UNESCAPED, errors="surrogateescape")
    site = _with_mount(site, Plan(folder, pages, label=label), backend)
    site = replace(site, notes=[*site.notes, *hosting.notes])

    if not _is_whole(backend):
        return site
    site = await asyncio.to_thread(_with_dead_rules, site, folder)
    is_its_own = urls.is_web(address.url) and address.url not in site.contested
    if not is_its_own or site.scope.is_local(address.url):
        return site
    scope = replace(site.scope, aliases=(*site.scope.aliases, Alias(address.url, folder.base)))
    site = replace(site, scope=scope, notes=[*site.notes, *address.notes(folder.tree.root)])
    return await _with_sitemaps(site, folder, address.url, client)


def _is_whole(backend: FolderBackend) -> bool:
    """Whether it has all of its site's pages, so that no generator or bundler adds any."""
    has_an_app = backend.apps and backend.apps.manifest_for(join(backend.top, INDEXES[0]))
    return not (backend.built or backend.may_be_stale or has_an_app)


def _with_dead_rules(site: FileSite, folder: Folder) -> FileSite:
    for file, seeds in dead_rules(folder, site.scope):
        files = {**site.rule_files, str(seeds.url): str(file)}
        site = replace(site, seeds=[*site.seeds, seeds], rule_files=files)
    return site


def _with_mount(site: FileSite, plan: Plan, backend: FolderBackend) -> FileSite:
    folder = backend.folder
    listed = list(map(folder.url_of, plan.pages))
    spellings = (url[:-1] for url in listed if folder.host.adds_no_slash and url.endswith("/"))
    searched = frozenset((*listed, *spellings)) if backend.is_in_a_project else None
    targets = frozenset(map(folder.url_of, plan.skipped))
    mount = Mount(folder.base, backend, searched, targets, plan.label, plan.inferred)
    seeds = [*site.seeds, Seeds(None, Links({Role.LISTED: listed}))]
    return replace(site.with_mount(mount, backend), seeds=seeds)


async def _with_sitemaps(site: FileSite, folder: Folder, address: str, client: Client) -> FileSite:
    if not client.config.sitemap:
        return site
    entries = await entries_without_a_file(folder, address, client.parsers)
    return replace(site, seeds=[*site.seeds, *entries])


def _readmes_beside_indexes(folder: Folder) -> tuple[tuple[str, str], ...]:
    above = (parts[:-1] for parts in folder.files if parts[-1] in INDEXES)
    readmes = ((folder.url_of(parts, is_folder=True), folder.readme_of(parts)) for parts in above)
    return tuple((url, readme) for url, readme in readmes if readme)


def _site_roots(folder: Folder) -> tuple[str, ...]:
    """The folders that have an index page, or are named `public` and have any, outermost first."""
    indexes = [parts for parts in folder.files if parts[-1] in INDEXES]
    if folder.host.rules or any(len(parts) == 1 for parts in indexes):
        return ()  # the whole folder is one site
    pages = (parts for parts in folder.files if parts[-1].endswith(".html"))
    served = {parts[:-1] for parts in pages if parts[-2:-1] == ("public",)}
    roots = {*map(folder.url_of, indexes), *(folder.url_of(each, True) for each in served)}
    return tuple(sorted(roots, key=len))
