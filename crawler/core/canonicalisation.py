"""Testing whether a parameter that we left out of URLs was really of no consequence.

The parser drops what looks like a session id or a tracking parameter, so that one page is read
once. Some sites use such a name to choose the page. So one URL of each kind is requested with two
values of it, and if the pages differ, those URLs are kept apart.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from crawler.core.graph import LinkGraph, Node
from crawler.core.jobs import Response
from crawler.core.novelty import KnownContent
from crawler.core.probes import PageProbes
from crawler.core.scope import Scope, Use
from crawler.rules.parameters import matches_any, without_noise, without_parameters
from crawler.rules.results import Redirect
from crawler.rules.url_patterns import names_of, section_of

_SPELLINGS_KEPT = 3  # of one URL, since a session id makes a new one on every page

_Kind = tuple[str, ...]  # a section of the site, and the names that were left out there


class Canonicalisation:
    """Tests, for each section of a site, whether the parameters that were left out matter."""

    def __init__(self, graph: LinkGraph, scope: Scope, probes: PageProbes) -> None:
        self._graph, self._scope, self._probes = graph, scope, probes
        self._untested: defaultdict[_Kind, dict[str, list[str]]] = defaultdict(dict)
        self._is_alike: dict[_Kind, bool] = {}

    def kept_apart(self, as_written: Mapping[str, str]) -> list[str]:
        """The spellings among a page's links whose dropped parameters are known to matter."""
        found = []
        for spelling, url in as_written.items():
            if not (kind := self._kind_of(spelling, url)):
                continue
            if kind not in self._is_alike:
                kept = {spelling, *self._untested[kind].get(url, ())}
                self._untested[kind][url] = sorted(kept)[:_SPELLINGS_KEPT]
            elif not self._is_alike[kind]:
                found.append(spelling)
        return found

    def test(self) -> Iterator[tuple[Node, list[str]]]:
        """Compare one page of each kind. Yields the pages whose links were merged wrongly."""
        were_wrong = False
        for kind, by_url in list(self._untested.items()):
            read = [url for url in by_url if self._graph.by_url[url].admitted]
            if not read:
                continue
            url = min(read, key=lambda url: (-len(by_url[url]), url))
            one, other, *_ = [*by_url[url], ""]
            if answers := self._probes.answers(url, [one, one, other]):
                del self._untested[kind]
                self._is_alike[kind] = self._are_alike(url, *answers)
                were_wrong |= not self._is_alike[kind]
        for page in list(self._graph.nodes) if were_wrong else ():
            if links := self.kept_apart(self._graph.store.about(page.number).as_written):
                yield page, links

    def _kind_of(self, spelling: str, url: str) -> _Kind | None:
        if not self._scope.contains(url) or self._scope.is_local(url):
            return None
        names = [name for name in names_of(spelling) if name not in names_of(url)]
        is_users_choice = any(matches_any(name, self._scope.config.ignore_param) for name in names)
        if is_users_choice or self._scope.refusal(spelling, Use.CLICK):
            return None
        return section_of(without_parameters(url)), *names

    def _are_alike(self, url: str, one: Response, again: Response, other: Response) -> bool:
        if not (one.document and again.document and other.document):
            ends = {_outcome(answer, url) for answer in (one, other)}
            return len(ends) == 1 or None in ends
        known = KnownContent(self._graph, self._scope)
        known.learn(other.document)
        return not known.own(one.document).shared_with(known.own(again.document))


def _outcome(answer: Response, url: str) -> str | int | None:
    """The status or redirect target to compare. None if it only redirects to the bare URL."""
    result = answer.result
    if not isinstance(result, Redirect):
        return result.status
    return None if without_noise(result.location) == url else without_noise(result.location)
