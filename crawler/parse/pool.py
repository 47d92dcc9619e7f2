"""Parsing in other processes: it is most of the CPU time, and only a process can be stopped."""

import asyncio
import contextlib
from collections import defaultdict, deque
from collections.abc import Awaitable, Set
from dataclasses import dataclass, field
from typing import Any

from crawler import limits
from crawler.errors import CrawlerError
from crawler.parse.document import Body, Document, Occurrence, Reading
from crawler.rules.media import Media
from crawler.system.processes import Child, child, usable_cores
from crawler.system.spool import Spool

MOST_PROCESSES = 8  # more than one event loop can feed
_CHECKS = 20  # on a busy process, over the time that one call may take
_CALLS_AHEAD = 16  # a process has its next calls in hand, so that it never waits for us
_FAILED_STARTS = 8  # in a row, after which no process will start

_Request = tuple[str, str, tuple[Any, ...]]  # a module, a function and its arguments


class TooComplexError(Exception):
    """The input took more time or memory to parse than the limits allow."""


@dataclass(slots=True)
class _Call:
    request: _Request
    result: asyncio.Future[Any]
    lost_a_process: bool = False

    def fail(self, error: BaseException) -> None:
        if not self.result.done():  # or its caller was cancelled
            self.result.set_exception(error)


@dataclass(eq=False)
class _Parser:
    child: Child | None = None  # None while it starts
    calls: deque[_Call] = field(default_factory=deque)  # sent, and answered in this order

    def has_room(self) -> bool:
        if self.child is None or len(self.calls) >= _CALLS_AHEAD:
            return False
        return self.child.writer.transport.get_write_buffer_size() < limits.MB


class ParserPool:
    """Starts processes as they are needed, and replaces one that dies or stalls."""

    def __init__(self, size: int | None = None) -> None:
        self.spool = Spool()
        self._size = size or min(usable_cores(), MOST_PROCESSES)
        self._first_media = Media.HTML
        self._parsers: list[_Parser] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._backlog: deque[_Call] = deque()
        self._failed_starts = 0

    def scan(self, body: Body, reading: Reading) -> Awaitable[Document]:
        return self.call(body.media, "scan", body, reading)

    def locate(
        self, body: Body, reading: Reading, wanted: Set[str] | None
    ) -> Awaitable[list[Occurrence]]:
        return self.call(body.media, "locate", body, reading, wanted)

    def call(self, module: str, function: str, *arguments: Any) -> asyncio.Future[Any]:
        """Call a function of a module in `crawler.parse`. The result may be `TooComplexError`."""
        call = _Call((module, function, arguments), asyncio.get_running_loop().create_future())
        if not self._backlog:  # the calls of this turn of the loop go out together
            asyncio.get_running_loop().call_soon(self._hand_out)
        self._backlog.append(call)
        return call.result

    async def warm_up(self, media: Media, count: int) -> None:
        """Start the first processes now, so that they load while the caller does."""
        self._first_media = media
        for _ in range(min(count, self._size)):
            self._start_parser()
        await asyncio.sleep(0)

    async def restart(self) -> None:
        """Kill every process, since one may be stalled on a call whose caller has gone."""
        self._backlog.extend(call for parser in self._parsers for call in parser.calls)
        await self._stop_all()
        self._hand_out()  # which drops the calls that were cancelled

    async def aclose(self) -> None:
        self._backlog.clear()
        await self._stop_all()
        self.spool.close()

    async def _stop_all(self) -> None:
        self._parsers = []
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _hand_out(self) -> None:
        parsers = self._parsers
        batches: defaultdict[Child, list[_Request]] = defaultdict(list)
        while self._backlog:
            if self._backlog[0].result.done():
                self._backlog.popleft()
                continue
            if len(parsers) < self._size and all(parser.calls for parser in parsers):
                self._start_parser()
            ready = filter(_Parser.has_room, parsers)
            idlest = min(ready, key=lambda parser: len(parser.calls), default=None)
            if idlest is None or idlest.child is None:
                break
            idlest.calls.append(call := self._backlog.popleft())
            batches[idlest.child].append(call.request)
        for process, requests in batches.items():
            process.send(requests)

    def _start_parser(self) -> None:
        parser = _Parser()
        self._parsers.append(parser)
        task = asyncio.create_task(self._run(parser))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run(self, parser: _Parser) -> None:
        """Run one process until it ends, then give its calls to the others."""
        self._failed_starts += 1
        with contextlib.suppress(EOFError, OSError):
            async with child("crawler.parse.worker", [self.spool.descriptor]) as process:
                process.send(self._first_media.value)
                await process.receive()
                self._failed_starts, parser.child = 0, process
                try:
                    await self._collect(parser, process)
                finally:
                    parser.child = None
        self._parsers.remove(parser)
        if parser.calls:
            # Something else may have killed it, so a call is blamed only the second time.
            if (current := parser.calls[0]).lost_a_process:
                current.fail(TooComplexError())
            current.lost_a_process = True
        self._backlog.extendleft(reversed(parser.calls))
        if self._failed_starts >= _FAILED_STARTS + self._size:
            for call in self._backlog:
                call.fail(CrawlerError("no parser process could be started"))
        self._hand_out()

    async def _collect(self, parser: _Parser, process: Child) -> None:
        loop = asyncio.get_running_loop()
        timer: asyncio.Handle
        # Checks are counted, not seconds, so a blocked loop or a sleeping laptop blames no page.
        busy_checks = 0

        def check() -> None:
            nonlocal timer, busy_checks
            timer = loop.call_later(limits.PARSE_SECONDS / _CHECKS, check)
            busy_checks += bool(parser.calls)
            if busy_checks > _CHECKS and parser.calls:
                parser.calls[0].fail(TooComplexError())
                process.process.kill()

        timer = loop.call_soon(check)
        try:
            while True:
                if self._backlog and len(parser.calls) <= _CALLS_AHEAD // 2:
                    self._hand_out()
                outcome, value = await process.receive()
                call, busy_checks = parser.calls.popleft(), 0
                if outcome != "done":
                    call.fail(value or TooComplexError())
                elif not call.result.done():
                    call.result.set_result(value)
                if outcome == "overwhelmed":
                    return  # its memory may be in a bad state
        finally:
            timer.cancel()
