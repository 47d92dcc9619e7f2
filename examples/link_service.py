"""A web service that vets the links in comments that strangers write.

A `Checker` refuses private addresses, so a comment cannot make the server call its own network.

    python examples/link_service.py 8080
    curl -d '<a href="https://www.python.org/">this</a>' http://127.0.0.1:8080/vet
"""

import asyncio
import sys
from collections.abc import AsyncIterator

from aiohttp import web

import crawler

CHECKER = web.AppKey("checker", crawler.Checker)
MOST_LINKS = 50


async def keep_a_checker(app: web.Application) -> AsyncIterator[None]:
    async with crawler.Checker() as app[CHECKER]:
        yield


async def vet(request: web.Request) -> web.Response:
    comment = await request.read()
    links = await asyncio.to_thread(crawler.extract_links, comment, "https://forum.example.org/")
    outward = [link.url for link in links if link.kind is not crawler.Kind.INTERNAL]
    if len(outward) > MOST_LINKS:
        raise web.HTTPBadRequest(text=f"A comment may have at most {MOST_LINKS} links.")
    findings = await request.app[CHECKER].check(outward, deadline=5)
    return web.json_response(
        [{"url": each.url, "verdict": each.verdict, "why": each.message} for each in findings]
    )


app = web.Application(client_max_size=20_000)
app.cleanup_ctx.append(keep_a_checker)
app.router.add_post("/vet", vet)
web.run_app(app, host="127.0.0.1", port=int(sys.argv[1]))
