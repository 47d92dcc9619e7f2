"""Telling a bad certificate from a network that puts its own authority in front of every host."""

import re
from collections import defaultdict

from crawler import urls
from crawler.core.graph import LinkGraph
from crawler.core.scope import Scope
from crawler.rules.results import Failure, Redirect, Reply, Via

NOTE = (
    "unrelated hosts have certificates from one root that is unknown here, as behind a company's"
    " proxy; if you trust it, pass --ca-file"
)
# The name under which an owner's hosts stand, such as example.org or example.co.uk.
_DOMAIN = re.compile(r"[\d.]+$|[^.]+\.(?:[a-z]{2,3}\.[a-z]{2}|[^.]+)$|[^.]+$")


def intercepting_roots(graph: LinkGraph, scope: Scope) -> set[str]:
    """The unknown roots that are too widespread to be the hosts' own."""
    failing, verified = defaultdict(set), set[str]()
    for node in graph.nodes:
        result = node.result
        if isinstance(result, Failure) and result.root:
            failing[result.root].add(_domain_of(node.url))
        elif isinstance(result, Reply | Redirect) and result.via is not Via.CACHE:
            is_elsewhere = node.is_web and urls.is_secure(node.url) and not scope.owns(node.url)
            verified.update([_domain_of(node.url)] if is_elsewhere else ())
    # Such a proxy may let a few hosts pass, but then two that fail could be a coincidence.
    least = max(3, len(verified) + 1) if verified else 2
    return {root for root, domains in failing.items() if len(domains) >= least}


def _domain_of(url: str) -> str:
    match = _DOMAIN.search(urls.host_of(url))
    return match[0] if match else ""
