"""Signing in through a site's own form."""

from typing import TYPE_CHECKING
from urllib.parse import urlencode

from crawler import urls
from crawler.core.jobs import Attempt, Job, Need, Purpose, Response
from crawler.core.scope import Scope, Use
from crawler.fetch.fetcher import Fetcher, SignInError
from crawler.fetch.redirects import Chain, follow_redirects
from crawler.model import Reason
from crawler.parse.document import Body
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.rules.credentials import Credentials
from crawler.rules.landings import is_sign_in
from crawler.rules.media import Media
from crawler.rules.results import Redirect, has_failed
from crawler.verdict.responses import judge

if TYPE_CHECKING:
    from crawler.fetch.http.cookies import Cookies
    from crawler.parse.html.forms import SignInForm


class LoginRefusedError(SignInError):
    """The site did not accept the name and password."""


class FormLogin:
    """Fills in a sign-in form and posts it."""

    def __init__(
        self,
        login_page: str,
        home: str,
        credentials: Credentials,
        cookies: "Cookies",
        parsers: ParserPool,
    ) -> None:
        self._login_page, self._home = login_page, home
        self._credentials, self._cookies, self._parsers = credentials, cookies, parsers
        self._has_signed_in = False

    async def sign_in(self, client: Fetcher) -> None:
        """Send the password once. Raises `SignInError` if that does not open a session."""
        before = await self._visit_home(client)
        page = await self._follow(client, Job(self._login_page, Need.BODY, Purpose.SUPPORT))
        if not page.response.result.works:
            cause = judge(page.hops()).message
            raise SignInError(f"could not read the login page {self._login_page}: {cause}")
        form = await self._form_on(page)
        if form is None:
            raise SignInError(
                f"the login page {self._login_page} has no password field;"
                " if a script makes its form, use --cookie"
            )
        job = _filled_in(form, page.url, client.scope, self._credentials)
        cookies = self._cookies.header_for(job.url, signed_in=True)
        posted = await self._follow(client, job)
        result, again = posted.response.result, await self._form_on(posted)
        after = await self._visit_home(client)
        nothing_changed = cookies == self._cookies.header_for(job.url, signed_in=True)
        if (
            (has_failed(result) and len(posted.steps) == 1)
            or (
                again and (again.password_field, again.action) == (form.password_field, form.action)
            )
            or (again and self._is_login_page(posted.url))
            or self._is_turned_away(after)
            or (nothing_changed and not self._has_signed_in and _words(before) == _words(after))
        ):
            raise LoginRefusedError(f"the login was refused at {self._login_page}")
        self._has_signed_in = True

    def turns_away(self, url: str, answer: Response) -> bool:
        return self._is_turned_away(Chain([(url, answer)]))

    async def _visit_home(self, client: Fetcher) -> Chain:
        return await self._follow(client, Job(self._home, Need.LINKS, Purpose.SUPPORT))

    async def _follow(self, client: Fetcher, job: Job) -> Chain:
        def refusal(url: str) -> Reason | None:
            # A redirect with status 307 would carry the password along.
            if not client.scope.owns(url) or urls.is_less_secure(url, job.url):
                return Reason.EXTERNAL
            return None if self._is_login_page(url) else client.scope.refusal(url, Use.START)

        return await follow_redirects(job, client.fetch, refusal)

    async def _form_on(self, page: Chain) -> "SignInForm | None":
        from crawler.parse.html.forms import find_sign_in_form  # slow to import

        answer = page.response
        body = Body(page.url, Media.HTML, answer.body, answer.headers.get("Content-Type", ""))
        try:
            return await self._parsers.call(find_sign_in_form, body)
        except TooComplexError:
            return None

    def _is_login_page(self, url: str) -> bool:
        if not urls.is_web(url):
            return False
        # With a query in its address, the same path may serve every page of the site.
        same = url.startswith(self._login_page) if "?" in self._login_page else False
        return same or url.partition("?")[0] == self._login_page or is_sign_in(url)

    def _is_turned_away(self, chain: Chain) -> bool:
        locations = (a.result for _, a in chain.steps if isinstance(a.result, Redirect))
        if any(self._is_login_page(result.location) for result in locations):
            return not self._is_login_page(chain.steps[0][0])
        is_home = chain.steps[0][0] == self._home
        return chain.response.result.status in ((401, 403) if is_home else (401,))


def _filled_in(form: "SignInForm", page: str, scope: Scope, credentials: Credentials) -> Job:
    action = form.action or ""
    if not (urls.is_web(action) and scope.owns(action) and scope.owns(page)):
        where = urls.origin_of(action) if urls.is_web(action) else "no web address"
        raise SignInError(f"the login form posts to another site ({where}), so it was not sent")
    if urls.is_less_secure(action, page) or credentials.headers_for(action) is None:
        raise SignInError("the login form posts over http from https, so it was not sent")
    if form.method != "POST":
        raise SignInError("the login form is sent by a script or in a URL; use --cookie instead")
    user, _, password = credentials.form_login.partition(":")
    fields = [*form.fields, *([(form.name_field, user)] if form.name_field else [])]
    data = urlencode(
        [*fields, (form.password_field, password)], encoding=form.encoding, errors="replace"
    )
    headers = {
        "Content-Type": "application/x-www-form-urlencoded",
        "Origin": urls.origin_of(page),
        "Referer": page,
    }
    return Job(action, Need.BODY, Purpose.SIGN_IN, Attempt("POST"), headers, data.encode())


def _words(chain: Chain) -> object:
    page = chain.response.document
    return chain.url, page and page.look and page.look.words
