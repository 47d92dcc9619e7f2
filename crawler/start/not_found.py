"""Learning what a site answers to a path that does not exist, before any page is crawled."""

from dataclasses import replace

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Use
from crawler.core.site import Site
from crawler.fetch import Client
from crawler.fetch.probes import not_found_page_of, probe, went_unanswered
from crawler.parse.document import Document
from crawler.rules.landings import is_sign_in
from crawler.rules.probe_paths import ProbePlace
from crawler.rules.results import Fault, fault_of
from crawler.rules.soft404 import Look
from crawler.verdict.responses import judge


async def with_not_found_page(site: Site, home: str, folder: str, client: Client) -> Site:
    """Probe the top folder. If that shows a page, the parsers compare every page with it."""
    client, place = client.within(site.scope), ProbePlace(folder)
    chain = await probe(place, client, Need.ANCHORS, Use.START)
    site = replace(site, probes={**site.probes, place: chain.steps})
    # Some firewalls challenge every unknown path, and that is an answer too.
    if went_unanswered(chain) and fault_of(chain.response.result) is not Fault.CHALLENGE:
        problem = (
            f"could not ask for a made-up path ({judge(chain.hops()).message}), so missing pages"
            " that are served with status 200 may have been missed"
        )
        return replace(site, problems=[*site.problems, problem])
    page = not_found_page_of(chain, place)
    if page is None:
        return site
    if await _shows(page.look, home, site.start_pages[home].document, client):
        page = page._replace(is_the_index=True, canonical=home.partition("?")[0])
        page = page._replace(is_the_home_page=True)
    elif home != folder and await _shows(page.look, folder, None, client):
        page = page._replace(is_the_index=True)
    elif page.is_a_wall or _only_it_leads_to_sign_in(page.look, site.start_pages[home].document):
        return site
    not_found = {**site.scope.not_found, urls.site_of(home): page}
    return replace(site, scope=replace(site.scope, not_found=not_found))


def _only_it_leads_to_sign_in(look: Look, start_page: Document | None) -> bool:
    """Then it may be a wall, which real pages show too."""
    is_in_the_template = start_page and any(is_sign_in(url) for url, _ in start_page.links)
    return look.leads_to_sign_in and not (look.sounds_missing or is_in_the_template)


async def _shows(look: Look, url: str, page: Document | None, client: Client) -> bool:
    is_unread = page is None or page.look is None  # the cache keeps no look
    if is_unread and not client.scope.refusal(url, Use.CLICK):
        chain = await client.follow(Job(url, Need.ANCHORS, Purpose.SUPPORT), Use.CLICK)
        page = chain.response.document
    return bool(page and page.look and page.look.is_just(look, counts_aside=True))
