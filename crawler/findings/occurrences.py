"""Where each finding's links stand. Only pages that hold a finding are read a second time."""

import asyncio
import contextlib
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence, Set

from crawler import limits
from crawler.core.graph import LinkGraph, Node, Place
from crawler.core.verdicts import Judged
from crawler.fetch import Client
from crawler.parse.document import Occurrence, Role
from crawler.rules.anchors import link_keys

_AT_ONCE = 256  # enough to keep the parsers busy
_KIND_OF_LINK = Role.EMBEDDED | Role.NO_PAGE | Role.OPTIONAL | Role.MARKED | Role.UNFOLLOWED

Located = dict[Node, dict[str, list[Occurrence]]]  # by page, and then by the finding's URL


@contextlib.asynccontextmanager
async def locating(
    findings: Mapping[Node, Judged], graph: LinkGraph, client: Client, located: Located
) -> AsyncIterator[None]:
    """Fill `located` while the block runs. What it holds is of use even if this is cancelled."""
    wanted: defaultdict[Node, set[str]] = defaultdict(set)
    for node, judged in findings.items():
        for page in _pages_of(judged)[: limits.LOCATED_PAGES]:
            wanted[page].add(node.url)
    ignored = tuple(client.config.ignore_param)

    def keep(page: Node, occurrences: Sequence[Occurrence]) -> None:
        """Keep the places of wanted links. A link that has none stays wanted."""
        found, urls = located.setdefault(page, {}), wanted[page]
        for occurrence in occurrences:
            for url in link_keys(occurrence.url, ignored) & urls:
                found.setdefault(url, []).append(occurrence)
        urls.difference_update(found)

    async def work(pages: Iterator[Node]) -> None:
        for page in pages:
            keep(page, await occurrences_on(page, wanted[page], graph, client))

    for page in wanted:
        keep(page, _known_on(page, graph, client))
    lacking = [page for page in wanted if wanted[page]]
    # One iterator for all tasks, so each page goes to one. The longest jobs start first.
    pages_left = iter(sorted(lacking, key=graph.link_count, reverse=True))
    async with asyncio.TaskGroup() as group:
        for _ in range(min(_AT_ONCE, len(lacking))):
            group.create_task(work(pages_left))
        yield


async def occurrences_on(
    page: Node, wanted: Set[str] | None, graph: LinkGraph, client: Client
) -> Sequence[Occurrence]:
    """Read a page again, for at least those that are `wanted`. None wants them all."""
    about, cache = graph.store.about(page.number), client.cache_for(page.url)
    body = about.body
    if body is None and cache:  # its answer came from there
        body, wanted = await client.download(page.url), None  # all, so that once is enough
    elif wanted and cache:  # what it keeps of a URL's places must be all of them
        wanted = {url.partition("#")[0] for url in wanted} | wanted
    found = await client.locate(body, wanted) if body else []
    if cache and found:
        kept = found if wanted is None else list(dict.fromkeys([*found, *about.occurrences]))
        cache.keep_occurrences(page.url, kept)
    return found or _known_on(page, graph, client)


def places_of(node: Node, judged: Judged, located: Located) -> list[Place]:
    # A page may also link to the URL in another way, for which the verdict does not hold.
    # The edges to an anchor do not keep how their links are spelt.
    telling = _KIND_OF_LINK if node.roles & Role.FRAGMENT else _KIND_OF_LINK | Role.SPELLING
    kinds = {edge.role & telling for edge in judged.edges}
    places = []
    for page in _pages_of(judged):
        found = located[page].get(node.url, ()) if page in located else ()
        if len(found) > 1:
            alike = [o for o in found if o.role & telling in kinds]
            # What a visitor sees comes before its copy in a `<meta>`.
            found = sorted(dict.fromkeys(alike or found), key=lambda o: o.element == "meta")
        places += [Place(page, occurrence) for occurrence in found] or [Place(page)]
    return places


def _pages_of(judged: Judged) -> list[Node]:
    return list(dict.fromkeys(edge.page for edge in judged.edges))


def _known_on(page: Node, graph: LinkGraph, client: Client) -> Sequence[Occurrence]:
    about = graph.store.about(page.number)
    # Of a page that was read afresh, the cache may still hold the places of its earlier text.
    cache = None if about.body else client.cache_for(page.url)
    return about.occurrences or (cache.occurrences(page.url) if cache else ())
