"""HTML that a generator copies, fills in or wraps its pages in."""

import re
from functools import cached_property

from crawler.files.sources.roles import SourceRole
from crawler.files.sources.source import Heading, SourceLink, SourceText, Stretch
from crawler.parse.document import Role
from crawler.parse.html import inline
from crawler.parse.links import has_template, is_absolute
from crawler.rules.anchors import Anchors

_is_filled_in = re.compile(r"\{[{%]|\A---|<script").search


class Template(SourceText):
    """An HTML file among a generator's sources."""

    def links(self) -> list[SourceLink]:
        return [each._replace(href=self._from_base(each.href)) for each in links_in_html(self.text)]

    def references(self) -> list[tuple[str, int]]:
        # `<use href="#icon">` names what another part of the page defines.
        found = references_in_html(self.text)
        return [
            (self._from_base(href), role)
            for href, role in found
            if not (role & Role.FRAGMENT and href[:1] == "#")
        ]

    def _from_base(self, href: str) -> str:
        is_relative = href[:1] not in ("", "/", "#") and not is_absolute(href)
        return self._base + href if self._base and is_relative else href

    @cached_property
    def _base(self) -> str:
        """The folder that its `<base>` names, as it is written."""
        base = inline.base_in(self.text) if re.search(r"(?i)<base\s", self.text) else ""
        return base if has_template(base) else base[: base.rfind("/") + 1]

    def headings(self) -> list[Heading]:
        return []

    def anchors(self) -> Anchors:
        return Anchors(inline.anchors_in(self.text), made_by_build=bool(_is_filled_in(self.text)))

    def as_html(self) -> str:
        return self.text

    def comments(self) -> list[Stretch]:
        return [match.span() for match in re.finditer(r"(?s)<!--.*?-->", self.text)]

    def literals(self) -> list[Stretch]:
        return [match.span() for match in re.finditer(r"(?is)<(pre|code)\b.*?</\1>", self.text)]


def references_in_html(html: str) -> list[tuple[str, int]]:
    return [(href, role | SourceRole.RAW) for href, role in inline.references_in(html)]


def links_in_html(html: str) -> list[SourceLink]:
    links = []
    for each in inline.occurrences_in(html):
        address = each.span and (each.span.start, each.span.start + len(each.span.written))
        role = each.role | SourceRole.RAW
        links.append(SourceLink(each.href, role, each.offset, address, each.text, each.element))
    return links
