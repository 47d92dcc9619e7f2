"""All that is known of how to mend an audit's findings: origins, hints and proved replacements."""

import asyncio
import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from crawler import urls
from crawler.core.graph import LinkGraph, Node, Place
from crawler.core.site import Site
from crawler.fetch import Client
from crawler.fetch.parse_options import parse_options_for
from crawler.files.written import names_a_source, split_written
from crawler.findings.archived import ArchivedCopies
from crawler.findings.hints import Hints
from crawler.findings.pages import Pages
from crawler.fix.checkout import Checkout
from crawler.fix.layout import Layout
from crawler.fix.origins import Origins, Written
from crawler.fix.proofs import DeadLink, Evidence, Proof, Proofs
from crawler.fix.publishers import Rules, leaves_its_app, rules_of
from crawler.fix.replacement import Setting, is_spelt_out, replacement_for, replacement_in
from crawler.fix.wholesale import Rewrite, Wholesale
from crawler.model import Reason, Verdict
from crawler.rules.media import Media
from crawler.rules.results import media_of
from crawler.verdict.responses import LinkVerdict


class Repairs:
    """What it holds is of use even if `look_into` is cancelled."""

    def __init__(self, graph: LinkGraph, site: Site, client: Client) -> None:
        self.origins = Origins(graph, site)
        self.replacements: dict[tuple[Node, Place], str] = {}
        self._graph, self._site, self._client = graph, site, client
        self._layouts: dict[str, Layout] = {}  # by path
        # Edits of sources wait here until all of them are known.
        self._rewrites: defaultdict[Rewrite, list[Place]] = defaultdict(list)
        pages, sources = Pages(graph, site, client), self.origins.sources
        self.hints = Hints(graph, site, pages, sources)
        self._checkout = Checkout(site, sources)
        self._copies = ArchivedCopies(site, client)
        self._proofs = Proofs(client, self.hints, pages, self._checkout, self._copies.proved)

    async def look_into(
        self, verdicts: Mapping[Node, LinkVerdict], places: Mapping[Node, list[Place]]
    ) -> None:
        """`hints.compare_names` comes first."""
        await self.origins.search(places, self._client.parsers)
        await self.hints.weigh_places(places)
        # A redirect's proof costs requests, so it is sought only where `--fix` would use it.
        fixes_warnings = self._site.scope.config.fail_on == Verdict.WARNING
        async with asyncio.TaskGroup() as group:
            for node, (level, reason, _) in verdicts.items():
                if reason is Reason.MOVED and fixes_warnings:
                    group.create_task(self._prove(node, reason, places[node]))
                elif level is Verdict.BROKEN:
                    origins = filter(None, map(self.origins.of, places[node]))
                    if copy := await self._copies.find(node, reason, origins):
                        self.hints.by_node[node] = copy
                    await self._prove(node, reason, places[node])
        explained = {rewrite.link for rewrite in self._rewrites}
        dead = (place for node in self.hints.missing - explained for place in places[node])
        wholesale = Wholesale(
            self._graph, self._site, self._client, {node.url for node in verdicts}
        )
        doubted = await wholesale.doubted(list(self._rewrites), dead) if explained else set()
        for rewrite in self._rewrites.keys() - doubted:
            for place in self._rewrites[rewrite]:
                self.replacements[rewrite.link, place] = rewrite.new

    async def _prove(self, node: Node, reason: Reason | None, places: list[Place]) -> None:
        # One definition or one line of a template makes many links, and one proof serves them all.
        by_origin: defaultdict[tuple[Written, str], dict[Place, DeadLink]] = defaultdict(dict)
        for place in places:
            written, link = self.origins.of(place), place.occurrence
            if written and link and written.may_be_edited:
                layout = await self._layout_of(written.path)
                # A built page's links were judged by the build itself, and not by our rules.
                is_ours = written.is_in_the_page
                rules = rules_of(place.page.url, layout, self._site) if is_ours else Rules.KNOWN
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
            self.hints.by_node[node] = addresses.pop()

    def _note_edit(self, links: Mapping[Place, DeadLink], proof: Proof) -> None:
        """For the links that have one origin."""
        dead, *_ = links.values()
        text, *others = {self._as_written(each, proof.address) for each in links.values()}
        written, is_recorded = dead.written, proof.evidence is Evidence.RECORD
        if proof.evidence is Evidence.GUESS or others or not text:
            return
        if not (is_recorded or dead.rules.allow(written.span.written, text)):
            return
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
            self.replacements.update({(dead.node, place): text for place in links})

    async def _layout_of(self, path: str) -> Layout:
        if path not in self._layouts:
            self._layouts[path] = await asyncio.to_thread(Layout, path)
        return self._layouts[path]

    def _as_written(self, dead: DeadLink, address: str) -> str | None:
        page, written, scope = dead.page, dead.written, self._site.scope
        media, built = media_of(page.result) or Media.HTML, scope.built_page(page.url)
        if written.is_in_the_page and (built or media.is_source):
            if not is_spelt_out(written.span.written, dead.link):
                return None
            if built and scope.is_local(address):
                return replacement_in(built, written.span.written, dead.link, address)
        root = parse_options_for(page.url, media, scope).root if scope.is_local(page.url) else ""
        root = root or urls.origin_of(dead.link.url) + "/"
        made: Path | str | None = self._checkout.copied_from.get(address)
        if not media.is_source and names_a_source(split_written(written.span.written).path):
            made = self.origins.sources.file_that_made(address)
        folder = os.path.dirname(written.path) or "."
        source = Path(os.path.relpath(made, folder)).as_posix() if made else None
        is_built = not (written.is_in_the_page or names_a_source(urls.path_of(page.url)))
        setting = Setting(page.url, root, is_built, source)
        return replacement_for(written.span.written, dead.link, address, setting)
