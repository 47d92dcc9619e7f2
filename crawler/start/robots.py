"""Fetching robots.txt, and the other files that say what a site holds."""

from dataclasses import replace

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Scope, Use
from crawler.fetch import Client
from crawler.fetch.redirects import Chain, follow_redirects
from crawler.fetch.retry import cannot_connect, may_pass
from crawler.model import Reason
from crawler.rules.results import Fault, fault_of
from crawler.start.base import StartError
from crawler.verdict.responses import judge


async def fetch_file(client: Client, url: str) -> Chain:
    """The site may keep the file on another host, so `--no-external` does not stop a redirect."""

    def refusal(hop: str) -> Reason | None:
        reason = client.scope.refusal(hop, Use.SUPPORT)
        return None if reason is Reason.EXTERNAL else reason

    return await follow_redirects(Job(url, Need.BODY, Purpose.SUPPORT), client.fetch, refusal)


async def with_robots(client: Client, url: str) -> Scope:
    """The client's scope, with the rules for the site of `url`."""
    scope, site = client.scope, urls.site_of(url)
    if not scope.config.robots or site in scope.robots:
        return scope
    address = urls.origin_of(url) + "/robots.txt"
    chain = await fetch_file(client, address)
    result = chain.response.result
    if cannot_connect(result):
        return scope  # the page will fail in the same way, and say so
    if not result.works and may_pass(result) and fault_of(result) is not Fault.CHALLENGE:
        cause = judge(chain.hops()).message
        advice = "unless the whole site is down, --no-robots goes on without it"
        raise StartError(f"could not read {address}: {cause}; {advice}")
    robots = None
    if result.works:
        from crawler.rules.robots import Robots  # slow to import

        robots = Robots(chain.response.body, scope.config.user_agent)
        if robots.delay:
            client.hosts.of(url, own=True).throttle.keep_interval(robots.delay)
            client.notes.append(
                f"robots.txt asks for a delay: one request every {robots.delay:g} s"
            )
    return replace(scope, robots={**scope.robots, site: robots})
