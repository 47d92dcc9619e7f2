"""The fourth phase: where each faulty link is written, and what is proved to belong there."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Mapping
from datetime import date
from functools import partial
from pathlib import Path

from crawler import urls
from crawler.core.graph import Node, Place
from crawler.core.verdicts import LinkVerdict
from crawler.fetch.parse_options import parse_options_for
from crawler.files.site import FileSite, printable_path
from crawler.files.written import names_a_source, split_written
from crawler.findings.diagnosis import Diagnosis
from crawler.findings.mends import Mends
from crawler.fix.checkout import Checkout
from crawler.fix.layout import Layout
from crawler.fix.origins import Origins, Written
from crawler.fix.pages import FilePages
from crawler.fix.proofs import DeadLink, Evidence, Proof, Proofs
from crawler.fix.publishers import RuleKnowledge, leaves_its_app, rules_of
from crawler.fix.replacement import LinkContext, is_spelt_out, replacement_for, replacement_in
from crawler.fix.wholesale import Rewrite, Wholesale
from crawler.model import Origin, Reason, Verdict
from crawler.rules.media import Media
from crawler.rules.results import media_of
from crawler.system import paths

_ORIGINS_DATED = 3  # git is asked for the date of at most this many origins of one link


class Repairs:
    """Builds on a diagnosis. Its `mends` are of use even if `look_into` is cancelled."""

    def __init__(self, diagnosis: Diagnosis, site: FileSite, pages: FilePages) -> None:
        self._diagnosis, self._site = diagnosis, site
        self._graph, self._client = diagnosis.graph, diagnosis.client
        self._hints, self._copies = diagnosis.hints, diagnosis.copies
        self._origins = Origins(self._graph, site)
        self._replacements: dict[tuple[Node, Place], str] = {}
        self._layouts: dict[str, Layout] = {}  # by path
        # Edits of sources wait here until all of them are known.
        self._rewrites: defaultdict[Rewrite, list[Place]] = defaultdict(list)
        self._checkout = Checkout(site, self._origins.sources)
        self._proofs = Proofs(
            self._client, self._hints, site, pages, self._checkout, self._copies.proved
        )

    def mends(self) -> Mends:
        sources = self._origins.sources
        return Mends(
            origin_of=self._origin_of,
            replacements=self._replacements,
            suppressed=self._origins.suppressed,
            renamed_to=sources.page_renamed_from,
            unread_sources=sources.too_large,
            notes=[*self._site.repositories.notes(), *sorted(sources.notes)],
        )

    async def look_into(self, verdicts: Mapping[Node, LinkVerdict]) -> None:
        """Find the origins, finish the hints, and prove what can be.

        `Diagnosis.locate` must have run.
        """
        places = {node: self._diagnosis.places(node) for node in verdicts}
        await self._origins.search(places, self._client.parsers)
        find, missing = self._origins.sources.page_renamed_from, self._hints.missing
        renamed = await asyncio.to_thread(lambda: {node: find(node.url) for node in missing})
        await self._hints.weigh_places(places, renamed)
        # A redirect's proof costs requests, so it is sought only where `--fix` would use it.
        fixes_warnings = self._site.scope.config.fail_on == Verdict.WARNING
        async with asyncio.TaskGroup() as group:
            for node, (level, reason, _) in verdicts.items():
                if reason is Reason.MOVED and fixes_warnings:
                    group.create_task(self._prove(node, reason, places[node]))
                elif level is Verdict.BROKEN:
                    first_written = partial(self._first_written, places[node])
                    if copy := await self._copies.find(node, reason, first_written):
                        self._hints.by_node[node] = copy
                    await self._prove(node, reason, places[node])
        explained = {rewrite.link for rewrite in self._rewrites}
        dead = (place for node in self._hints.missing - explained for place in places[node])
        wholesale = Wholesale(
            self._graph, self._site, self._client, {node.url for node in verdicts}
        )
        doubted = await wholesale.doubted(list(self._rewrites), dead) if explained else set()
        for rewrite in self._rewrites.keys() - doubted:
            for place in self._rewrites[rewrite]:
                self._replacements[rewrite.link, place] = rewrite.new

    def _origin_of(self, place: Place) -> tuple[Origin, str] | None:
        if written := self._origins.of(place):
            span = written.span
            return Origin(printable_path(written.path), span.line, span.column), span.written
        return None

    def _first_written(self, places: list[Place]) -> date | None:
        """The day on which git first had one of these links."""
        origins = list(dict.fromkeys(filter(None, map(self._origins.of, places))))
        days = (
            repository.first_written(repository.name_of(each.path), each.span.written)
            for each in origins[:_ORIGINS_DATED]
            if (repository := self._site.repositories.of(Path(each.path)))
        )
        return min(filter(None, days), default=None)

    async def _prove(self, node: Node, reason: Reason | None, places: list[Place]) -> None:
        # One definition or one line of a template makes many links, and one proof serves them all.
        by_origin: defaultdict[tuple[Written, str], dict[Place, DeadLink]] = defaultdict(dict)
        for place in places:
            written, link = self._origins.of(place), place.occurrence
            if written and link and written.may_be_edited:
                layout = await self._layout_of(written.path)
                # A built page's links were judged by the build itself, and not by our rules.
                was_resolved_by_us = written.is_in_the_page
                rules = (
                    rules_of(place.page.url, layout, self._site)
                    if was_resolved_by_us
                    else RuleKnowledge.KNOWN
                )
                dead = DeadLink(node, reason, place.page, link, written, layout, rules)
                by_origin[written, link.url][place] = dead
        addresses = set()
        for links in by_origin.values():
            by_text = {dead.link.text: dead for dead in links.values()}
            found = [await self._proofs.proof_for(dead) for dead in by_text.values()]
            proofs = [proof for proof in found if proof]
            if len({proof.address for proof in proofs}) == 1:
                addresses.add(proofs[0].address)
                self._note_edit(links, max(proofs, key=lambda proof: proof.evidence))
        if len(addresses) == 1:
            self._hints.by_node[node] = addresses.pop()

    def _note_edit(self, links: Mapping[Place, DeadLink], proof: Proof) -> None:
        """Keep a replacement for these links of one origin, if its proof is good enough."""
        dead, *_ = links.values()
        text, *others = {self._as_written(each, proof.address) for each in links.values()}
        written, is_recorded = dead.written, proof.evidence is Evidence.RECORD
        if proof.evidence is Evidence.GUESS or others or not text:
            return
        if not (is_recorded or dead.rules.allow(written.span.written, text)):
            return
        if proof.address == dead.page.url and written.is_in_the_page and not is_recorded:
            return  # nobody means to send a reader to the page that they are on
        if dead.layout.is_generated or not dead.layout.has_room(written.span, text):
            return
        if leaves_its_app(dead.page.url, proof.address, self._site):
            return
        folder = self._site.folder_of(dead.page.url)
        is_in_a_source = written.is_in_the_page and folder and folder.has_sources
        if is_in_a_source and self._site.scope.is_local(proof.address):
            rewrite = Rewrite(dead.page, dead.node, written.span.written, text, is_recorded)
            self._rewrites[rewrite] += links
        else:
            self._replacements.update({(dead.node, place): text for place in links})

    async def _layout_of(self, path: str) -> Layout:
        if path not in self._layouts:
            self._layouts[path] = Layout(path)
            await asyncio.sleep(0)  # it may be read, and a row of files must not hold up the loop
        return self._layouts[path]

    def _as_written(self, dead: DeadLink, address: str) -> str | None:
        page, written, scope = dead.page, dead.written, self._site.scope
        media, built = media_of(page.result) or Media.HTML, self._site.built_page(page.url)
        if written.is_in_the_page and (built or media.is_source):
            if not is_spelt_out(written.span.written, dead.link):
                return None
            if built and scope.is_local(address):
                return replacement_in(built, written.span.written, dead.link, address)
        root = parse_options_for(page.url, media, scope).root if scope.is_local(page.url) else ""
        root = root or urls.origin_of(dead.link.url) + "/"
        made: Path | str | None = self._checkout.copied_from.get(address)
        if not media.is_source and names_a_source(split_written(written.span.written).path):
            made = self._origins.sources.file_that_made(address)
        folder = os.path.dirname(written.path) or "."
        source = paths.name(made, folder) if made else None
        is_built = not (written.is_in_the_page or names_a_source(urls.path_of(page.url)))
        setting = LinkContext(page.url, root, is_built, source)
        return replacement_for(written.span.written, dead.link, address, setting)
