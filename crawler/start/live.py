"""A start that is one or more URLs: robots.txt, signing in, the start pages and the sitemaps."""

import asyncio
from collections.abc import Awaitable, Callable, Set
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.core.scope import Alias, Use
from crawler.core.site import Seeds, Site
from crawler.fetch import Client
from crawler.fetch.fetcher import SignInError
from crawler.fetch.redirects import Chain, follow_redirects
from crawler.model import Reason, Verdict
from crawler.parse.document import Document, Links, Role
from crawler.rules.chains import meets_login_wall
from crawler.rules.landings import is_sign_in
from crawler.rules.media import Media
from crawler.rules.results import Fault, Redirect, RedirectKind, Skipped, fault_of, media_of
from crawler.start.additions import with_additions
from crawler.start.base import StartError
from crawler.start.not_found import find_not_found_page
from crawler.start.robots import with_robots
from crawler.start.sitemaps import read_sitemaps
from crawler.verdict.responses import judge

if TYPE_CHECKING:
    from crawler.fetch.login import FormLogin

_ADVICE: dict[Fault | None, str] = {
    Fault.UNKNOWN_ISSUER: "; if you trust it, pass --ca-file or --insecure",
    Fault.BAD_CERTIFICATE: "; to audit it anyway, pass --ca-file or --insecure",
}
_REFUSALS = {
    Reason.EXCLUDED: "which is excluded",
    Reason.ACTION: "which may act on the signed-in account; if it only reads, start there",
    Reason.PRIVATE_ADDRESS: "which is a private address; --allow-private permits that",
}
_SIGN_IN = "sign in with --login-page, --login, --header or --cookie"


class _NoPageError(StartError):
    """The URL is dead, or is something else than a page."""


class _Landing(NamedTuple):
    """Where a start URL led."""

    home: str
    folder: str  # the URL under which its pages are crawled


@dataclass(frozen=True)
class WebStart:
    """Typed URLs, whose site gets the user's login."""

    urls: tuple[str, ...]

    @property
    def names(self) -> tuple[str, ...]:
        return self.urls

    @property
    def identity(self) -> tuple[str, ...]:
        return self.urls

    async def typed_site(self, client: Client) -> Site:
        await client.load_http()
        scope = client.scope
        for url in self.urls:
            scope = scope.with_site(url)
            await client.http().connections.start_at(url)
        return Site(scope, urls.origin_of(self.urls[0]))


@dataclass(frozen=True)
class LiveStart(WebStart):
    """A site that is crawled from its start pages."""

    # It mounts the folders that `--source` and `--remap` name, if there are any.
    add_files: Callable[[Site, Client], Awaitable[Site]] | None = None

    async def open(self, client: Client) -> Site:
        site = await self.typed_site(client)
        try:
            form = await sign_in(self.urls[0], client.within(site.scope))
        except SignInError as error:
            return replace(site, problems=[str(error)])

        landings: dict[str, _Landing] = {}  # by site, the first
        failures: dict[str, StartError] = {}
        for typed in self.urls:
            site, outcome = await _with_start_page(site, typed, client)
            if isinstance(outcome, StartError):
                failures[typed] = outcome
            else:
                landings.setdefault(urls.site_of(outcome.home), outcome)
        site = _with_failures(site, failures, landings.keys())
        if not landings:
            return site
        first = next(iter(landings.values()))
        sections = [path for path in site.scope.folders[urls.site_of(first.home)] if path != "/"]
        is_section = len(self.urls) == 1 and sections and not client.config.scope
        site = replace(
            site, origin=urls.origin_of(first.home), section=sections[0] if is_section else None
        )
        site = await with_additions(site, client)
        if self.add_files:
            site = await self.add_files(site, client)
        site = await _as_preview(site, first, client)
        if client.credentials.signed_in:
            from crawler.fetch.session import Session  # most audits are not signed in

            session = client.session = Session(form)
            site = replace(site, session=session)
            await session.try_as_canary(first.home, client.within(site.scope))
        async with asyncio.TaskGroup() as group:
            homes = [landing.home for landing in landings.values()]
            sitemaps = group.create_task(read_sitemaps(client.within(site.scope), homes))
            for landing in landings.values():
                site = await _with_not_found_page(site, landing, client)
        return sitemaps.result().added_to(site)


async def sign_in(home: str, client: Client) -> "FormLogin | None":
    login_page = client.config.login_page
    if login_page is None:
        return None
    from crawler.fetch.login import FormLogin

    login_page = urls.normalise(login_page, home) or login_page
    if not client.scope.owns(login_page):
        raise SignInError(f"the login page {login_page} is on another site than {home}")
    form = FormLogin(login_page, home, client.credentials, client.http().cookies, client.parsers)
    await form.sign_in(client)
    return form


def start_folder(typed: str, landed: str) -> str:
    """The path under which a start URL's pages are crawled."""
    typed_path, landed_path = urls.path_of(typed), urls.path_of(landed)
    for folder in (typed_path + "/", urls.folder_of(typed_path)):
        if landed_path.startswith(folder) or landed_path + "/" == typed_path == folder:
            return folder
    return urls.folder_of(landed_path)


def why_unreadable(typed: str, chain: Chain) -> str | None:
    """What stands between a start URL and an HTML page, if anything."""
    result, landed = chain.response.result, chain.url.partition("?")[0]  # a query may hold a token
    if meets_login_wall(chain.hops()):
        return f"{typed} redirects to a sign-in page, {landed}; {_SIGN_IN}"
    if isinstance(result, Skipped) and result.reason in _REFUSALS and len(chain.steps) > 1:
        return f"{typed} redirects to {landed}, {_REFUSALS[result.reason]}"
    if not result.works:
        advice = f"; {_SIGN_IN}" if result.status == 401 else _ADVICE.get(fault_of(result), "")
        return f"could not read {typed}: {judge(chain.hops()).message}{advice}"
    return None if media_of(result) is Media.HTML else f"{typed} is not an HTML page"


def _with_failures(site: Site, failures: dict[str, StartError], reached: Set[str]) -> Site:
    """Record the start URLs that failed. If another works, a dead one is checked as a link."""
    links = [url for url, error in failures.items() if reached and isinstance(error, _NoPageError)]
    suppressed = {url for url in links if urls.site_of(url) in reached}
    return replace(
        site,
        seeds=[Seeds(None, Links({Role.HYPERLINK: links}))] if links else [],
        problems=[str(error) for url, error in failures.items() if url not in suppressed],
    )


async def _with_start_page(
    site: Site, typed: str, client: Client
) -> tuple[Site, _Landing | StartError]:
    scope, here = site.scope, typed  # `here` is on the site, which a lasting redirect moves

    async def fetch(job: Job) -> Response:
        nonlocal scope, here
        is_own = urls.site_of(job.url) == urls.site_of(here)
        if is_own:
            scope = await with_robots(client.within(scope), job.url)
            if not scope.robots_allow(job.url):
                raise StartError(f"robots.txt disallows {job.url}; --no-robots ignores it")
        answer = await client.within(scope).fetch(job)
        if is_own and (address := _moved_to(answer)) and not scope.owns(address):
            scope, here = scope.without_site(here).with_site(address), address
        return answer

    try:
        job = Job(typed, Need.LINKS, Purpose.START)
        chain = await follow_redirects(job, fetch, lambda url: scope.refusal(url, Use.START))
        was_read = not isinstance(chain.response.result, Redirect | Skipped)
        if was_read and urls.site_of(chain.url) != urls.site_of(here):
            raise StartError(
                f"{typed} redirects to another site, {chain.url.partition('?')[0]}; if that is a"
                f" sign-in page, {_SIGN_IN}, and if it is the site, start there"
            )
        if problem := why_unreadable(typed, chain):
            is_sure = judge(chain.hops()).level not in (Verdict.UNVERIFIED, Verdict.SKIPPED)
            raise (_NoPageError if is_sure else StartError)(problem)
    except StartError as error:
        return replace(site, scope=scope), error
    folder = start_folder(typed, chain.url)
    homes = {urls.site_of(chain.url): chain.url, **scope.homes}
    scope = replace(scope.with_site(chain.url, folder), homes=homes)
    site = replace(site, scope=scope, start_pages={**site.start_pages, **dict(chain.steps)})
    return site, _Landing(chain.url, urls.origin_of(chain.url) + folder)


def _moved_to(answer: Response) -> str | None:
    result = answer.result
    if not isinstance(result, Redirect) or not urls.is_web(result.location):
        return None
    is_refresh = result.kind is RedirectKind.REFRESH and not is_sign_in(result.location)
    return result.location if is_refresh or result.kind is RedirectKind.PERMANENT else None


async def _as_preview(site: Site, landing: _Landing, client: Client) -> Site:
    """With `--base-url`, the start's folder stands in for that address."""
    given = client.config.base_url
    if given is None:
        return site
    public = given if urls.is_web(given) else site.origin + given
    scope = site.scope
    if public != landing.folder:
        scope = replace(scope, aliases=(*scope.aliases, Alias(public, landing.folder)))
    path, served_at = urls.path_of(public), urls.path_of(landing.folder)
    start_page = site.start_pages[landing.home].document or Document()
    if path == "/" or served_at not in (path, "/") or _is_built_for_root(start_page, landing, path):
        return replace(site, scope=scope)
    root = "" if served_at == path else urls.origin_of(public) + "/"
    site = replace(site, scope=replace(scope, base=public, root=root))
    again = await client.within(site.scope).fetch(Job(landing.home, Need.LINKS, Purpose.START))
    return replace(site, start_pages={**site.start_pages, landing.home: again})


def _is_built_for_root(page: Document, landing: _Landing, path: str) -> bool:
    """Whether this is a development build, whose own sheets and scripts lack the public path."""
    origin, roles = urls.origin_of(landing.home), Role.SHEET | Role.SCRIPT
    assets = {url for url, role in page.links if role & roles}
    own = [url for url in assets if url.startswith(origin + "/")]
    return landing.folder == origin + "/" and len(own) > 1 and not any(path in url for url in own)


async def _with_not_found_page(site: Site, landing: _Landing, client: Client) -> Site:
    start_page = site.start_pages[landing.home].document or Document()
    try:
        page = await find_not_found_page(
            client.within(site.scope), landing.home, start_page, landing.folder
        )
    except StartError as error:
        return replace(site, problems=[*site.problems, str(error)])
    if page is None:
        return site
    not_found = {**site.scope.not_found, urls.site_of(landing.home): page}
    return replace(site, scope=replace(site.scope, not_found=not_found))
