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
    if mount:
        options = mount.backend.options_for(url, media, options)
        if options.root:
            return options
    if scope.owns(url) and (base := scope.base_of(url)):
        return options._replace(base=base, root=scope.root)
    return options
