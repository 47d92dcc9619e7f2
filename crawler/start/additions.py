"""What `--scope`, `--remap`, `--host-header` and git's remotes add to a site of any kind."""

import os
from dataclasses import replace
from pathlib import Path

from crawler import urls
from crawler.config.hosts import read_host_header
from crawler.core.scope import Alias, Mount
from crawler.core.site import Site, StartError
from crawler.fetch import Client
from crawler.files.folder import INDEXES, Folder
from crawler.files.git.repository import Repository
from crawler.rules.forges import OwnFiles, shows_files
from crawler.start.robots import with_robots
from crawler.system import git


async def with_additions(site: Site, client: Client) -> Site:
    config = client.config
    # Whoever audits files with --no-external expects no request, whatever a found file says.
    stays_offline = config.found.names if site.targets and not config.external else ()
    for url in () if "scope" in stays_offline else config.scope:
        site = await _with_scope(site, url, client)
    for remap in sorted(config.remap, key=lambda remap: remap.index("=")):
        source, _, target = remap.partition("=")
        source = source if urls.is_web(source) else site.origin + source
        if not (urls.is_web(target) and "remap" in stays_offline):
            site = await _with_remap(site, source, target, client)
    if "host_header" not in config.found.names:
        for line in config.host_header:
            await client.http().connections.allow(read_host_header(line).url)
    folders = (*site.targets, *map(Path, config.source))
    for repository in dict.fromkeys(filter(None, map(site.repositories.of, folders))):
        site = _with_own_files(site, repository)
    return site


def _with_own_files(site: Site, repository: Repository) -> Site:
    """The checkout answers for the repository's files, since the forge has not seen the change."""
    remotes, branches = repository.publication
    if not remotes:
        return site
    scope, own = site.scope, OwnFiles.of(remotes, branches)
    scope = replace(scope, remotes=scope.remotes + remotes)
    if repository.refusal or scope.is_local(own.base):  # `--remap` has the last word
        return replace(site, scope=scope)
    site = replace(site, scope=replace(scope, own_files=(*scope.own_files, own)))
    return _with_mounted(site, _as_on_a_forge(site, repository.root, own.base))


def _as_on_a_forge(site: Site, root: Path, base: str) -> Folder:
    tree = site.published_tree_at(Path(os.path.relpath(root)))
    return Folder(tree, base, has_sources=True, shows_html=False)


def _with_mounted(site: Site, folder: Folder) -> Site:
    scope = site.scope.with_mount(Mount(folder.base, frozenset()))
    return replace(site, scope=scope, folders={**site.folders, folder.base: folder})


async def _with_scope(site: Site, url: str, client: Client) -> Site:
    if "scope" not in client.config.found.names:
        await client.http().connections.allow(url)
    scope = site.scope.with_site(url)
    try:
        scope = await with_robots(client.within(scope, site.folders), url)
    except StartError as error:
        return replace(site, scope=scope, problems=[*site.problems, str(error)])
    path = urls.path_of(url)
    folder = urls.folder_of(path) if "." in urls.name_of(url) else path.rstrip("/") + "/"
    return replace(site, scope=scope.with_site(url, folder))


async def _with_remap(site: Site, source: str, target: str, client: Client) -> Site:
    """Each goes first, so the longest prefix wins."""
    scope = site.scope
    if urls.is_web(target):
        if "remap" not in client.config.found.names:
            await client.http().connections.allow(target)
        alias = Alias(source, target.removesuffix("/") + "/")
        return replace(site, scope=replace(scope, aliases=(alias, *scope.aliases)))
    for copy, checkout in site.stands_for.items():
        if (real := Path(target).resolve()).is_relative_to(checkout):
            target = str(old) if (old := copy / real.relative_to(checkout)).is_dir() else target
    tree = site.tree_at(Path(target))
    is_kept = git.root_of(tree.root) and not site.repositories.ignores(tree.root)
    if shows_files(source) or (is_kept and not any(tree.find((name,)) for name in INDEXES)):
        folder = _as_on_a_forge(site, tree.root, source)
        return _with_mounted(site, replace(folder, shows_html=not shows_files(source)))
    clean_urls = client.config.clean_urls or any(f.clean_urls for f in site.folders.values())
    return _with_mounted(site, Folder(tree, source, tree.files(), clean_urls))
