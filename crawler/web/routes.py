"""The web page's requests, and who may make them."""

import asyncio
from dataclasses import asdict

from aiohttp import web
from aiohttp.typedefs import Handler

from crawler.api.links import page_links
from crawler.config import EXTENSIONS, Config
from crawler.errors import CrawlerError, UsageError
from crawler.model import Kind
from crawler.report.links import format_links
from crawler.report.pages import render_page
from crawler.report.wording import prose
from crawler.web.downloads import FILES, MAPS, download
from crawler.web.form import Form, read_form
from crawler.web.runs import MOST_RUNNING, BusyError, Run, Runs
from crawler.web.words import CHANGED, LABELS, complaint

_RUNS = web.AppKey("runs", Runs)
_LINK_LISTS = web.AppKey("link_lists", asyncio.Semaphore)
_HEADERS = {
    "Content-Security-Policy": "frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}

routes = web.RouteTableDef()


def make_app() -> web.Application:
    app = web.Application(middlewares=[_only_for_our_page])
    app[_RUNS], app[_LINK_LISTS] = Runs(), asyncio.Semaphore(MOST_RUNNING)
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
    except BusyError as error:
        response = web.json_response({"error": str(error)}, status=429)
    except CrawlerError as error:
        response = web.json_response(complaint(str(error)), status=400)
    response.headers.update(_HEADERS)
    return response


@routes.get("/")
async def _page(request: web.Request) -> web.Response:
    page = render_page(
        "app.html",
        scripts=("server.js", "form.js", "views.js", "links.js", "list.js", "audit.js", "app.js"),
        package="crawler.web",
        kinds=Kind,
        formats=EXTENSIONS,
        maps=MAPS,
        labels=LABELS,
        changed=CHANGED,
        defaults=Config(),
    )
    return web.Response(text=page, content_type="text/html")


@routes.post("/links")
async def _links(request: web.Request) -> web.Response:
    url, config, fields = await _form(request)
    async with request.app[_LINK_LISTS]:
        links = await page_links(url, config)
    header, *rows = format_links(links, "csv").splitlines(keepends=True)
    listed = [
        asdict(link) | {"text": prose(link.text), "csv": row}
        for link, row in zip(links, rows, strict=True)
    ]
    return web.json_response({"url": fields["url"], "header": header, "links": listed})


@routes.get("/audits")
async def _audits(request: web.Request) -> web.Response:
    runs = request.app[_RUNS].by_id
    return web.json_response([run.summary() | {"id": key} for key, run in reversed(runs.items())])


@routes.post("/audits")
async def _start(request: web.Request) -> web.Response:
    return web.json_response({"id": request.app[_RUNS].start(await _form(request))})


@routes.get(r"/audits/{id}/since/{since:[0-9]{1,9}}")
async def _state(request: web.Request) -> web.Response:
    return web.json_response(_run(request).state(int(request.match_info["since"])))


@routes.post("/audits/{id}/stop")
async def _stop(request: web.Request) -> web.Response:
    _run(request).stop()
    return web.json_response({})


@routes.post("/audits/{id}/recheck")
async def _recheck(request: web.Request) -> web.Response:
    run = _run(request)
    if run.report is None:
        raise web.HTTPNotFound
    return web.json_response({"id": request.app[_RUNS].start(run.form.for_a_recheck(), run.report)})


@routes.get("/audits/{id}/report{ending}")
async def _report(request: web.Request) -> web.Response:
    run, format = _run(request), FILES.get(request.match_info["ending"])
    if run.report is None or format is None:
        raise web.HTTPNotFound
    text = await asyncio.to_thread(download, run.report, run.form, format)
    kind = "text/html" if format == "html" else "application/octet-stream"
    return web.Response(body=text.encode(errors="replace"), content_type=kind)


def _run(request: web.Request) -> Run:
    run = request.app[_RUNS].by_id.get(request.match_info["id"])
    if run is None:
        raise UsageError("that audit is no longer kept; start it again")
    return run


async def _form(request: web.Request) -> Form:
    try:
        fields = await request.json()
    except ValueError:
        fields = None
    return read_form(fields)
