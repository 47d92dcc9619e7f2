"""The Markdown cells of a notebook as one text, in which each cell is parsed on its own."""

from collections.abc import Callable, Iterable
from itertools import accumulate

from crawler.files.sources.dialects import Dialect, Syntax
from crawler.files.sources.markdown.reader import Markdown
from crawler.files.sources.source import (
    UNDEFINED,
    Heading,
    SourceLink,
    SourceText,
    Stretch,
    numbered,
)
from crawler.rules.anchors import Anchors

# The comment ends a list, and the reach of `crawler-ignore`.
BETWEEN_CELLS = "\n\n<!---->\n\n"


class Cells(SourceText):
    """Whatever a cell leaves open, such as a fence, ends with that cell."""

    def __init__(self, cells: list[str], dialect: Dialect) -> None:
        super().__init__("".join(cell + BETWEEN_CELLS for cell in cells), dialect)
        if Syntax.PANDOC in dialect.syntax or not cells:  # Quarto joins them before it reads them
            self._parts = [(0, Markdown(self.text, dialect))]
            return
        self._parts = [(0, Markdown(cells[0], dialect))]
        # A later cell keeps the line break before it, since only the first has front matter.
        starts = accumulate(len(cell) + len(BETWEEN_CELLS) for cell in cells)
        for start, cell in zip(starts, cells[1:], strict=False):
            self._parts.append((start - 1, Markdown(f"\n{cell}", dialect)))

    def references(self) -> list[tuple[str, int]]:
        found = (each for _, part in self._parts for each in part.references())
        return [each for each in found if self._is_a_link(*each)]

    def links(self) -> list[SourceLink]:
        return [
            link._replace(
                start=start + link.start,
                address=link.address and (start + link.address[0], start + link.address[1]),
            )
            for start, part in self._parts
            for link in part.links()
            if self._is_a_link(link.href, link.role)
        ]

    def headings(self) -> list[Heading]:
        return [
            heading._replace(start=start + heading.start, end=start + heading.end)
            for start, part in self._parts
            for heading in part.headings()
        ]

    def title(self) -> str:
        return next(filter(None, (part.title() for _, part in self._parts)), "")

    def anchors(self) -> Anchors:
        found = [part.anchors() for _, part in self._parts]
        repeated = set[str]()
        if len(found) > 1:  # a generator numbers a heading that an earlier cell has too
            titles = [heading.title for heading in self.headings()]
            for slug in self.dialect.slugs:
                slugs = list(map(slug, titles))
                repeated |= set(numbered(slugs, self.dialect.before_number)) - set(slugs)
        return Anchors(
            repeated.union(*(each.ids for each in found)),
            made_by_build=any(each.made_by_build for each in found),
            perhaps=set[str]().union(*(each.perhaps for each in found)),
            on_github=set[str]().union(*(each.on_github for each in found)),
        )

    def comments(self) -> list[Stretch]:
        return self._gathered(Markdown.comments)

    def suppressed(self) -> list[Stretch]:
        """`crawler-off` also holds for the cells that follow."""
        return [*super().suppressed(), *self._gathered(Markdown.suppressed)]

    def literals(self) -> list[Stretch]:
        return self._gathered(Markdown.literals)

    def _gathered(self, stretches_of: Callable[[Markdown], Iterable[Stretch]]) -> list[Stretch]:
        return [
            (offset + start, offset + min(end, len(part.text)))
            for offset, part in self._parts
            for start, end in stretches_of(part)
        ]

    def _is_a_link(self, href: str, role: int) -> bool:
        """Some generators take a label's definition from another cell."""
        return role != UNDEFINED or f"{href}:".lower() not in self.text.lower()
