"""Where on the audited site the addresses of the old one are asked for."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from crawler import urls
from crawler.core.site import Site
from crawler.coverage import Address
from crawler.files.site import FileSite
from crawler.parse.document import Links, Role


def with_former(site: Site, old: Sequence[Address]) -> tuple[Site, dict[str, Address]]:
    """The site with the old addresses as its last seeds, and those addresses by their URLs here.

    Bare paths count, and so do the addresses of the commonest host and of the audited one.
    """
    hosts = Counter(urls.site_of(each.url) for each in old if not urls.is_made_up(each.url))
    here = urls.site_of(f"{site.origin}/")
    counted = {here, max(hosts, key=lambda host: (hosts[host], host == here, host), default=here)}
    own = [each for each in old if urls.is_made_up(each.url) or urls.site_of(each.url) in counted]
    old_root, root = _roots(site, own)
    elsewhere = len(old) - len(own)
    former: dict[str, Address] = {}
    for address in own:
        rest = urls.rest_of(urls.without_fragment(address.url))
        url = root + rest.removeprefix(old_root)
        if rest.startswith(old_root) and site.scope.owns(url):
            former.setdefault(url, address)
        else:
            elsewhere += 1
    notes, problems = [*site.notes], [*site.problems]
    if old_root != urls.path_of(root):
        notes.append(f"the old site's {old_root} is taken to be {site.scope.shown(root)} here")
    if not former:
        problems.append("none of the old site's addresses lies within the audited site")
    site = replace(
        site,
        last_seeds=Links({Role.PAGE | Role.FOLLOW | Role.EXPECTED: [*former]}),
        notes=notes,
        problems=problems,
        not_checked=Counter(site.not_checked) + Counter({"old-elsewhere": elsewhere}),
    )
    return site, former


def _roots(site: Site, old: Sequence[Address]) -> tuple[str, str]:
    """A path of the old site, and the URL that stands for it here."""
    folder = next(iter(FileSite.of(site).folders.values()), None) if site.targets else None
    if folder is None:
        is_a_preview = site.scope.config.base_url and urls.is_web(site.scope.config.base_url)
        public = site.scope.config.base_url if is_a_preview else None
        return "/", urls.origin_of(public or f"{site.origin}/") + "/"
    # A build need not show under which path it is published, so the files decide.
    paths = [urls.path_of(address.url) for address in old]
    shared = urls.folder_of(os.path.commonprefix(paths))  # noqa: RUF071
    own = urls.path_of(folder.base)
    above = [shared[: at + 1] for at, character in enumerate(shared) if character == "/"]

    def fit(root: str) -> tuple[int, bool]:
        under = (path.removeprefix(root) for path in paths if path.startswith(root))
        return sum(folder.find(folder.base + rest) is not None for rest in under), root == own

    # An old folder may not show its path either, and only then may the two paths differ.
    is_known = site.scope.config.base_url or own != "/"
    is_comparable = not all(urls.is_made_up(each.url) for each in old) or any(
        p.startswith(own) for p in paths
    )
    return own if is_known and is_comparable else max([own, *above], key=fit), folder.base
