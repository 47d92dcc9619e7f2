"""Serving an aiohttp application on loopback."""

import contextlib
import os
from collections.abc import AsyncIterator

from aiohttp import web

from crawler.errors import UsageError


@contextlib.asynccontextmanager
async def on_loopback(app: web.Application, port: int = 0) -> AsyncIterator[str]:
    """Serve `app` for the length of the block, which is given its URL."""
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.5, handler_cancellation=True)
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise UsageError(f"cannot listen on port {port}: {cause}") from None
        yield f"http://127.0.0.1:{runner.addresses[0][1]}/"
    finally:
        await runner.cleanup()
