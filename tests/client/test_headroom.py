"""How many requests a distant site gets at once."""

import asyncio
import heapq
import itertools

import pytest

from crawler import Config, audit
from crawler.client.headroom import Headroom
from crawler.client.hosts import Hosts
from crawler.client.jobs import Response
from crawler.rules.observations import Reply
from tests import sites

STATIC = {"ETag": '"7"'}


def limits(headers=STATIC, workers=1000, work=0.001, round_trip=0.08, status=200, stall_at=None):
    """The limit at each answer of a server with such workers, on a clock of our own."""
    room, now, under_way, seen = Headroom(32, 128), 0.0, [], []
    free_at, connections = [0.0] * workers, 0
    for _ in range(3000):
        while len(under_way) < 32 + room.extra:
            room.begin(now)
            connecting = 2 * round_trip * (len(under_way) >= connections)
            connections += bool(connecting)
            done = max(heapq.heappop(free_at), now + connecting + round_trip / 2) + work
            heapq.heappush(free_at, done)
            heapq.heappush(under_way, (done + round_trip / 2, now, connecting))
        arrived, started, connecting = heapq.heappop(under_way)
        now = max(now, arrived) + (stall_at == len(seen))
        reply = Reply(status if len(seen) > 1000 else 200)
        response = Response(reply, headers=headers, connecting=connecting)
        room.end(started, now, response, handshake=2 * round_trip)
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
        {"workers": 4, "work": 0.016},
        {"round_trip": 0.001},
    ],
)
def test_any_other_site_gets_the_usual(site):
    assert max(limits(**site)) == 32


def test_it_falls_back_at_the_first_refusal():
    assert limits(status=429)[1000:1002] == [128, 32]


def test_it_falls_back_once_requests_wait():
    seen = limits(workers=4, work=0.011)
    assert max(seen) == 64
    assert seen[1000:].count(32) > 2 * seen[1000:].count(64)


def test_one_pause_is_no_strain():
    assert set(limits(stall_at=1000)[1000:]) == {128}


def test_connections_that_get_no_worker_are_a_sign_of_strain():
    room, page = Headroom(32, 128), Response(Reply(200), headers=STATIC)
    for _ in range(8):
        room.begin(0)
    for step in range(1, 100):
        for _ in range(32):
            room.begin(step / 10)
        for _ in range(32):
            room.end(step / 10, (step + 1) / 10, page, handshake=0)
        assert room.extra == 0 or step < 3


def site_with(workers, pages):
    free, numbers = asyncio.Semaphore(workers), itertools.count()

    async def page(request):
        async with free:
            await asyncio.sleep(0.012)
        return sites.Reply(f"Page {next(numbers)}", headers=STATIC)

    paths = [f"/{number}" for number in range(pages)]
    return {"/": sites.links(*paths), **dict.fromkeys(paths, page)}


async def test_a_server_with_few_workers_gets_no_more_than_the_usual(serve):
    site = await serve(site_with(workers=4, pages=200), otherwise=sites.Reply("", 404, delay=0.012))
    site.pages["/"] = sites.Reply(site.pages["/"], headers=STATIC, delay=0.012)
    assert (await audit(site.url)).summary.pages == 201
    assert site.busiest <= 32


@pytest.mark.parametrize(
    "settings", [{"host_concurrency": 32}, {"host": {"lamps.test": {"concurrency": 32}}}]
)
def test_a_typed_limit_is_never_passed(settings):
    assert Hosts(Config()).of("https://lamps.test/", own=True).headroom
    assert not Hosts(Config(**settings)).of("https://lamps.test/", own=True).headroom
