"""Where a link should lead, if that can be proved. Only this lets `--fix` write anything."""

import asyncio
import re
import unicodedata
from collections.abc import Mapping
from enum import IntEnum, auto
from posixpath import splitext
from typing import NamedTuple
from urllib.parse import unquote

from crawler import urls
from crawler.core.graph import Node
from crawler.fetch import Client
from crawler.files.git.repository import Repository
from crawler.files.site import FileSite
from crawler.files.sources.dialects import GITHUB, Dialect
from crawler.files.written import plain
from crawler.findings.hints import Hints
from crawler.findings.locales import changes_locale_or_version
from crawler.findings.pages import with_fragment
from crawler.findings.similar import Likeness, stem_of, with_missing_scheme
from crawler.findings.spelling import is_by_accident, may_be_another_word, spelling
from crawler.fix.checkout import Checkout
from crawler.fix.headings import HeadingFate, Headings
from crawler.fix.layout import Layout
from crawler.fix.origins import Written
from crawler.fix.pages import FilePages, Outline
from crawler.fix.publishers import RuleKnowledge
from crawler.fix.redirects import Redirects
from crawler.model import Reason
from crawler.parse.document import Occurrence, Role
from crawler.rules.anchors import anchor_named


class Evidence(IntEnum):
    """What shows where a link should lead, weakest first."""

    GUESS = auto()  # it is only a hint
    LIKENESS = auto()  # of names, which counts only where we know the rules that links follow
    RECORD = auto()  # git's history, a permanent redirect or an archive


class Proof(NamedTuple):
    """An address for a dead link, and how sure it is."""

    address: str
    evidence: Evidence


class DeadLink(NamedTuple):
    """One link to be mended, with all that is known of its place."""

    node: Node
    reason: Reason | None
    page: Node
    link: Occurrence
    written: Written
    layout: Layout  # of the file in which it is written
    rules: RuleKnowledge

    @property
    def text(self) -> str:
        """The link's text, or nothing if that is only its address, which is no evidence."""
        text, address = self.link.text.strip(), plain(self.link.href)
        is_address = (
            re.search(r"^\S*[/#.]\S+$", text) and text.lstrip("./") in address + self.link.url
        )
        return "" if is_address else text


class Proofs:
    """Weighs git's history, redirects and likenesses as evidence for a new address."""

    def __init__(
        self,
        client: Client,
        hints: Hints,
        site: FileSite,
        pages: FilePages,
        checkout: Checkout,
        copies: Mapping[Node, str],
    ) -> None:
        self._site, self._copies = site, copies
        self._hints, self._pages, self._checkout = hints, pages, checkout
        self._redirects = Redirects(client)
        self._parsers, self._scope = client.parsers, client.scope
        self._headings: dict[tuple[Repository, Dialect], Headings] = {}

    async def proof_for(self, dead: DeadLink) -> Proof | None:
        fragment = dead.link.url.partition("#")[2]
        if copy := self._copies.get(dead.node):
            # Only hyperlinks get a copy, since a page should not load its images from an archive.
            address = f"{copy}#{fragment}" if fragment else copy
            return Proof(address, Evidence.RECORD) if dead.link.element == "a" else None
        page = await self._page_for(dead)
        if page is None or not fragment or "#" in page.address:
            return page
        name, as_linked = (
            anchor_named(fragment),
            page._replace(address=f"{page.address}#{fragment}"),
        )
        if not name or dead.reason is Reason.MOVED:  # a browser carries the fragment along
            return as_linked
        if dead.reason is not Reason.MISSING_ANCHOR and await self._pages.has_anchor(
            page.address, name
        ):
            return as_linked
        # Mending only half of a link would hide that it is still dead.
        anchor = await self._anchor_for(dead, page.address, unquote(name))
        return anchor and Proof(anchor.address, min(page.evidence, anchor.evidence))

    async def _page_for(self, dead: DeadLink) -> Proof | None:
        url, hint = dead.node.url, self._hints.by_node.get(dead.node)
        if dead.reason is Reason.MISSING_ANCHOR:
            return Proof(urls.without_fragment(url), Evidence.RECORD)
        if dead.reason is Reason.OUTSIDE_BASE:
            return Proof(urls.without_fragment(hint), Evidence.LIKENESS) if hint else None
        if dead.reason is Reason.MOVED:
            address = self._hints.new_addresses.get(dead.node)  # an overlong URL gets no hint
            page, _, fragment = (address or "").partition("#")
            if (name := anchor_named(fragment)) and not await self._pages.has_anchor(page, name):
                return None
            if address and await self._redirects.ends_on_the_page(url, self._pages.landing(url)):
                return Proof(address, Evidence.RECORD)
            return None
        if dead.node not in self._hints.missing or with_missing_scheme(dead.link.href):
            return None
        if self._checkout.is_in_git(dead.written):  # whose history may take a while to read
            found = await asyncio.to_thread(self._renamed_or_misspelt, dead)
        else:
            found = self._renamed_or_misspelt(dead)
        return found and found._replace(address=self._pages.spelt_like(url, found.address))

    def _renamed_or_misspelt(self, dead: DeadLink) -> Proof | None:
        checkout, missing = self._checkout, dead.node.url
        has_a_generator = self._site.built_page(dead.page.url) is not None
        if renamed := checkout.target_now(missing, dead.written, is_a_route=has_a_generator):
            if changes_locale_or_version(missing, renamed):
                return None
            # What we took for a folder may be a route of a generator that we do not know.
            name = urls.name_of(missing)
            may_be_a_route = (
                name
                and "." not in name
                and not has_a_generator
                and dead.rules is not RuleKnowledge.KNOWN
            )
            # A browser cannot load the source that a script or a sheet has been rewritten as.
            is_loaded = dead.link.role & (Role.SCRIPT | Role.SHEET)
            is_rewritten = is_loaded and splitext(name)[1] != splitext(urls.name_of(renamed))[1]
            # A package may be a template or an example, whose README came from another one's.
            own, old, new = map(self._site.package_of, (dead.page.url, missing, renamed))
            leaves_its_package = own and new and own == old != new
            is_sure = not (may_be_a_route or is_rewritten or leaves_its_package)
            return Proof(renamed, Evidence.RECORD if is_sure else Evidence.GUESS)
        url, likeness = self._hints.lookalikes.get(dead.node, (None, None))
        if url is None or likeness is Likeness.NAMESAKE:
            return None
        if likeness is Likeness.SPELLING:
            if checkout.stood_side_by_side(missing, url):
                return None
            return Proof(
                url, Evidence.GUESS if checkout.has_a_namesake(missing) else Evidence.LIKENESS
            )
        is_a_typo = is_by_accident(stem_of(missing), stem_of(url), dead.text)
        if is_a_typo and checkout.never_had(missing, dead.written):
            return Proof(url, _evidence_of_a_typo(stem_of(url), dead))
        return None

    async def _anchor_for(self, dead: DeadLink, linked: str, name: str) -> Proof | None:
        if dead.link.element not in ("a", "area"):
            return None  # a program named the parts of a picture, and there `a` is not `A`
        page = self._pages.landing(linked)
        outline, fate = await self._pages.outline(page), await self._fate_of(page, name)
        if fate.successor:
            address = await self._reworded(dead, fate, linked)
            old, new = fate.neighbours.by_anchor[name].heading, fate.successor.section.heading
            newly_disputed = _disputed_characters(new) - _disputed_characters(old)
            is_sure = dead.rules is RuleKnowledge.KNOWN or not newly_disputed
            return (
                Proof(address, Evidence.RECORD if is_sure else Evidence.GUESS) if address else None
            )
        found = await self._like_anchor(dead, page, name, fate)
        # One that stood beside the lost anchor is another section, whatever it is called.
        beside = fate.neighbours.by_anchor
        if found is None or beside.get(found.address, beside.get(name)) is not beside.get(name):
            return None
        address = await self._address_of(dead, linked, found.address, outline)
        return Proof(address, found.evidence) if address else None

    async def _like_anchor(
        self, dead: DeadLink, page: str, name: str, fate: HeadingFate
    ) -> Proof | None:
        """The proof's address is the anchor alone."""
        if anchor := await self._misspelt(page, name):
            return Proof(anchor, Evidence.LIKENESS)
        mistyped = await self._mistyped(dead, page, name, fate)
        if anchor := _named_by_text(dead, await self._pages.outline(page), page):
            # In a sentence, a link's text is whatever words fit, and may match a heading by chance.
            is_meant = anchor == mistyped or dead.layout.stands_alone(dead.link, dead.written.span)
            return Proof(anchor, Evidence.LIKENESS if is_meant else Evidence.GUESS)
        return Proof(mistyped, _evidence_of_a_typo(mistyped, dead)) if mistyped else None

    async def _fate_of(self, page: str, name: str) -> HeadingFate:
        file = self._checkout.file_of(page)
        if file is None:
            return HeadingFate(never_existed=True)
        key = file.repository, self._pages.dialect_of(page)
        if key not in self._headings:
            history = await asyncio.to_thread(lambda: file.repository.history)
            self._headings[key] = Headings(history, self._parsers, key[1])
        return await self._headings[key].fate_of(file.name, name)

    async def _reworded(self, dead: DeadLink, fate: HeadingFate, linked: str) -> str | None:
        assert fate.successor
        landing, (name, section) = self._pages.landing(linked), fate.successor
        old = self._checkout.file_of(landing)
        assert old
        page = (
            landing if name == old.name else self._checkout.page_of(old._replace(name=name), linked)
        )
        if page is None or changes_locale_or_version(landing, page):
            return None
        # A generator may have made another anchor of it than GitHub would.
        outline = await self._pages.outline(page)
        found = [each for each in outline.headed(section.heading) if each.anchors]
        found = [each for each in found if len(found) == 1 or each.anchors == section.anchors]
        url = linked if page == landing else self._pages.spelt_like("", page)
        return await self._address_of(dead, url, found[0].anchors[0], outline) if found else None

    async def _misspelt(self, page: str, name: str) -> str | None:
        outline, index = await self._pages.outline(page), await self._pages.anchor_index(page)
        sections = outline.headed(name)
        alike = [each.name for each in index.similar(name) if each.likeness is Likeness.SPELLING]
        of_others = [each for each in alike if outline.by_anchor.get(each) not in sections]
        if len(sections) + len(of_others) != 1:
            return None
        best_first = sections[0].anchors if sections else ()
        return next(
            iter([each for each in best_first if each in alike] or alike or best_first), None
        )

    async def _mistyped(
        self, dead: DeadLink, page: str, name: str, fate: HeadingFate
    ) -> str | None:
        alike = (await self._pages.anchor_index(page)).similar(name)
        if len(alike) != 1 or alike[0].likeness is not Likeness.TYPO or not fate.never_existed:
            return None
        return alike[0].name if is_by_accident(name, alike[0].name, dead.text) else None

    async def _address_of(
        self, dead: DeadLink, page: str, anchor: str, outline: Outline
    ) -> str | None:
        """The address of an anchor, spelt for where the link is read: on GitHub or on the site."""
        # Where it is not known which style of id a site has, the link's own author knew.
        styles = outline.by_anchor[anchor].anchors if anchor in outline.by_anchor else ()
        is_marked = "#_" in dead.link.url
        if anchor.startswith("_") != is_marked:
            anchor = next((each for each in styles if each.startswith("_") == is_marked), anchor)
        section, built = outline.by_anchor.get(anchor), self._site.built_page(page)
        if section and built and not self._site.built_page(dead.page.url):
            on_github = (await self._pages.outline(page, GITHUB)).sections
            alike = [each for each in on_github if each.heading == section.heading]
            return with_fragment(page, alike[0].anchors[-1]) if len(alike) == 1 else None
        return with_fragment(page, anchor)


def _evidence_of_a_typo(meant: str, dead: DeadLink) -> Evidence:
    return Evidence.GUESS if may_be_another_word(meant, dead.text) else Evidence.LIKENESS


def _disputed_characters(heading: str) -> set[str]:
    """What a heading has that generators turn into anchors in different ways."""
    text = re.sub(r"[,:?!](?= |$)|(?<=\w)[ -](?=\w)", "", unicodedata.normalize("NFD", heading))
    signs = {"a letter" if each.isalnum() else each for each in re.sub("[A-Za-z0-9 ]", "", text)}
    return signs | {"a number first"} if heading[:1].isdigit() else signs


def _named_by_text(dead: DeadLink, outline: Outline, page: str) -> str | None:
    found = outline.headed(dead.text)
    if len(found) != 1 or not found[0].anchors:
        return None
    # A text that is the title or name of another page names the page, and not the lost part of it.
    is_title = found[0] is outline.sections[0] and found[0].level == 1
    names_the_page = is_title or spelling(dead.text) == spelling(stem_of(page))
    return None if names_the_page and page != dead.page.url else found[0].anchors[0]
