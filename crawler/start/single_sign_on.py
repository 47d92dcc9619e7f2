"""Signing in to a site by way of another host, for which `--host-header` gives a cookie."""

from dataclasses import replace

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Scope, Use
from crawler.fetch import Client
from crawler.fetch.redirects import Chain, follow_redirects
from crawler.model import Reason
from crawler.rules.actions import ActionRule, url_acts
from crawler.rules.landings import is_sign_in
from crawler.rules.results import Redirect, RedirectKind


def leads_to_it(start: Chain, scope: Scope) -> bool:
    """Whether a start URL sends us, for now, to a host where the user is signed in."""
    results = (answer.result for url, answer in start.steps if urls.is_web(url) and scope.owns(url))
    redirects = (result for result in results if isinstance(result, Redirect))
    targets = (each.location for each in redirects if each.kind is not RedirectKind.PERMANENT)
    return any(_is_the_other_host(url, scope) for url in targets)


async def by_single_sign_on(typed: str, client: Client) -> Scope:
    """Make the round trip that a browser would. The scope that it returns is a signed-in one."""
    config, before = client.config, client.scope
    client.credentials.sign_in_at(typed, config)

    def refusal(hop: str) -> Reason | None:
        reason = before.refusal(hop, Use.START)
        # The trip's parameters are none that we know to only read, but its paths must not act.
        is_harmless = is_sign_in(hop) or not url_acts(hop.partition("?")[0])
        return None if reason is Reason.ACTION and is_harmless else reason

    await follow_redirects(Job(typed, Need.STATUS, Purpose.SUPPORT), client.fetch, refusal)
    actions = before.actions or ActionRule.for_start([typed, *config.scope], config.safe_param)
    return replace(before, actions=actions)


def _is_the_other_host(url: str, scope: Scope) -> bool:
    if not urls.is_web(url) or scope.owns(url):
        return False
    return urls.site_of(url) in scope.signed_in_elsewhere
