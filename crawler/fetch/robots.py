"""Fetching robots.txt, and the other files that say what a site holds."""

from typing import TYPE_CHECKING, NamedTuple

from crawler import urls
from crawler.config import Config
from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Use
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.hosts import Host
from crawler.fetch.redirects import Chain, follow_redirects
from crawler.fetch.retry import cannot_connect, may_pass
from crawler.model import Reason
from crawler.rules.results import Fault, fault_of

if TYPE_CHECKING:
    from crawler.rules.robots import Robots


class RobotsFile(NamedTuple):
    """What came of asking for a site's robots.txt."""

    chain: Chain
    rules: "Robots | None" = None

    @property
    def is_unreachable(self) -> bool:
        """Whether its site is, so that every page will fail in the same way and say so."""
        return cannot_connect(self.chain.response.result)

    @property
    def has_failed(self) -> bool:
        """Whether the site may have rules that we could not read."""
        result = self.chain.response.result
        is_passing = not result.works and may_pass(result)
        return is_passing and fault_of(result) is not Fault.CHALLENGE and not self.is_unreachable


async def fetch_file(client: Fetcher, url: str) -> Chain:
    """The site may keep the file on another host, so `--no-external` does not stop a redirect."""

    def refusal(hop: str) -> Reason | None:
        reason = client.scope.refusal(hop, Use.SUPPORT)
        return None if reason is Reason.EXTERNAL else reason

    return await follow_redirects(Job(url, Need.BODY, Purpose.SUPPORT), client.fetch, refusal)


async def fetch_robots(client: Fetcher, url: str, host: Host) -> RobotsFile:
    """Read the rules for the site of `url`, and slow its `host` down if they ask for that."""
    config = client.scope.config
    chain = await fetch_file(client, urls.origin_of(url) + "/robots.txt")
    if not chain.response.result.works:
        return RobotsFile(chain)
    from crawler.rules.robots import Robots  # slow to import

    rules = Robots(chain.response.body, config.user_agent)
    if _has_a_typed_rate(url, config):
        rules.delay = 0
    host.throttle.keep_interval(rules.delay)
    return RobotsFile(chain, rules)


def _has_a_typed_rate(url: str, config: Config) -> bool:
    """A settings file that was only found may not speed up the crawl of somebody's site."""
    rates = {"rate": config.rate, "host": config.for_host(url).rate}
    return any(rate and name not in config.found.names for name, rate in rates.items())
