"""Pages that show only a password form or a denial, where a link promised something else."""

from collections.abc import Iterator

from crawler import urls
from crawler.core.cloaking import AS_A_BROWSER
from crawler.core.graph import LinkGraph, Node
from crawler.core.jobs import GET, Job, Need, Purpose
from crawler.core.site import Site
from crawler.fetch import Client
from crawler.parse.document import Lock, Role
from crawler.rules.actions import ActionRule
from crawler.rules.chains import Hop, meets_login_wall
from crawler.rules.landings import is_sign_in
from crawler.rules.parameters import parameters_of
from crawler.rules.results import Redirect, Reply


def is_locked(page: Node, graph: LinkGraph, site: Site) -> bool:
    """A site's sign-in page is what its links promise, in whatever language it is named."""
    lock, scope = graph.locks.get(page), site.scope
    if not lock or not scope.owns(page.url) or scope.is_local(page.url) or _is_sign_in(page.url):
        return False
    login_page = scope.config.login_page
    if login_page and urls.normalise(login_page, page.url) == page.url.partition("?")[0]:
        return False
    if lock is Lock.NOTICE:
        return True
    of_the_template = forms_of_the_template(site)
    if lock is Lock.PASSWORD:
        return Lock.PASSWORD not in of_the_template
    if of_the_template:
        return False
    is_only_in_menus = not page.hops and not page.roles & (Role.IN_BODY | Role.LISTED)
    if is_only_in_menus:
        return False
    path = page.url.partition("?")[0]
    others = (other.url for other, kind in graph.locks.items() if kind is not Lock.NOTICE)
    is_the_only_one = not any(_is_sign_in(url) or url.partition("?")[0] != path for url in others)
    return not (lock is Lock.TO_ITSELF and is_the_only_one)


def forms_of_the_template(site: Site) -> set[Lock]:
    """The kinds of password form that the start pages have, and so every page may have."""
    starts = (answer.document for answer in site.start_pages.values())
    return {start.meta.lock for start in starts if start and start.meta.asks_password}


def sent_to_a_form(graph: LinkGraph, site: Site) -> Iterator[Node]:
    """The links that are sent to a sign-in page whose name does not give it away."""
    for link in graph.redirects if graph.locks else ():
        chain = graph.chain(link)
        if link.linked and chain[-1] in graph.locks:
            hops = [
                Hop(hop.url, hop.result, site.scope.owns(hop.url)) for hop in chain if hop.result
            ]
            if meets_login_wall(hops, ends_at_a_form=True) and not meets_login_wall(hops):
                yield link


async def refused_only_to_robots(graph: LinkGraph, client: Client) -> list[Node]:
    """The site's pages that got a 403, if it sends a browser from such a page to sign in.

    A program may refuse robots its actions too, so only a page that plainly reads is asked for.
    """
    scope, visitor = client.scope, ActionRule.for_start((), ())
    if scope.actions:  # the audit is signed in
        return []
    forbidden = (node for node in graph.nodes if node.result and node.result.status == 403)
    refused = [n for n in forbidden if n.roles & Role.PAGE and n.is_web and scope.owns(n.url)]
    plain = (n.url for n in refused if n.roles & Role.FOLLOW and not visitor.may_act(n.url))
    sample = min(plain, default=None)
    if sample is None or scope.is_local(sample):
        return []
    result = (await client.fetch(Job(sample, Need.STATUS, Purpose.PROBE, GET, AS_A_BROWSER))).result
    is_a_wall = isinstance(result, Redirect) and is_sign_in(result.location)
    return [page for page in refused if is_a_wall and isinstance(page.result, Reply)]


def _is_sign_in(url: str) -> bool:
    """A wiki names that page in its query, as in `?do=login` or `?Home&login`."""
    commands = filter(str.isalpha, (value or name for name, value in parameters_of(url)))
    return is_sign_in(url) or any(is_sign_in(f"{urls.origin_of(url)}/{each}") for each in commands)
