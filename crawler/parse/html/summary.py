"""What the elements of a page other than `<a>` say, as far as their attributes tell."""

from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from crawler.parse.document import Role
from crawler.parse.html.elements import Attributes, refresh_of
from crawler.parse.html.empty import ONLY_FOR_SHOW
from crawler.parse.html.tree import (
    MENUS,
    UNCOMMON,
    UNSEEN,
    Reference,
    in_attributes,
    inside,
    references,
)

_StartTag = tuple[str, tuple[tuple[str, str | None], ...]]


class ElementSummary:
    """What can be read from the start tags alone, which many pages of a site share."""

    def __init__(self, start_tags: tuple[_StartTag, ...]) -> None:
        self.references: list[Reference] = []
        self.robots: set[str] = set()  # the directives
        self.canonical = ""
        self.asks_password = False
        self.integrity: list[tuple[str, str]] = []  # hrefs and their hashes
        # Where the elements of each kind stand among all, for what only their nodes can tell.
        self.positions: dict[str, list[int]] = {}
        self.unseen = [at for at, (tag, _) in enumerate(start_tags) if tag in UNSEEN]
        for position, (tag, items) in enumerate(start_tags):
            attributes = dict(items)
            self.positions.setdefault(_kind_of(tag, attributes), []).append(position)
            self.references += in_attributes(tag, items)
            self._note(tag, attributes)

    def _note(self, tag: str, attributes: Attributes) -> None:
        href = attributes.get("src" if tag == "script" else "href")
        if tag == "meta" and (attributes.get("name") or "").lower() == "robots":
            self.robots.update((attributes.get("content") or "").lower().replace(",", " ").split())
        elif tag == "input" and "src" not in attributes:
            self.asks_password |= (attributes.get("type") or "").lower() == "password"
        elif tag == "link" and (attributes.get("rel") or "").lower() == "canonical":
            self.canonical = self.canonical or href or ""
        elif tag in ("script", "link") and href and (hashes := attributes.get("integrity")):
            self.integrity.append((href, hashes))


_summarise = lru_cache(maxsize=16)(
    ElementSummary
)  # a template repeats these elements on every page


class Elements:
    """The few elements that can matter. One search finds them."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        self._nodes = nodes = tree.css(UNCOMMON)
        self.summary = _summarise(tuple([(n.tag, tuple(n.attributes.items())) for n in nodes]))

    def __contains__(self, kind: str) -> bool:
        return kind in self.summary.positions

    def of_kind(self, kind: str) -> list[LexborNode]:
        """A kind is a tag, or one of those that `_kind_of` names."""
        positions = self.summary.positions.get(kind)
        return [self._nodes[at] for at in positions] if positions else []

    def unseen(self) -> list[LexborNode]:
        return [self._nodes[at] for at in self.summary.unseen]

    def references(self) -> list[Reference]:
        held = [found for node in self.of_kind("holder") for found in inside(node)]
        found = self.summary.references + held
        # What an `<object>` holds is shown only if its own data fails, which is a finding too.
        for node in self.of_kind("object"):
            for inner in node.css("embed,img") if node.attributes.get("data") else ():
                for fallback in filter(found.__contains__, references(inner)):
                    found[found.index(fallback)] = fallback._replace(
                        role=fallback.role | Role.UNFOLLOWED
                    )
        return found


def _kind_of(tag: str, attributes: Attributes) -> str:
    if tag in MENUS or attributes.get("role") == "navigation":
        return "menu"
    if tag in ("style", "template") or "srcdoc" in attributes:
        return "holder"  # of links that are not in its attributes
    if tag == "img" and ONLY_FOR_SHOW.issuperset(attributes):
        return "image without a file"
    if tag == "meta" and refresh_of(attributes):
        return "refresh"
    return "inline script" if tag == "script" and "src" not in attributes else tag
