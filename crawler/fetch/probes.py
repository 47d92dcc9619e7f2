"""Probes: requests for paths that cannot exist, which show what a site does with a dead link."""

from urllib.parse import unquote

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.core.scope import Use
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.redirects import Chain, follow
from crawler.fetch.retry import may_pass
from crawler.model import Reason
from crawler.parse.document import PageKind
from crawler.rules.probe_paths import ProbePlace
from crawler.rules.results import Skipped, in_words
from crawler.rules.soft404 import NotFoundPage
from crawler.system import log


async def probe(
    place: ProbePlace, client: Fetcher, need: Need, use: Use, ending: str = ""
) -> Chain:
    """Ask for a made-up address. Its result is `Skipped` if we may not."""
    url, scope = place.made_up(ending), client.scope
    reason = scope.refusal(url, Use.START) or (None if scope.robots_allow(url) else Reason.ROBOTS)
    if reason:
        return Chain([(url, Response(Skipped(reason)))])
    chain = await follow(Job(url, need, Purpose.PROBE), client, use)
    end = f" at {chain.url}" if chain.url != url else ""
    log.debug(
        "probe of %s: a missing page gets %s%s", place.folder, in_words(chain.response.result), end
    )
    return chain


def was_refused(chain: Chain) -> bool:
    """Whether our own rules kept the probe from being sent."""
    return isinstance(chain.steps[0][1].result, Skipped)


def went_unanswered(chain: Chain) -> bool:
    """Some software crashes on every unknown path, so status 500 counts as an answer."""
    result = chain.response.result
    return may_pass(result) and result.status != 500


def was_sent_elsewhere(chain: Chain) -> bool:
    """Whether the probe's redirects end at a path that no longer has its name."""
    if len(chain.steps) == 1:
        return False
    name = urls.last_name_of(chain.steps[0][0]).partition(".")[0]
    return not urls.is_web(chain.url) or name not in unquote(urls.path_of(chain.url))


def not_found_page_of(chain: Chain, place: ProbePlace) -> NotFoundPage | None:
    """The page that a probe was shown. An empty shell is none, since only its scripts can tell."""
    page = chain.response.document
    if page is None or page.look is None or page.kind is not PageKind.ORDINARY:
        return None
    if was_sent_elsewhere(chain):
        return None
    return NotFoundPage(place, page.look, page.meta.gist.length, page.meta.canonical)
