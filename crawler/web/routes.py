"""The web page's requests, and who may make them."""

import asyncio
from dataclasses import asdict

from aiohttp import web
from aiohttp.typedefs import Handler

from crawler.api import page_links
from crawler.config import EXTENSIONS, Config
from crawler.errors import CrawlerError, UsageError
from crawler.model import Kind
from crawler.report import format_report
from crawler.report.links import format_links
from crawler.report.pages import render_page
from crawler.rules.targets import web_address
from crawler.web.runs import MOST_RUNNING, BusyError, Run, Runs

_RUNS = web.AppKey("runs", Runs)
_LISTINGS = web.AppKey("listings", asyncio.Semaphore)
# Nothing here names a file, so the page cannot be made to read or write one.
_OPTIONS = {"external", "fragments", "robots", "render", "exclude", "max_pages"}
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

routes = web.RouteTableDef()


def make_app() -> web.Application:
    app = web.Application(middlewares=[_only_for_our_page])
    app[_RUNS], app[_LISTINGS] = Runs(), asyncio.Semaphore(MOST_RUNNING)
    app.add_routes(routes)
    app.on_cleanup.append(lambda app: app[_RUNS].close())
    return app


@web.middleware
async def _only_for_our_page(request: web.Request, handler: Handler) -> web.StreamResponse:
    """Host stops DNS rebinding. Origin stops other sites' forms and scripts."""
    host = request.headers.get("Host", "")
    is_local = host.partition(":")[0] in ("127.0.0.1", "localhost")
    if not is_local or request.headers.get("Origin", f"http://{host}") != f"http://{host}":
        raise web.HTTPForbidden
    if request.method == "POST" and request.content_type != "application/json":
        raise web.HTTPForbidden
    try:
        response = await handler(request)
    except CrawlerError as error:
        status = 429 if isinstance(error, BusyError) else 400
        response = web.json_response({"error": str(error)}, status=status)
    response.headers.update(_HEADERS)
    return response


@routes.get("/")
async def _page(request: web.Request) -> web.Response:
    page = render_page(
        "app.html", script="app.js", package="crawler.web", kinds=Kind, formats=EXTENSIONS
    )
    return web.Response(text=page, content_type="text/html")


@routes.post("/links")
async def _links(request: web.Request) -> web.Response:
    url, config = await _form(request)
    async with request.app[_LISTINGS]:
        links = await page_links(url, config)
    header, *rows = format_links(links, "csv").splitlines(keepends=True)
    listed = [asdict(link) | {"csv": row} for link, row in zip(links, rows, strict=True)]
    return web.json_response({"header": header, "links": listed})


@routes.post("/audits")
async def _start(request: web.Request) -> web.Response:
    return web.json_response({"id": request.app[_RUNS].start(*await _form(request))})


@routes.get(r"/audits/{id}/since/{since:[0-9]{1,9}}")
async def _state(request: web.Request) -> web.Response:
    return web.json_response(_run(request).state(int(request.match_info["since"])))


@routes.post("/audits/{id}/stop")
async def _stop(request: web.Request) -> web.Response:
    _run(request).stop()
    return web.json_response({})


@routes.get("/audits/{id}/report.{extension}")
async def _report(request: web.Request) -> web.Response:
    report, form = _run(request).report, EXTENSIONS.get(f".{request.match_info['extension']}")
    if report is None or form is None:
        raise web.HTTPNotFound
    text = await asyncio.to_thread(format_report, report, form, verbose=True)
    kind = "text/html" if form == "html" else "application/octet-stream"
    return web.Response(body=text.encode(errors="replace"), content_type=kind)


def _run(request: web.Request) -> Run:
    run = request.app[_RUNS].by_id.get(request.match_info["id"])
    if run is None:
        raise UsageError("that audit is no longer kept; start it again")
    return run


async def _form(request: web.Request) -> tuple[str, Config]:
    try:
        form = await request.json()
        address = form.pop("url")
    except (ValueError, TypeError, KeyError, AttributeError):
        raise UsageError("expected a JSON object with a url") from None
    if unknown := form.keys() - _OPTIONS:
        raise UsageError(f"unknown option {min(unknown)!r}")
    return web_address(str(address)), Config(**form)
