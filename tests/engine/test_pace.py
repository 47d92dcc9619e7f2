import pytest

from crawler.engine import pace as pacing
from crawler.engine.pace import Pace
from crawler.jobs import Fault, Observation

FINE, SLOW_DOWN, TIMED_OUT = Observation(200), Observation(429), Observation(fault=Fault.TIMEOUT)


class Host:
    """A pace on a clock that the test moves."""

    def __init__(self, **how):
        self.now = 0
        self.pace = Pace(8, 32, clock=lambda: self.now, **how)

    def answers(self, seen, times=1, latency=0.01):
        for _ in range(times):
            self.now += max(self.pace.wait(), 0.001)
            started = self.pace.start()
            self.now += latency
            self.pace.record(started, seen)


@pytest.fixture
def host(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_PAUSE", 1)
    return Host()


def test_grows_while_the_host_is_fast_and_shrinks_when_it_slows(host):
    host.answers(FINE, 50)
    assert host.pace.limit == 32
    host.answers(FINE, 50, latency=1)
    assert host.pace.limit == 8


def test_throttling_pauses_longer_each_time_and_recovery_is_gradual(host):
    pauses = []
    for _ in range(3):
        host.answers(SLOW_DOWN)
        pauses.append(host.pace.wait())
    assert pauses == pytest.approx([1, 2, 4]) and host.pace.limit == 1
    host.answers(FINE, 3)
    assert host.pace.wait() > 0.2 and host.pace.limit < 4
    host.answers(FINE, 200)
    assert host.pace.wait() <= 0 and host.pace.limit > 8


def test_one_burst_of_refusals_counts_once(host):
    for started in [host.pace.start() for _ in range(8)]:
        host.now += 0.001
        host.pace.record(started, SLOW_DOWN)
    assert host.pace.limit == 4 and not host.pace.hopeless


def test_retry_after_is_obeyed_up_to_a_minute(host):
    host.answers(Observation(503, retry_after=60))
    assert host.pace.wait() == pytest.approx(60) and not host.pace.hopeless
    host.answers(Observation(503, retry_after=61))
    assert host.pace.hopeless


def test_only_timeouts_in_a_row_make_a_host_hopeless(host):
    host.answers(TIMED_OUT, 11)
    host.answers(FINE)
    host.answers(TIMED_OUT, 11)
    assert not host.pace.hopeless and host.pace.limit == 4
    host.answers(TIMED_OUT)
    assert host.pace.hopeless


def test_the_least_interval_always_holds():
    host = Host(interval=2)
    host.answers(FINE, 11)
    assert host.now == pytest.approx(20, abs=0.1)
