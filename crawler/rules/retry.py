"""Which failures get another try, and how."""

import random
from dataclasses import replace

from crawler import limits
from crawler.jobs import Fault, Job, Observation

FIRST_BACKOFF = 0.4
_LONGEST_BACKOFF = 10

_PASSING = {
    Fault.DNS_FAILURE,
    Fault.REFUSED,
    Fault.NO_ROUTE,
    Fault.TLS_FAILURE,
    Fault.PROXY_FAILURE,
    Fault.DROPPED,
    Fault.GARBLED,
    Fault.TIMEOUT,
}
# These strike before the method is sent, and would strike again.
_LASTING = {
    Fault.NO_SUCH_HOST,
    Fault.OFFLINE,
    Fault.BAD_CERTIFICATE,
    Fault.UNKNOWN_ISSUER,
    Fault.PRIVATE_ADDRESS,
    Fault.INVALID_URL,
}


def next_try(job: Job, seen: Observation, *, own: bool, retries: int) -> tuple[Job, float] | None:
    """The job that follows a failed one and the seconds to wait for it, or None to give up."""
    if seen.fault in _LASTING:
        return None
    again = replace(job, head=False, reconnect=seen.fault is not None)
    if seen.throttled:
        # Being told to slow down is not the link's fault, so it gets more tries. The host's
        # pace does the waiting.
        tries = retries and retries + (2 if seen.status == 429 else 1)
        too_long = (seen.retry_after or 0) > limits.RETRY_AFTER_SECONDS
        again.attempt += 1
        return None if too_long or job.attempt >= tries else (again, 0)
    if job.head:
        return again, 0
    if job.attempt >= retries or not _may_pass(seen, own):
        return None
    again.attempt += 1
    again.reconnect = True
    # Before a link is called broken, rule out that our own load was the cause.
    again.alone = again.attempt == retries and own and seen.fault is not Fault.TIMEOUT
    backoff = min(FIRST_BACKOFF * 2**job.attempt, _LONGEST_BACKOFF)
    return again, backoff * random.SystemRandom().uniform(0.75, 1.5)


def is_no_answer_to_head(seen: Observation) -> bool:
    """Whether the host's other links had better go straight to GET."""
    return seen.status in (405, 501) or seen.fault in (Fault.TIMEOUT, Fault.DROPPED, Fault.GARBLED)


def cannot_connect(seen: Observation) -> bool:
    """Whether the fault is the host's, and not of the URL that was asked for."""
    return seen.fault in (
        *_LASTING,
        Fault.REFUSED,
        Fault.NO_ROUTE,
        Fault.DNS_FAILURE,
        Fault.TLS_FAILURE,
        Fault.PROXY_FAILURE,
    )


def _may_pass(seen: Observation, own: bool) -> bool:
    if seen.fault:
        return seen.fault in _PASSING
    if seen.status == 408 or 500 <= seen.status <= 599:
        return True
    return own and seen.status not in (401, 404, 410)


def is_lasting(seen: Observation) -> bool:
    """Whether a resumed audit can take this for settled, rather than ask again."""
    of_the_moment = (Fault.OFFLINE, Fault.CHALLENGE, Fault.SHUT_OUT, Fault.SITE_DOWN)
    return not (seen.throttled or seen.fault in _PASSING or seen.fault in of_the_moment)
