"""Patterns of the user's that matched nothing, which are most likely typos."""

import re
from collections.abc import Iterator
from itertools import chain

from crawler.config.values import describe
from crawler.core.graph import LinkGraph
from crawler.core.site import Site
from crawler.parse.document import Role


def idle_patterns(graph: LinkGraph, site: Site) -> Iterator[str]:
    scope, config = site.scope, site.scope.config
    for pattern in (*config.exclude, *config.include):
        anchors = (
            f"{page.url}#{name}" for page, names in graph.fragments.items() for name in names
        )
        rule, found = [scope.compiled(pattern)], chain((node.url for node in graph.nodes), anchors)
        if not any(scope.matches(rule, url) for url in found):
            name = describe(pattern)
            flag = "--exclude" if pattern in config.exclude else "--include"
            advice = "; a file's URL begins with /, and --skip leaves files unread"
            is_for_files = site.targets and re.match(r"\^\w", name) and "http" not in name
            yield f"{flag} {name} matched no URL{advice if is_for_files else ''}"
    for glob in config.skip:
        if glob not in site.used_globs:
            yield f"--skip {glob} matched no page's file"
    if config.ignore_selector and not any(node.roles & Role.IGNORED for node in graph.nodes):
        yield f"--ignore-selector {', '.join(config.ignore_selector)} matched no link"
