"""The folders that `--remap` and git's remotes add to a site of any kind."""

import asyncio
from dataclasses import replace
from pathlib import Path

from crawler import urls
from crawler.core.mounts import Mount
from crawler.core.site import Site
from crawler.fetch import Client
from crawler.files.backend import FolderBackend
from crawler.files.folder import INDEXES, Folder
from crawler.files.git.repository import Repository
from crawler.files.site import FileSite
from crawler.rules.forges import OwnFiles, shows_files
from crawler.start.additions import remaps_of
from crawler.system import git, paths


async def with_folders(site: Site, client: Client) -> FileSite:
    return await asyncio.to_thread(_with_folders, FileSite.of(site), client)


def _with_folders(site: FileSite, client: Client) -> FileSite:
    for source, target in remaps_of(site):
        if not urls.is_web(target):
            site = _with_mounted(site, _remapped(site, source, target), client)
    folders = (*site.targets, *map(Path, client.config.source))
    for repository in dict.fromkeys(filter(None, map(site.repositories.of, folders))):
        site = _with_own_files(site, repository, client)
    return site


def _remapped(site: FileSite, source: str, target: str) -> Folder:
    for copy, checkout in site.stands_for.items():
        if (real := Path(target).resolve()).is_relative_to(checkout):
            target = str(old) if (old := copy / real.relative_to(checkout)).is_dir() else target
    tree = site.tree_at(Path(target))
    is_kept = git.root_of(tree.root) and not site.repositories.ignores(tree.root)
    if shows_files(source) or (is_kept and not any(tree.find((name,)) for name in INDEXES)):
        return replace(_as_on_a_forge(site, tree.root, source), shows_html=not shows_files(source))
    clean_urls = site.scope.config.clean_urls or any(f.clean_urls for f in site.folders.values())
    return Folder(tree, source, tree.files(), clean_urls)


def _with_own_files(site: FileSite, repository: Repository, client: Client) -> FileSite:
    """The checkout answers for the repository's files, since the forge has not seen the change."""
    remotes, branches = repository.publication
    if not remotes:
        return site
    scope, own = site.scope, OwnFiles.of(remotes, branches)
    scope = replace(scope, remotes=scope.remotes + remotes)
    if repository.refusal or scope.is_local(own.base):  # `--remap` has the last word
        return replace(site, scope=scope)
    site = replace(site, scope=replace(scope, respellings=(*scope.respellings, own)))
    return _with_mounted(site, _as_on_a_forge(site, repository.root, own.base), client)


def _as_on_a_forge(site: FileSite, root: Path, base: str) -> Folder:
    tree = site.published_tree_at(Path(paths.relative(root)))
    return Folder(tree, base, has_sources=True, shows_html=False)


def _with_mounted(site: FileSite, folder: Folder, client: Client) -> FileSite:
    """Its files are targets of links, and are not searched for links themselves."""
    backend = FolderBackend(folder, client.parsers, client.config.pdf, has_templates=True)
    return site.with_mount(Mount(folder.base, backend, searched=frozenset()), backend)
