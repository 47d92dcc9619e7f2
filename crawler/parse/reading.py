"""How the document at a URL is read, which the crawl and the diagnosis must agree on."""

from crawler.parse.document import Reading
from crawler.rules.media import Media
from crawler.rules.scope import Scope


def reading_of(url: str, media: Media, scope: Scope) -> Reading:
    config, mount = scope.config, scope.mount_of(url)
    reading = Reading(
        tuple(config.ignore_selector), tuple(config.ignore_param), scope.actions is not None
    )
    if scope.signed_in_elsewhere:
        reading = reading._replace(signed_in_elsewhere=scope.signed_in_elsewhere)
    if mount and mount.searched is not None:
        reading = reading._replace(has_templates=True)
    if mount and media.is_page and (built := mount.built.get(url)):
        return reading._replace(root=mount.url, dialect=built.dialect)
    if mount and media.is_source:
        return reading._replace(root=mount.url, above_root_is_unknown=not mount.is_repository)
    if mount and (root := next(filter(url.startswith, mount.site_roots), None)):
        return reading._replace(root=root)
    if scope.owns(url) and (base := scope.base_of(url)):
        return reading._replace(base=base, root=scope.root)
    return reading
