"""A page as the user's program gets it, and handing pages over one at a time."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import TYPE_CHECKING

from multidict import CIMultiDict, CIMultiDictProxy

from crawler.api.extract import as_link, occurrences_in
from crawler.core.graph import Node
from crawler.core.site import Site
from crawler.core.state import CrawlState
from crawler.fetch.parse_options import parse_options_for
from crawler.findings.soft_errors import SoftErrors
from crawler.model import Link
from crawler.parse.document import Document
from crawler.system.callbacks import users_code

if TYPE_CHECKING:
    from selectolax.lexbor import LexborHTMLParser


class CrawledPage:
    """One page of a site. It stays valid after the crawl has ended.

    `html`, `tree` and `links` are made when they are first used.
    """

    def __init__(self, node: Node, document: Document, site: Site) -> None:
        assert node.result and document.body
        scope = site.scope
        self.file: str | None = site.file_of(node.url)
        self.url: str = scope.shown(node.url)
        self.status: int = node.result.status
        self.depth: int = node.depth
        self.body: bytes = document.body.read()
        self.headers: CIMultiDictProxy[str] = CIMultiDictProxy(CIMultiDict(document.headers))
        self._body, self._scope = document.body._replace(content=self.body), scope

    def __repr__(self) -> str:
        return f"<CrawledPage {self.url}>"

    @cached_property
    def html(self) -> str:
        """The body as text, in the encoding that a browser would choose."""
        from crawler.parse.decode import decode

        return decode(self._body)[1]

    @cached_property
    def tree(self) -> "LexborHTMLParser":
        """selectolax's tree of the page."""
        from selectolax.lexbor import LexborHTMLParser

        return LexborHTMLParser(self.html)

    @cached_property
    def links(self) -> list[Link]:
        """Every link and asset of the page, in document order."""
        url, scope = self._body.url, self._scope
        mount = scope.mount_of(url)
        read = mount.backend.links_in if mount else occurrences_in
        found = read(self._body, parse_options_for(url, self._body.media, scope))
        return [as_link(occurrence, url, scope.shown) for occurrence in found]


PageHandler = Callable[[CrawledPage], Awaitable[object] | object]


class Handover:
    """Gives the new pages of a crawl to a handler, which never runs twice at once."""

    def __init__(
        self, state: CrawlState, site: Site, soft_errors: SoftErrors, handler: PageHandler | None
    ) -> None:
        self._soft_errors = soft_errors
        self._pages, self._site, self._handler = state.new_pages, site, handler
        self._lock = asyncio.Lock()

    async def take_pages(self) -> None:
        async with self._lock:
            while self._handler and self._pages:
                node, document = self._pages.popleft()
                if await self._soft_errors.is_plainly_one(node, document):
                    continue
                page = CrawledPage(node, document, self._site)
                with users_code():
                    if inspect.isawaitable(outcome := self._handler(page)):
                        await outcome
                await asyncio.sleep(0)  # many pages may wait, and other tasks need their turn
