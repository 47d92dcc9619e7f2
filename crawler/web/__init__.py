"""The local web page of `crawler serve`."""

from contextlib import AbstractAsyncContextManager

from crawler.system.serving import on_loopback
from crawler.web.routes import make_app


def web_page(port: int = 0) -> AbstractAsyncContextManager[str]:
    """Serve the page on loopback; the `async with` block is given its URL."""
    return on_loopback(make_app(), port)
