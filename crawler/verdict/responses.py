"""From the answers along a link's redirects to its first verdict, which `rules.py` may change.

A link is broken only if a visitor with a browser would meet the same fault. If the cause may be
that we are a robot, were too fast or could not see, it is unverified.
"""

from collections.abc import Sequence, Set
from http import HTTPStatus

from crawler import limits, urls
from crawler.core.verdicts import WORKS, LinkVerdict, broken, skipped, unverified, warning
from crawler.model import Reason, Verdict
from crawler.rules.chains import (
    Hop,
    ends_at_a_part,
    kinds_of,
    meets_login_wall,
    new_address,
    passes_a_forges_fallback,
)
from crawler.rules.known_hosts import facts_of
from crawler.rules.landings import is_sent_home
from crawler.rules.parameters import without_noise
from crawler.rules.placeholders import has_blank
from crawler.rules.results import (
    Failure,
    Fault,
    Redirect,
    RedirectKind,
    Reply,
    Skipped,
    fault_of,
)

OF_A_FUNCTION = unverified(
    Reason.NEEDS_BUILD, "no file has it, but a function on the site's host may answer"
)
OFFLINE = unverified(Reason.NETWORK, "this machine has no network")
INTERCEPTED = unverified(Reason.NETWORK, "unrelated hosts have the same unknown root certificate")
LOGIN_WALL = unverified(Reason.LOGIN_REQUIRED, "redirects to a sign-in page")
_SENT_HOME = warning(Reason.REDIRECTS_TO_HOME, "redirects to the home page, so it may be gone")
_SENT_UP = warning(Reason.REDIRECTS_TO_HOME, "redirects as a missing page does, so it may be gone")
_TO_FILL_IN = skipped(Reason.PLACEHOLDER, "an address for the reader to fill in")
_VOUCHED_FOR = LinkVerdict(
    Verdict.OK, None, "it is registered, though its target turns robots away"
)

_FAULTS = {
    Fault.NO_SUCH_HOST: broken(Reason.NO_SUCH_HOST, "the host name does not exist"),
    Fault.REFUSED: broken(Reason.CONNECTION_REFUSED, "the connection was refused"),
    Fault.BAD_CERTIFICATE: broken(Reason.BAD_CERTIFICATE, "browsers reject the certificate"),
    Fault.BAD_LOCATION: broken(Reason.BAD_REDIRECT, "redirects without a usable address"),
    Fault.SOFT_404: broken(Reason.SOFT_404, "shows what its site shows for a missing page"),
    Fault.CRASHED: broken(Reason.HTTP_ERROR, "the server failed after it had sent status 200"),
    Fault.NOT_IN_GIT: broken(Reason.NOT_FOUND, "it is here, but git ignores it or it is not added"),
    Fault.INVALID_URL: broken(Reason.INVALID_URL, "not a valid URL"),
    Fault.INVALID_CONTACT: broken(Reason.INVALID_URL, "not an email address or phone number"),
    Fault.EMPTY_LINK: warning(Reason.EMPTY_LINK, "it has no target, which may have been deleted"),
    Fault.DNS_FAILURE: unverified(Reason.NETWORK, "the DNS lookup failed"),
    Fault.OFFLINE: OFFLINE,
    Fault.NO_ROUTE: unverified(Reason.NETWORK, "could not connect"),
    Fault.UNKNOWN_ISSUER: unverified(
        Reason.NETWORK, "the certificate's issuer is unknown here, though a browser may find it"
    ),
    Fault.TLS_FAILURE: unverified(Reason.NETWORK, "the TLS handshake failed"),
    Fault.PROXY_FAILURE: unverified(Reason.NETWORK, "the proxy did not connect us"),
    Fault.DROPPED: unverified(Reason.NETWORK, "the connection was dropped"),
    Fault.GARBLED: unverified(Reason.NETWORK, "the response was cut off or malformed"),
    Fault.BAD_HEADER: unverified(
        Reason.NETWORK, "the response has a header that is not valid HTTP"
    ),
    Fault.NO_ROBOTS: unverified(Reason.UNAVAILABLE, "its host's robots.txt could not be read"),
    Fault.TIMEOUT: unverified(Reason.TIMEOUT, "timed out"),
    Fault.CHALLENGE: unverified(Reason.BLOCKED, "answers robots with a challenge"),
    Fault.SHUT_OUT: unverified(
        Reason.BLOCKED, "the site has shut us out, even from its start page"
    ),
    Fault.BANNED: unverified(Reason.RATE_LIMITED, "403, which this site also gives for our pace"),
    Fault.SITE_DOWN: unverified(Reason.NETWORK, "the site stopped answering during the audit"),
    Fault.SIGNED_OUT: unverified(Reason.LOGIN_REQUIRED, "the session ended during the audit"),
    Fault.UNREADABLE_FILE: unverified(Reason.UNAVAILABLE, "the file could not be read"),
    Fault.DATA_FAILURE: unverified(Reason.UNAVAILABLE, "a script or its data did not load"),
    Fault.TOO_LARGE: unverified(Reason.TOO_LARGE, "too large to read"),
    Fault.TOO_COMPLEX: unverified(Reason.TOO_COMPLEX, "takes too much time or memory to parse"),
    Fault.RENDER_FAILURE: unverified(Reason.TOO_COMPLEX, "the browser tab crashed or hung"),
    Fault.SHUT_PORT: unverified(Reason.RATE_LIMITED, "the host has stopped taking our connections"),
    Fault.INTERCEPTED: INTERCEPTED,
    Fault.PRIVATE: unverified(Reason.LOGIN_REQUIRED, "the repository is not public"),
    Fault.PROBE_FAILED: unverified(
        Reason.UNAVAILABLE, "it may be gone, but that could not be tested"
    ),
    Fault.FALLBACK: unverified(
        Reason.UNAVAILABLE,
        "a made-up path shows the same, unless scripts differ (--render)",
    ),
    Fault.LACKS_A_SCHEME: broken(
        Reason.SOFT_404, "without https://, it only shows another page of this site"
    ),
    Fault.ALL_ALIKE: unverified(
        Reason.UNAVAILABLE, "it shows what a made-up path does, but real pages here may too"
    ),
    Fault.SAYS_GONE: unverified(
        Reason.UNAVAILABLE, "it says that it is gone, though not as a made-up path does"
    ),
    Fault.ONLY_AN_ERROR: unverified(Reason.UNAVAILABLE, "it shows little but an error message"),
    Fault.PARTLY_CRASHED: unverified(
        Reason.UNAVAILABLE, "a part of it failed on the server, which may hide the rest (--render)"
    ),
    Fault.OF_A_FUNCTION: OF_A_FUNCTION,
    Fault.LOCKED: unverified(Reason.LOGIN_REQUIRED, "it only asks visitors to sign in"),
    Fault.NEEDS_A_BROWSER: unverified(Reason.BLOCKED, "only a browser can tell if it works"),
}
_SKIPS = {
    Reason.PRIVATE_ADDRESS: warning(
        Reason.PRIVATE_ADDRESS, "leads to a private address, so it was not requested"
    ),
    Reason.FORBIDDEN: broken(Reason.FORBIDDEN, "no link may lead there (--forbid)"),
    Reason.EXCLUDED: skipped(Reason.EXCLUDED, "excluded"),
    Reason.EXTERNAL: skipped(Reason.EXTERNAL, "on another site"),
    Reason.UNCHANGED: skipped(Reason.UNCHANGED, "on another site, and no part of the change"),
    Reason.ROBOTS: skipped(Reason.ROBOTS, "disallowed by robots.txt"),
    Reason.SCHEME: skipped(Reason.SCHEME, "not an http(s) URL"),
    Reason.ACTION: skipped(Reason.ACTION, "may change something on the site"),
    Reason.PLACEHOLDER: skipped(Reason.PLACEHOLDER, "the name is reserved, and never public"),
    Reason.HOST: skipped(Reason.HOST, "the site's host serves this path itself"),
    Reason.TEMPLATE: skipped(Reason.TEMPLATE, "holds a template expression"),
}

_EVEN_FOR_A_PLACEHOLDER = (Reason.MOVED, Reason.PRIVATE_ADDRESS, Reason.FORBIDDEN)
_STATUS_NAMES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}


def judge(
    hops: Sequence[Hop], accepted: Set[int] = frozenset(), *, host_is_real: bool = True
) -> LinkVerdict:
    """The verdict on a link, given each hop from it to where its redirects end."""
    verdict = _judge_chain(hops, accepted)
    if hops[0].own or verdict.level in (Verdict.OK, Verdict.SKIPPED):
        return verdict
    is_a_placeholder = has_blank(hops[0].url) or not host_is_real
    if is_a_placeholder and verdict.reason not in _EVEN_FOR_A_PLACEHOLDER:
        return _TO_FILL_IN
    return _VOUCHED_FOR if _is_vouched_for(hops, verdict) else verdict


def _judge_chain(hops: Sequence[Hop], accepted: Set[int]) -> LinkVerdict:
    last = hops[-1]
    if isinstance(last.result, Redirect):
        if last.result.status in accepted:
            return WORKS
        if meets_login_wall(hops):
            return LOGIN_WALL
        if any(hop.url == last.url for hop in hops[:-1]):
            return broken(Reason.REDIRECT_LOOP, "redirects in a loop")
        return broken(Reason.REDIRECT_LOOP, f"redirects more than {limits.REDIRECTS} times")
    verdict = _judge_answer(last, accepted)
    # A sign-in page that is failing says nothing of the page behind it.
    if len(hops) == 1 or (verdict.level is Verdict.BROKEN and last.result.status < 500):
        return verdict
    if meets_login_wall(hops):
        return LOGIN_WALL
    if verdict is not WORKS or kinds_of(hops) == {RedirectKind.ALIAS}:
        return verdict
    gone = _judge_catch_all(hops)
    if (
        gone in (None, _SENT_UP)
        and is_sent_home(hops[0].url, hops[-1].url)
        and not ends_at_a_part(hops)
    ):
        return _SENT_HOME
    if gone:
        return gone
    if passes_a_forges_fallback(hops):
        return _SENT_UP
    has_moved = new_address(hop.result for hop in hops)
    return warning(Reason.MOVED, "moved permanently") if has_moved else verdict


def _judge_catch_all(hops: Sequence[Hop]) -> LinkVerdict | None:
    """If a made-up URL is redirected to the same page as this link, its own page is gone."""
    last = hops[-1]
    redirects = (hop.result for hop in hops if isinstance(hop.result, Redirect))
    ends = [result.probe_end for result in redirects if result.probe_end]
    if isinstance(last.result, Reply) and last.result.sounds_missing:
        # The page of a parked domain has a new query for each visit.
        is_same = any(end.partition("?")[0] == last.url.partition("?")[0] for end in ends)
        return _FAULTS[Fault.SOFT_404] if is_same else None
    return _SENT_UP if last.url in map(without_noise, ends) else None


def _is_vouched_for(hops: Sequence[Hop], verdict: LinkVerdict) -> bool:
    """Whether a resolver such as doi.org knows the link, and its target only refuses robots."""
    last = hops[-1]
    if verdict.level is not Verdict.UNVERIFIED or len(hops) == 1 or not urls.is_web(last.url):
        return False
    is_walled = verdict.reason in (Reason.BLOCKED, Reason.RATE_LIMITED, Reason.LOGIN_REQUIRED)
    has_left = facts_of(hops[0].url).vouches and not facts_of(last.url).vouches
    return has_left and (is_walled or last.result.status == 503)


def _judge_answer(hop: Hop, accepted: Set[int]) -> LinkVerdict:
    """The verdict on one answer that is not a redirect."""
    result = hop.result
    if result.works or (result.status in accepted and fault_of(result) in (None, Fault.CHALLENGE)):
        return WORKS
    if isinstance(result, Skipped):
        return _SKIPS[result.reason]
    if not isinstance(result, Failure):
        return _judge_status(hop)
    if result.fault is Fault.DENIED:
        return broken(Reason.NOT_FOUND, result.detail)
    verdict = _judge_status(hop) if result.fault is Fault.THROTTLED else _FAULTS[result.fault]
    return (
        verdict._replace(message=f"{verdict.message} ({result.detail})")
        if result.detail
        else verdict
    )


def _judge_status(hop: Hop) -> LinkVerdict:
    status = hop.result.status
    name = _STATUS_NAMES.get(status) or f"status {status}"
    facts = facts_of(hop.url)
    advice = f"; {facts.advice}" if facts.advice else ""
    if status == 429:
        return unverified(Reason.RATE_LIMITED, name + advice)
    if status == 401:
        return unverified(Reason.LOGIN_REQUIRED, name)
    if status == 503 or (500 <= status <= 599 and not hop.own):
        return unverified(Reason.UNAVAILABLE, name)
    if not 400 <= status <= 999:
        return unverified(Reason.NETWORK, f"an unexpected {name}")
    if status in (404, 410) and (hop.own or not facts.hides_from_robots):
        return broken(Reason.NOT_FOUND, name)
    if hop.own and status <= 599:
        return broken(Reason.HTTP_ERROR, name)
    return unverified(Reason.BLOCKED, f"may be blocking robots ({status}){advice}")
