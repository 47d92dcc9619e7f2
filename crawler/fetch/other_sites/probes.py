"""Second requests whose right answer we know, for answers of other sites that are in doubt."""

import re
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.core.scope import Use
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.once import Once
from crawler.fetch.probes import probe, was_sent_elsewhere, went_unanswered
from crawler.fetch.redirects import Chain, follow
from crawler.rules.chains import meets_login_wall
from crawler.rules.error_pages import (
    ErrorPageSignature,
    error_page_signature,
    forwards,
    is_a_shell,
    is_about,
)
from crawler.rules.known_hosts import facts_of
from crawler.rules.probe_paths import ProbePlace, place_beside, place_in_folder_of
from crawler.rules.results import Failure, Fault, Redirect, Reply, Result, Skipped
from crawler.rules.same_text import says_the_same

_is_the_error_page = re.compile(r"/404(?:\.\w+|/)?").fullmatch


class SiteProbes:
    """Each is made once, however many links need it."""

    def __init__(self) -> None:
        self._chains: Once[Chain] = Once()

    async def on_page(self, job: Job, result: Reply, start: str, client: Fetcher) -> Result:
        """A page that sounds like "not found" is that only if a made-up path says the same."""
        page = error_page_signature(job.url, start)
        if page is None or (_is_the_error_page(urls.path_of(job.url)) and not job.is_hop):
            return result
        # A section may be another program, with a "not found" page of its own.
        root = ProbePlace(urls.origin_of(job.url) + "/")
        for place in dict.fromkeys([root, place_beside(job.url)]):
            chain = await self._probe(place, client)
            if _cannot_tell(chain):
                return Failure(Fault.PROBE_FAILED, result.status, "it sounds like an error page")
            if await self._agrees(page, chain, place, client):
                if page.may_be_an_app and await self._is_also_home(page, client):
                    return Failure(
                        Fault.NEEDS_A_BROWSER, result.status, "every path gives this page"
                    )
                is_sure = not page.may_be_private
                return Failure(Fault.SOFT_404 if is_sure else Fault.PRIVATE, result.status)
        return replace(result, sounds_missing=True)

    async def on_redirect(self, job: Job, client: Fetcher) -> Result:
        """The redirect that the job is about, with where a made-up sibling ends."""
        assert isinstance(job.known, Redirect)
        chain = await self._probe(place_in_folder_of(job.url), client)
        if _cannot_tell(chain):
            return Failure(Fault.PROBE_FAILED, job.known.status, "its redirect may be a catch-all")
        is_caught = chain.response.result.works and was_sent_elsewhere(chain)
        return replace(job.known, probe_end=chain.url if is_caught else "")

    async def on_404(self, job: Job, result: Reply, start: str, client: Fetcher) -> Result:
        # On a static host, an app's "not found" page is the app, or sends visitors on to it.
        if is_a_shell(start):
            home = urls.origin_of(urls.split_login(job.url)[0]) + "/"
            if forwards(start) or (await self._page(home, client)).response.start == start:
                return Failure(Fault.NEEDS_A_BROWSER, result.status, "its 404 page may show it")
        # A forge denies all of a private repository, though the checkout shows that it exists.
        remote = client.scope.remote_of(job.url)
        if remote is None:
            return result
        forge = facts_of(job.url).serves_files_of
        origin = f"https://{forge}" if forge else urls.origin_of(job.url)
        chain = await self._page(f"{origin}/{quote(remote.owner)}/{quote(remote.name)}", client)
        if _cannot_tell(chain):
            return Failure(Fault.PROBE_FAILED, result.status, "the repository may be private")
        is_public = chain.response.result.works and not meets_login_wall(chain.hops())
        return result if is_public else Failure(Fault.PRIVATE, result.status)

    async def _agrees(
        self, page: ErrorPageSignature, chain: Chain, place: ProbePlace, client: Fetcher
    ) -> bool:
        first = _signature_of(chain)
        if first is None or (urls.path_of(place.folder) != "/" and is_about(first, page.url)):
            return False
        if says_the_same(page, [first]):
            return True
        # Adverts and lists of popular pages change with each request, as a second one shows.
        second = _signature_of(await self._probe(place, client, again=True))
        return second is not None and says_the_same(page, [first, second])

    async def _is_also_home(self, page: ErrorPageSignature, client: Fetcher) -> bool:
        home = await self._page(urls.origin_of(page.url) + "/", client)
        signature = _signature_of(home)
        return _cannot_tell(home) or (signature is not None and says_the_same(page, [signature]))

    async def _page(self, url: str, client: Fetcher) -> Chain:
        return await self._chains.get(url, partial(_follow, url, client))

    async def _probe(self, place: ProbePlace, client: Fetcher, *, again: bool = False) -> Chain:
        ask = partial(probe, place, client, Need.STATUS, Use.START)
        return await self._chains.get((place, again), ask)


async def _follow(url: str, client: Fetcher) -> Chain:
    if reason := client.scope.refusal(url, Use.START):
        return Chain([(url, Response(Skipped(reason)))])
    return await follow(Job(url, Need.STATUS, Purpose.SUPPORT), client, Use.START)


def _cannot_tell(chain: Chain) -> bool:
    return isinstance(chain.response.result, Skipped) or went_unanswered(chain)


def _signature_of(chain: Chain) -> ErrorPageSignature | None:
    """Under the address that was asked for, which is the one that its page may repeat."""
    return error_page_signature(chain.steps[0][0], chain.response.start)
