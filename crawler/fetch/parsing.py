"""From the content of a response to a document: rendering if asked for, then parsing."""

import base64
import contextlib
import hashlib
import re
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from crawler import limits, urls
from crawler.config import Config
from crawler.core.jobs import Job, Need, Purpose, Response
from crawler.core.scope import Scope
from crawler.fetch.fetcher import Fetcher
from crawler.fetch.parse_options import parse_options_for
from crawler.parse.document import Body, Document, Links, Lock, PageKind, ParseOptions
from crawler.parse.pool import ParserPool, TooComplexError
from crawler.rules.known_hosts import ANY_HOST, facts_of
from crawler.rules.media import Media
from crawler.rules.probe_paths import PROBE_NAME, ProbePlace
from crawler.rules.results import (
    Failure,
    Fault,
    Redirect,
    RedirectKind,
    Reply,
    Result,
    has_failed,
)
from crawler.rules.soft404 import NotFoundPage

if TYPE_CHECKING:
    from crawler.fetch.browser.render import Browser

# A cache keeps no pages, so it must fetch one again if it lacks a finding's place. Locating every
# link spares it that, but is so slow that only this much of a site gets it.
_LOCATED_IN_FULL = 2 * limits.MB
# A bad link in a template is on every page, and so among the first that fail. Later scans locate
# those as they go, which spares each page a second reading.
_FAILING_LINKS = 8
_SCANS_OF_A_ROUND = 500  # after which those that were hardly seen are dropped
# Equal options become one object, which a batch of calls then carries only once.
_options_with = lru_cache(maxsize=16)(ParseOptions._replace)


Scan = Callable[[Body, ParseOptions], Document]


class ResponseParser:
    """Has bodies parsed in the pool. `scan_markdown` reads the files that GitHub's API gives."""

    def __init__(
        self,
        parsers: ParserPool,
        browser: "Browser | None",
        has_cache: bool,
        scan_markdown: Scan | None,
        keeps_pages: bool,
    ) -> None:
        self._keeps_pages = keeps_pages  # whole, for the user's program
        self.parsers, self.scan_markdown = parsers, scan_markdown
        self._browser = browser
        self._bytes_to_locate = _LOCATED_IN_FULL if has_cache else 0
        self._failing: frozenset[str] = frozenset()
        self._room_for_failing = _FAILING_LINKS
        self._sightings, self._scans = Counter[str](), 0  # of those links, in this round of scans
        self._not_found_views: dict[str, NotFoundPage | None] = {}  # by the URL of an app

    def expect_no_findings(self) -> None:
        """For a crawl that reports none, and so need not locate any link."""
        self._room_for_failing = 0

    async def parse(self, job: Job, response: Response, client: Fetcher) -> Response:
        result, _, content, headers, start, _ = response
        if not result.works and self._room_for_failing and _will_be_reported(job, result):
            self._failing |= {job.url}
            self._room_for_failing -= 1
        if content is None or not isinstance(result, Reply):
            return response
        body = Body(job.url, result.media, content, headers.get("Content-Type", ""))
        try:
            if job.need is Need.BODY:
                return Response(result, content=body.read(), headers=headers)
            if result.status == 403:
                is_locked = not client.scope.actions and await self._asks_for_a_password(body)
                return Response(Failure(Fault.LOCKED, 403) if is_locked else result)
            if job.need is Need.DIGEST:
                result = replace(result, digests=_digests(body.read()))
            if not job.need.parses(result.media, pdf=client.scope.config.pdf):
                return Response(result, headers=headers)
            document = await self._document(job, body, client)
        except TooComplexError:
            return Response(Failure(Fault.TOO_COMPLEX, result.status))
        except OSError as error:
            return Response(Failure(Fault.UNREADABLE_FILE, result.status, error.strerror or ""))
        if isinstance(document, Failure):
            return Response(replace(document, status=result.status))
        if document.kind is PageKind.CHALLENGE:
            return Response(Failure(Fault.CHALLENGE, result.status))
        if document.kind in (PageKind.NOT_FOUND, PageKind.FALLBACK):
            is_sure = document.kind is PageKind.NOT_FOUND
            return Response(Failure(Fault.SOFT_404 if is_sure else Fault.FALLBACK, result.status))
        if document.meta.forwards_to:
            return Response(
                Redirect(result.status, document.meta.forwards_to, RedirectKind.REFRESH)
            )
        if "noindex" in headers.get("X-Robots-Tag", "").lower():
            document = document._replace(meta=document.meta._replace(noindex=True))
        if _may_be_cloaked(job.url, headers, client.scope):
            document = document._replace(meta=document.meta._replace(varies_by_agent=True))
        if not client.scope.owns(job.url):
            document = _with_embedded_anchors(document, body)
        elif self._keeps_pages:
            document = document._replace(headers=tuple(headers.items()))
        return Response(result, document, headers=headers, start=start)

    async def _asks_for_a_password(self, body: Body) -> bool:
        """Whether it has a form for a password alone, as a protected post has."""
        if b"password" not in body.read():
            return False
        page = await self.parsers.scan(body, ParseOptions(with_links=False))
        return page.meta.lock is Lock.PASSWORD

    async def _document(self, job: Job, body: Body, client: Fetcher) -> Document | Failure:
        scope = client.scope
        is_link = job.purpose in (Purpose.LINK, Purpose.SECOND_TRY)
        is_own_html = body.media is Media.HTML and scope.owns(job.url)
        is_compared = is_own_html and job.purpose is not Purpose.PROBE
        options = _options_with(
            parse_options_for(job.url, body.media, scope),
            with_links=job.need >= Need.LINKS,
            with_look=not is_link,
            with_gist=is_own_html and not scope.is_local(job.url),
            with_minhash=job.need >= Need.LINKS and scope.config.records_coverage,
            with_fingerprint=job.with_fingerprint,
            failing=self._failing,
            not_found=scope.not_found.get(urls.site_of(job.url)) if is_compared else None,
        )
        if self._browser is None or not is_own_html:
            return await self._parse(body, options, scope)
        if "#" in job.url:
            options = options._replace(
                not_found=await self._not_found_view(body, client), with_gist=True
            )
        rendered = await self._browser.render(body, client)
        if isinstance(rendered, Failure):
            return rendered
        document = await self._parse(rendered.body, options, scope)
        links = Links(document.links.by_role() | rendered.requests, document.links.fragments())
        return document._replace(links=links)

    async def _parse(self, body: Body, options: ParseOptions, scope: Scope) -> Document:
        size = 0
        if self.parsers.spool and options.with_links and isinstance(body.content, bytes):
            size = len(body.content)
            body = body._replace(content=self.parsers.spool.append(body.content))
        mount = scope.mount_of(body.url)
        reader = mount.backend if mount else self.parsers
        if self.scan_markdown and body.media is Media.MARKDOWN and not mount:
            document = await self.parsers.call(self.scan_markdown, body, options)
        else:
            document = await reader.scan(body, options)
        if options.failing and options.with_links:
            self._note_sightings(document)
        if not (document.links or (self._keeps_pages and options.with_links)):
            return document
        if 0 < size <= self._bytes_to_locate:
            self._bytes_to_locate -= size
            with contextlib.suppress(TooComplexError):
                everything = await reader.locate(body, options, None)
                return document._replace(body=body, occurrences=everything)
        return document._replace(body=body)

    def _note_sightings(self, document: Document) -> None:
        """Stop searching each page for a failing link that proves to be in no template."""
        self._sightings.update({urls.without_fragment(each.url) for each in document.occurrences})
        self._scans += 1
        if self._scans == _SCANS_OF_A_ROUND:
            self._failing = frozenset(url for url in self._failing if self._sightings[url] > 1)
            self._sightings, self._scans = Counter(), 0

    async def _not_found_view(self, body: Body, client: Fetcher) -> NotFoundPage | None:
        """What an app shows for a made-up route, unless that is its first view."""
        app = urls.without_fragment(body.url)
        if app not in self._not_found_views:
            bang = "!" if body.url.startswith(f"{app}#!") else ""
            view, first = [
                await self._view(body._replace(url=url), client)
                for url in (f"{app}#{bang}/{PROBE_NAME}", app)
            ]
            self._not_found_views[app] = None
            if view.look and first.look and not view.look.is_just(first.look):
                length = view.meta.gist.length
                self._not_found_views[app] = NotFoundPage(ProbePlace(app), view.look, length)
        return self._not_found_views[app]

    async def _view(self, body: Body, client: Fetcher) -> Document:
        assert self._browser
        rendered = await self._browser.render(body, client)
        if isinstance(rendered, Failure):
            raise OSError(0, 'the app\'s "not found" view could not be learnt')
        options = ParseOptions(with_links=False, with_look=True, with_gist=True)
        return await self.parsers.scan(rendered.body, options)


def _may_be_cloaked(url: str, headers: Mapping[str, str], scope: Scope) -> bool:
    """Only the audited site is asked under another name, and only if the user has chosen none."""
    varies = "user-agent" in headers.get("Vary", "").lower()
    return varies and scope.owns(url) and scope.config.user_agent == Config.user_agent


def _will_be_reported(job: Job, result: Result) -> bool:
    has_moved = isinstance(result, Redirect) and result.kind is RedirectKind.PERMANENT
    return job.purpose is Purpose.LINK and (has_moved or has_failed(result))


def _with_embedded_anchors(document: Document, body: Body) -> Document:
    pattern = facts_of(body.url).embedded_anchors
    if not pattern:
        return document
    names = re.findall(pattern, body.read().decode(errors="replace").replace("\0", ""))
    ids = {*document.anchors.ids, *(ANY_HOST.anchor_prefix + name for name in names)}
    return document._replace(anchors=document.anchors._replace(ids=ids))


def _digests(content: bytes) -> tuple[str, ...]:
    return tuple(
        f"{name}-{base64.b64encode(hashlib.new(name, content).digest()).decode()}"
        for name in ("sha256", "sha384", "sha512")
    )
