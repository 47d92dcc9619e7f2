"""Reading an HTTP response: its headers always, and its body only as far as it is needed."""

import re
import time
from asyncio import Semaphore
from datetime import UTC
from email.utils import parsedate_to_datetime
from urllib.parse import quote_from_bytes

from ada_url import join_url
from aiohttp import ClientResponse

from crawler import limits, urls
from crawler.jobs import Fault, Job, Media, Need, Observation, Response, too_large

_MEDIA = {
    "text/html": Media.HTML,
    "application/xhtml+xml": Media.HTML,
    "text/css": Media.CSS,
    "": Media.UNKNOWN,
    "*/*": Media.UNKNOWN,
    "unknown/unknown": Media.UNKNOWN,
    "application/unknown": Media.UNKNOWN,
}
_LARGE_BYTES = 4 * limits.MB
_SNIFFED_BYTES = 512
# The patterns of the MIME Sniffing standard.
_starts_like_html = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*<(?:(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style"
    rb"|title|b|body|br|p)[\s>]|!--)",
    re.IGNORECASE,
).match
_ASCII = bytes(range(128))
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}


async def read_response(job: Job, large_bodies: Semaphore, response: ClientResponse) -> Response:
    seen = observe(job.url, response)
    if job.head or not seen.works:
        return Response(seen)
    start = b""
    if seen.media is Media.UNKNOWN and job.need in (Need.ANCHORS, Need.LINKS):
        while len(start) < _SNIFFED_BYTES and (chunk := await response.content.readany()):
            start += chunk
        seen = seen._replace(media=Media.HTML if _starts_like_html(start) else Media.OTHER)
    if not job.need.reads(seen.media):
        return Response(seen)
    limit = limits.SITEMAP_BYTES if job.need is Need.BYTES else limits.PAGE_BYTES
    body = await read_body(response, limit, large_bodies, start)
    if body is None:
        return Response(too_large(limit)._replace(status=seen.status))
    headers = response.headers
    validators = {
        ask: headers[name]
        for name, ask in _VALIDATORS.items()
        if name in headers and headers[name].isascii()
    }
    return Response(seen, body, headers.get("Content-Type", ""), validators)


async def read_body(
    response: ClientResponse, limit: int, large_bodies: Semaphore, start: bytes = b""
) -> bytes | None:
    """The decoded body, or None as soon as it is over `limit`. Large bodies take turns."""
    if (response.content_length or 0) > limit:
        return None
    chunks, size = [start], len(start)

    async def ends_within(most: int) -> bool:
        nonlocal size
        while size <= most and (chunk := await response.content.readany()):
            size += len(chunk)
            chunks.append(chunk)
        return size <= most

    if not await ends_within(min(limit, _LARGE_BYTES)):
        async with large_bodies:
            if not await ends_within(limit):
                return None
    return b"".join(chunks)


def observe(url: str, response: ClientResponse) -> Observation:
    status, headers = response.status, response.headers
    hearsay = response.method == "HEAD"
    if "cf-mitigated" in headers or "x-amzn-waf-action" in headers:
        return Observation(status, fault=Fault.CHALLENGE)
    if status in (301, 302, 303, 307, 308):
        location = _location(url, response)
        if location is None:
            return Observation(status, fault=Fault.BAD_LOCATION)
        sets_cookie = "Set-Cookie" in headers
        return Observation(status, location=location, sets_cookie=sets_cookie, hearsay=hearsay)
    if status in (429, 503):
        return Observation(status, retry_after=_retry_after(response))
    media_type = headers.get("Content-Type", "").partition(";")[0].partition(",")[0].strip().lower()
    return Observation(status, _MEDIA.get(media_type, Media.OTHER), hearsay=hearsay)


def _location(url: str, response: ClientResponse) -> str | None:
    # The raw bytes, because servers send UTF-8 and Latin-1 alike and expect the same back.
    raw = next((value for name, value in response.raw_headers if name.lower() == b"location"), b"")
    try:
        location = join_url(url, quote_from_bytes(raw, safe=_ASCII)) if raw.strip() else None
    except ValueError:
        return None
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
