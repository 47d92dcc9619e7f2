"""The audited site's redirects that end where a made-up address does."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from urllib.parse import unquote

from crawler import urls
from crawler.core.graph import LinkGraph, Node
from crawler.core.scope import Scope
from crawler.fetch.probes import was_sent_elsewhere
from crawler.fetch.redirects import Chain
from crawler.findings.soft_errors.doubts import LITTLE_TEXT, Doubt, Pages
from crawler.parse.document import Document, Role
from crawler.rules.error_pages import sounds_missing
from crawler.rules.landings import goes_up, is_home_path, is_sign_in, leads_back, loses_its_name
from crawler.rules.page_names import without_index
from crawler.rules.parameters import parameters_of, without_noise
from crawler.rules.probe_paths import ProbePlace, ends_in_an_id, place_beside, place_of_query
from crawler.rules.results import Redirect, Reply, is_real_redirect, media_of


class Landings:
    """The site's links that are redirected to one of its pages, whose name is another."""

    def __init__(self, graph: LinkGraph, scope: Scope, pages: Pages) -> None:
        self._pages = pages
        self._homes = {graph.end_of(start) for start in graph.starts}
        links = (link for link in graph.redirects if link.linked and link not in graph.starts)
        ends = {link: graph.end_of(link) for link in links if is_real_redirect(link.result)}
        caught = {link: end for link, end in ends.items() if _may_be_caught(link, end, scope)}
        self._to_files = {
            link: end for link, end in ends.items() if _may_get_a_stand_in(link, end, scope)
        }
        # Where one script serves all pages, only its query tells them apart.
        self._by_id = {
            link: (end, place)
            for link, end in ends.items()
            if ends_in_an_id(link.url) and pages.reads_as_home(end) and scope.owns(link.url)
            if (place := place_of_query(link.url))
        }
        # Where no real page stands beside it, such a link is a shortcut to a search.
        searches = {link for link, end in caught.items() if _passes_its_name_on(link, end)}
        others = pages.lengths.keys() - {*self._homes, *caught.values()} if searches else ()
        with_pages = {place_beside(page.url) for page in others}
        self._by_link = {
            link: end
            for link, end in caught.items()
            if link not in searches or place_beside(link.url) in with_pages
        }

    def doubts(self) -> Iterator[Doubt]:
        for link, (_, place) in self._by_id.items():
            yield Doubt(False, 0, link.url, place)
        for link in self._to_files:
            yield Doubt(True, LITTLE_TEXT, link.url, place_beside(link.url))
        for link, end in self._by_link.items():
            if end in self._pages.lengths and (doubt := self._pages.doubt_about(end, link.url)):
                yield doubt
            elif goes_up(link.url, end.url):
                yield Doubt(True, LITTLE_TEXT, link.url, place_beside(link.url))

    def mark(self, answers: Mapping[ProbePlace, Chain]) -> None:
        """Note on each result what the probes have shown. The judge goes by that."""
        for link, (end, place) in self._by_id.items():
            if place in answers and without_noise(answers[place].url) == end.url:
                assert isinstance(link.result, Redirect)
                link.result = replace(link.result, probe_end=end.url)
        probe_ends = {chain.url for chain in answers.values()}
        for link, end in self._to_files.items():
            if end.url in probe_ends:
                assert isinstance(link.result, Redirect) and isinstance(end.result, Reply)
                link.result = replace(link.result, probe_end=end.url)
                says_so = sounds_missing(urls.name_of(end.url))
                end.result = replace(end.result, sounds_missing=says_so)
        probes = (chain for place, chain in answers.items() if not _ends_at_the_last(chain, place))
        caught = {_bare(c.url): c.response.document for c in probes if was_sent_elsewhere(c)}
        for link, end in self._by_link.items():
            page = caught.get(_bare(end.url))
            if page is None or page.meta.lock or is_sign_in(end.url):
                continue
            assert isinstance(link.result, Redirect) and isinstance(end.result, Reply)
            link.result = replace(link.result, probe_end=end.url)
            is_home = end in self._homes or is_home_path(urls.path_of(end.url))
            if not (is_home or link.url.startswith(_as_a_folder(end))) and self._is_an_error(page):
                end.result = replace(end.result, sounds_missing=True)

    def _is_an_error(self, page: Document) -> bool:
        says_so = page.look is not None and page.look.sounds_missing
        return says_so or self._pages.own_length(page.meta.gist) < LITTLE_TEXT


def _may_be_caught(link: Node, end: Node, scope: Scope) -> bool:
    media = media_of(end.result)
    if not (
        media and media.is_page and end.is_web and scope.owns(link.url) and scope.owns(end.url)
    ):
        return False
    # A link to a folder may well lead to that folder's first page.
    leads_inside = _as_a_folder(end).startswith(_as_a_folder(link))
    is_asked_for = leads_back(link.url, end.url)  # as in `/language?return=/news`
    return not (leads_inside or is_asked_for) and loses_its_name(link.url, end.url)


def _may_get_a_stand_in(link: Node, end: Node, scope: Scope) -> bool:
    """For a download. An embedded image may well be a default one, such as an avatar."""
    media = media_of(end.result)
    if not (link.roles & Role.PAGE and media and not media.is_page and end.is_web):
        return False
    return scope.owns(link.url) and scope.owns(end.url) and loses_its_name(link.url, end.url)


def _ends_at_the_last(probe: Chain, place: ProbePlace) -> bool:
    """A list or a thread may send a number that is too high to its last page, which is real."""
    is_a_number = any(place.numbers) and urls.is_web(probe.url)
    return is_a_number and place in (place_beside(probe.url), place_of_query(probe.url))


def _passes_its_name_on(link: Node, end: Node) -> bool:
    """As a value in the query, which a search takes, and so does a wiki's form for a new page."""
    name = urls.last_name_of(link.url)
    return any(value == unquote(name) for _, value in parameters_of(end.url))


def _bare(url: str) -> str:
    """Without its query, which may repeat what was asked for."""
    return url.partition("?")[0]


def _as_a_folder(page: Node) -> str:
    return without_index(_bare(page.url)) + "/"
