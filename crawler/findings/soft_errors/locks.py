"""Pages that show only a password form, where a link promised something else."""

from crawler import urls
from crawler.core.graph import LinkGraph, Node
from crawler.core.site import Site
from crawler.parse.document import Lock, Role
from crawler.rules.landings import is_sign_in


def is_locked(page: Node, graph: LinkGraph, site: Site) -> bool:
    """A site's sign-in page is what its links promise, in whatever language it is named."""
    lock, scope = graph.locks.get(page), site.scope
    if not lock or not scope.owns(page.url) or scope.is_local(page.url) or is_sign_in(page.url):
        return False
    login_page = scope.config.login_page
    if login_page and urls.normalise(login_page, page.url) == page.url.partition("?")[0]:
        return False
    starts = (answer.document for answer in site.start_pages.values())
    if any(start and start.meta.asks_password for start in starts):
        return False  # the form may be part of every page
    is_only_in_menus = not page.hops and not page.roles & (Role.IN_BODY | Role.LISTED)
    return not (lock is Lock.SIGN_IN and is_only_in_menus)
