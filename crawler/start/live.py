"""A start that is one or more URLs: robots.txt, signing in, the start pages and the sitemaps."""

from collections.abc import Awaitable, Callable, Set
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Alias, Scope
from crawler.core.site import Seeds, Site
from crawler.fetch import Client
from crawler.fetch.fetcher import SignInError
from crawler.parse.document import Document, Links, Role
from crawler.start.additions import with_additions
from crawler.start.base import StartError
from crawler.start.not_found import with_not_found_page
from crawler.start.pages import Landing, Landings, NoPageError, with_start_page
from crawler.start.robots import note_the_duration
from crawler.start.scripted_links import scripted_links_of
from crawler.start.sitemaps import read_sitemaps
from crawler.system.tasks import in_thread

if TYPE_CHECKING:
    from crawler.fetch.login import FormLogin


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

        site, landings = await self._with_start_pages(site, client)
        if not landings:
            return site
        first = next(iter(landings.values()))
        sections = [path for path in site.scope.folders[urls.site_of(first.home)] if path != "/"]
        is_section = len(self.urls) == 1 and sections and not client.config.scope
        site = replace(
            site, origin=urls.origin_of(first.home), section=sections[0] if is_section else None
        )
        site = replace(site, scripted_links=await in_thread(scripted_links_of, site))
        site = await with_additions(site, client)
        if self.add_files:
            site = await self.add_files(site, client)
        site = await _as_preview(site, first, client)
        if client.credentials.signed_in:
            from crawler.fetch.session import Session  # most audits are not signed in

            session = client.session = Session(form)
            site = replace(site, session=session)
            await session.try_as_canary(first.home, client.within(site.scope))
        for landing in landings.values():
            site = await with_not_found_page(site, landing.home, landing.folder, client)
        homes = [landing.home for landing in landings.values()]
        site = replace(site, add_sitemaps=partial(self._with_sitemaps, client=client, homes=homes))
        if _must_know_its_sitemaps(site.scope):
            site = await site.whole()
            note_the_duration(site, client.notes)
        return site

    async def _with_start_pages(self, site: Site, client: Client) -> tuple[Site, Landings]:
        landings: Landings = {}
        failures: dict[str, StartError] = {}
        for typed in self.urls:
            site, outcome = await with_start_page(site, typed, client)
            if isinstance(outcome, StartError):
                failures[typed] = outcome
            else:
                landings.setdefault(urls.site_of(outcome.home), outcome)
        return _with_failures(site, failures, landings.keys()), landings

    async def _with_sitemaps(self, site: Site, client: Client, homes: list[str]) -> Site:
        return (await read_sitemaps(client.within(site.scope), homes)).added_to(site)


def _must_know_its_sitemaps(scope: Scope) -> bool:
    """They say what is safe while signed in, which pages fit a bound, and what a delay costs."""
    has_a_delay = any(rules and rules.delay for rules in scope.robots.values())
    return bool(scope.actions or scope.config.max_pages or has_a_delay)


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


def _with_failures(site: Site, failures: dict[str, StartError], reached: Set[str]) -> Site:
    """Record the start URLs that failed. If another works, a dead one is checked as a link."""
    links = [url for url, error in failures.items() if reached and isinstance(error, NoPageError)]
    suppressed = {url for url in links if urls.site_of(url) in reached}
    return replace(
        site,
        seeds=[Seeds(None, Links({Role.HYPERLINK: links}))] if links else [],
        problems=[str(error) for url, error in failures.items() if url not in suppressed],
    )


async def _as_preview(site: Site, landing: Landing, client: Client) -> Site:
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


def _is_built_for_root(page: Document, landing: Landing, path: str) -> bool:
    """Whether this is a development build, whose own sheets and scripts lack the public path."""
    origin, roles = urls.origin_of(landing.home), Role.SHEET | Role.SCRIPT
    assets = {url for url, role in page.links if role & roles}
    own = [url for url in assets if url.startswith(origin + "/")]
    return landing.folder == origin + "/" and len(own) > 1 and not any(path in url for url in own)
