"""Other hosts that throttle, hang or shut us out."""

from crawler import Config, check, limits
from crawler.core import frontier
from crawler.fetch.throttle.wait_budget import WaitBudget
from tests.sites import SILENCE, Reply, status


async def reasons(urls, **options):
    return [each.reason for each in await check(urls, Config(allow_private=True, **options))]


async def test_a_host_that_shuts_its_port_after_some_answers(serve):
    async def answer(request):
        if len(other.visits) == 3:
            await next(iter(other._runner.sites)).stop()
        return Reply("Fine", headers={"Connection": "close"})

    other = await serve({}, answer)
    found = await reasons([other / str(n) for n in range(12)], host_concurrency=1)
    assert found == [None] * 3 + ["rate-limited"] * 9


async def test_throttled_paths_go_last_and_are_given_up_when_the_time_is_spent(serve, monkeypatch):
    monkeypatch.setattr(limits, "WAITING_SECONDS", 1.9)
    monkeypatch.setattr(frontier, "_LONG_PAUSE", 0.5)
    other = await serve({}, lambda r: status(429, Retry_After="1") if "blob" in r.path else "Fine")
    urls = [other / f"{kind}/{n}" for n in range(10) for kind in ("blob", "issues")]
    assert await reasons(urls, timeout=0.6) == ["rate-limited", None] * 10
    assert len(other.visits) < 20


async def test_a_slow_link_costs_two_deadlines(serve):
    other = await serve({}, SILENCE)
    assert await reasons([other / "a", other / "a.zip"], timeout=0.2, retries=5) == ["timeout"] * 2
    assert len(other.asked("/a")) == len(other.asked("/a.zip")) == 2


def test_waits_that_overlap_count_once_and_an_answer_waives_one():
    patience = WaitBudget(30)
    patience.spend(0, 20)
    patience.spend(5, 21)
    patience.waive(59)
    patience.spend(40, 60)
    assert patience.covers(8) and not patience.covers(9)
