"""A browser tab's requests. Our own client makes them, so they obey the audit's rules."""

import asyncio
import contextlib
import html
from collections import defaultdict
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from aiohttp import ClientResponse

from crawler import limits, urls
from crawler.fetch.folder import FolderFetcher
from crawler.fetch.http import HttpFetcher
from crawler.fetch.responses import observe, read_body
from crawler.jobs import Observation
from crawler.rules.scope import Scope

if TYPE_CHECKING:
    from playwright.async_api import Request, Route

_STATIC = {"script", "stylesheet"}
_LOADED = {*_STATIC, "xhr", "fetch"}
_KEPT_BYTES = 64 * limits.MB
_NOT_SENT = {"host", "cookie", "connection", "content-length", "accept-encoding", "user-agent"}
_NOT_RETURNED = {"content-encoding", "content-length", "transfer-encoding", "set-cookie"}


class _Reply(NamedTuple):
    status: int
    location: str
    headers: dict[str, str]
    body: bytes | None


class Traffic:
    """Shared by all tabs."""

    def __init__(
        self,
        scope: Scope,
        http: HttpFetcher,
        folder: FolderFetcher | None,
        take_turn: Callable[[str], Awaitable[None]],
        per_host: int,
    ) -> None:
        self._scope = scope
        self._http = http
        self._folder = folder
        self._take_turn = take_turn
        self._slots: defaultdict[str, asyncio.Semaphore] = defaultdict(
            partial(asyncio.Semaphore, per_host)
        )
        self._kept: dict[str, dict[str, Any]] = {}  # scripts that every page would ask for again
        self._kept_bytes = 0

    def for_tab(self, page: bytes, content_type: str) -> "Tab":
        return Tab(self, {"body": page, "content_type": content_type or "text/html"})

    async def answer(self, request: "Request") -> dict[str, Any] | None:
        """The arguments for `Route.fulfill`, or None if the request is refused or fails."""
        if request.url in self._kept:
            return self._kept[request.url]
        answer = await self._fetch(request)
        if answer and answer.get("status") == 200 and request.resource_type in _STATIC:
            self._kept_bytes += len(answer["body"])
            if self._kept_bytes < _KEPT_BYTES:
                self._kept[request.url] = answer
        return answer

    async def _fetch(self, request: "Request") -> dict[str, Any] | None:
        # Redirects are followed here: Playwright would let the browser follow them unseen.
        url, method, data = request.url, request.method, request.post_data_buffer
        headers = {k.title(): v for k, v in request.headers.items() if k not in _NOT_SENT}
        for _ in range(limits.REDIRECTS):
            url = urls.without_fragment(url)
            if not urls.is_web(url) or self._scope.any_refusal(url):
                return None
            if self._folder and self._scope.is_mounted(url):
                file = self._folder.file_of(url)
                return {"path": file} if file else {"status": 404}
            url = self._scope.previewed(url) or url
            async with self._slots[urls.site_of(url)]:
                await self._take_turn(url)
                reply = await self._http.request(
                    method, url, headers, partial(_read, url, self._http.large_bodies), data=data
                )
            if isinstance(reply, Observation) or reply.body is None:
                return None
            if not reply.location:
                return {"status": reply.status, "headers": reply.headers, "body": reply.body}
            if reply.status not in (307, 308):
                method, data = "GET", None
            if not reply.location.startswith(urls.origin_of(url) + "/"):
                headers.pop("Authorization", None)
            url = reply.location
        return None


class Tab:
    def __init__(self, traffic: Traffic, page: dict[str, Any]) -> None:
        self._traffic = traffic
        self._page: dict[str, Any] | None = page  # fetched already, and served once
        self._requests: set[asyncio.Task[dict[str, Any] | None]] = set()
        self._forwards: list[str] = []
        self._closed = False

    def is_busy(self) -> bool:
        return bool(self._requests)

    def forwarding_markup(self) -> str:
        """Where scripts tried to send the visitor, in a form that the parser takes for links."""
        refresh = '<meta http-equiv="refresh" content="0; url={}">'
        return "".join(refresh.format(html.escape(url)) for url in self._forwards)

    async def handle(self, route: "Route") -> None:
        from playwright.async_api import Error

        with contextlib.suppress(Error):  # the tab has closed
            answer = await self._answer(route.request)
            await (route.fulfill(**answer) if answer else route.abort())

    async def close(self) -> None:
        self._closed = True
        for task in self._requests:
            task.cancel()
        if self._requests:
            await asyncio.wait(self._requests)

    async def _answer(self, request: "Request") -> dict[str, Any] | None:
        if request.is_navigation_request():
            page, self._page = self._page, None
            if page is None and request.method == "GET" and request.frame.parent_frame is None:
                self._forwards.append(request.url)
            return page or {"status": 204}  # which leaves a frame as it is
        if self._closed or request.resource_type not in _LOADED:
            return None
        task = asyncio.create_task(self._traffic.answer(request))
        self._requests.add(task)
        task.add_done_callback(self._requests.discard)
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()


async def _read(url: str, large_bodies: asyncio.Semaphore, response: ClientResponse) -> _Reply:
    # Without this header Playwright adds a permissive one, and scripts could read other sites.
    headers = {"access-control-allow-origin": urls.origin_of(url)}
    for name, value in response.headers.items():
        if name.lower() not in _NOT_RETURNED and value.isascii():
            headers[name.lower()] = value
    body = await read_body(response, limits.PAGE_BYTES, large_bodies)
    return _Reply(response.status, observe(url, response).location, headers, body)
