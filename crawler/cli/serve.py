"""`crawler serve`."""

import asyncio
import webbrowser

from crawler.cli.console import emit
from crawler.web import web_page


def serve_until_interrupted(port: int, *, open_browser: bool) -> None:
    async def run() -> None:
        async with web_page(port) as url:
            emit(f"crawler is at {url} (Ctrl-C ends it)\n")
            if open_browser:
                await asyncio.to_thread(webbrowser.open, url)
            await asyncio.Event().wait()

    asyncio.run(run())
