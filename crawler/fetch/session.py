"""Noticing that a session has ended, in whatever way the site shows it.

The *canary* is a page that differs with and without the login, usually the start page. An answer
that could have come from a lost session waits until the canary has been asked for again, so nothing
enters the audit that would have to be taken back.
"""

from typing import NamedTuple

from crawler import urls
from crawler.core.jobs import GET, Job, Need, Purpose, Response, Retry
from crawler.core.scope import Use
from crawler.fetch.fetcher import Fetcher, SignInError
from crawler.fetch.hosts import Host
from crawler.fetch.login import FormLogin, LoginRefusedError
from crawler.fetch.once import SharedCheck
from crawler.fetch.redirects import follow_redirects
from crawler.fetch.retry import may_pass
from crawler.model import Reason
from crawler.rules.actions import is_sign_out
from crawler.rules.results import Failure, Fault
from crawler.rules.tokens import is_random

_SIGN_INS_WITHOUT_PROGRESS = 2
_SIGN_OUT = "a link to sign out"
_FOLDERS_TRIED = 16  # for a canary, if the start page is none


class _Canary(NamedTuple):
    url: str
    signed_in: set[str]  # the words, links and status that it has only with the login
    signed_out: set[str]  # and only without

    @property
    def is_about_access(self) -> bool:
        """Words alone may differ for any visitor with cookies, as "recently viewed" does."""
        return any(" " in mark for mark in self.signed_in)  # a status, a landing or a sign-out

    def has_ended(self, now: set[str]) -> bool:
        """A page's news may change, so some of what the login brings is enough."""
        kept, came = (len(now & s) / max(1, len(s)) for s in (self.signed_in, self.signed_out))
        return (bool(self.signed_in) and kept < 0.25) or came > max(kept, 0.5)


class Session:
    """Watches the login during a crawl, and signs in again if it can."""

    def __init__(self, form: FormLogin | None) -> None:
        self.sign_ins = 0
        self.problem = ""  # why the session could not be renewed
        self._form = form
        self._canary: _Canary | None = None
        self._check: SharedCheck[None] = SharedCheck()
        self._tried_folders: set[str] = set()
        self._turned_away: set[str] = set()  # URLs for which we have signed in again
        self._renewal_helps = True
        self._has_an_effect = False
        self._pages = self._without_progress = 0

    @property
    def may_have_no_effect(self) -> bool:
        return bool(self._tried_folders) and not self._has_an_effect

    async def try_as_canary(self, url: str, client: Fetcher) -> None:
        is_the_start = not self._tried_folders
        self._tried_folders.add(urls.folder_of(urls.path_of(url)))
        looks = [await _look(url, client, anonymous) for anonymous in (False, True)]
        if looks[0] != looks[1]:  # which may only be text that changes with every request
            looks += [await _look(url, client, anonymous) for anonymous in (False, True)]
            if len(read := [look for look in looks if look]) == len(looks):
                inside, outside = read[0::2], read[1::2]
                canary = _Canary(url, _only_in(inside, outside), _only_in(outside, inside))
                if canary.signed_in or canary.signed_out:
                    self._canary = self._canary or canary
                    self._has_an_effect |= is_the_start or canary.is_about_access

    async def review(
        self, job: Job, host: Host, answer: Response, sign_ins: int, client: Fetcher
    ) -> Response | Retry:
        """Let an answer stand, unless it was given because the session had ended."""
        if self._canary is None and answer.document and self._is_worth_a_try(job.url):
            await self.try_as_canary(job.url, client)
        if self._speaks_for_itself(job, answer):
            self._without_progress = 0
            return answer
        if sign_ins == self.sign_ins:
            await self._check.run(lambda: self._renew_if_ended(job, sign_ins, client))
        if self.problem:
            host.refusal = Failure(Fault.SIGNED_OUT)
            return Response(host.refusal)
        return answer if sign_ins == self.sign_ins else Retry(job._replace(attempt=GET))

    def _is_worth_a_try(self, url: str) -> bool:
        self._pages += 1
        is_new = urls.folder_of(urls.path_of(url)) not in self._tried_folders
        return self._pages.bit_count() == 1 or (
            is_new and len(self._tried_folders) < _FOLDERS_TRIED
        )

    def _speaks_for_itself(self, job: Job, answer: Response) -> bool:
        canary, page, result = self._canary, answer.document, answer.result
        if canary is None:
            return not (self._form and self._form.turns_away(job.url, answer))
        if not result.works:
            return may_pass(result) and result.status != 500  # it will be unverified in any case
        if page is None or "status 401" in canary.signed_out:  # such a site would say so
            return True
        return _SIGN_OUT in canary.signed_in and any(is_sign_out(url) for url, _ in page.links)

    async def _renew_if_ended(self, job: Job, sign_ins: int, client: Fetcher) -> None:
        if self.problem or sign_ins != self.sign_ins:
            return
        if canary := self._canary:
            now = await _look(canary.url, client)
            if not (now and canary.has_ended(now)):
                self._without_progress = 0
                return
        elif job.url in self._turned_away or not self._renewal_helps:
            self._renewal_helps = False  # such pages are closed to this account
            return
        self._turned_away.add(job.url)
        self._without_progress += 1
        if self._form is None:
            self.problem = "the session ended during the audit; give a fresh cookie or --login-page"
            return
        try:
            if self._without_progress > _SIGN_INS_WITHOUT_PROGRESS:
                raise SignInError("it ends again at once")
            await self._form.sign_in(client)
            self.sign_ins += 1
        except SignInError as error:
            # A site may show no form to those who are still signed in.
            if canary or isinstance(error, LoginRefusedError):
                self.problem = f"the session ended, and signing in again did not help: {error}"
            self._renewal_helps = False


async def _look(url: str, client: Fetcher, anonymous: bool = False) -> set[str]:
    """What a page shows. Empty if it fails for a reason that may pass."""

    def refusal(hop: str) -> Reason | None:
        return client.scope.refusal(hop, Use.START) if client.scope.owns(hop) else Reason.EXTERNAL

    job = Job(url, Need.LINKS, Purpose.SUPPORT, anonymous=anonymous)
    chain = await follow_redirects(job, client.fetch, refusal)
    result, page = chain.response.result, chain.response.document
    if may_pass(result):
        return set()
    words = set(page.look.words if page and page.look else ())
    links = [url for url, _ in page.links] if page else []
    # Tokens change from one session to the next, so queries and random paths are left out.
    paths = (_SIGN_OUT if is_sign_out(url) else url.partition("?")[0] for url in links)
    paths = (path for path in paths if not is_random(path))
    landing = f"at {chain.url.partition('?')[0]}"
    if page and not page.meta.lock:
        words.add("no password form")
    return {f"status {result.status}", landing, *words, *paths}


def _only_in(these: list[set[str]], others: list[set[str]]) -> set[str]:
    return set.intersection(*these).difference(*others)
