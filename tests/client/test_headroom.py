"""How many requests a distant site gets at once, on a clock of our own."""

import heapq

import pytest

from crawler import Config
from crawler.client.headroom import Headroom
from crawler.client.hosts import Hosts
from crawler.client.jobs import Response
from crawler.rules.observations import Reply

STATIC = {"ETag": '"7"'}


def limits(headers=STATIC, workers=1000, work=0.001, round_trip=0.08, status=200):
    """The limit at each answer of a server whose workers each take that long for a request."""
    room, now, under_way, seen = Headroom(32, 128), 0.0, [], []
    free_at = [0.0] * workers
    for _ in range(3000):
        while len(under_way) < 32 + room.extra:
            room.begin(now)
            done = max(heapq.heappop(free_at), now + round_trip / 2) + work
            heapq.heappush(free_at, done)
            heapq.heappush(under_way, (done + round_trip / 2, now))
        now, started = heapq.heappop(under_way)
        room.end(
            started, now, Response(Reply(status if len(seen) > 1000 else 200), headers=headers)
        )
        seen.append(32 + room.extra)
    return seen


def test_a_static_site_that_stays_quick_gets_more():
    assert limits()[-1] == 128


@pytest.mark.parametrize(
    "site",
    [
        {"headers": {"Content-Type": "text/html"}},
        {"headers": STATIC | {"Cache-Control": "private"}},
        {"headers": STATIC | {"Set-Cookie": "id=1"}},
        {"workers": 4, "work": 0.03},
        {"round_trip": 0.001},
    ],
)
def test_any_other_site_gets_the_usual(site):
    assert max(limits(**site)) == 32


def test_it_falls_back_at_the_first_refusal():
    assert limits(status=429)[1000:1002] == [128, 32]


def test_it_falls_back_once_requests_wait():
    seen = limits(workers=4, work=0.013)
    assert max(seen) == 64
    assert seen[1000:].count(32) > 2 * seen[1000:].count(64)


@pytest.mark.parametrize(
    "settings", [{"host_concurrency": 32}, {"host": {"lamps.test": {"concurrency": 32}}}]
)
def test_a_typed_limit_is_never_passed(settings):
    assert Hosts(Config()).of("https://lamps.test/", own=True).headroom
    assert not Hosts(Config(**settings)).of("https://lamps.test/", own=True).headroom
