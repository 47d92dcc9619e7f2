"""The Wayback Machine's copies of dead links."""

import json
import re
from datetime import date
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import quote, unquote

from crawler import urls
from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.core.scope import Use
from crawler.fetch.client import Client
from crawler.rules.known_hosts import ARCHIVE, facts_of, is_this_machine
from crawler.rules.results import Redirect, Reply, Result, redirect
from crawler.rules.tokens import is_random, without_tokens

_NO_COPY = Reply(204)
_UNANSWERED = "the Wayback Machine did not answer for some dead links, so copies may be missing"


class Copy(NamedTuple):
    """An archived copy of a page."""

    url: str
    year: int


async def closest_copy(url: str, day: date | None, client: Client) -> Copy | None:
    """The copy that is nearest to that day, or else the newest."""
    if not _may_be_told(url, client) or client.scope.refusal(_question(url, day), Use.SUPPORT):
        return None
    result = await _cached_or_asked(url, day, client)
    if result is None and _UNANSWERED not in client.notes:
        client.notes.append(_UNANSWERED)
    if not isinstance(result, Redirect):
        return None
    return Copy(result.location, int(urls.path_of(result.location).split("/")[2][:4]))


def _may_be_told(url: str, client: Client) -> bool:
    """Nothing that holds a secret, or that was plainly never public."""
    host, scope = urls.host_of(url), client.scope
    if client.credentials.redact(url) != url or without_tokens(url) != url:
        return False
    if is_random(unquote(urls.path_of(url))):  # as a webhook's or a private share's is
        return False
    if client.credentials.headers_for(f"https://{urls.site_of(url)}/") is not None:
        return False
    if urls.split_login(url)[1] or scope.remote_of(url) or facts_of(url).copies:
        return False
    try:
        return ip_address(host).is_global
    except ValueError:
        return "." in host and not (is_this_machine(host) or facts_of(url).is_reserved)


async def _cached_or_asked(url: str, day: date | None, client: Client) -> Result | None:
    """The cache keeps no bodies, so it holds a copy as a redirect to it.

    The archive at times denies a page that it has, above all if the address has its scheme. So it
    is asked in both ways, and its "no" is not cached.
    """
    cache, scope = client.cache, client.scope
    job = Job(_question(url, day), Need.STATUS)
    if cache and (cached := cache.recall(job, scope)):
        result: Result | None = cache.use(cached).result
        if isinstance(result, Redirect):
            return result
    result = await _ask(job.url, url, client)
    if result == _NO_COPY:
        result = await _ask(_question(url.partition("://")[2], day), url, client)
    if cache and isinstance(result, Redirect):
        cache.put(job, Response(result), scope)
    return result


def _question(address: str, day: date | None) -> str:
    when = f"&timestamp={day:%Y%m%d}" if day else ""
    return f"{ARCHIVE.copies}?url={quote(address, safe='')}{when}"


async def _ask(question: str, original: str, client: Client) -> Result | None:
    answer = await client.fetch(Job(question, Need.BODY, Purpose.SUPPORT))
    return _read(answer.body, original) if answer.result.works else None


def _read(body: bytes, original: str) -> Result | None:
    """None if it is no answer of the kind that we know."""
    try:
        closest = json.loads(body)["archived_snapshots"].get("closest")
        if not closest or str(closest["status"]) != "200" or closest.get("available") is False:
            return _NO_COPY
        copy = urls.normalise(re.sub("^http:", "https:", closest["url"])) or ""
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    # It may be written into the user's files, so it must be the archive's, and of this very page.
    match = re.fullmatch(r"https://[\w.-]+/web/\d{4,14}/(https?://.+)", copy)
    is_the_copy = match and facts_of(copy) is ARCHIVE and _key(match[1]) == _key(original)
    return redirect(302, copy) if is_the_copy else _NO_COPY


def _key(address: str) -> str:
    """As the archive does, pay no heed to the scheme, `www.`, letter case or a last slash."""
    url = urls.normalise(address)
    return unquote(urls.site_of(url) + urls.rest_of(url)).lower().rstrip("/") if url else ""
