"""The program's `auth` middleware and its traces, as aiohttp is given them."""

from collections.abc import Awaitable, Callable
from typing import Any

from aiohttp import (
    ClientHandlerType,
    ClientMiddlewareType,
    ClientRequest,
    ClientResponse,
    TraceConfig,
)

from crawler.rules.credentials import Credentials
from crawler.system.callbacks import users_code

_Listener = Callable[..., Awaitable[None]]


def watched_auth(auth: ClientMiddlewareType, credentials: Credentials) -> ClientMiddlewareType:
    """What the middleware adds to a request becomes a secret."""

    async def middleware(request: ClientRequest, handler: ClientHandlerType) -> ClientResponse:
        before, address, faults = _fields_of(request), request.url.raw_path_qs, list[Exception]()

        async def send(signed: ClientRequest) -> ClientResponse:
            credentials.hide_added(dict(_fields_of(signed) - before), address)
            try:
                return await handler(signed)
            except Exception as fault:
                faults.append(fault)
                raise

        with users_code(ours=faults):
            return await auth(request, send)

    return middleware


def watched_trace(trace: TraceConfig) -> TraceConfig:
    # aiohttp's annotation asks for a class, though any function will do.
    make_context: Any = trace.trace_config_ctx
    watched = TraceConfig(trace_config_ctx_factory=make_context)
    for signal in (name for name in dir(TraceConfig) if name.startswith("on_")):
        getattr(watched, signal).extend(map(_watched_listener, getattr(trace, signal)))
    return watched


def _watched_listener(listener: _Listener) -> _Listener:
    async def watched(*arguments: Any) -> None:
        with users_code():
            await listener(*arguments)

    return watched


def _fields_of(request: ClientRequest) -> set[tuple[str, str]]:
    return {*request.headers.items(), *request.url.query.items()}
