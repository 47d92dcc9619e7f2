"""What `--scope`, `--remap`, `--host-header` and git's remotes add to a site of any kind."""

from dataclasses import replace
from pathlib import Path

from crawler import urls
from crawler.client import Client
from crawler.client.folder import Folder
from crawler.config.hosts import read_host_header
from crawler.rules.scope import Alias, Mount
from crawler.site.robots import with_robots
from crawler.site.site import Site, StartError


async def with_additions(site: Site, client: Client) -> Site:
    for url in client.config.scope:
        site = await _with_scope(site, url, client)
    for remap in sorted(client.config.remap, key=lambda remap: remap.index("=")):
        source, _, target = remap.partition("=")
        source = source if urls.is_web(source) else site.origin + source
        site = await _with_remap(site, source, target, client)
    if "host_header" not in client.config.found.names:
        for line in client.config.host_header:
            await client.http().connections.allow(read_host_header(line).url)
    return _with_remotes(site) if client.config.external else site


def _with_remotes(site: Site) -> Site:
    folders = (*site.targets, *map(Path, site.scope.config.source))
    repositories = dict.fromkeys(filter(None, map(site.repositories.of, folders)))
    remotes = tuple(filter(None, (repository.remote for repository in repositories)))
    return replace(site, scope=replace(site.scope, remotes=remotes))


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
    tree = site.tree_at(Path(target))
    clean_urls = client.config.clean_urls or any(f.clean_urls for f in site.folders.values())
    folder = Folder(tree, source, tree.files(), clean_urls)
    scope = scope.with_mount(Mount(source, frozenset()))
    return replace(site, scope=scope, folders={**site.folders, source: folder})
