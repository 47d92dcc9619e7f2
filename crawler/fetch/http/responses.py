"""Reading an HTTP response: its headers always, and its body only as far as it is needed."""

import asyncio
import contextlib
import re
import time
from dataclasses import replace
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import quote_from_bytes

import aiohttp
from aiohttp import ClientResponse
from w3lib.encoding import html_to_unicode

from crawler import limits, urls
from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.fetch.http import encodings
from crawler.rules.challenges import SEARCHED_BYTES, has_challenge_header, is_challenge_page
from crawler.rules.media import Media, is_binary, media_of_type, names_an_image, starts_like_html
from crawler.rules.refresh import AT_ONCE_SECONDS, read_refresh
from crawler.rules.results import (
    Failure,
    Fault,
    Redirect,
    RedirectKind,
    Reply,
    Result,
    Via,
    redirect,
    reply,
    too_large,
)

_LARGE_BYTES = 4 * limits.MB
_SNIFFED_BYTES = 512
_START_SECONDS = 2
_ASCII = bytes(range(128))


class ResponseReader:
    """Turns aiohttp's response into ours."""

    def __init__(self, *, pdf: bool) -> None:
        self._pdf = pdf
        self._large_bodies = asyncio.Semaphore(4)  # they take turns, which bounds the memory

    async def read(self, job: Job, url: str, response: ClientResponse, *, own: bool) -> Response:
        result = _result_of(url, response)
        if not isinstance(result, Reply) or result.via is Via.HEAD:
            return Response(result)
        body = _Body(response)
        try:
            if result.works and result.media is Media.UNKNOWN:
                is_page = starts_like_html(await body.start(_SNIFFED_BYTES))
                result = replace(result, media=Media.HTML if is_page else Media.OTHER)
            wanted = job.need >= Need.DIGEST or job.need.parses(result.media, pdf=self._pdf)
            if wanted and (result.works or job.need is Need.BODY):
                whole = await self._read_whole(job, result, body, response)
                if own or result.media is not Media.HTML or not isinstance(whole.content, bytes):
                    return whole
                return whole._replace(start=_start_of(whole.content, response))
        except encodings.ERRORS:
            return Response(Failure(Fault.GARBLED, result.status, "it could not be decoded"))
        if result.media is Media.PLAIN and result.works:
            start = await body.start_if_quick(_SNIFFED_BYTES)
            return Response(result if start is None or is_binary(start) else _as_declared(result))
        if result.media is Media.HTML:
            start = await body.start_if_quick(SEARCHED_BYTES) or b""
            if is_challenge_page(start):
                return Response(Failure(Fault.CHALLENGE, result.status))
            if own and result.status == 403:  # it may only ask for a password
                return Response(result, content=start, headers=response.headers)
            is_empty = response.content_length == 0 and result.via is Via.GET
            result = _as_declared(result) if is_empty or starts_like_html(start) else result
            is_compared = not own or job.purpose is Purpose.PROBE
            return Response(result, start=_start_of(start, response) if is_compared else "")
        return Response(result)

    async def _read_whole(
        self, job: Job, result: Reply, body: "_Body", response: ClientResponse
    ) -> Response:
        limit = limits.SITEMAP_BYTES if job.need is Need.BODY else limits.PAGE_BYTES
        if (response.content_length or 0) > limit:
            return Response(too_large(limit, result.status))
        if not await body.ends_within(min(limit, _LARGE_BYTES)):
            async with self._large_bodies:
                await body.ends_within(limit)
        content, whole = body.decoded(limit)
        if len(content) > limit or body.size > limit:
            return Response(too_large(limit, result.status))
        if not whole:
            return Response(
                Failure(Fault.GARBLED, result.status, "it could not be decoded in full")
            )
        if result.media is Media.HTML and starts_like_html(content):
            if job.need is Need.BODY and is_challenge_page(content):
                return Response(Failure(Fault.CHALLENGE, result.status))
            result = _as_declared(result)
        return Response(result, content=content, headers=response.headers)


class _Body:
    """What has been read of a response so far."""

    def __init__(self, response: ClientResponse) -> None:
        self.size = 0
        self._response = response
        self._chunks: list[bytes] = []

    async def ends_within(self, most: int) -> bool:
        while self.size <= most and (chunk := await self._response.content.readany()):
            self.size += len(chunk)
            self._chunks.append(chunk)
        return self.size <= most

    async def start(self, size: int) -> bytes:
        await self.ends_within(size)
        return self.decoded(size)[0]

    async def start_if_quick(self, size: int) -> bytes | None:
        """For a body that only might tell us something."""
        with contextlib.suppress(TimeoutError, aiohttp.ClientError, *encodings.ERRORS):
            async with asyncio.timeout(_START_SECONDS):
                return await self.start(size)
        return None

    def decoded(self, most: int) -> tuple[bytes, bool]:
        names = ",".join(self._response.headers.getall("Content-Encoding", ()))
        data = b"".join(self._chunks)
        return encodings.decoded(data, names, most) if names else (data, True)


def _start_of(content: bytes, response: ClientResponse) -> str:
    return html_to_unicode(response.headers.get("Content-Type"), content[:SEARCHED_BYTES])[1]


def _as_declared(result: Reply) -> Reply:
    return reply(result.status, result.media, result.via, result.retry_after, True)


def _result_of(url: str, response: ClientResponse) -> Result:
    status, headers = response.status, response.headers
    via = Via.HEAD if response.method == "HEAD" else Via.GET
    if has_challenge_header(headers):
        return Failure(Fault.CHALLENGE, status)
    if status in (301, 302, 303, 307, 308):
        location = _absolute(url, _raw_header(response, b"location"))
        if location is None:
            return Failure(Fault.BAD_LOCATION, status)
        return redirect(status, location, via, "Set-Cookie" in headers)
    if status == 200 and "Refresh" in headers:
        delay, href = read_refresh(_raw_header(response, b"refresh")) or (0, "")
        location = _absolute(url, href) if delay <= AT_ONCE_SECONDS else None
        if location and urls.without_fragment(location) != url:
            return Redirect(status, location, RedirectKind.REFRESH, via, "Set-Cookie" in headers)
    media = media_of_type(headers.get("Content-Type", ""))
    if response.content_length == 0 and status == 200 and names_an_image(url):
        media = Media.PLAIN  # an image file of no bytes is judged as an empty text is
    return reply(status, media, via, _retry_after(response) if status in (429, 503) else None)


def _raw_header(response: ClientResponse, wanted: bytes) -> str:
    """With its bytes escaped, because servers send UTF-8 and Latin-1 alike and expect it back."""
    raw = next((value for name, value in response.raw_headers if name.lower() == wanted), b"")
    return quote_from_bytes(raw, safe=_ASCII)


def _absolute(url: str, href: str) -> str | None:
    location = urls.normalise(href, url) if href.strip() else None
    return urls.split_login(location)[0] if location and urls.is_web(location) else location


def _retry_after(response: ClientResponse) -> float | None:
    value = response.headers.get("Retry-After", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", value):
        return float(value)
    if (until := _timestamp(value)) is None:
        return None
    # A date is by the server's clock, which may not be ours.
    return max(0, until - (_timestamp(response.headers.get("Date", "")) or time.time()))


def _timestamp(date: str) -> float | None:
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
