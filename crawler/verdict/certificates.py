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


class RootEvidence:
    """Which domains have failed under each unknown root, and which have sound certificates."""

    def __init__(self) -> None:
        self._failing: defaultdict[str, set[str]] = defaultdict(set)
        self._verified: set[str] = set()
        self._known: set[str] = set()

    def add(self, graph: LinkGraph, scope: Scope) -> None:
        for node in graph.nodes:
            result = node.result
            if isinstance(result, Failure) and result.root:
                self._failing[result.root].add(_domain_of(node.url))
            was_asked = isinstance(result, Reply | Redirect) and result.via is not Via.CACHE
            if was_asked and node.is_web and urls.is_secure(node.url) and not scope.owns(node.url):
                self._verified.add(_domain_of(node.url))

    def forget_hosts(self) -> None:
        """Keep only the conclusions so far, so that the evidence does not grow for ever."""
        self._known = self.intercepting()
        self._failing.clear()
        self._verified.clear()

    def intercepting(self) -> set[str]:
        """The unknown roots that are too widespread to be the hosts' own."""
        # Such a proxy may let a few hosts pass, but then two that fail could be a coincidence.
        least = max(3, len(self._verified) + 1) if self._verified else 2
        found = {root for root, domains in self._failing.items() if len(domains) >= least}
        return found | self._known


def intercepting_roots(graph: LinkGraph, scope: Scope) -> set[str]:
    evidence = RootEvidence()
    evidence.add(graph, scope)
    return evidence.intercepting()


def _domain_of(url: str) -> str:
    match = _DOMAIN.search(urls.host_of(url))
    return match[0] if match else ""
