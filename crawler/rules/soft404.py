"""Recognising what the audited site shows for a missing page, where it does not answer 404."""

import re
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from crawler import urls
from crawler.rules.landings import is_front_page
from crawler.rules.probe_paths import ProbePlace
from crawler.rules.same_text import PageText

TOKEN = re.compile(r"[^\W_]+")
_FEW_WORDS_OF_DATA = 5  # an error has a message of its own, but no more than this
_NEARLY = 0.9
_ECHO_LENGTH = 300  # characters, by which two error pages may differ for their addresses


@dataclass(frozen=True)
class Look(PageText):
    """What a page shows, for comparing it with what a probe was answered."""

    sequence: tuple[str, ...]  # its words and those of its links, in order
    without_counts: tuple[str, ...]  # the same without the numbers in its text
    unlinked: str  # its words outside its links, in order, each between spaces
    data: frozenset[str]  # the words in its own scripts, from which they may make more text
    may_change: bool  # it has scripts, and they have not been run
    sounds_missing: bool
    is_headed_so: bool  # its headline says that, and not just its short text
    is_headed_by_its_name: bool  # for a probe's page, as in "Posts tagged NAME"
    repeats_its_name: bool  # for a probe's page, outside its menus and links
    has_a_sentence: bool  # outside its menus and links, unlike a page that says only "Loading"
    asks_password: bool  # with little else
    leads_to_sign_in: bool  # by a link in its short text, which may only be the template's

    def is_just(self, other: "Look", *, counts_aside: bool = False) -> bool:
        """Whether both have the same words in the same order, but for those of their addresses."""
        echoes = self._echoes(other)
        sequences = (
            each.without_counts if counts_aside else each.sequence for each in (self, other)
        )
        mine, theirs = ([word for word in each if word not in echoes] for each in sequences)
        return mine == theirs

    def is_much_like(self, other: "Look") -> bool:
        """Whether both have one headline, and most of their words in common."""
        echoes = self._echoes(other)
        shared, either = (self.words & other.words) - echoes, (self.words | other.words) - echoes
        return self.headline - echoes == other.headline - echoes and 2 * len(shared) > len(either)

    def names(self, url: str) -> bool:
        """Whether its text has the last name of an address, if that is more than one word."""
        name = TOKEN.findall(unquote(urls.path_of(url)).rstrip("/").rpartition("/")[2].lower())
        return len(name) > 1 and f" {' '.join(name)} " in self.unlinked

    def says_nothing_beyond(self, other: "Look") -> bool:
        return self.words - self._echoes(other) <= other.words

    def is_a_variant_of(self, other: "Look") -> bool:
        """Whether it has the same headline and about as much, but no further word outside links."""
        mine, theirs = ({*filter(str.isalpha, each.unlinked.split())} for each in (self, other))
        is_as_long = len(self.sequence) >= _NEARLY * len(other.sequence)
        return self.headline == other.headline and mine <= theirs and is_as_long

    def has_data_beyond(self, probe: "Look") -> bool:
        """Whether its scripts hold content, as those of a page that is streamed may."""
        return len(self.data - probe.data - self._echoes(probe)) > _FEW_WORDS_OF_DATA

    def _echoes(self, other: "Look") -> set[str]:
        """A "not found" page may repeat the address that was asked for."""
        addresses = f"{urls.rest_of(self.url)} {urls.rest_of(other.url)}"
        return set(TOKEN.findall(f"{addresses} {unquote(addresses)}".lower()))


class NotFoundPage(NamedTuple):
    """What a made-up address in a folder shows."""

    place: ProbePlace
    look: Look
    text_length: int
    canonical: str = ""
    is_the_index: bool = False  # it is the folder's own page, such as the home page
    is_the_home_page: bool = False  # which may count views or comments, even during an audit

    def may_be(self, text_length: int) -> bool:
        """A quick test, which spares most pages the comparison."""
        return abs(text_length - self.text_length) <= _ECHO_LENGTH + self.text_length // 10

    def looks_like(self, page: Look) -> bool:
        return page.is_just(self.look, counts_aside=self.is_the_home_page)

    def is_shown_by(self, page: Look) -> bool:
        if self.belongs_at(page.url) or not self.looks_like(page):
            return False
        return self.look.sounds_missing or not (page.may_change and page.has_data_beyond(self.look))

    def belongs_at(self, url: str) -> bool:
        """Whether it is a real page, and this is one of its own addresses."""
        if self.place.is_a_query:
            return url == self.canonical
        if url.partition("?")[0] == self.canonical:
            return True
        path = urls.path_of(url).removeprefix(urls.path_of(self.place.folder).removesuffix("/"))
        return self.is_the_index and is_front_page(path) is not None

    @property
    def is_final(self) -> bool:
        """Whether a visitor sees just this, since no script could show a page in its place."""
        return not self.look.may_change or (self.look.sounds_missing and not self.is_the_index)

    @property
    def is_sure(self) -> bool:
        """For the site's top folder, whose start page shows that the server makes the pages."""
        return self.is_final or (self.look.has_a_sentence and not self.is_the_index)

    @property
    def is_a_wall(self) -> bool:
        """Whether it asks visitors to sign in, so that real pages may lie behind it."""
        return self.look.asks_password and not (self.look.sounds_missing or self.is_the_index)
