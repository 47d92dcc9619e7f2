"""A browser tab's requests. Our own client makes them, so they obey the audit's rules."""

import asyncio
import contextlib
import html
import json
import re
from collections import defaultdict
from functools import partial
from typing import Any

from playwright.async_api import BrowserContext, Error, Request, Route

from crawler import limits, urls
from crawler.core.jobs import Attempt, Job, Need, Purpose
from crawler.core.scope import Use
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.redirects import Chain, follow_redirects
from crawler.fetch.retry import may_pass
from crawler.model import Reason
from crawler.parse.document import Body, Role
from crawler.rules.results import Reply, Skipped

_STATIC = {"script", "stylesheet"}
_LOADED = {*_STATIC, "xhr", "fetch"}
_KEPT_BYTES = 64 * limits.MB
_NOT_SENT = {"host", "cookie", "connection", "content-length", "accept-encoding", "user-agent"}
_NOT_RETURNED = {"content-encoding", "content-length", "transfer-encoding", "set-cookie"}
_has_imports = re.compile(rb"""\b(?:import|export)\b[^;()]{0,2000}?["']\.{0,2}/""").search
_is_graphql_query = re.compile(rb'"query"\s*:\s*"(?:\s|\\n)*(?:query\b|\{|fragment\b)').search

Fulfilment = dict[str, Any]  # the arguments of `Route.fulfill`


class StaticFiles:
    """Scripts and sheets, which every page would ask for again."""

    def __init__(self) -> None:
        self.by_url: dict[str, Fulfilment] = {}
        self._bytes = 0

    def keep(self, url: str, fulfilment: Fulfilment) -> None:
        self._bytes += len(fulfilment["body"])
        if self._bytes < _KEPT_BYTES:
            self.by_url[url] = fulfilment


class Tab:
    """Answers the requests of one page that is being rendered."""

    def __init__(
        self, page: Body, context: BrowserContext, client: Fetcher, static: StaticFiles
    ) -> None:
        self._page: Body | None = page  # fetched already, and served once
        self._context, self._client, self._static = context, client, static
        self._tasks: dict[asyncio.Task[Fulfilment | None], Request] = {}
        self._answered: set[str] = set()  # without their queries
        self._failed: list[str] = []
        self._loaded: set[str] = set()  # without their queries, so that polling adds nothing
        self._forwards: list[str] = []
        self._unanswered: defaultdict[int, list[str]] = defaultdict(list)
        self._closed = False

    @property
    def loaded_count(self) -> int:
        return len(self._loaded)

    def is_busy(self) -> bool:
        return bool(self._tasks)

    def missed(self, *, has_settled: bool) -> list[str]:
        """The requests that the page may have needed, and that might work another time."""
        if has_settled:  # what it has asked for since then, it did not need to show itself
            return self._failed
        # One that was answered before and is still open is only polling for news.
        needed = (request.url for request in self._tasks.values() if _is_needed(request))
        waiting = filter(self._client.scope.owns, needed)
        return self._failed + [u for u in waiting if u.partition("?")[0] not in self._answered]

    def forwarding_markup(self) -> str:
        """Where scripts tried to send the visitor, in a form that the parser takes for links."""
        refresh = '<meta http-equiv="refresh" content="9; url={}">'
        return "".join(refresh.format(html.escape(url)) for url in self._forwards)

    def unanswered(self) -> dict[int, list[str]]:
        """The page's missing data and the requests that we held back, by their roles as links."""
        # An app may look for a file in several folders, and then only the last miss matters.
        return {
            role: [url for url in found if not self._was_found_further_up(url)]
            for role, found in self._unanswered.items()
        }

    async def handle(self, route: Route) -> None:
        with contextlib.suppress(Error):  # the tab has closed
            fulfilment = await self._answer(route.request)
            await (route.fulfill(**fulfilment) if fulfilment else route.abort())
            if fulfilment and _is_needed(route.request):
                self._loaded.add(route.request.url.partition("?")[0])

    def abandon(self, request: Request) -> None:
        """The page itself has cancelled a request, so it did not need the answer."""
        for task, waiting in self._tasks.items():
            if waiting is request:
                task.cancel()

    async def close(self) -> None:
        self._closed = True
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(list(self._tasks))

    def _was_found_further_up(self, missing: str) -> bool:
        name = urls.name_of(missing)
        folders = (url.removesuffix(name) for url in self._answered if url.endswith(f"/{name}"))
        return any(missing.startswith(folder) and missing != folder + name for folder in folders)

    async def _answer(self, request: Request) -> Fulfilment | None:
        if request.is_navigation_request():
            page, self._page = self._page, None
            if page:
                return {"body": page.read(), "content_type": page.content_type or "text/html"}
            if request.method == "GET" and request.frame.parent_frame is None:
                self._forwards.append(request.url)
            return {"status": 204}  # which leaves a frame as it is
        if self._closed or not _is_sent(request):
            return None
        if request.url in self._static.by_url:
            return self._static.by_url[request.url]
        task = asyncio.create_task(self._fetch(request))
        self._tasks[task] = request
        task.add_done_callback(self._tasks.pop)
        await asyncio.wait([task])
        return None if task.cancelled() else task.result()

    async def _fetch(self, request: Request) -> Fulfilment | None:
        url, scope = urls.without_fragment(request.url), self._client.scope
        reason = scope.refusal(url, Use.SUPPORT)
        has_session = (scope.actions and scope.owns(url)) or (
            urls.site_of(url) in scope.signed_in_elsewhere
        )
        if reason is Reason.ACTION or (has_session and _may_write(request)):
            self._unanswered[Role.ACTS].append(url)
            return None
        if reason:
            return None
        headers = {k.title(): v for k, v in request.headers.items() if k not in _NOT_SENT}
        if cookies := await self._context.cookies(url):
            headers["Cookie"] = "; ".join(f"{c['name']}={c['value']}" for c in cookies)
        attempt = Attempt(request.method)
        job = Job(url, Need.BODY, Purpose.SUPPORT, attempt, headers, request.post_data_buffer)
        # Redirects are followed here: Playwright would let the browser follow them unseen.
        refusal = partial(scope.refusal, use=Use.SUPPORT)
        chain = await follow_redirects(job, self._client.fetch, refusal)
        self._take_note(request, url, chain)
        if not isinstance(chain.response.result, Reply):
            return None
        fulfilment = _fulfilment(request, chain)
        if chain.response.result.status == 200 and request.resource_type in _STATIC:
            self._static.keep(request.url, fulfilment)
        return fulfilment

    def _take_note(self, request: Request, url: str, chain: Chain) -> None:
        result, own = chain.response.result, self._client.scope.owns(url)
        is_data = request.resource_type not in _STATIC
        if result.works:
            self._answered.add(url.partition("?")[0])
        elif isinstance(result, Skipped) or request.resource_type == "stylesheet":
            return
        elif may_pass(result) and _is_needed(request) and (own or request.method == "GET"):
            self._failed.append(url)
        elif result.status in (404, 410) and is_data and own and request.method == "GET":
            self._unanswered[Role.ASSET | Role.EMBEDDED | Role.OPTIONAL].append(url)


def _is_sent(request: Request) -> bool:
    """Scripts, sheets and data are. If data that is preloaded fails, so does the script's fetch."""
    is_preloaded = request.resource_type == "other" and request.headers.get("accept") == "*/*"
    is_loaded = is_preloaded or request.resource_type in _LOADED
    return is_loaded and urls.is_web(request.url) and not _is_a_prefetch(request)


def _is_a_prefetch(request: Request) -> bool:
    """Browsers say so in `Sec-Purpose`, and frameworks in a header of their own."""
    headers = request.headers
    purposes = (headers.get(name, "") for name in ("purpose", "sec-purpose", "x-sec-purpose"))
    return any("prefetch" in text for text in (*headers, *purposes))


def _is_needed(request: Request) -> bool:
    """Whether the page may show less without it. An event stream or a beacon is only news."""
    accepted, sent = (request.headers.get(name, "") for name in ("accept", "content-type"))
    is_a_beacon = request.method == "POST" and sent.startswith("text/plain") and accepted == "*/*"
    return not is_a_beacon and "text/event-stream" not in accepted


def _may_write(request: Request) -> bool:
    if request.method in ("GET", "HEAD", "OPTIONS"):
        return False
    data = request.post_data_buffer or b""
    return request.method != "POST" or b"mutation" in data or not _is_graphql_query(data)


def _fulfilment(request: Request, chain: Chain) -> Fulfilment:
    # Without this header Playwright adds a permissive one, and scripts could read other sites.
    headers = {"access-control-allow-origin": urls.origin_of(chain.url)}
    for name, value in chain.response.headers.items():
        if name.lower() not in _NOT_RETURNED and value.isascii():
            headers[name.lower()] = value
    body = chain.response.body
    is_module = request.resource_type == "script" and "origin" in request.headers
    if is_module and len(chain.steps) > 1 and _has_imports(body):
        # Its imports are relative to where it landed, so have the browser load it from there.
        where = json.dumps(chain.url)
        body = f"export*from{where};import*as m from{where};export default m.default".encode()
    return {"status": chain.response.result.status, "headers": headers, "body": body}
