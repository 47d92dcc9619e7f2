"""What the addresses and the answers along a link's redirects show."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from crawler import urls
from crawler.rules.anchors import anchor_named
from crawler.rules.known_hosts import facts_of
from crawler.rules.landings import (
    goes_up,
    is_sent_home,
    is_sent_up_by_a_forge,
    is_sign_in,
    leads_back,
)
from crawler.rules.results import Redirect, RedirectKind, Reply, Result, is_real_redirect


class Hop(NamedTuple):
    """One URL on the way from a link to its page."""

    url: str
    result: Result
    own: bool  # it is on the audited site


def new_address(answers: Iterable[Result | None]) -> str | None:
    """Where the permanent redirects at the start of a chain end."""
    address = None
    for result in answers:
        if isinstance(result, Redirect) and result.kind is RedirectKind.PERMANENT:
            address = result.location
        elif not (isinstance(result, Redirect) and result.kind is RedirectKind.ALIAS):
            break
    return address


def meets_login_wall(hops: Sequence[Hop], *, ends_at_a_form: bool = False) -> bool:
    """Whether a link to something else is sent, for now, to a sign-in page and stays there.

    That page is known by its name, or by being told where to send the visitor next. The audited
    site's pages are read, so there it must also have a password form.
    """
    is_for_now = kinds_of(hops) & {RedirectKind.TEMPORARY, RedirectKind.REFRESH}
    if not is_for_now or is_sign_in(hops[0].url):
        return False
    *before, last = hops
    if is_sign_in(last.url):
        return not leads_back(hops[0].url, last.url)  # as that page's own language switch does
    # Some error pages are given the address too.
    is_a_page = isinstance(last.result, Reply) and not last.result.sounds_missing
    may_be_one = is_a_page and urls.is_web(last.url) and (ends_at_a_form or not last.own)
    return may_be_one and any(leads_back(last.url, hop.url) for hop in before)


def ends_at_a_part(hops: Sequence[Hop]) -> bool:
    """Whether one of our redirects names an anchor, as no rule for missing pages would."""
    own = (hop.result for hop in hops if hop.own)
    locations = (result.location for result in own if isinstance(result, Redirect))
    return any(anchor_named(location.partition("#")[2]) for location in locations)


def passes_a_forges_fallback(hops: Sequence[Hop]) -> bool:
    """Whether a forge sent the link up to a folder, as it does for what it no longer has."""
    steps = (pair for pair in pairwise(hops) if not pair[0].own and urls.is_web(pair[1].url))
    return any(is_sent_up_by_a_forge(one.url, following.url) for one, following in steps)


def suspect_redirects(hops: Sequence[Hop]) -> list[Hop]:
    """The redirects of other sites that every unknown path may get, which only a probe can tell."""
    last = hops[-1]
    if not (isinstance(last.result, Reply) and last.result.works and urls.is_web(last.url)):
        return []
    if not last.result.media.is_page or meets_login_wall(hops):
        return []
    if not last.result.sounds_missing and (
        is_sent_home(hops[0].url, last.url) or passes_a_forges_fallback(hops)
    ):
        return []  # the link gets a warning in any case
    return [
        hop
        for hop in hops[:-1]
        if is_real_redirect(hop.result)
        and not (hop.own or facts_of(hop.url).vouches)
        and (last.result.sounds_missing or goes_up(hop.url, hop.result.location))
    ]


def kinds_of(hops: Sequence[Hop]) -> set[RedirectKind]:
    return {hop.result.kind for hop in hops if isinstance(hop.result, Redirect)}
