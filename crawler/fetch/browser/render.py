"""Running a page's scripts in headless Chromium."""

import asyncio
import contextlib
import os
import shutil
from collections.abc import AsyncIterator, Callable
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from crawler import limits, urls
from crawler.config import Config
from crawler.core.scope import Scope
from crawler.errors import UsageError
from crawler.fetch.fetcher import Fetcher
from crawler.parse.document import Body
from crawler.rules.results import Failure, Fault, too_large
from crawler.system.tasks import wait_uninterrupted

try:
    from playwright import async_api as playwright
except ImportError:
    raise UsageError("--render needs Playwright: install link-crawler's `render` extra") from None

from crawler.fetch.browser.tab import StaticFiles, Tab

if TYPE_CHECKING:
    from crawler.fetch.http.fetcher import HttpFetcher

_TABS = 4
_LOOK_SECONDS = 0.1
_QUIET_LOOKS = 5  # counted, not timed, since on a busy machine the page is as slow as a look is
_CLOSE_SECONDS = 3
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
# The browser has no network of its own: we make each of its requests, or it is not made.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
# Short timers that are set while the page loads often bring its content.
_WATCH_TIMERS = """{
  const original = setTimeout;
  globalThis.crawlerDue = 0;
  globalThis.setTimeout = (action, delay, ...rest) => {
    const now = performance.now();
    if (now < 2000 && delay <= 3000) crawlerDue = Math.max(crawlerDue, now + Number(delay));
    return original(action, delay, ...rest);
  };
}"""
# Frameworks prefetch the page behind each link that comes into view, so they are never told of one.
_NO_LINK_IN_VIEW = """{
  const observe = IntersectionObserver.prototype.observe;
  IntersectionObserver.prototype.observe = function (element) {
    if (!element?.matches?.("a[href]")) observe.call(this, element);
  };
}"""
# It is read when the page's scripts have nothing left to do, or have had a second to do it.
_STATE = """async () => {
  await new Promise((resolve) => requestIdleCallback(resolve, { timeout: 1000 }));
  return document.readyState === "complete" && performance.now() > globalThis.crawlerDue
    && document.querySelectorAll("a, img, [id]").length + 1;
}"""
_SERIALISE = """() => {
  const shadowRoots = [];
  const collect = (root) => root.querySelectorAll("*").forEach(({ shadowRoot }) => {
    if (shadowRoot) { shadowRoots.push(shadowRoot); collect(shadowRoot); }
  });
  collect(document);
  const root = document.documentElement;
  return root.cloneNode().outerHTML.replace(/<\\/html>$/, "") + root.getHTML({ shadowRoots });
}"""


class Rendered(NamedTuple):
    """A page after its scripts have run, and what it requested meanwhile."""

    body: Body  # the page once it has settled
    requests: dict[int, list[str]]  # those that need a verdict, by their roles as links


class Browser:
    """One Chromium, which renders each page in a tab of its own."""

    def __init__(
        self, chromium: playwright.BrowserType, config: Config, http: Callable[[], "HttpFetcher"]
    ) -> None:
        self._chromium, self._config, self._http = chromium, config, http
        self._static = StaticFiles()
        self._browser: playwright.Browser | None = None
        self._launching = asyncio.Lock()
        self._tabs = asyncio.Semaphore(_TABS)

    async def render(self, body: Body, client: Fetcher) -> Rendered | Failure:
        async with self._tabs:
            try:
                return await self._in_new_tab(body, client)
            except (playwright.Error, TimeoutError, OSError):
                return Failure(Fault.RENDER_FAILURE)

    async def running(self) -> playwright.Browser:
        """The browser, started again if a page brought it down."""
        async with self._launching:
            if self._browser is None or not self._browser.is_connected():
                self._browser = await _launch(self._chromium)
            return self._browser

    async def close(self) -> None:
        if self._browser:
            await _close(self._browser)

    async def _in_new_tab(self, body: Body, client: Fetcher) -> Rendered | Failure:
        browser = await self.running()
        context = await browser.new_context(
            user_agent=self._config.user_agent, service_workers="block", accept_downloads=False
        )
        tab = Tab(body, context, client, self._static)
        try:
            await self._give_cookies(context, body.url, client.scope)
            await context.add_init_script(_WATCH_TIMERS + _NO_LINK_IN_VIEW)
            await context.route("**/*", tab.handle)
            context.on("requestfailed", tab.abandon)
            page = await context.new_page()
            async with asyncio.timeout(self._config.timeout):
                await page.goto(body.url, wait_until="commit", timeout=0)
                # A page that never comes to rest is taken as it stands. One that hangs is not.
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(self._config.timeout * 0.75) as patience:
                        await _settled(page, tab)
                if await page.evaluate("document.readyState") == "loading":
                    raise TimeoutError  # a script never came, and the rest of the page waits for it
                html = str(await page.evaluate(_SERIALISE)) + tab.forwarding_markup()
            if missed := tab.missed(has_settled=not patience.expired()):
                return Failure(Fault.DATA_FAILURE, detail=min(missed).partition("?")[0])
        finally:
            await tab.close()
            await _close(context)
        content = html.encode(errors="replace")
        if len(content) > limits.PAGE_BYTES:
            return too_large(limits.PAGE_BYTES)
        settled = Body(body.url, body.media, content, "text/html; charset=utf-8", rendered=True)
        return Rendered(settled, tab.unanswered())

    async def _give_cookies(
        self, context: playwright.BrowserContext, url: str, scope: Scope
    ) -> None:
        if scope.is_local(url):
            return
        http, root = self._http(), urls.origin_of(url) + "/"
        given = http.given_headers(url, scope)
        typed = (given or {}).get("Cookie", "")
        for name, value in http.cookies.for_scripts(
            url, typed, signed_in=given is not None
        ).items():
            with contextlib.suppress(playwright.Error):  # Chromium refuses more than we do
                await context.add_cookies([{"name": name, "value": value, "url": root}])


@contextlib.asynccontextmanager
async def open_browser(config: Config, http: Callable[[], "HttpFetcher"]) -> AsyncIterator[Browser]:
    manager = playwright.async_playwright()
    # If its start were cancelled, nothing could stop the driver's process.
    starting = asyncio.create_task(manager.start())
    async with contextlib.AsyncExitStack() as stack:
        stack.push_async_exit(manager)
        await wait_uninterrupted(starting)
        browser = Browser(starting.result().chromium, config, http)
        stack.push_async_callback(browser.close)
        await browser.running()
        yield browser


async def _settled(page: playwright.Page, tab: Tab) -> None:
    """Return when neither the page nor what it has loaded has changed for some looks."""
    state, quiet_looks, idle_looks = None, 0, 0
    while quiet_looks < _QUIET_LOOKS or idle_looks < 2:
        await asyncio.sleep(_LOOK_SECONDS)
        shown = await page.evaluate(_STATE)
        previous, state = state, (shown, tab.loaded_count)
        quiet_looks = quiet_looks + 1 if shown and state == previous else 0
        idle_looks = 0 if tab.is_busy() else idle_looks + 1


async def _launch(chromium: playwright.BrowserType) -> playwright.Browser:
    paths = [path for path in map(shutil.which, (chromium.executable_path, *_NAMES)) if path]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    # With no path, Playwright looks for an installed Chrome. Many containers allow no sandbox.
    for path, sandbox in product([*paths, None], [False] if is_root else [True, False]):
        with contextlib.suppress(playwright.Error):
            return await chromium.launch(
                executable_path=path,
                channel=None if path else "chrome",
                args=_NO_NETWORK,
                chromium_sandbox=sandbox,
                handle_sigint=False,
                handle_sigterm=False,
            )
    raise UsageError(
        "--render needs a browser: install Chromium, or run `playwright install chromium`"
    )


async def _close(thing: playwright.Browser | playwright.BrowserContext) -> None:
    with contextlib.suppress(Exception):  # it may have crashed, or the driver with it
        await asyncio.wait_for(thing.close(), _CLOSE_SECONDS)
