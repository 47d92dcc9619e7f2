"""What comes before the crawl: robots.txt, the start pages, and the soft 404 probe."""

import os

from crawler import limits, urls
from crawler.config import Config
from crawler.engine.workers import Workers
from crawler.jobs import Answer, Fault, Media, Need
from crawler.rules.retry import cannot_connect
from crawler.rules.scope import Scope, start_folder
from crawler.rules.soft404 import Apology
from crawler.rules.verdict import Hop, judge, judge_answer, meets_login_wall

_ADVICE: dict[Fault | None, str] = {
    Fault.UNKNOWN_ISSUER: "; if you trust it, pass --ca-file or --insecure",
    Fault.BAD_CERTIFICATE: "; to audit it anyway, pass --ca-file or --insecure",
    Fault.PRIVATE_ADDRESS: "; --allow-private permits that",
}
_SIGN_IN = "sign in with --header, --cookie or --login"


class StartError(Exception):
    """A start page could not be read. The message says why."""


async def ask_following(workers: Workers, scope: Scope, url: str) -> tuple[str, Answer]:
    """The body of robots.txt or a sitemap, and the URL where its redirects ended."""
    visited = []
    while True:
        visited.append(url)
        answer = await workers.ask(url, Need.BYTES)
        following = urls.without_fragment(answer.observation.location)
        if not urls.is_web(following) or scope.any_refusal(following) not in (None, Fault.EXTERNAL):
            return url, answer
        if len(visited) > limits.REDIRECTS or visited.count(following) > 1:
            return url, answer
        url = following


class Opening:
    def __init__(self, config: Config, scope: Scope, workers: Workers) -> None:
        self.answers: dict[str, Answer] = {}  # of the start pages and the hops to them
        self.notes: list[str] = []
        self._config = config
        self._scope = scope
        self._workers = workers
        self._robots_tried: set[str] = set()

    async def open_site(self, typed: str) -> tuple[str, str]:
        """Read a start page and put its folder in scope. Returns the URLs of both."""
        site, hops, answers = await self._follow(typed)
        landed, seen, _ = hops[-1]
        if not seen.location and urls.site_of(landed) != urls.site_of(site):
            raise StartError(
                f"{typed} redirects to another site, {_brief(landed)}; if that is a sign-in page,"
                f" {_SIGN_IN}, and if it is the site, start there"
            )
        if meets_login_wall(hops):
            raise StartError(f"{typed} redirects to a sign-in page, {_brief(landed)}; {_SIGN_IN}")
        if not seen.works:
            advice = f"; {_SIGN_IN}" if seen.status == 401 else _ADVICE.get(seen.fault, "")
            raise StartError(f"could not read {typed}: {judge(hops).message}{advice}")
        if seen.media is not Media.HTML:
            raise StartError(f"{typed} is not an HTML page")
        folder = start_folder(typed, landed)
        self._scope.add_folder(landed, folder)
        self._scope.homes.setdefault(urls.site_of(landed), landed)
        self.answers |= answers
        return landed, urls.origin_of(landed) + folder

    async def read_robots(self, url: str) -> None:
        site = urls.site_of(url)
        if not self._config.robots or site in self._robots_tried:
            return
        address = urls.origin_of(url) + "/robots.txt"
        ended, (seen, _, body) = await ask_following(self._workers, self._scope, address)
        if cannot_connect(seen):
            return  # the page will fail in the same way, and say so
        if seen.works:
            from crawler.rules.robots import Robots

            robots = self._scope.robots[site] = Robots(body, self._config.user_agent)
            if robots.delay:
                pace = self._workers.host_of(url).pace
                pace.least_interval = max(pace.least_interval, robots.delay)
                self.notes.append(
                    f"robots.txt asks for a delay: one request every {robots.delay:g} s"
                )
        elif 500 <= seen.status <= 599 or not seen.status:
            cause = judge_answer(Hop(ended, seen, own=True)).message
            raise StartError(f"could not read {address}: {cause}; --no-robots goes on without it")
        self._robots_tried.add(site)

    async def probe(self, home: str, folder: str) -> Apology | None:
        """The site's "not found" page, if it serves one with status 200."""
        url = f"{folder}crawlerprobe{os.urandom(6).hex()}"
        if self._scope.any_refusal(url) or not self._scope.robots_allow(url):
            return None
        page = (await self._workers.ask(url, Need.ANCHORS, probe=True)).document
        if page is None or page.provisional:
            return None
        start = self.answers[home].document
        if not (start and start.words):  # the cache keeps none
            start = (await self._workers.ask(home, Need.ANCHORS, probe=True)).document
        apology = Apology(url, page.words)
        return None if start is None or apology.matches(home, start.words) else apology

    async def _follow(self, typed: str) -> tuple[str, list[Hop], dict[str, Answer]]:
        """Follow a start URL's redirects. The first result is the URL to which the site moved."""
        site = url = typed
        hops: list[Hop] = []
        answers: dict[str, Answer] = {}
        while True:
            own = urls.site_of(url) == urls.site_of(site)
            if own:
                await self.read_robots(url)
                if not self._scope.robots_allow(url):
                    raise StartError(f"robots.txt disallows {url}; --no-robots ignores it")
            # A URL may answer differently the second time, when we hold its cookie.
            answer = await self._workers.ask(url, Need.LINKS, firsthand=url in answers)
            answers[url], seen = answer, answer.observation
            hops.append(Hop(url, seen, own))
            url = urls.without_fragment(seen.location)
            if not urls.is_web(url) or len(hops) > limits.REDIRECTS:
                return site, hops, answers
            if self._scope.is_excluded(url):
                raise StartError(f"{typed} redirects to {_brief(url)}, which is excluded")
            if own and seen.permanent and urls.site_of(url) != urls.site_of(site):
                self._scope.drop_site(site)
                self._scope.add_site(site := url)


def _brief(url: str) -> str:
    """Without the query, which at a sign-in page is long and may hold a token."""
    return url.partition("?")[0]
