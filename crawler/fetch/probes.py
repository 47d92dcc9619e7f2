"""Probes: requests for paths that cannot exist, which show what a site does with a dead link."""

import os

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.core.scope import Use
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.redirects import Chain, follow
from crawler.fetch.retry import may_pass
from crawler.model import Reason
from crawler.rules.results import Skipped, in_words
from crawler.system import log

PROBE_NAME = "crawlerprobe"


async def probe(folder: str, client: Fetcher, need: Need, use: Use, extension: str = "") -> Chain:
    """Ask for a random name in a folder. Its result is `Skipped` if we may not."""
    url, scope = f"{folder}{PROBE_NAME}{os.urandom(6).hex()}{extension}", client.scope
    reason = scope.refusal(url, Use.START) or (None if scope.robots_allow(url) else Reason.ROBOTS)
    if reason:
        return Chain([(url, Response(Skipped(reason)))])
    chain = await follow(Job(url, need, Purpose.PROBE), client, use)
    end = f" at {chain.url}" if chain.url != url else ""
    log.debug("probe of %s: a missing page gets %s%s", folder, in_words(chain.response.result), end)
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
    return PROBE_NAME not in urls.path_of(chain.url)


def folder_beside(url: str) -> str:
    """The folder in which a probe is a sibling of this URL."""
    folder = urls.folder_of(urls.path_of(url).rstrip("/")) or "/"
    return urls.origin_of(urls.split_login(url)[0]) + folder
