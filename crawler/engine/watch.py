"""Telling a fault of one page from a fault of the whole site, by asking for its start page."""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import partial

from crawler.engine.frontier import Frontier, Host
from crawler.jobs import Answer, Fault, Job, Need, Observation

# Called with None if a failure stands as it was seen, or else with what replaces it.
Release = Callable[[Observation | None], None]

_UNREACHABLE = {Fault.REFUSED, Fault.NO_ROUTE, Fault.NO_SUCH_HOST, Fault.DNS_FAILURE, Fault.OFFLINE}


def may_be_site_wide(seen: Observation) -> bool:
    if seen.fault:
        return seen.fault in _UNREACHABLE
    return seen.status == 403 or (500 <= seen.status <= 599 and not seen.throttled)


def give_up(host: Host, last: Observation) -> None:
    """Answer the host's remaining jobs, as unverified, without a request."""
    if last.throttled or last.fault in (Fault.TIMEOUT, Fault.CHALLENGE):
        host.refusal = last._replace(detail="we gave up on this host")
    elif last.fault or 500 <= last.status <= 599:
        host.refusal = Observation(fault=Fault.SITE_DOWN)
    else:
        host.refusal = Observation(last.status, fault=Fault.SHUT_OUT)


class Watch:
    def __init__(self, frontier: Frontier) -> None:
        self.lost_site = False
        self._frontier = frontier
        self._doubts: defaultdict[Host, list[Release]] = defaultdict(list)
        self._asking: set[Host] = set()

    def doubt(self, host: Host, home: str, release: Release) -> None:
        """Hold a failure back until a later request for the start page explains it."""
        self._doubts[host].append(release)
        self.ask(host, home)

    def ask(self, host: Host, home: str) -> None:
        if host in self._asking:
            return
        self._asking.add(host)
        hopeless = host.pace.hopeless  # then it has had its retries
        reply = partial(self._heard, host, self._doubts.pop(host, []), hopeless)
        attempt = sys.maxsize if hopeless else 0
        job = Job(home, Need.STATUS, reply, attempt=attempt, probe=True)
        self._frontier.add(host, job, first=True)

    def _heard(
        self, host: Host, doubts: list[Release], hopeless: bool, job: Job, answer: Answer
    ) -> None:
        self._asking.discard(host)
        if not answer.observation.works:
            self.lost_site = True
            give_up(host, answer.observation)
            doubts += self._doubts.pop(host, [])
        elif hopeless:
            host.pace.pardon()
        for release in doubts:
            release(host.refusal)
        if host in self._doubts:
            self.ask(host, job.url)
