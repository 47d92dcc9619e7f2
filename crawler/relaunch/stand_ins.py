"""Old addresses that still answer, but with something that only stands in for a page.

Many servers show their home page, or an apology, for every path that they do not know. Two things
give that away: a made-up path gets the same answer, or the old page's own text is gone and another
address shows the same page.
"""

from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

from crawler import urls
from crawler.core.graph import LinkGraph, Node
from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Use
from crawler.core.verdicts import LinkVerdict, broken, unverified, warning
from crawler.coverage import Address
from crawler.fetch import Client
from crawler.fetch.probes import probe, was_refused, went_unanswered
from crawler.fetch.redirects import Chain
from crawler.files.written import segments_of
from crawler.model import Reason, Verdict
from crawler.parse.decode import decode
from crawler.rules.error_pages import (
    error_page_signature,
    sounds_missing,
)
from crawler.rules.kinds import looks_like_download
from crawler.rules.landings import is_front_page
from crawler.rules.media import Media
from crawler.rules.minhash import has_most_of
from crawler.rules.page_names import is_an_error_page, without_index
from crawler.rules.probe_paths import ProbePlace, ending_of, place_beside, place_in_folder_of
from crawler.rules.results import MAY_BE_REAL, Skipped, fault_of, is_real_redirect, media_of
from crawler.rules.same_text import PageText, says_the_same, words_of
from crawler.system.tasks import for_each

_AT_ONCE = 8
_SEARCHED_CHARACTERS = 64 * 1024
_FEW_CHARACTERS, _FEW_WORDS = 1000, 80  # of an error page, with its template
_HERE = "an address of the old site; here"
_LIKE_A_PROBE = broken(Reason.VANISHED, f"{_HERE} it shows what a made-up path does")
_ANOTHERS_PAGE = broken(Reason.VANISHED, f"{_HERE} it shows another address's page")
_EMPTY = broken(Reason.VANISHED, f"{_HERE} the page is empty")
_NO_PAGE = broken(Reason.VANISHED, f"{_HERE} the answer is no page")
_ERROR_PAGE = broken(Reason.VANISHED, f'{_HERE} its text is gone, and it says "not found"')
_MAY_BE_AN_ERROR_PAGE = unverified(
    Reason.UNAVAILABLE, 'nothing links to it, and it says "not found"'
)
_NO_DOWNLOAD = broken(Reason.VANISHED, "a download of the old site; here it is a page")
_SENT_ON = warning(Reason.REDIRECTS_TO_HOME, "an old page that redirects as a made-up path does")
_UP_TO_SCRIPTS = unverified(
    Reason.UNAVAILABLE, "it shows what a made-up path does, unless scripts change that (--render)"
)
_NOT_PROBED = unverified(
    Reason.UNAVAILABLE, "it shows another address's page, and a made-up path got no answer"
)

_ProbePlace = tuple[ProbePlace, str]  # with the extension of the made-up name


class _Suspect(NamedTuple):
    """An old address that answers with a page, and not with the text that it had."""

    old: Address
    node: Node
    landing: Node  # where the server's redirects end
    page: Node  # the same, or the file that a static host serves in its place


async def find_stand_ins(
    former: Mapping[str, Address], downloads: Container[str], graph: LinkGraph, client: Client
) -> tuple[dict[str, LinkVerdict], list[str]]:
    """The verdicts by URL, and any problems. `downloads` are known to have been files."""
    verdicts, problems = await _StandIns(former, downloads, graph, client).find(), []
    ends = [graph.end_of(graph.by_url[url]) for url in former]
    unsure = sum(verdict.level is Verdict.UNVERIFIED for verdict in verdicts.values())
    if unsure := unsure + sum(fault_of(end.result) in MAY_BE_REAL for end in ends):
        problems.append(f"{unsure:,} of the old addresses may show only a stand-in for a page")
    if unasked := sum(end.result == Skipped(Reason.ROBOTS) for end in ends):
        problems.append(f"robots.txt disallows {unasked:,} of the old addresses here (--no-robots)")
    return verdicts, problems


class _StandIns:
    def __init__(
        self,
        former: Mapping[str, Address],
        downloads: Container[str],
        graph: LinkGraph,
        client: Client,
    ) -> None:
        self._former, self._downloads = former, downloads
        self._graph, self._client, self._scope = graph, client, client.scope
        self._probes: dict[_ProbePlace, list[Chain]] = {}
        self._verdicts: dict[str, LinkVerdict] = {}
        # By title and text, the addresses that show them without a redirect.
        self._shown_at: defaultdict[tuple[str, str], dict[object, Node]] = defaultdict(dict)
        for node in graph.nodes:
            if node.is_web and self._landing_of(node) is node and (look := self._look_of(node)):
                self._shown_at[look].setdefault(_page_name(node.url), node)

    async def find(self) -> dict[str, LinkVerdict]:
        suspects = []
        for suspect in filter(None, map(self._suspect, self._former)):
            if verdict := self._by_the_old_page(suspect):
                self._verdicts[suspect.node.url] = verdict
            elif media_of(suspect.page.result) is Media.HTML:
                suspects.append(suspect)
        places = {
            _probe_place(node.url, each.landing.url)
            for each in suspects
            for node in self._nodes_to_probe(each)
        }
        await for_each(places, self._probe, _AT_ONCE)
        await for_each(suspects, self._judge_by_probes, _AT_ONCE)
        return self._verdicts

    def _suspect(self, url: str) -> _Suspect | None:
        node, old = self._graph.by_url[url], self._former[url]
        page = self._graph.end_of(node)
        if media_of(page.result) is None or not self._scope.owns(page.url):
            return None
        now = self._graph.store.about(page.number)
        is_as_it_was = (
            has_most_of(old.minhash, now.minhash)
            and words_of(old.title)[:1] == words_of(now.title)[:1]
        )
        landing = self._landing_of(node)
        return (
            None if is_as_it_was or self._is_home(landing) else _Suspect(old, node, landing, page)
        )

    def _by_the_old_page(self, suspect: _Suspect) -> LinkVerdict | None:
        old, node, landing, page = suspect
        if (media := media_of(page.result)) is not Media.HTML:
            is_no_page = (
                old.minhash
                and node is landing
                and media in (Media.OTHER, Media.PLAIN, Media.UNKNOWN)
            )
            return _NO_PAGE if is_no_page or (page.result and page.result.status == 204) else None
        if node is landing and self._was_a_download(old, page):
            return _NO_DOWNLOAD
        if not old.minhash or page in self._graph.scripted:
            return None
        if self._look_of(page) == ("", "") and not self._graph.link_count(page):
            return _EMPTY
        for twin in self._twins_of(landing):
            then = self._former.get(twin.url)
            if then and then.minhash and has_most_of(old.minhash, then.minhash):
                return None  # they showed one page before too
            if twin in self._graph.starts or (then and then.minhash and not landing.referrer):
                return _ANOTHERS_PAGE
        return None

    def _was_a_download(self, old: Address, page: Node) -> bool:
        if old.url in self._downloads:
            return True
        # A wiki's page about a file has that file's name, in its address and in its title.
        is_about_it = set(words_of(urls.name_of(old.url))[-1:]) <= {*words_of(self._title_of(page))}
        return looks_like_download(old.url) and not (old.title or old.minhash or is_about_it)

    def _nodes_to_probe(self, suspect: _Suspect) -> list[Node]:
        """The addresses that need a probe. A linked page that no other address shows is real."""
        _, node, landing, _ = suspect
        nodes = [] if node is landing else [node]
        if not landing.referrer or self._twins_of(landing):
            nodes.append(landing)
        return nodes

    async def _probe(self, place: _ProbePlace) -> None:
        """If there is a page, a second probe shows which of its words change by themselves."""
        chains = self._probes[place] = []
        while len(chains) < 2 and all(chain.response.document for chain in chains):
            chain = await probe(place[0], self._client, Need.ANCHORS, Use.CLICK, place[1])
            if was_refused(chain):
                return
            chains.append(chain)

    async def _judge_by_probes(self, suspect: _Suspect) -> None:
        _, node, landing, _ = suspect
        probed, verdict = self._nodes_to_probe(suspect), None
        if landing in probed:
            probes = self._probes[_probe_place(landing.url, landing.url)]
            verdict = await self._by_its_words(suspect, probes)
        if verdict is None and node is not landing:
            ends = {chain.url for chain in self._probes[_probe_place(node.url, landing.url)]}
            verdict = _SENT_ON if landing.url in ends else None
        if verdict := verdict or await self._by_its_message(suspect):
            self._verdicts[node.url] = verdict

    async def _by_its_message(self, suspect: _Suspect) -> LinkVerdict | None:
        """An error page may stand at just this address, so that no probe would be shown it."""
        old, _, landing, page = suspect
        if sounds_missing(old.title) or is_an_error_page(urls.path_of(old.url)):
            return None
        # A page that is linked or is a file is meant to be there, so only a short one is doubted.
        is_meant = bool(landing.referrer) or self._scope.is_local(page.url)
        is_long = self._graph.store.about(page.number).gist.length > _FEW_CHARACTERS
        if is_meant and (is_long or not old.minhash or page in self._graph.scripted):
            return None
        body = await self._client.download(page.url)
        text = body and error_page_signature(page.url, decode(body)[1][:_SEARCHED_CHARACTERS])
        if not text or (is_meant and len(text.words) > _FEW_WORDS):
            return None
        return _ERROR_PAGE if old.minhash else _MAY_BE_AN_ERROR_PAGE

    async def _by_its_words(self, suspect: _Suspect, probes: list[Chain]) -> LinkVerdict | None:
        _, _, landing, page = suspect
        texts = list(filter(None, map(_text_of, probes)))
        if not texts:
            is_unanswered = all(map(went_unanswered, probes))
            return _NOT_PROBED if is_unanswered and self._twins_of(landing) else None
        job = Job(landing.url, Need.ANCHORS, Purpose.SUPPORT)
        text = _text_of(await self._client.follow(job, Use.CLICK))
        if not (text and says_the_same(text, texts)):
            return None
        has_routes = page in self._graph.scripted or (landing.referrer and self._has_scripts(page))
        return _UP_TO_SCRIPTS if has_routes and not self._scope.config.render else _LIKE_A_PROBE

    def _landing_of(self, node: Node) -> Node:
        chain = self._graph.chain(node)
        sent_to = [to for hop, to in pairwise(chain) if is_real_redirect(hop.result)]
        return sent_to[-1] if sent_to else node

    def _look_of(self, node: Node) -> tuple[str, str] | None:
        """The title and the text of its page, if that was read."""
        page = self._graph.end_of(node)
        if media_of(page.result) is not Media.HTML or self._graph.store.links(page.number) is None:
            return None
        about = self._graph.store.about(page.number)
        return about.title, about.minhash

    def _twins_of(self, node: Node) -> list[Node]:
        """A few other addresses that show the same, the start page first."""
        others = self._shown_at.get(self._look_of(node) or ("", "?"), {})
        name = _page_name(node.url)
        return [twin for key, twin in islice(others.items(), 4) if key != name]

    def _title_of(self, page: Node) -> str:
        return self._graph.store.about(page.number).title

    def _is_home(self, node: Node) -> bool:
        """Whether it is the home page, by any of its spellings."""
        names = {_page_name(start.url) for start in self._graph.starts}
        return _page_name(node.url) in names or bool(is_front_page(urls.path_of(node.url)))

    def _has_scripts(self, page: Node) -> bool:
        return any(self._scope.owns(each.url) for each in self._graph.scripts_of(page))


def _probe_place(url: str, landing: str) -> _ProbePlace:
    """Where to ask for a sibling of an address, whose redirects end at `landing`."""
    place = place_in_folder_of(url)
    if not urls.path_of(place.folder).startswith(without_index(urls.path_of(landing)) + "/"):
        place = place_beside(url)
    return place, ending_of(url).removesuffix("/")


def _page_name(url: str) -> tuple[str, ...]:
    return urls.site_of(url), *segments_of(urls.path_of(url))


def _text_of(chain: Chain) -> PageText | None:
    page = chain.response.document
    return page and page.look and replace(page.look, url=chain.steps[0][0])
