"""The other web addresses that `--scope`, `--remap` and `--host-header` add to any site."""

from dataclasses import replace

from crawler import urls
from crawler.config.hosts import read_host_header
from crawler.core.scope import Alias
from crawler.core.site import Site
from crawler.fetch import Client
from crawler.start.base import StartError
from crawler.start.robots import with_robots


async def with_additions(site: Site, client: Client) -> Site:
    config = client.config
    # Whoever audits files with --no-external expects no request, whatever a found file says.
    stays_offline = config.found.names if site.targets and not config.external else ()
    for url in () if "scope" in stays_offline else config.scope:
        site = await _with_scope(site, url, client)
    for source, target in remaps_of(site):
        if urls.is_web(target) and "remap" not in stays_offline:
            site = await _with_alias(site, source, target, client)
    if "host_header" not in config.found.names:
        for line in config.host_header:
            await client.http().connections.allow(read_host_header(line).url)
    return site


def remaps_of(site: Site) -> list[tuple[str, str]]:
    """Each URL of `--remap` with the URL or folder that answers for it, the shortest first."""
    pairs = sorted((r.partition("=") for r in site.scope.config.remap), key=lambda p: len(p[0]))
    return [
        (source if urls.is_web(source) else site.origin + source, target)
        for source, _, target in pairs
    ]


async def _with_scope(site: Site, url: str, client: Client) -> Site:
    if urls.host_of(url).startswith("*."):
        return replace(site, scope=replace(site.scope, wildcards=(*site.scope.wildcards, url)))
    if "scope" not in client.config.found.names:
        await client.http().connections.allow(url)
    scope = site.scope.with_site(url)
    try:
        scope = await with_robots(client.within(scope), url)
    except StartError as error:
        return replace(site, scope=scope, problems=[*site.problems, str(error)])
    path = urls.path_of(url)
    folder = urls.folder_of(path) if "." in urls.name_of(url) else path.rstrip("/") + "/"
    return replace(site, scope=scope.with_site(url, folder))


async def _with_alias(site: Site, source: str, target: str, client: Client) -> Site:
    """Each goes before the others, so the longest prefix wins."""
    if "remap" not in client.config.found.names:
        await client.http().connections.allow(target)
    alias = Alias(source, target.removesuffix("/") + "/")
    return replace(site, scope=replace(site.scope, aliases=(alias, *site.scope.aliases)))
