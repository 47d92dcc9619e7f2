import asyncio
import contextlib
import signal
import sys
import time

import psutil
import pytest

from crawler import audit, limits
from crawler.parse.document import Body, ParseOptions
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.rules.media import Media
from tests.sites import broken, links

pytestmark = pytest.mark.with_processes


@pytest.fixture
async def scan():
    async with contextlib.aclosing(ParserPool(size=1)) as pool:
        yield lambda html: pool.scan(Body("http://s.test/", Media.HTML, html), ParseOptions())


async def test_a_blocked_event_loop_is_not_blamed_on_the_page(scan, monkeypatch):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 1)
    await scan(b"")
    # Too large for the socket, so the process cannot finish while the loop is blocked.
    scanning = scan(b" " * (4 * limits.MB) + b"<p id=end>")
    await asyncio.sleep(0)
    time.sleep(1.2)
    assert (await scanning).anchors.ids == {"end"}


@pytest.mark.parametrize(
    "hard",
    [b"<div>" * 300_000, b"<p>" + b"".join(b"<b id=%d>" % n for n in range(4000)) + b"<p>x" * 4000],
    ids=["time", "memory"],
)
async def test_in_a_batch_only_the_page_that_is_too_hard_is_blamed(scan, monkeypatch, hard):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 1.5)
    await scan(b"")
    before, blamed, after = scan(b"<p id=before>"), scan(hard), scan(b"<p id=after>")
    assert [(await page).anchors.ids for page in (before, after)] == [{"before"}, {"after"}]
    with pytest.raises(TooComplexError):
        await blamed


async def test_a_process_that_something_else_kills_blames_no_page(scan):
    await scan(b"")
    (parser,) = psutil.Process().children()
    parser.send_signal(signal.SIGSTOP)
    scanning = scan(b"<p id=read>")
    await asyncio.sleep(0)
    parser.kill()
    assert (await scanning).anchors.ids == {"read"}


async def test_its_exit_status_is_not_taken_for_a_failure_to_start(scan, monkeypatch, tmp_path):
    """On Windows, a killed process exits with 1."""
    launcher = tmp_path / "python"
    launcher.write_text(f'#!/bin/sh\n"{sys.executable}" "$@"\nexit 1\n')
    launcher.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(launcher))
    await scan(b"")
    (shell,) = psutil.Process().children()
    shell.children()[0].kill()
    assert (await scan(b"<p id=read>")).anchors.ids == {"read"}


async def test_ctrl_c_does_not_end_a_parser(scan):
    """On Windows, it may reach every process of the console."""
    await scan(b"")
    (parser,) = psutil.Process().children()
    parser.send_signal(signal.SIGINT)
    await scan(b"")
    assert psutil.Process().children() == [parser]


async def test_a_closed_pool_ends_its_process_without_the_loop_and_starts_no_other():
    page = Body("http://s.test/", Media.HTML, b"")
    async with contextlib.aclosing(ParserPool(size=1)) as pool:
        await pool.scan(page, ParseOptions())
        (parser,) = psutil.Process().children()
        parser.send_signal(signal.SIGSTOP)
        pool.scan(page, ParseOptions())
        await asyncio.sleep(0)  # it sends the call
        pool.close()
        assert parser.wait(timeout=5) == -signal.SIGKILL
        for _ in range(50):  # enough turns of the loop for it to replace a lost process
            await asyncio.sleep(0)
            assert not psutil.Process().children()


async def test_a_thread_takes_over_if_every_process_ends_at_once(scan, monkeypatch):
    monkeypatch.setattr(sys, "executable", "/bin/false")
    assert (await scan(b"<a href=a>")).links


def test_the_loop_needs_no_support_for_subprocesses(files):
    class LoopOfJupyterOnWindows(asyncio.SelectorEventLoop):
        _make_subprocess_transport = asyncio.BaseEventLoop._make_subprocess_transport

    with asyncio.Runner(loop_factory=LoopOfJupyterOnWindows) as runner:
        assert broken(runner.run(audit(files({"index.html": links("gone")})))) == {"/gone"}


async def test_a_call_that_cannot_be_sent_raises_and_does_not_wait_for_ever():
    async with contextlib.aclosing(ParserPool(1)) as pool, asyncio.timeout(10):
        with pytest.raises(TypeError, match="pickle"):
            await pool.call(len, (each for each in ()))
        assert await pool.call(len, "next") == 4
