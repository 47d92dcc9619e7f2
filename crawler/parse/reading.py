"""How the document at a URL is read, which the crawl and the diagnosis must agree on."""

from typing import Any

from crawler.parse.document import Reading
from crawler.rules.media import Media
from crawler.rules.scope import Scope


def reading_of(url: str, media: Media, scope: Scope, **more: Any) -> Reading:
    """`more` are further fields, which depend on why the document is read."""
    config, mount = scope.config, scope.mount_of(url)
    if mount and mount.searched is not None:
        more["has_templates"] = True
    if mount and media is Media.MARKDOWN:
        more.update(root=mount.url, above_root_is_unknown=not mount.is_repository)
    elif mount and (root := next(filter(url.startswith, mount.site_roots), None)):
        more["root"] = root
    elif (base := scope.base_of(url)) and scope.owns(url):
        more.update(base=base, root=scope.root)
    selectors, parameters = tuple(config.ignore_selector), tuple(config.ignore_param)
    return Reading(selectors, parameters, scope.actions is not None, **more)
