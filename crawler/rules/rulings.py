"""From what was seen at a URL to a ruling, which is a verdict with its reason and message.

A link is broken only if a visitor with a browser would meet the same fault. If the cause may be
that we are a robot, were too fast or could not see, it is unverified.
"""

import re
from collections.abc import Iterable, Sequence, Set
from http import HTTPStatus
from typing import NamedTuple

from crawler import limits, urls
from crawler.model import Reason, Verdict
from crawler.rules.hosts import Quirk, quirk_of
from crawler.rules.observations import (
    Failure,
    Fault,
    Observation,
    Redirect,
    RedirectKind,
    Skipped,
    fault_of,
)


class Ruling(NamedTuple):
    verdict: Verdict
    reason: Reason | None
    message: str


class Hop(NamedTuple):
    url: str
    seen: Observation
    own: bool


def broken(reason: Reason, message: str) -> Ruling:
    return Ruling(Verdict.BROKEN, reason, message)


def unverified(reason: Reason, message: str) -> Ruling:
    return Ruling(Verdict.UNVERIFIED, reason, message)


def warning(reason: Reason, message: str) -> Ruling:
    return Ruling(Verdict.WARNING, reason, message)


def skipped(reason: Reason, message: str) -> Ruling:
    return Ruling(Verdict.SKIPPED, reason, message)


def as_a_warning(ruling: Ruling, excuse: str) -> Ruling:
    return ruling._replace(verdict=Verdict.WARNING, message=f"{ruling.message}; {excuse}")


WORKS = Ruling(Verdict.OK, None, "works")
OFFLINE = unverified(Reason.NETWORK, "this machine has no network")
LOGIN_WALL = unverified(Reason.LOGIN_REQUIRED, "redirects to a sign-in page")

_FAULTS = {
    Fault.NO_SUCH_HOST: broken(Reason.NO_SUCH_HOST, "the host name does not exist"),
    Fault.REFUSED: broken(Reason.CONNECTION_REFUSED, "the connection was refused"),
    Fault.BAD_CERTIFICATE: broken(Reason.BAD_CERTIFICATE, "browsers reject the certificate"),
    Fault.BAD_LOCATION: broken(Reason.BAD_REDIRECT, "redirects without a usable address"),
    Fault.SOFT_404: broken(Reason.SOFT_404, 'answers with the site\'s "not found" page'),
    Fault.INVALID_URL: broken(Reason.INVALID_URL, "not a valid URL"),
    Fault.INVALID_CONTACT: broken(Reason.INVALID_URL, "not an email address or phone number"),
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
    Fault.TIMEOUT: unverified(Reason.TIMEOUT, "timed out"),
    Fault.CHALLENGE: unverified(Reason.BLOCKED, "answers robots with a challenge"),
    Fault.SHUT_OUT: unverified(
        Reason.BLOCKED, "the site has shut us out, even from its start page"
    ),
    Fault.SITE_DOWN: unverified(Reason.NETWORK, "the site stopped answering during the audit"),
    Fault.SIGNED_OUT: unverified(Reason.LOGIN_REQUIRED, "the session ended during the audit"),
    Fault.UNREADABLE_FILE: unverified(Reason.UNAVAILABLE, "the file could not be read"),
    Fault.DATA_FAILURE: unverified(Reason.UNAVAILABLE, "a script or its data did not load"),
    Fault.TOO_LARGE: unverified(Reason.TOO_LARGE, "too large to read"),
    Fault.TOO_COMPLEX: unverified(Reason.TOO_COMPLEX, "takes too much time or memory to parse"),
    Fault.RENDER_FAILURE: unverified(Reason.TOO_COMPLEX, "the browser tab crashed or hung"),
}
_SKIPS = {
    Reason.PRIVATE_ADDRESS: warning(
        Reason.PRIVATE_ADDRESS, "leads to a private address, so it was not requested"
    ),
    Reason.EXCLUDED: skipped(Reason.EXCLUDED, "excluded"),
    Reason.EXTERNAL: skipped(Reason.EXTERNAL, "on another site"),
    Reason.ROBOTS: skipped(Reason.ROBOTS, "disallowed by robots.txt"),
    Reason.SCHEME: skipped(Reason.SCHEME, "not an http(s) URL"),
    Reason.ACTION: skipped(Reason.ACTION, "may act on the signed-in account"),
    Reason.HOST: skipped(Reason.HOST, "the site's host serves this path itself"),
    Reason.PLACEHOLDER: skipped(Reason.PLACEHOLDER, "the name is reserved for examples"),
    Reason.TEMPLATE: skipped(Reason.TEMPLATE, "holds a template expression"),
}

_is_sign_in_path = re.compile(
    r"[/:](?:wp-|user)?(?:log[-_]?[io]n|sign[-_]?in|sso|authwall|authorize|sessions?/new)(?:\.\w+)?(?:/|$)",
    re.IGNORECASE,
).search
_STATUS_NAMES = {status.value: f"{status.value} {status.phrase}" for status in HTTPStatus}
# Paths that mean the home page anyway: /, /index.html, /home, /en/ and the like.
is_home_path = re.compile(
    r"(?:/[a-z]{2}(?:[-_][a-z]{2})?)?/?|/(?:index|default|home)(?:\.\w+|/)?", re.IGNORECASE
).fullmatch


def judge(hops: Sequence[Hop], accepted: Set[int] = frozenset()) -> Ruling:
    """The ruling on a link, given each hop from it to where its redirects end."""
    last = hops[-1]
    if isinstance(last.seen, Redirect):
        if last.seen.status in accepted:
            return WORKS
        if meets_login_wall(hops):
            return LOGIN_WALL
        if any(hop.url == last.url for hop in hops[:-1]):
            return broken(Reason.REDIRECT_LOOP, "redirects in a loop")
        return broken(Reason.REDIRECT_LOOP, f"redirects more than {limits.REDIRECTS} times")
    ruling = _judge_answer(last, accepted)
    if len(hops) == 1 or ruling.verdict is Verdict.BROKEN:
        return ruling
    if meets_login_wall(hops):
        return LOGIN_WALL
    if ruling is not WORKS or _kinds(hops) == {RedirectKind.ALIAS}:
        return ruling
    if _is_sent_home(hops[0].url, last.url):
        return warning(Reason.REDIRECTS_TO_HOME, "redirects to the home page, so it may be gone")
    has_moved = new_address(hop.seen for hop in hops)
    return warning(Reason.MOVED, "moved permanently") if has_moved else ruling


def new_address(answers: Iterable[Observation | None]) -> str | None:
    """Where the permanent redirects at the start of a chain end."""
    address = None
    for seen in answers:
        if isinstance(seen, Redirect) and seen.kind is RedirectKind.PERMANENT:
            address = seen.location
        elif not (isinstance(seen, Redirect) and seen.kind is RedirectKind.ALIAS):
            break
    return address


def meets_login_wall(hops: Sequence[Hop]) -> bool:
    """Whether a link to something else is sent, for now, to a sign-in page and stays there."""
    return (
        bool(_kinds(hops) & {RedirectKind.TEMPORARY, RedirectKind.REFRESH})
        and is_sign_in(hops[-1].url)
        and not is_sign_in(hops[0].url)
    )


def _kinds(hops: Sequence[Hop]) -> set[RedirectKind]:
    return {hop.seen.kind for hop in hops if isinstance(hop.seen, Redirect)}


def _judge_answer(hop: Hop, accepted: Set[int]) -> Ruling:
    """The ruling on one answer that is not a redirect."""
    seen = hop.seen
    if seen.works or (seen.status in accepted and fault_of(seen) in (None, Fault.CHALLENGE)):
        return WORKS
    if isinstance(seen, Skipped):
        return _SKIPS[seen.reason]
    if not isinstance(seen, Failure):
        return _judge_status(hop)
    ruling = _judge_status(hop) if seen.fault is Fault.THROTTLED else _FAULTS[seen.fault]
    return ruling._replace(message=f"{ruling.message} ({seen.detail})") if seen.detail else ruling


def _judge_status(hop: Hop) -> Ruling:
    status = hop.seen.status
    name = _STATUS_NAMES.get(status) or f"status {status}"
    if status == 429:
        return unverified(Reason.RATE_LIMITED, name)
    if status == 401:
        return unverified(Reason.LOGIN_REQUIRED, name)
    if status == 503 or (500 <= status <= 599 and not hop.own):
        return unverified(Reason.UNAVAILABLE, name)
    if not 400 <= status <= 999:
        return unverified(Reason.NETWORK, f"an unexpected {name}")
    if status in (404, 410) and (
        hop.own or quirk_of(urls.host_of(hop.url)) is not Quirk.HIDES_FROM_ROBOTS
    ):
        return broken(Reason.NOT_FOUND, name)
    if hop.own and status <= 599:
        return broken(Reason.HTTP_ERROR, name)
    return unverified(Reason.BLOCKED, f"may be blocking robots ({status})")


def is_sign_in(url: str) -> bool:
    return urls.is_web(url) and (
        quirk_of(urls.host_of(url)) is Quirk.SIGN_IN or bool(_is_sign_in_path(urls.path_of(url)))
    )


def _is_sent_home(linked: str, landed: str) -> bool:
    if not urls.is_web(landed) or urls.query_of(landed):
        return False
    path = urls.path_of(linked)
    if is_home_path(path) or urls.path_of(landed) != "/" or is_sign_in(linked):
        return False
    # One segment on another host is what a link shortener looks like.
    return urls.site_of(linked) == urls.site_of(landed) or "/" in path.strip("/")
