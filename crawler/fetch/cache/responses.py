"""Which stored answers may be used, and which answers are stored.

The cache holds no queue. A resumed audit crawls again from the start, with every URL that was
settled answered from here, and so it comes to the same report as an unbroken one.
"""

import asyncio
import contextlib
import hashlib
import json
import re
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from crawler import urls
from crawler.config import Config
from crawler.config.options import dashed, options_of
from crawler.config.values import describe
from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.core.scope import Scope, Use
from crawler.fetch.cache import rows
from crawler.fetch.cache.file import CacheFile, CacheRow
from crawler.fetch.cache.migration import FIRST_USER_AGENT
from crawler.fetch.retry import is_cacheable
from crawler.model import Reason
from crawler.parse.document import Document, Links, Occurrence, Role
from crawler.parse.version import scanner_version
from crawler.rules.credentials import Credentials
from crawler.rules.results import Redirect, Reply, Via, has_failed
from crawler.rules.tokens import without_tokens
from crawler.system import log
from crawler.system.compression import pack
from crawler.system.tasks import cancel_and_wait

_SAVE_SECONDS = 0.5
_VALIDATORS = {"ETag": "If-None-Match", "Last-Modified": "If-Modified-Since"}
# The hash of its content that a sheet's or a script's address carries is no key.
_CACHE_BUSTER = re.compile(r"\.(?:css|m?js|woff2?|[ot]tf|eot|ico)\?\w+=[\w.-]+")
# These can change what a site answers. They are hashed in this order.
_VIEWER_OPTIONS = ("insecure", "allow_private", "ca_file", "ignore_selector", "render")


class CachedAnswer(NamedTuple):
    """An earlier answer. It stands as it is, unless it has validators to ask the site with."""

    use: str  # "resumed", "trusted" or "unchanged"
    validators: Mapping[str, str]
    row: CacheRow


class Cache:
    """The stored answers, as one audit may use them."""

    def __init__(self, file: CacheFile, config: Config, credentials: Credentials) -> None:
        self.uses: Counter[str] = Counter(resumed=0, trusted=0, unchanged=0)
        self.must_read_pages = False  # it has no bodies, so it may not answer for pages
        self.trusts_this_audit = False  # as one of a long-lived checker's calls trusts another's
        self._file = file
        self._config = config
        self._redact, self._is_signed_in = credentials.redact, credentials.has_session

    def recall(self, job: Job, scope: Scope) -> CachedAnswer | None:
        if job.purpose not in (Purpose.LINK, Purpose.START):
            return None
        if self._file.began_empty and not self.trusts_this_audit:
            return None
        if self.must_read_pages and job.need >= Need.LINKS:
            return None
        row = self._file.get(job.url)
        if row is None or row.need < job.need or not _was_read_alike(row, scope):
            return None
        if job.purpose is Purpose.START and row.failed:
            return None
        is_fresh = time.time() - row.checked_at < float(self._config.cache_age)
        if row.audit == self._file.audit:
            if self._file.resuming and is_fresh:
                return CachedAnswer("resumed", {}, row)
            if not (self._file.resuming or self.trusts_this_audit):
                return None
        if row.failed:
            return None
        if not scope.owns(job.url):
            return CachedAnswer("trusted", {}, row) if is_fresh else None
        # A page that scripts build can change while its HTML does not.
        if row.validators == "{}" or self._config.render:
            return None
        return CachedAnswer("unchanged", json.loads(row.validators), row)

    def answers_alone(self, job: Job, scope: Scope) -> bool:
        """Whether the job needs no request."""
        if not self._file.resuming and scope.owns(job.url):
            return False
        cached = self.recall(job, scope)
        return cached is not None and not cached.validators

    def use(self, cached: CachedAnswer) -> Response:
        log.debug("cache %s: %s", cached.row.url, cached.use)
        self.uses[cached.use] += 1
        row = cached.row
        if cached.validators:
            self._file.renew(row.url)
        result, document = rows.decode_answer(row.answer)
        if cached.use == "trusted" and isinstance(result, Reply | Redirect):
            result = replace(result, via=Via.CACHE)
        return Response(result, document, is_cached=True)

    def put(self, job: Job, answer: Response, scope: Scope) -> None:
        result, document = answer.result, answer.document
        is_link = job.purpose in (Purpose.LINK, Purpose.SECOND_TRY, Purpose.CATCH_ALL)
        # A start page that fails or redirects is asked for again, since all else rests on it.
        if not (is_link and is_cacheable(result)) and not (
            job.purpose is Purpose.START and document
        ):
            return
        headers = {ask: answer.headers.get(name, "") for name, ask in _VALIDATORS.items()}
        validators = json.dumps({k: v for k, v in headers.items() if v and v.isascii()})
        if document and scope.actions:
            document = _without_held_tokens(document, scope)
        text = rows.encode_answer(result, document)
        if urls.split_login(job.url)[1] or self._holds_a_secret(job.url, text, validators):
            return
        # More than was asked for is known of a failure or a redirect: it has no body to read.
        need = job.need if result.works else Need.DIGEST
        options, packed = _parse_facts(job.url, scope), pack(text.encode(errors="replace"))
        audit, now = self._file.audit, time.time()
        self._file.put(
            CacheRow(job.url, audit, now, need, has_failed(result), validators, packed, options)
        )
        if document and document.occurrences:
            self.keep_occurrences(job.url, document.occurrences)

    def occurrences(self, page: str) -> list[Occurrence]:
        """The places that are known on a page: all of them, or those of earlier findings."""
        packed = self._file.occurrences(page)
        return rows.decode_occurrences(packed) if packed else []

    def keep_occurrences(self, page: str, occurrences: Sequence[Occurrence]) -> None:
        if self._is_signed_in:
            occurrences = [each for each in occurrences if without_tokens(each.url) == each.url]
        text = rows.encode_occurrences(occurrences)
        if not self._holds_a_secret(page, text):
            self._file.put_occurrences(page, pack(text.encode(errors="replace")))

    def finish(self) -> None:
        self._file.finish(float(self._config.cache_age))

    def _holds_a_secret(self, *texts: str) -> bool:
        text = "\n".join(texts)
        if self._redact.without_secrets(text) != text:
            return True
        text = _CACHE_BUSTER.sub("", text) if self._is_signed_in else ""
        return without_tokens(text) != text


@contextlib.asynccontextmanager
async def open_cache(
    config: Config, credentials: Credentials, start: Sequence[str]
) -> AsyncIterator[Cache]:
    """Lock the file, and save to it twice a second."""
    is_default = config.user_agent == Config.user_agent  # which must not change with our version
    user_agent = FIRST_USER_AGENT if is_default else config.user_agent
    viewer = [credentials.identity(), user_agent, *(getattr(config, n) for n in _VIEWER_OPTIONS)]
    settings = json.loads(
        credentials.redact(json.dumps(_settings(config, start), default=describe))
    )
    with contextlib.closing(CacheFile(Path(str(config.cache)))) as file:
        file.begin(settings, repr(viewer), config.resume)
        saving = asyncio.create_task(_save_regularly(file))
        try:
            yield Cache(file, config, credentials)
        finally:
            await cancel_and_wait(saving)


async def _save_regularly(file: CacheFile) -> None:
    while True:
        await asyncio.sleep(_SAVE_SECONDS)
        file.flush()


def _settings(config: Config, start: Sequence[str]) -> dict[str, Any]:
    """What must be the same to resume an audit, leaving out the defaults."""
    return {"start URL": start} | {
        f"--{dashed(name)}": getattr(config, name)
        for name, option in options_of(Config).items()
        if option.affects_crawl and getattr(config, name) != getattr(Config, name)
    }


def _without_held_tokens(document: Document, scope: Scope) -> Document:
    """A link that is held back is held back just as well without its token."""

    def stored(url: str, role: int) -> str:
        masked = without_tokens(url)
        if masked == url or role & Role.EMBEDDED or not urls.is_web(url):
            return url
        is_held = role & Role.ACTS or scope.refusal(masked, Use.CLICK) is Reason.ACTION
        return masked if is_held else url

    links, fragments = document.links.by_role(), document.links.fragments()
    for role, found in links.items():
        links[role] = [stored(url, role) for url in found]
    for role, pages in fragments.items():
        fragments[role] = [(stored(url, role), names) for url, names in pages]
    written = {s: url for s, url in document.as_written.items() if without_tokens(s) == s}
    return document._replace(links=Links(links, fragments), as_written=written)


def _parse_facts(url: str, scope: Scope) -> str:
    """What the reading of a page depended on, beside the page."""
    if not scope.owns(url):
        return ""
    config, was_compared = scope.config, urls.site_of(url) in scope.not_found
    facts = [config.ignore_param, config.pdf, scope.base, scope.root, was_compared]
    held = scope.actions and [config.safe_param, sorted(map(str, scope.actions.typed_parameters))]
    return scanner_version() + _digest(repr([*facts, held]))


@lru_cache(maxsize=8)
def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]


def _was_read_alike(row: CacheRow, scope: Scope) -> bool:
    """Of another site we keep only statuses and anchors, which every version reads alike."""
    return row.options == _parse_facts(row.url, scope) or not scope.owns(row.url)
