"""A test that fails if an ASGI application links to a page that it does not have.

Put your own application in place of this one. With pytest-django, audit `live_server.url`.

    pytest examples/test_app_links.py
"""

import asyncio
import socket
import threading
from collections.abc import Iterator
from typing import Any

import pytest
import uvicorn

import crawler

PAGES = {
    "/": '<h1>Lamps</h1><a href="/care#wicks">Trimming a wick</a>',
    "/care": '<h2 id="wicks">Wicks</h2><a href="/">All lamps</a>',
}


async def app(scope: Any, receive: Any, send: Any) -> None:
    page = PAGES.get(scope["path"])
    headers = [(b"content-type", b"text/html")]
    await send({"type": "http.response.start", "status": 200 if page else 404, "headers": headers})
    await send({"type": "http.response.body", "body": (page or "Not found").encode()})


@pytest.fixture
def server_url() -> Iterator[str]:
    server = uvicorn.Server(uvicorn.Config(app, lifespan="off", log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}/"
        server.should_exit = True
        thread.join()


def test_no_link_is_broken(server_url: str) -> None:
    report = asyncio.run(crawler.audit(server_url, crawler.Config(external=False)))
    assert report.exit_status == 0, crawler.format_report(report)
