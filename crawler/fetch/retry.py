"""What a failure means for further requests: whether to try again, how, and when to give up."""

import random

from crawler import limits
from crawler.config import Config
from crawler.core.jobs import Attempt, Isolation, Job, Purpose, Retry
from crawler.rules.actions import is_a_refused_command
from crawler.rules.results import Failure, Fault, Reply, Result, fault_of, is_throttled

FIRST_BACKOFF = 0.4
_MOST_DOUBLINGS = 2
_MOST_TIMEOUTS = 2  # for one link to another site
_EXTRA_TRIES = 4  # on a host whose retries have been seen to succeed

_PASSING = {
    Fault.DNS_FAILURE,
    Fault.REFUSED,
    Fault.SHUT_PORT,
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
    Fault.INVALID_URL,
}
_OF_THE_MOMENT = {
    *_PASSING,
    *(Fault.OFFLINE, Fault.CHALLENGE, Fault.THROTTLED, Fault.DATA_FAILURE),
    *(Fault.SHUT_OUT, Fault.BANNED, Fault.SITE_DOWN, Fault.SIGNED_OUT, Fault.PROBE_FAILED),
    *(Fault.NO_ROBOTS, Fault.BAD_HEADER),
}
_UNREACHABLE = {Fault.REFUSED, Fault.NO_ROUTE, Fault.NO_SUCH_HOST, Fault.DNS_FAILURE, Fault.OFFLINE}
_NAMED_IN_AN_OUTAGE = {Fault.TIMEOUT, Fault.CHALLENGE, Fault.THROTTLED, Fault.SHUT_PORT}
_GAVE_UP = "we gave up on this host"


def next_try(
    job: Job, result: Result, *, own: bool, retries: int, retries_help: bool
) -> Retry | None:
    """What follows a job that failed, or None to give up."""
    method, number, _, timeouts = job.attempt
    fault = fault_of(result)
    timeouts += fault is Fault.TIMEOUT
    if fault in _LASTING or job.purpose is Purpose.SIGN_IN:
        return None
    if own and method == "GET" and is_a_refused_command(job.url, result.status):
        return None
    if timeouts >= _MOST_TIMEOUTS and not own:
        return None
    if retries and retries_help and (fault is not Fault.TIMEOUT or own):
        retries += _EXTRA_TRIES
    if isinstance(result, Reply) and is_throttled(result):
        # Being told to slow down is not the link's fault, so it gets more tries.
        tries = retries and retries + (2 if result.status == 429 else 1)
        if number >= tries or (result.retry_after or 0) > limits.RETRY_AFTER_SECONDS:
            return None
        again = Attempt("GET" if method == "HEAD" else method, number + 1, timeouts=timeouts)
        return Retry(job._replace(attempt=again), 2 * _backoff(number), first=False)
    if method == "HEAD":
        isolation = Isolation.NEW_CONNECTION if fault else Isolation.NONE
        return Retry(job._replace(attempt=Attempt("GET", number, isolation, timeouts)))
    is_link = job.purpose not in (Purpose.PROBE, Purpose.SUPPORT)
    only_reads = method == "GET" or job.purpose is Purpose.QUERY
    if number >= retries or not only_reads or not _is_worth_a_retry(result, own and is_link):
        return None
    # Before a link is called broken, rule out that our own load was the cause.
    alone = number + 1 == retries and own and fault is not Fault.TIMEOUT
    isolation = Isolation.ALONE if alone else Isolation.NEW_CONNECTION
    again = Attempt(method, number + 1, isolation, timeouts)
    return Retry(job._replace(attempt=again), _backoff(number), first=fault is not Fault.TIMEOUT)


def may_pass(result: Result) -> bool:
    """Whether asking later could well give another answer."""
    if fault := fault_of(result):
        return fault in _OF_THE_MOMENT
    return result.status in (408, 429) or 500 <= result.status <= 599


def is_cacheable(result: Result) -> bool:
    """Whether a resumed audit can take this for settled, rather than ask again."""
    return not (is_throttled(result) or fault_of(result) in _OF_THE_MOMENT)


def is_no_answer_to_head(result: Result) -> bool:
    """Whether the host's other links had better go straight to GET."""
    dropped = fault_of(result) in (Fault.TIMEOUT, Fault.DROPPED, Fault.GARBLED, Fault.BAD_HEADER)
    return dropped or result.status in (405, 501)


def cannot_connect(result: Result) -> bool:
    """Whether the fault is the host's, and not of the URL that was asked for."""
    return fault_of(result) in (_LASTING | _PASSING) - {Fault.DROPPED, Fault.GARBLED, Fault.TIMEOUT}


def is_accepted(job: Job, result: Result, config: Config) -> bool:
    """Whether it is an error that `--accept` lets pass."""
    return not result.works and result.status in config.accepted_at(job.url)


def may_be_site_wide(result: Result) -> bool:
    if isinstance(result, Failure):
        return result.fault in _UNREACHABLE
    return 400 <= result.status <= 599 and result.status not in (401, 404, 410, 429, 503)


def as_outage(last: Result) -> Failure:
    """The answer to a host's remaining jobs, given the last that it gave itself."""
    fault = fault_of(last)
    if is_throttled(last):
        return Failure(Fault.THROTTLED, last.status, _GAVE_UP)
    if fault is not None and fault in _NAMED_IN_AN_OUTAGE:
        return Failure(fault, last.status, _GAVE_UP)
    if fault is Fault.SHUT_OUT or (fault is None and not 500 <= last.status <= 599):
        return Failure(Fault.SHUT_OUT, last.status)
    return Failure(Fault.SIGNED_OUT if fault is Fault.SIGNED_OUT else Fault.SITE_DOWN)


def _is_worth_a_retry(result: Result, is_own_link: bool) -> bool:
    if fault := fault_of(result):
        return fault in _PASSING
    return may_pass(result) or (is_own_link and result.status not in (401, 404, 410))


def _backoff(number: int) -> float:
    jitter = random.SystemRandom().uniform(0.75, 1.5)  # the user's seeded generator is left alone
    return float(FIRST_BACKOFF * 2 ** min(number, _MOST_DOUBLINGS) * jitter)
