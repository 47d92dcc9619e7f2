import asyncio
import time

from crawler import limits
from crawler.document import Markup, ParseOptions
from crawler.parse.pool import ParserPool


async def test_a_blocked_event_loop_is_not_blamed_on_the_page(monkeypatch):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 1)
    pool = ParserPool(ParseOptions())

    def scan(html):
        markup = Markup("http://s.test/", html, "text/html")
        return asyncio.create_task(pool.scan(markup, links=True, words=False, apology=None))

    try:
        await scan(b"")
        # Too large for the pipe, so the process cannot finish while the loop is blocked.
        scanning = scan(b" " * (4 * limits.MB) + b"<p id=end>")
        await asyncio.sleep(0)
        time.sleep(1.2)
        assert (await scanning).anchors == "end"
    finally:
        await pool.stop_all()
