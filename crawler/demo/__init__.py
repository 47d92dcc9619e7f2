"""A small sample site with a few planted faults."""

from contextlib import AbstractAsyncContextManager
from pathlib import Path

from aiohttp import web

from crawler.system.serving import on_loopback

_SITE = Path(__file__).parent / "site"


def demo_site() -> AbstractAsyncContextManager[str]:
    """Serve the site on loopback; the `async with` block is given its URL."""
    files = {f"/{file.relative_to(_SITE).as_posix()}": file for file in _SITE.rglob("*.*")}

    async def answer(request: web.Request) -> web.StreamResponse:
        if request.path == "/news.html":
            raise web.HTTPMovedPermanently("/blog/")
        if request.path == "/members.html":
            raise web.HTTPUnauthorized
        file = files.get(request.path) or files.get(f"{request.path}index.html")
        if file is None:
            raise web.HTTPNotFound
        return web.FileResponse(file)

    app = web.Application()
    app.router.add_get("/{path:.*}", answer)
    return on_loopback(app)
