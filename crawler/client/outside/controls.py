"""Second requests whose right answer we know, for answers of other sites that are in doubt."""

import os
import re
from dataclasses import replace
from functools import partial
from urllib.parse import quote

from crawler import urls
from crawler.client.jobs import Answer, Fetcher, Job, Need, Purpose
from crawler.client.once import Once
from crawler.client.redirects import Chain, follow_redirects
from crawler.client.retry import may_pass
from crawler.rules.gist import Gist, forwards, is_a_shell, is_about, says_the_same, suspect_gist
from crawler.rules.hosts import facts_of
from crawler.rules.observations import Failure, Fault, Observation, Redirect, Reply, Skipped
from crawler.rules.rulings import meets_login_wall
from crawler.rules.scope import Use

_MADE_UP = "crawlerprobe"
_is_the_error_page = re.compile(r"/404(?:\.\w+|/)?").fullmatch


class Controls:
    """Each is made once, however many links need it."""

    def __init__(self) -> None:
        self._chains: Once[Chain] = Once()

    async def on_page(self, job: Job, seen: Reply, start: str, client: Fetcher) -> Observation:
        """A page that sounds like "not found" is that only if a made-up path says the same."""
        page = suspect_gist(job.url, start)
        if page is None or (_is_the_error_page(urls.path_of(job.url)) and not job.is_hop):
            return seen
        # A section may be another program, with a "not found" page of its own.
        for folder in dict.fromkeys([urls.origin_of(job.url) + "/", _section_of(job.url)]):
            chain = await self._made_up(folder, client)
            if _cannot_tell(chain):
                return Failure(Fault.NO_CONTROL, seen.status, "it sounds like an error page")
            if await self._agrees(page, chain, folder, client):
                if page.may_be_an_app and await self._is_also_home(page, client):
                    return Failure(Fault.NEEDS_A_BROWSER, seen.status, "every path gives this page")
                is_sure = not page.may_be_private
                return Failure(Fault.SOFT_404 if is_sure else Fault.PRIVATE, seen.status)
        return replace(seen, sounds_missing=True)

    async def on_redirect(self, job: Job, client: Fetcher) -> Observation:
        """The redirect that the job is about, with where a made-up sibling ends."""
        assert isinstance(job.known, Redirect)
        chain = await self._made_up(_folder_beside(job.url), client)
        if _cannot_tell(chain):
            return Failure(Fault.NO_CONTROL, job.known.status, "its redirect may be a catch-all")
        is_caught = chain.answer.observation.works and _MADE_UP not in urls.path_of(chain.url)
        return replace(job.known, made_up_end=chain.url if is_caught else "")

    async def on_404(self, job: Job, seen: Reply, start: str, client: Fetcher) -> Observation:
        # On a static host, an app's "not found" page is the app, or sends visitors on to it.
        if is_a_shell(start):
            home = urls.origin_of(urls.split_login(job.url)[0]) + "/"
            if forwards(start) or (await self._page(home, client)).answer.start == start:
                return Failure(Fault.NEEDS_A_BROWSER, seen.status, "its 404 page may show it")
        # A forge denies all of a private repository, though the checkout shows that it exists.
        remote = client.scope.remote_of(job.url)
        if remote is None:
            return seen
        forge = facts_of(job.url).serves_files_of
        origin = f"https://{forge}" if forge else urls.origin_of(job.url)
        chain = await self._page(f"{origin}/{quote(remote.owner)}/{quote(remote.name)}", client)
        if _cannot_tell(chain):
            return Failure(Fault.NO_CONTROL, seen.status, "the repository may be private")
        is_public = chain.answer.observation.works and not meets_login_wall(chain.hops())
        return seen if is_public else Failure(Fault.PRIVATE, seen.status)

    async def _agrees(self, page: Gist, chain: Chain, folder: str, client: Fetcher) -> bool:
        first = _gist_of(chain)
        if first is None or (urls.path_of(folder) != "/" and is_about(first, page.url)):
            return False
        if says_the_same(page, [first]):
            return True
        # Adverts and lists of popular pages change with each request, as a second one shows.
        second = _gist_of(await self._made_up(folder, client, again=True))
        return second is not None and says_the_same(page, [first, second])

    async def _is_also_home(self, page: Gist, client: Fetcher) -> bool:
        home = await self._page(urls.origin_of(page.url) + "/", client)
        gist = _gist_of(home)
        return _cannot_tell(home) or (gist is not None and says_the_same(page, [gist]))

    async def _page(self, url: str, client: Fetcher) -> Chain:
        return await self._chains.get(url, partial(_follow, url, Purpose.SUPPORT, client))

    async def _made_up(self, folder: str, client: Fetcher, *, again: bool = False) -> Chain:
        url = f"{folder}{_MADE_UP}{os.urandom(6).hex()}"
        return await self._chains.get(
            (folder, again), partial(_follow, url, Purpose.MADE_UP, client)
        )


async def _follow(url: str, purpose: Purpose, client: Fetcher) -> Chain:
    refusal = partial(client.scope.refusal, use=Use.START)
    if reason := refusal(url):
        return Chain([(url, Answer(Skipped(reason)))])
    return await follow_redirects(Job(url, Need.STATUS, purpose), client.fetch, refusal)


def _folder_beside(url: str) -> str:
    folder = urls.folder_of(urls.path_of(url).rstrip("/")) or "/"
    return urls.origin_of(urls.split_login(url)[0]) + folder


def _section_of(url: str) -> str:
    """The folder above any id, since what follows an id is often only for show."""
    folder = _folder_beside(url)
    return urls.origin_of(folder) + re.sub(r"(?:[^/]*\d[^/]*/)+$", "", urls.path_of(folder))


def _cannot_tell(chain: Chain) -> bool:
    """Some software crashes on every unknown path, which is an answer too."""
    seen = chain.answer.observation
    return isinstance(seen, Skipped) or (may_pass(seen) and seen.status != 500)


def _gist_of(chain: Chain) -> Gist | None:
    """Under the address that was asked for, which is the one that its page may repeat."""
    return suspect_gist(chain.steps[0][0], chain.answer.start)
