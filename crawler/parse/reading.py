"""How the document at a URL is read, which the crawl and the diagnosis must agree on."""

from functools import lru_cache
from typing import Any

from crawler.parse.document import Reading
from crawler.rules.media import Media
from crawler.rules.scope import Scope

_shared = lru_cache(maxsize=32)(Reading)  # equal ones are one object, which a batch pickles once


def reading_of(url: str, media: Media, scope: Scope, **more: Any) -> Reading:
    """`more` gives the fields that depend on why it is read."""
    config, is_signed_in = scope.config, scope.actions is not None
    ignored = tuple(config.ignore_selector), tuple(config.ignore_param)
    return _shared(*ignored, is_signed_in, **_by_place(url, media, scope), **more)


def _by_place(url: str, media: Media, scope: Scope) -> dict[str, Any]:
    mount = scope.mount_of(url)
    fields = {"has_templates": True} if mount and mount.searched is not None else {}
    if mount and media is Media.MARKDOWN:
        return fields | {"root": mount.url, "above_root_is_unknown": not mount.is_repository}
    if mount and (root := next(filter(url.startswith, mount.site_roots), None)):
        return fields | {"root": root}
    if (base := scope.base_of(url)) and scope.owns(url):
        return fields | {"base": base, "root": scope.root}
    return fields
