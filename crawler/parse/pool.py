"""Parsing in other processes: it is most of the CPU time, and only a process can be stopped.

Calls travel in batches, since waking a process is costly. If a batch stalls or kills its process,
its calls are sent again one by one, to find the one to blame. Where no process can be started, a
thread does the work, without those limits.
"""

import asyncio
import contextlib
from collections import deque
from collections.abc import Awaitable, Callable, Sequence, Set
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, ParamSpec, TypeVar

from crawler import limits
from crawler.errors import StorageError
from crawler.parse import readers, worker
from crawler.parse.document import Body, Document, Occurrence, ParseOptions
from crawler.system.processes import Child, can_start_children, child, usable_cores
from crawler.system.spool import Spool

P = ParamSpec("P")
HTML_READER = "crawler.parse.html"  # the module that most audits need first

T = TypeVar("T")

MOST_PROCESSES = 8  # more than one event loop can feed
_BATCH_CALLS = 32
_BATCHES_AHEAD = 3  # a process has its next calls in hand, so that it never waits for us
_CHECKS = 20  # on a busy process, over the time that one call may take
_CHECKS_OF_A_BATCH = 4  # fewer, since a call that stalls will get its full time alone
_FAILED_STARTS = 8  # in a row, after which no process will start


class TooComplexError(Exception):
    """The input took more time or memory to parse than the limits allow."""


@dataclass(slots=True)
class _Call:
    request: Callable[[], object]
    result: asyncio.Future[Any]
    allowance: int = 1  # how many times the usual limit it may take
    lost_a_process: bool = False

    def settle(self, answer: Any) -> None:
        if self.result.done():
            return  # its caller was cancelled
        if isinstance(answer, Exception):
            self.result.set_exception(answer)
        else:
            self.result.set_result(answer)


@dataclass(eq=False)
class _Parser:
    child: Child | None = None  # None while it starts
    batches: deque[list[_Call]] = field(default_factory=deque)  # sent, and answered in this order

    def has_room(self) -> bool:
        if self.child is None or len(self.batches) >= _BATCHES_AHEAD:
            return False
        return self.child.writer.transport.get_write_buffer_size() < limits.MB

    def send(self, batch: list[_Call]) -> None:
        if not (self.child and batch):
            return
        try:
            self.child.send([call.request for call in batch])
        except Exception as error:  # a bug of ours, for which the callers must not wait for ever
            for call in batch:
                call.settle(error)
        else:
            self.batches.append(batch)

    def unanswered(self) -> list[_Call]:
        return [call for batch in self.batches for call in batch]

    def settle(self, answers: list[Any]) -> None:
        """Give the process's answers to their callers. They come in the order of the calls."""
        for answer in answers:
            self.batches[0].pop(0).settle(answer)
        if not self.batches[0]:
            self.batches.popleft()


class ParserPool:
    """Starts processes as they are needed, and replaces one that dies or stalls."""

    def __init__(self, size: int | None = None, *, has_spool: bool = True) -> None:
        """Only pages whose links are read go through the spool, which is a temporary file."""
        self.spool = Spool() if has_spool else None
        self._size = size or min(usable_cores(), MOST_PROCESSES)
        self._first_modules: Sequence[str] = [HTML_READER]
        self._parsers: list[_Parser] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._backlog: deque[_Call] = deque()
        self._failed_starts = 0
        self._thread = None if can_start_children() else ThreadPoolExecutor(1)

    def scan(self, body: Body, options: ParseOptions) -> Awaitable[Document]:
        return self.call(readers.scan, body, options)

    def locate(
        self, body: Body, options: ParseOptions, wanted: Set[str] | None
    ) -> Awaitable[list[Occurrence]]:
        return self.call(readers.locate, body, options, wanted)

    def call(self, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> Awaitable[T]:
        """Call a module's function in another process. The result may be `TooComplexError`."""
        return self.long_call(partial(function, *args, **kwargs), allowance=1)

    def long_call(self, request: Callable[[], T], allowance: int) -> Awaitable[T]:
        """Like `call`, for work that may take `allowance` times as long as one page."""
        call = _Call(request, asyncio.get_running_loop().create_future(), allowance)
        if not self._backlog:  # the calls of this turn of the loop go out together
            asyncio.get_running_loop().call_soon(self._hand_out)
        self._backlog.append(call)
        return call.result

    async def warm_up(self, *modules: str, count: int) -> None:
        """Start the first processes now, so that they import `modules` while the caller loads."""
        self._first_modules = modules
        for _ in range(0 if self._thread else min(count, self._size)):
            self._start_parser()
        await asyncio.sleep(0)

    async def restart(self) -> None:
        """Kill every process, since one may be stalled on a call whose caller has gone."""
        self._backlog.extend(call for parser in self._parsers for call in parser.unanswered())
        self._kill_all()
        await self._wait_for_all()
        self._hand_out()

    def close(self) -> None:
        """Drop all calls, and let the processes end while the caller goes on."""
        self._backlog.clear()
        if self._thread:
            self._thread.shutdown(wait=False, cancel_futures=True)
        if self.spool:
            self.spool.close()  # first, so that the slow work of freeing it falls to them
        self._kill_all()

    async def aclose(self) -> None:
        self.close()
        await self._wait_for_all()

    def _kill_all(self) -> None:
        parsers, self._parsers = self._parsers, []
        for parser in parsers:
            if parser.child:
                parser.child.process.kill()
        for task in self._tasks:
            if not task.cancelling():  # a second time would cut its clean-up short
                task.cancel()

    async def _wait_for_all(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks)

    def _hand_out(self) -> None:
        parsers = self._parsers
        if self._thread:
            self._hand_to_thread(self._thread)
        while self._backlog:
            if len(parsers) < self._size and all(parser.batches for parser in parsers):
                self._start_parser()
            if not (ready := [parser for parser in parsers if parser.has_room()]):
                break
            least = min(len(parser.batches) for parser in ready)
            idlest = [parser for parser in ready if len(parser.batches) == least]
            self._flush_spool()
            calls = self._take(_BATCH_CALLS * len(idlest))
            for turn, parser in enumerate(idlest):
                parser.send(calls[turn :: len(idlest)])

    def _take(self, most: int) -> list[_Call]:
        """The next batch of calls. One that has already crashed a process is sent by itself."""
        calls: list[_Call] = []
        while self._backlog and len(calls) < most:
            call = self._backlog[0]
            if calls and (call.lost_a_process or calls[0].lost_a_process):
                break
            if not self._backlog.popleft().result.done():
                calls.append(call)
        return calls

    def _flush_spool(self) -> None:
        try:
            if self.spool:
                self.spool.flush()
        except StorageError as error:
            while self._backlog:
                self._backlog.pop().settle(error)

    def _hand_to_thread(self, thread: ThreadPoolExecutor) -> None:
        loop = asyncio.get_running_loop()

        def work(call: _Call) -> None:
            try:
                answer = None if call.result.done() else worker.answer_to(call.request)
            except MemoryError:
                answer = TooComplexError()
            with contextlib.suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(call.settle, answer)

        if self._backlog:
            self._flush_spool()
        while self._backlog:
            thread.submit(work, self._backlog.popleft())

    def _start_parser(self) -> None:
        parser = _Parser()
        self._parsers.append(parser)
        task = asyncio.create_task(self._run(parser))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _run(self, parser: _Parser) -> None:
        """Run one process until it ends, then give its calls to the others."""
        self._failed_starts += 1
        files = [self.spool.descriptor] if self.spool else []
        with contextlib.suppress(EOFError, OSError):
            # A message would name the modules too late, if the loop is blocked by imports.
            async with child(worker.__name__, *self._first_modules, shared_files=files) as process:
                await process.receive()
                self._failed_starts, parser.child = 0, process
                try:
                    await self._collect(parser, process)
                finally:
                    parser.child = None
        self._parsers.remove(parser)
        for call in parser.batches[0] if parser.batches else ():
            # Something else may have killed it, so a call is blamed only the second time.
            if call.lost_a_process:
                call.settle(TooComplexError())
            call.lost_a_process = True
        self._backlog.extendleft(reversed(parser.unanswered()))
        if self._failed_starts >= _FAILED_STARTS + self._size:
            self._thread = self._thread or ThreadPoolExecutor(1)
        self._hand_out()

    async def _collect(self, parser: _Parser, process: Child) -> None:
        loop = asyncio.get_running_loop()
        timer: asyncio.Handle
        # Checks are counted, not seconds, so a blocked loop or a sleeping laptop blames no page.
        busy_checks = 0

        def check() -> None:
            nonlocal timer, busy_checks
            timer = loop.call_later(limits.PARSE_SECONDS / _CHECKS, check)
            if not parser.batches:
                return
            busy_checks += 1
            first, *others = parser.batches[0]
            if busy_checks > (_CHECKS_OF_A_BATCH if others else _CHECKS * first.allowance):
                if not others:
                    first.settle(TooComplexError())
                process.process.kill()

        timer = loop.call_soon(check)
        try:
            while True:
                self._hand_out()
                parser.settle(await process.receive())
                busy_checks = 0
        finally:
            timer.cancel()
