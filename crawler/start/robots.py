"""Adding a site's robots.txt to the scope, and telling the user what its delay will cost."""

from dataclasses import replace
from itertools import chain

from crawler import urls
from crawler.core.scope import Scope
from crawler.core.site import Site
from crawler.fetch import Client
from crawler.fetch.robots import fetch_robots
from crawler.parse.document import Role
from crawler.rules.results import Fault, fault_of
from crawler.start.base import StartError
from crawler.verdict.responses import judge


async def with_robots(client: Client, url: str) -> Scope:
    """The client's scope, with the rules for the site of `url`."""
    scope, site = client.scope, urls.site_of(url)
    if not scope.config.robots or site in scope.robots:
        return scope
    file = await fetch_robots(client, url, client.hosts.of(url, own=True))
    if file.is_unreachable:
        return scope
    if file.has_failed:
        problem = f"could not read {file.chain.steps[0][0]}: {judge(file.chain.hops()).message}"
        if fault_of(file.chain.response.result) is not Fault.BAD_HEADER:  # pages would have it too
            problem += "; unless the whole site is down, --no-robots goes on without it"
        raise StartError(problem)
    if file.rules and file.rules.delay:
        client.notes.append(_note_on(file.rules.delay))
    return replace(scope, robots={**scope.robots, site: file.rules})


def note_the_duration(site: Site, notes: list[str]) -> None:
    """Once the start pages and the sitemaps are read, say more in each note on a delay."""
    pages = (answer.document for answer in site.start_pages.values())
    lists = [*(page.links for page in pages if page), *(seeds.links for seeds in site.seeds)]
    for name, rules in site.scope.robots.items():
        if rules is None or _note_on(rules.delay) not in notes:
            continue
        links = {url for url, role in chain(*lists) if role & (Role.PAGE | Role.LISTED)}
        count = sum(urls.is_web(url) and urls.site_of(url) == name for url in links)
        known = f"the {count:,} pages that are known so far" if count != 1 else "the one known page"
        duration = f", so {known} will take {_in_words(count * rules.delay)}"
        notes[notes.index(_note_on(rules.delay))] = _note_on(rules.delay, duration)


def _note_on(delay: float, duration: str = "") -> str:
    return (
        f"robots.txt asks for a delay: one request every {delay:g} s{duration};"
        " if the site is yours, --rate N sets another pace"
    )


def _in_words(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"
