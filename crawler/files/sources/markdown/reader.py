"""A Markdown file: its dialect's rules rewrite the text, and a CommonMark parser reads that."""

import re
from collections.abc import Iterable
from functools import cached_property
from urllib.parse import unquote

from crawler.files.sources.dialects import (
    GITHUB,
    Dialect,
    Piece,
    Syntax,
    as_pandoc_reads,
    pandoc_slug,
    trimmed_slug,
)
from crawler.files.sources.markdown.draft import TAKEN, Draft
from crawler.files.sources.markdown.events import Events, as_html
from crawler.files.sources.markdown.headings import has_own_id, with_anchors
from crawler.files.sources.roles import SourceRole
from crawler.files.sources.source import Heading, SourceLink, SourceText, Stretch
from crawler.parse.suppressions import Suppressions, suppressed_by
from crawler.rules.anchors import Anchors

# The parser would take any later pair of rules for front matter too.
_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\r?\n(?!\r?\n)(?:.*?\n)??\1[ \t]*(?:\r?\n|$)", re.S)
_TITLE = re.compile(r"""^title\s*[:=]\s*["']?(.*?)["']?\s*$""", re.MULTILINE)
_CONTRIBUTORS = re.compile(r"(?s)ALL-CONTRIBUTORS-LIST:START.*?(?:ALL-CONTRIBUTORS-LIST:END|\Z)")
_TAB = re.compile(r"(?m)^[ \t>]*#{1,6} +\[.{1,200}\]\((#tab/[^\s)]+)\)")
_DROPPED_COMMENT = re.compile(r"(?m)\| *(<!--.*?-->)[ \t\r]*$|^(\[//\]: .*[)\"'])")
_FOOTNOTE = re.compile(r"\[\^([^\]\s]+)\]:")
_OF_QUARTO = {Syntax.CHUNKS, Syntax.ATTRIBUTES, Syntax.INDENTED_BLOCKS, Syntax.PANDOC}


class Markdown(SourceText):
    """An `.md` file."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        super().__init__(text, dialect)
        text = re.sub(r"\r(?!\n)", "\n", text) if "\r" in text else text
        front = _FRONT_MATTER.match(text)
        self._front_matter = front[0] if front else ""
        body = "\n" * len(self._front_matter) + text[len(self._front_matter) :]
        if dialect.syntax:
            from crawler.files.sources.markdown.dialect import drafted  # GitHub needs no rules

            self._draft = drafted(body, dialect)
        else:
            self._draft = Draft(body, dialect)
        self._events = Events(self._draft.text, dialect)

    def references(self) -> list[tuple[str, int]]:
        found = [(link.href, link.role) for link in self._events.links]
        if html := self._events.html:
            from crawler.files.sources import template  # slow to import, and seldom needed

            found += template.references_in_html(html)
        found += [(link.href, link.role) for link in self._draft.links]
        may_have_others = self.dialect.syntax or "][" in self.text or self._mere_markup
        return [each for each in found if self._is_a_link(*each)] if may_have_others else found

    def links(self) -> list[SourceLink]:
        events, found = self._events, []
        for link in events.links:
            start, text = events.offset(link.start), link.text.replace(TAKEN, "")
            found.append(SourceLink(link.href, link.role, start, events.address_of(link), text))
        if events.html:
            from crawler.files.sources import template

            found += template.links_in_html(events.html)
        return [each for each in found + self._draft.links if self._is_a_link(each.href, each.role)]

    def as_html(self) -> str:
        return as_html(self._draft.text)

    def headings(self) -> list[Heading]:
        return self._headings

    def title(self) -> str:
        declared = _TITLE.search(self._front_matter)
        return declared[1] if declared else super().title()

    def anchors(self) -> Anchors:
        draft, dialect = self._draft, self.dialect
        # Where the first spelling is exact, the rest are those of other versions or settings.
        sure = 1 if dialect.wordings and not dialect.is_github else None
        ids = draft.ids.union(*(heading.anchors[:sure] for heading in self._headings))
        if html := self._events.html:
            from crawler.parse.html import inline

            ids |= inline.anchors_in(html)
        anchors = Anchors(made_by_build=draft.is_in_doubt, perhaps=draft.perhaps)
        if dialect.is_github:
            lines = len(self.text.encode().splitlines())
            return anchors._replace(ids=ids | {"readme"}, line_count=lines)
        on_github = with_anchors(self._events.headings(with_html=True), GITHUB)
        shown_by_the_theme = set(map(trimmed_slug, _TITLE.findall(self._front_matter)))
        others = {name for heading in self._headings for name in heading.anchors} - ids
        numbers = dict.fromkeys(_FOOTNOTE.findall(self.text), 0) | self._events.notes
        notes = {
            pattern.format(label=label, lower=label.lower(), number=number)
            for label, number in numbers.items()
            for pattern in dialect.note_ids
        }
        return Anchors(
            ids | dialect.theme_ids | notes,
            made_by_build=draft.is_in_doubt or not dialect.knows_anchors,
            perhaps=draft.perhaps | shown_by_the_theme | others | self._renumbered(),
            on_github={"readme"}.union(*(heading.anchors for heading in on_github)),
        )

    def comments(self) -> list[Stretch]:
        found = re.finditer(r"(?s)<!--.*?-->", self._events.html)
        return self._draft.comments + [comment.span() for comment in found]

    def suppressed(self) -> Iterable[Stretch]:
        """The parser drops a comment after a table's last cell, and takes one form for a link."""
        code, found = Suppressions(self.literals()), _DROPPED_COMMENT.finditer(self.text)
        dropped = (each.span(each.lastindex or 0) for each in found if each.start() not in code)
        return suppressed_by({*self.comments(), *dropped}, self.text)

    def literals(self) -> list[Stretch]:
        return self._draft.literals + self._events.code()

    @cached_property
    def _headings(self) -> list[Heading]:
        written = self._events.headings(with_html=self.dialect.is_github)
        headings, captions = with_anchors(written, self.dialect), self._draft.captions
        if self.dialect.is_github:
            return headings
        if Syntax.CHAPTER in self.dialect.syntax and not _TITLE.search(self._front_matter):
            title = next((each for each in written if each.level == 1), None)
            if title and not has_own_id(title.text):
                captions = [*captions, (title.start, title.end)]
        return [each for each in headings if not any(a <= each.start < b for a, b in captions)]

    def _renumbered(self) -> set[str]:
        """An included text may repeat a heading, and then one of the two gets a number."""
        if not any(link.role & SourceRole.INCLUDED for link in self._draft.links):
            return set()
        mark = self.dialect.before_number
        return {f"{each.anchors[0]}{mark}{n}" for each in self._headings for n in (1, 2, 3)}

    def _is_a_link(self, href: str, role: int) -> bool:
        if role & SourceRole.UNDEFINED:
            draft = self._draft
            includes = any(link.role & SourceRole.INCLUDED for link in draft.links)
            is_defined = f"{href}:".lower() in self.text.lower()  # by a template, for one
            is_open = draft.is_in_doubt or includes or is_defined
            return self.dialect.knows_references and not is_open
        if href[:1] == "#" and unquote(href[1:]) in self.dialect.shared_ids:
            return False
        return TAKEN not in href and href not in self._mere_markup

    @cached_property
    def _mere_markup(self) -> set[str]:
        """The links that lead nowhere by design: DocFX's tabs, and all-contributors' tooltips."""
        tabs = _TAB.findall(self.text) if "(#tab/" in self.text else ()
        table = "ALL-CONTRIBUTORS" in self.text and _CONTRIBUTORS.search(self.text)
        tooltips = re.findall(r"""(?<=["(])#\w+-[^\s")]*""", table[0]) if table else ()
        return {*tabs, *tooltips}


class Mdx(Markdown):
    """Markdown that may hold JSX."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        super().__init__(text, dialect._replace(syntax=dialect.syntax | {Syntax.MDX}))


def _plain_pandoc_slug(heading: str) -> str:
    return pandoc_slug(as_pandoc_reads([(Piece.PROSE, heading)]))


class QuartoMarkdown(Markdown):
    """Quarto and R Markdown, which are pandoc's Markdown with code to run."""

    def __init__(self, text: str, dialect: Dialect) -> None:
        syntax = dialect.syntax | _OF_QUARTO
        slugs = dialect.slugs if dialect.wordings else (_plain_pandoc_slug, *dialect.slugs)
        # To pandoc, the text of any heading is a label.
        super().__init__(text, dialect._replace(syntax=syntax, slugs=slugs, knows_references=False))
