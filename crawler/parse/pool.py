"""Parsing in other processes: it is most of the CPU time, and only a process can be stopped."""

import asyncio
import contextlib
import pickle
from asyncio.subprocess import Process
from collections import deque
from collections.abc import Set
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from crawler import limits
from crawler.document import Document, Markup, ParseOptions, Place
from crawler.processes import child, usable_cores
from crawler.rules.soft404 import Apology

if TYPE_CHECKING:
    from crawler.parse.sitemap import Sitemap

_MOST_PROCESSES = 8  # more than one event loop can feed
_LOOKS = 20  # at a busy process, over the time that one call may take
_CALLS_AHEAD = 16  # a process has its next calls in its pipe, so that it never waits for us


class TooComplexError(Exception):
    """The input took more time or memory to parse than the limits allow."""


class _Call(NamedTuple):
    request: tuple[str, tuple[Any, ...]]
    result: asyncio.Future[Any]


@dataclass(eq=False)
class _Parser:
    process: Process | None = None  # None while it starts
    calls: deque[_Call] = field(default_factory=deque)  # sent, and answered in this order

    def has_room(self) -> bool:
        if not (self.process and self.process.stdin) or len(self.calls) >= _CALLS_AHEAD:
            return False
        return self.process.stdin.transport.get_write_buffer_size() < limits.MB


class ParserPool:
    """Starts processes as they are needed, and replaces one that a page kills or stalls."""

    def __init__(self, options: ParseOptions) -> None:
        self._options = options
        self._size = min(usable_cores(), _MOST_PROCESSES)
        self._parsers: list[_Parser] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._backlog: deque[_Call] = deque()

    async def scan(
        self, markup: Markup, *, links: bool, words: bool, apology: Apology | None
    ) -> Document | None:
        result = await self._call("scan", markup, self._options, links, words, apology)
        return cast("Document | None", result)

    async def locate(self, markup: Markup, wanted: Set[str] | None) -> list[Place]:
        rows = await self._call("locate", markup, self._options.ignore, wanted)
        return list(map(Place._make, rows))

    async def read_sitemap(self, url: str, body: bytes) -> "Sitemap | None":
        return cast("Sitemap | None", await self._call("sitemap", url, body))

    async def warm_up(self) -> None:
        """Start the first processes now, so that they load while the caller does."""
        for _ in range(min(2, self._size)):
            self._start_parser()
        for _ in range(2):  # one turn for their tasks to begin, and one for the fork
            await asyncio.sleep(0)

    async def abandon_calls(self) -> None:
        """Free the pool of calls whose callers have gone, one of which may have stalled it."""
        live = [call for parser in self._parsers for call in parser.calls]
        await self.stop_all()
        self._backlog.extend(live)  # those that were cancelled are dropped on the way out
        self._hand_out()

    async def stop_all(self) -> None:
        """Kill every process. A later call starts new ones."""
        self._parsers = []
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _call(self, name: str, *arguments: Any) -> asyncio.Future[Any]:
        call = _Call((name, arguments), asyncio.get_running_loop().create_future())
        self._backlog.append(call)
        self._hand_out()
        return call.result

    def _hand_out(self) -> None:
        parsers = self._parsers
        while self._backlog:
            if len(parsers) < self._size and all(parser.calls for parser in parsers):
                self._start_parser()
            ready = filter(_Parser.has_room, parsers)
            idlest = min(ready, key=lambda parser: len(parser.calls), default=None)
            if idlest is None:
                return
            call = self._backlog.popleft()
            if not call.result.done():
                assert idlest.process and idlest.process.stdin
                idlest.calls.append(call)
                if not idlest.process.stdin.is_closing():
                    idlest.process.stdin.write(pickle.dumps(call.request))

    def _start_parser(self) -> None:
        parser = _Parser()
        self._parsers.append(parser)
        task = asyncio.create_task(self._tend(parser))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _tend(self, parser: _Parser) -> None:
        """Run one process until it dies, then blame the call that it was working on."""
        try:
            async with child("crawler.parse.worker") as process:
                parser.process = process
                with contextlib.suppress(asyncio.IncompleteReadError):
                    await self._collect(parser, process)
                parser.process = None
            if process.returncode == 1:
                raise RuntimeError("a parser process could not start")
        except Exception as error:
            for call in (*parser.calls, *self._backlog):
                _settle(call, "raise", error)
            self._backlog.clear()
        else:
            if parser.calls:
                _settle(parser.calls.popleft(), "raise", TooComplexError())
            self._backlog.extendleft(parser.calls)
        self._parsers.remove(parser)
        self._hand_out()

    async def _collect(self, parser: _Parser, process: Process) -> None:
        assert process.stdout
        loop = asyncio.get_running_loop()
        watching: asyncio.Handle
        # Looks are counted, not seconds, so a blocked loop or a sleeping laptop blames no page.
        busy_looks = 0

        def watch() -> None:
            nonlocal watching, busy_looks
            watching = loop.call_later(limits.PARSE_SECONDS / _LOOKS, watch)
            busy_looks += bool(parser.calls)
            if busy_looks > _LOOKS:
                process.kill()

        watching = loop.call_soon(watch)
        try:
            while True:
                self._hand_out()
                size = int.from_bytes(await process.stdout.readexactly(4))
                reply = pickle.loads(await process.stdout.readexactly(size))
                _settle(parser.calls.popleft(), *reply)
                busy_looks = 0
        finally:
            watching.cancel()


def _settle(call: _Call, outcome: str, value: Any) -> None:
    if call.result.done():  # its caller was cancelled
        return
    if outcome == "done":
        call.result.set_result(value)
    else:
        call.result.set_exception(value)
