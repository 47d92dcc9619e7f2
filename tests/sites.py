"""Real aiohttp servers on loopback, described by a dict from path to answer."""

import asyncio
import inspect
import random
import time
from dataclasses import dataclass, field

from aiohttp import web


@dataclass
class Reply:
    body: str | bytes = ""
    status: int = 200
    type: str | None = "text/html; charset=utf-8"
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Raw:
    """Bytes for the wire, after which the connection closes."""

    data: bytes = b""


@dataclass
class Visit:
    method: str
    path: str
    headers: dict
    at: float


MISSING = Reply("Nothing here", 404)
PICTURE = Reply(b"GIF89a", type="image/gif")
SILENCE = Reply(delay=60)


def links(*hrefs):
    return "\n".join(f'<a href="{href}">go</a>' for href in hrefs)


def redirect(to, status=302, headers=()):
    return Reply(status=status, headers={"Location": to, **dict(headers)})


def status(code, **headers):
    return Reply(status=code, headers={name.replace("_", "-"): v for name, v in headers.items()})


def plain(text):
    return Reply(text, type="text/plain")


def css(text):
    return Reply(text, type="text/css")


def script(text):
    return Reply(text, type="text/javascript")


def urlset(*urls):
    return plain("<urlset>\n" + "\n".join(f"<url><loc>{u}</loc></url>" for u in urls) + "</urlset>")


def first_then(*answers):
    """Each answer in turn, and the last for ever."""
    answers = iter(answers)
    last = None

    def answer(request):
        nonlocal last
        last = next(answers, last)
        return last

    return answer


def after(event, answer):
    """The answer, held back until the event is set."""

    async def held_back(request):
        await event.wait()
        return answer

    return held_back


def prose(seed):
    """A paragraph that no other seed gives."""
    words = ["lamp", "wick", "shade", "brass", "glass", "cord", "bulb", "oil", "flame", "stand"]
    return f"<p>{' '.join(random.Random(str(seed)).choices(words, k=50))}</p>"


class Site:
    """A page is a string, a `Reply`, a `Raw`, or a function from the request to one of these."""

    def __init__(self, pages, otherwise):
        self.pages, self.otherwise = dict(pages), otherwise
        self.visits = []
        self.busiest = self.busy = 0
        self._visited = asyncio.Condition()

    async def start(self, tls):
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, ssl_context=tls).start()
        self.port = self._runner.addresses[0][1]
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        self.url = self.origin + "/"

    async def stop(self):
        await self._runner.cleanup()

    def __truediv__(self, path):
        return self.url + path

    def asked(self, path, method=None):
        return [v for v in self.visits if v.path == path and method in (None, v.method)]

    async def until_asked(self, path, method=None):
        async with self._visited:
            await self._visited.wait_for(lambda: self.asked(path, method))

    async def _handle(self, request):
        path = request.raw_path
        self.visits.append(Visit(request.method, path, dict(request.headers), time.monotonic()))
        async with self._visited:
            self._visited.notify_all()
        self.busy += 1
        self.busiest = max(self.busiest, self.busy)
        try:
            answer = self.pages.get(path, self.otherwise)
            while callable(answer):
                answer = answer(request)
                answer = await answer if inspect.isawaitable(answer) else answer
            answer = Reply(answer) if isinstance(answer, str) else answer
            await asyncio.sleep(getattr(answer, "delay", 0))
        finally:
            self.busy -= 1
        if isinstance(answer, Raw):
            request.transport.write(answer.data)
            request.transport.close()
            return web.Response()
        if not isinstance(answer, Reply):
            return answer
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        headers = {"Content-Type": answer.type, **answer.headers}
        return web.Response(body=body, status=answer.status, headers=headers)


def found(report):
    """A report in brief: each finding's URL, as a path on the audited site, and its verdict."""
    return {
        finding.url.removeprefix(report.site): f"{finding.verdict} {finding.reason or ''}".strip()
        for finding in report.findings
    }


def broken(report):
    return {finding.url.removeprefix(report.site) for finding in report.broken}


def pages_of(report, url):
    """The pages that a finding names, as paths."""
    (finding,) = (f for f in report.findings if f.url.removeprefix(report.site) == url)
    return [page.removeprefix(report.site) for page in finding.pages]
