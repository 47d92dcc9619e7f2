"""Checking addresses, in any number of calls that share one client.

Each page that is asked about gets a tiny crawl of its own, which ends with its finding. So nothing
is kept of an address, and what is kept of hosts is dropped now and then.
"""

import asyncio
import contextlib
import time
from collections import defaultdict
from collections.abc import (
    AsyncIterable,
    AsyncIterator,
    Awaitable,
    Callable,
    Iterable,
    Sequence,
)
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar

from crawler import urls
from crawler.api.extract import scan_markdown
from crawler.config import Config
from crawler.core.shared_pool import SharedPool
from crawler.core.site import Seeds, Site
from crawler.core.state import CrawlState
from crawler.core.store import PageStore
from crawler.errors import UsageError
from crawler.fetch import Client, open_client
from crawler.fetch.hosts import Host
from crawler.findings.diagnosis import Diagnosis
from crawler.findings.mends import Mends
from crawler.findings.pages import Pages
from crawler.findings.report import findings_of
from crawler.model import Finding, Reason, Verdict
from crawler.parse.pool import ParserPool
from crawler.rules.credentials import Credentials
from crawler.rules.placeholders import has_host_of_one_word
from crawler.rules.results import Failure
from crawler.start.listed import keys_of, links_to
from crawler.system.callbacks import raising_users_errors
from crawler.system.streams import Unordered
from crawler.system.tasks import ShieldedExitStack, cancel_and_wait, wait_until_opened
from crawler.verdict.certificates import RootEvidence
from crawler.verdict.responses import INTERCEPTED
from crawler.verdict.tally import tally_links

if TYPE_CHECKING:
    from yarl import URL

T = TypeVar("T")
R = TypeVar("R")
Given = TypeVar("Given", bound="str | URL")

_AHEAD = 4  # addresses for each worker, so that a slow host does not hold up the others
_ADDRESSES_REMEMBERED, _SECONDS_REMEMBERED = 10_000, 600
_BETWEEN_YIELDS = 500  # addresses of a long list
_NOT_OPEN = "the Checker is not open; use it inside `async with Checker(...) as checker`"


class _Checked(NamedTuple):
    """The findings for one page and its anchors."""

    by_url: dict[str, Finding]
    unknown_root: str  # of its certificate


class Checker:
    """Checks addresses for as long as its `async with` block runs, which may be for weeks.

    async with Checker() as checker:
        findings = await checker.check(urls, deadline=5)

    The addresses may come from strangers, so private ones are refused without `allow_private`.
    """

    def __init__(self, config: Config | None = None) -> None:
        self._config = _for_addresses(config or Config())
        self._task: asyncio.Task[None] | None = None
        self._open: tuple[Client, SharedPool[Host]] | None = None
        self._calls: set[asyncio.Task[None]] = set()
        self._roots = RootEvidence()
        self._addresses, self._forgot_at = 0, time.monotonic()

    async def __aenter__(self) -> Self:
        if self._task:
            raise RuntimeError("a Checker is opened once")
        # One task owns all that is opened, so its clean-up is safe from the caller's cancellations.
        opened = asyncio.Event()
        self._task = asyncio.create_task(self._run(opened))
        await wait_until_opened(self._task, opened)
        return self

    async def __aexit__(self, *_: object) -> None:
        assert self._task
        await cancel_and_wait(self._task)

    async def check(
        self, urls: "Iterable[str | URL] | str | URL", *, deadline: float | None = None
    ) -> list[Finding]:
        """One finding for each address, in order.

        What is not settled after `deadline` seconds is unverified, with the reason `timeout`.
        """
        if not isinstance(deadline, int | float | None):
            raise UsageError(f"bad deadline {deadline!r}: expected a number of seconds")
        ends_at = None if deadline is None else asyncio.get_running_loop().time() + deadline
        keys, by_page = list[tuple[str, str | None]](), defaultdict[str, list[str]](list)
        async for link in _yielding(map(str, _several(urls))):
            keys.append(key := keys_of(link))
            by_page[key[0]].append(link)
        checked: dict[str, _Checked] = {}
        results = self._unordered(by_page, lambda page: self._check(by_page[page]))
        try:
            async with asyncio.timeout_at(ends_at) as timeout, contextlib.aclosing(results):
                async for page, result in results:
                    checked[page] = result
        except TimeoutError:
            if not timeout.expired():
                raise
        return [self._finding(checked.get(key[0]), *key) async for key in _yielding(keys)]

    def each(
        self, urls: Iterable[Given] | AsyncIterable[Given]
    ) -> AsyncIterator[tuple[Given, Finding]]:
        """Each address as it was given, with its finding, as soon as that is settled.

        The input is read only a little ahead of the results that have been taken.
        """

        async def finding_for(url: Given) -> Finding:
            return self._finding(await self._check([str(url)]), *keys_of(str(url)))

        return self._unordered(
            urls if isinstance(urls, AsyncIterable) else _several(urls), finding_for
        )

    async def _run(self, opened: asyncio.Event) -> None:
        async with ShieldedExitStack() as stack:
            parsers = contextlib.aclosing(ParserPool(has_spool=False))
            opening = open_client(
                self._config, await stack.enter_async_context(parsers), (), (), scan_markdown
            )
            client = await stack.enter_async_context(opening)
            await client.load_http()
            client.serve_many_calls()
            pool = SharedPool(client)
            self._open = client, pool
            stack.push_async_callback(self._end_calls)
            opened.set()
            await pool.work()

    async def _end_calls(self) -> None:
        self._open = None
        for call in list(self._calls):
            await cancel_and_wait(call)

    def _unordered(
        self, items: Iterable[T] | AsyncIterable[T], work: Callable[[T], Awaitable[R]]
    ) -> Unordered[T, R]:
        if self._open is None:
            raise RuntimeError(_NOT_OPEN)
        results = Unordered(items, work, _AHEAD * self._config.concurrency)
        self._calls.add(results.task)
        results.task.add_done_callback(self._calls.discard)
        return results

    async def _check(self, links: Sequence[str]) -> _Checked:
        """For addresses that differ only in their fragments."""
        if self._open is None:
            raise RuntimeError(_NOT_OPEN)
        client, pool = self._open
        self._forget_if_due(client, pool)
        if has_host_of_one_word(links[0]):  # its front page shows whether it is a placeholder
            links = [*links, urls.normalise("/", keys_of(links[0])[0]) or links[0]]
        site = Site(client.scope, seeds=[Seeds(None, links_to(links))])
        with raising_users_errors(), contextlib.closing(PageStore()) as store:
            state = CrawlState(site, store)
            await pool.crawl(state)
            graph = state.graph
            judged = tally_links(graph, site, interrupted=False).reported
            diagnosis = Diagnosis(graph, site, client, judged, Pages(graph))
            if faults := diagnosis.faults():
                await diagnosis.locate(faults)
                await diagnosis.suggest(faults)
            findings = zip(judged, findings_of(diagnosis, Mends()), strict=True)
            by_url = {node.url: replace(finding, sources=()) for node, finding in findings}
        self._roots.add(graph, site.scope)
        roots = (node.result.root for node in graph.nodes if isinstance(node.result, Failure))
        return _Checked(by_url, next(filter(None, roots), ""))

    def _finding(self, checked: _Checked | None, page: str, anchor: str | None) -> Finding:
        finding = self._judged(checked, page, anchor)
        return _without_password(finding, page) if "@" in page else finding

    def _judged(self, checked: _Checked | None, page: str, anchor: str | None) -> Finding:
        if checked is None:
            message = "not settled by the deadline"
            return Finding(
                url=page, verdict=Verdict.UNVERIFIED, reason=Reason.TIMEOUT, message=message
            )
        finding = checked.by_url.get(anchor or page) or checked.by_url[page]
        if finding.reason is Reason.EXTERNAL and not finding.redirects:
            return replace(finding, url=page)  # `https://folder.invalid/a` would be shown as `/a`
        # One address alone cannot show that the network puts its own root before every host.
        if checked.unknown_root and checked.unknown_root in self._roots.intercepting():
            level, reason, message = INTERCEPTED
            return replace(finding, verdict=level, reason=reason, message=message)
        return finding

    def _forget_if_due(self, client: Client, pool: SharedPool[Host]) -> None:
        self._addresses += 1
        now = time.monotonic()
        if self._addresses > _ADDRESSES_REMEMBERED or now > self._forgot_at + _SECONDS_REMEMBERED:
            self._addresses, self._forgot_at = 0, now
            self._roots.forget_hosts()
            client.forget(pool.busy_lanes)


async def check(
    urls: "Iterable[str | URL] | str | URL", config: Config | None = None
) -> list[Finding]:
    """Check just these addresses, and return one finding for each, in order.

    It is one call on a `Checker` of its own. A program that checks often should keep one open.
    """
    async with Checker(config) as checker:
        return await checker.check(urls)


def _for_addresses(config: Config) -> Config:
    if config.header or config.cookie or config.auth:
        raise UsageError("headers, cookies and auth go only to an audited site, and here is none")
    config = replace(config, baseline=None, update_baseline=False, was=None, since=None)
    return replace(config, all=True, max_depth=None, scope=(), ignore=(), url_logins=())


def _without_password(finding: Finding, address: str) -> Finding:
    """The client's own list of secrets would grow for ever, so each address has one of its own."""
    credentials = Credentials((), Config())
    credentials.hide_login_in(address)
    redact = credentials.redact
    return replace(
        finding,
        url=redact(finding.url),
        redirects=tuple(map(redact, finding.redirects)),
        suggestion=finding.suggestion and redact(finding.suggestion),
    )


def _several(given: Any) -> Iterable[Any]:
    """A lone address is a list of one, and not of its letters."""
    return [given] if isinstance(given, str) or not isinstance(given, Iterable) else given


async def _yielding(items: Iterable[T]) -> AsyncIterator[T]:
    """Go through a long list without holding up the loop."""
    for count, item in enumerate(items, 1):
        yield item
        if not count % _BETWEEN_YIELDS:
            await asyncio.sleep(0)
