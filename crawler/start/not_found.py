"""Learning what a site answers to a path that does not exist."""

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Use
from crawler.fetch import Client
from crawler.fetch.probes import probe, was_sent_elsewhere, went_unanswered
from crawler.fetch.redirects import Chain
from crawler.parse.document import Document, PageKind
from crawler.rules.landings import is_home_path, is_sign_in
from crawler.rules.results import Fault, fault_of
from crawler.rules.soft404 import NotFoundPage
from crawler.start.base import StartError
from crawler.verdict.responses import judge


async def find_not_found_page(
    client: Client, home: str, start_page: Document, folder: str
) -> NotFoundPage | None:
    """Learn the page that a site shows with status 200 for a path that does not exist.

    It is None if the site answers 404, or if that page cannot be told from a real one.
    """
    chain = await probe(folder, client, Need.ANCHORS, Use.START)
    result, page = chain.response.result, chain.response.document
    if went_unanswered(chain):
        if fault_of(result) is Fault.CHALLENGE:  # some firewalls challenge every unknown path
            return None
        cause = judge(chain.hops()).message
        raise StartError(
            f"could not ask for a made-up path ({cause}), so missing pages that are served"
            " with status 200 may have been missed"
        )
    if page is None:
        return None
    if was_sent_elsewhere(chain):
        return await _error_page(client, home, chain)
    if page.kind is not PageKind.ORDINARY:
        return None
    words = start_page.words
    if not words:  # the cache keeps none
        again = await client.fetch(Job(home, Need.ANCHORS, Purpose.SUPPORT))
        words = again.document.words if again.document else page.words
    found = NotFoundPage(chain.url, page.words)
    return None if found.matches(home, words) else found


async def _error_page(client: Client, home: str, chain: Chain) -> NotFoundPage | None:
    """Where a made-up path is redirected, unless that is the home or sign-in page."""
    landed, page = chain.url.partition("?")[0], chain.response.document
    if landed == home.partition("?")[0] or is_home_path(urls.path_of(landed)):
        return None
    if is_sign_in(landed) or (page and page.meta.asks_password) or not client.scope.owns(landed):
        return None
    root = Job(urls.origin_of(home) + "/", Need.ANCHORS, Purpose.SUPPORT)
    if root.url != home and not client.scope.refusal(root.url, Use.CLICK):  # noqa: SIM102
        if (await client.follow(root, Use.CLICK)).url.partition("?")[0] == landed:
            return None
    return NotFoundPage(chain.steps[0][0], (), redirects_to=landed)
