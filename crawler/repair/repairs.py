"""All that is known of how to mend an audit's findings: origins, hints and proved replacements."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from crawler import urls
from crawler.client import Client
from crawler.graph import LinkGraph, Node, Place
from crawler.model import Reason, Verdict
from crawler.parse.reading import reading_of
from crawler.repair.archived import ArchivedCopies
from crawler.repair.checkout import Checkout
from crawler.repair.hints import Hints
from crawler.repair.origins import Origins, Written
from crawler.repair.pages import Pages
from crawler.repair.proofs import DeadLink, Proofs
from crawler.repair.replacement import Setting, is_spelt_out, replacement_for, replacement_in
from crawler.rules.media import Media
from crawler.rules.observations import media_of
from crawler.rules.rulings import Ruling
from crawler.rules.written import names_a_source, split_written
from crawler.site.site import Site


class Repairs:
    """What it holds is of use even if `look_into` is cancelled."""

    def __init__(self, graph: LinkGraph, site: Site, client: Client) -> None:
        self.origins = Origins(graph, site)
        self.replacements: dict[tuple[Node, Place], str] = {}
        self._site, self._parsers = site, client.parsers
        pages, sources = Pages(graph, site, client), self.origins.sources
        self.hints = Hints(graph, site, pages, sources)
        self._checkout = Checkout(site, sources)
        self._copies = ArchivedCopies(site, client)
        self._proofs = Proofs(client, self.hints, pages, self._checkout, self._copies.proved)

    async def look_into(
        self, rulings: Mapping[Node, Ruling], places: Mapping[Node, list[Place]]
    ) -> None:
        """`hints.compare_names` comes first."""
        await self.origins.search(places, self._parsers)
        await self.hints.weigh_places(places)
        # A redirect's proof costs requests, so it is sought only where `--fix` would use it.
        fixes_warnings = self._site.scope.config.fail_on == Verdict.WARNING
        async with asyncio.TaskGroup() as group:
            for node, (verdict, reason, _) in rulings.items():
                if reason is Reason.MOVED and fixes_warnings:
                    group.create_task(self._prove(node, reason, places[node]))
                elif verdict is Verdict.BROKEN:
                    origins = filter(None, map(self.origins.of, places[node]))
                    if copy := await self._copies.find(node, reason, origins):
                        self.hints.by_node[node] = copy
                    await self._prove(node, reason, places[node])

    async def _prove(self, node: Node, reason: Reason | None, places: list[Place]) -> None:
        # One definition or one line of a template makes many links, and one proof serves them all.
        by_origin: defaultdict[tuple[Written, str], dict[Place, DeadLink]] = defaultdict(dict)
        for place in places:
            written, link = self.origins.of(place), place.occurrence
            if written and link and written.may_be_edited:
                by_origin[written, link.url][place] = DeadLink(
                    node, reason, place.page, link, written
                )
        addresses = set()
        for links in by_origin.values():
            by_text = {dead.link.text: dead for dead in links.values()}
            found = [await self._proofs.address_for(dead) for dead in by_text.values()]
            if len(proved := set(filter(None, found))) == 1:
                addresses.add(address := proved.pop())
                texts = {self._as_written(dead, address) for dead in links.values()}
                if len(texts) == 1 and (text := texts.pop()):
                    self.replacements.update({(node, place): text for place in links})
        if len(addresses) == 1:
            self.hints.by_node[node] = addresses.pop()

    def _as_written(self, dead: DeadLink, address: str) -> str | None:
        page, written, scope = dead.page, dead.written, self._site.scope
        media, built = media_of(page.seen) or Media.HTML, scope.built_page(page.url)
        if written.is_in_the_page and (built or media.is_source):
            if not is_spelt_out(written.span.written, dead.link):
                return None
            if built and scope.is_local(address):
                return replacement_in(built, written.span.written, dead.link, address)
        root = reading_of(page.url, media, scope).root if scope.is_local(page.url) else ""
        root = root or urls.origin_of(dead.link.url) + "/"
        made: Path | str | None = self._checkout.copied_from.get(address)
        if not media.is_source and names_a_source(split_written(written.span.written).path):
            made = self.origins.sources.file_that_made(address)
        folder = os.path.dirname(written.path) or "."
        source = Path(os.path.relpath(made, folder)).as_posix() if made else None
        is_built = not (written.is_in_the_page or names_a_source(urls.path_of(page.url)))
        setting = Setting(page.url, root, is_built, source)
        return replacement_for(written.span.written, dead.link, address, setting)
