import random

import pytest

from crawler.fetch.throttle import backoff as pacing
from crawler.fetch.throttle.backoff import Backoff, Health
from crawler.rules.results import Failure, Fault, Reply

FINE, SLOW_DOWN, BUSY, TIMED_OUT = Reply(200), Reply(429), Reply(503), Failure(Fault.TIMEOUT)


class Host:
    """A pace on a clock that the test moves."""

    def __init__(self, **how):
        self.now = 0
        self.backoff = Backoff(8, 32, clock=lambda: self.now, **how)

    def answers(self, result, times=1, latency=0.01):
        for _ in range(times):
            self.now += max(self.backoff.wait(), 0.001)
            started = self.backoff.start()
            self.now += latency
            self.backoff.record(started, result)


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_PAUSE", 1)
    return Host()


def test_grows_while_the_host_is_fast_and_shrinks_when_it_slows(host):
    host.answers(FINE, 50)
    assert host.backoff.limit == 32
    host.answers(FINE, 50, latency=1)
    assert host.backoff.limit == 8


def test_throttling_pauses_longer_each_time_and_recovery_is_gradual(host):
    pauses = []
    for _ in range(3):
        host.answers(SLOW_DOWN)
        pauses.append(host.backoff.wait())
    assert pauses == pytest.approx([1, 2, 4]) and host.backoff.limit == 1
    host.answers(FINE, 3)
    assert host.backoff.wait() > 0.2 and host.backoff.limit < 4
    host.answers(FINE, 200)
    assert host.backoff.wait() <= 0 and host.backoff.limit > 8


def test_one_burst_of_refusals_counts_once(host):
    for started in [host.backoff.start() for _ in range(8)]:
        host.now += 0.001
        host.backoff.record(started, SLOW_DOWN)
    assert host.backoff.limit == 4 and host.backoff.health is Health.WELL


def test_retry_after_is_obeyed_up_to_a_minute(host):
    host.answers(Reply(503, retry_after=60))
    assert host.backoff.wait() == pytest.approx(60) and host.backoff.health is Health.WELL
    host.answers(Reply(503, retry_after=61))
    assert host.backoff.health is Health.HOPELESS


def test_a_host_that_never_answers_is_hopeless_after_twelve_timeouts(host):
    host.answers(TIMED_OUT, 11)
    assert host.backoff.health is Health.WELL and host.backoff.limit == 4
    host.answers(TIMED_OUT)
    assert host.backoff.health is Health.HOPELESS


def test_a_host_that_has_answered_is_asked_one_at_a_time_before_it_is_given_up(host):
    host.answers(FINE)
    for started in [host.backoff.start() for _ in range(32)]:
        host.now += 0.1
        host.backoff.record(started, TIMED_OUT)
    assert (host.backoff.limit, host.backoff.health) == (
        1,
        Health.WELL,
    ) and host.backoff.wait() < 0.6
    host.answers(TIMED_OUT, 4)
    assert host.backoff.health is Health.HOPELESS


@pytest.mark.parametrize("share", [1 / 12, 0.2, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_503s_that_come_at_any_pace_do_not_keep_slowing_it(host, share, seed):
    rng = random.Random(seed)
    for _ in range(2000):
        host.answers(BUSY if rng.random() < share else FINE)
    assert host.now < 2 * 2000 * 0.011 + 15


@pytest.mark.parametrize("refusal", [BUSY, SLOW_DOWN])
@pytest.mark.parametrize("rate", [2, 20])
def test_it_settles_just_under_a_rate_limit(host, refusal, rate):
    tokens, last, served, refused = 5, 0, 0, 0
    while served < 600:
        now = host.now + max(host.backoff.wait(), 0.001)
        tokens, last = min(5, tokens + (now - last) * rate), now
        allowed = tokens >= 1
        host.answers(FINE if allowed else refusal, latency=0.001)
        tokens, served, refused = tokens - allowed, served + allowed, refused + (not allowed)
    assert host.now < 1.15 * 600 / rate and refused < 50


def test_the_least_interval_always_holds():
    host = Host(interval=2)
    host.answers(FINE, 11)
    assert host.now == pytest.approx(20, abs=0.1)


def test_the_handshakes_of_new_connections_are_no_slowness(host):
    host.answers(FINE, latency=0.1)
    for _ in range(30):
        started = host.backoff.start()
        host.now += 0.3
        host.backoff.record(started, FINE, handshake=0.2)
    assert host.backoff.limit == 32


def test_a_host_that_has_answered_may_count_requests_by_the_minute(host):
    host.backoff.is_patient = True
    host.answers(FINE, 20)
    while host.backoff.health is not Health.HOPELESS:
        host.answers(Reply(503))
    assert 60 < host.now < 90


def crashes_in(host, count, crashes):
    """How many of these answers were errors. Each is followed by a retry that works."""
    errors = 0
    for _ in range(count):
        if crashes():
            errors += 1
            host.answers(Reply(500))
            host.backoff.record(host.backoff.start(), FINE, is_retry=True)
        else:
            host.answers(FINE)
    return errors


def test_a_program_that_crashes_under_two_requests_at_once_seldom_gets_them(host):
    assert crashes_in(host, 1000, lambda: host.backoff.limit > 1) < 60
    assert host.backoff.crashes_under_load


def test_errors_that_come_for_a_single_request_too_do_not_hold_it_back(host):
    rng = random.Random(1)
    crashes_in(host, 300, lambda: rng.random() < 0.6)
    host.answers(FINE, 40)
    assert host.backoff.limit >= 8 and not host.backoff.crashes_under_load
