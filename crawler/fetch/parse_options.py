"""How the document at a URL is read, which the crawl and the diagnosis must agree on."""

from crawler.core.scope import Scope
from crawler.parse.document import ParseOptions
from crawler.rules.media import Media


def parse_options_for(url: str, media: Media, scope: Scope) -> ParseOptions:
    config, mount = scope.config, scope.mount_of(url)
    options = ParseOptions(
        tuple(config.ignore_selector), tuple(config.ignore_param), scope.actions is not None
    )
    if scope.signed_in_elsewhere:
        options = options._replace(signed_in_elsewhere=scope.signed_in_elsewhere)
    if mount and mount.searched is not None:
        options = options._replace(has_templates=True)
    if mount and media.is_page and (built := mount.built.get(url)):
        return options._replace(root=mount.url, dialect=built.dialect)
    if mount and media.is_source:
        return options._replace(root=mount.url, above_root_is_unknown=not mount.is_repository)
    if mount and (root := next(filter(url.startswith, mount.site_roots), None)):
        return options._replace(root=root)
    if scope.owns(url) and (base := scope.base_of(url)):
        return options._replace(base=base, root=scope.root)
    return options
