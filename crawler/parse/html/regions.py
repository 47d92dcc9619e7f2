"""Which part of its page an element is in, and under which heading."""

import re
from itertools import filterfalse
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from crawler.model import Region
from crawler.parse.html import marks
from crawler.parse.html.outline import HEADINGS, title_of

_BY_TAG = {
    "nav": Region.NAV,
    "header": Region.HEADER,
    "head": Region.HEADER,
    "footer": Region.FOOTER,
    "aside": Region.ASIDE,
}
_BY_ROLE = {
    "navigation": Region.NAV,
    "banner": Region.HEADER,
    "contentinfo": Region.FOOTER,
    "complementary": Region.ASIDE,
}
# Older themes have only ids and classes to say it.
_BY_NAME = {
    **dict.fromkeys(("nav", "navbar", "navigation", "menu", "breadcrumbs"), Region.NAV),
    **dict.fromkeys(("header", "masthead"), Region.HEADER),
    "footer": Region.FOOTER,
    "sidebar": Region.ASIDE,
}
_QUALIFIER = re.compile(
    r"^(?:site|page|main|primary|global|top|left|right)[-_]?|[-_]?(?:container|wrapper)$"
)


class _Part(NamedTuple):
    """One region of a page."""

    region: Region
    element: LexborNode | None = None  # that opens it, which tells two menus apart
    is_content: bool = False  # inside `<main>` or `<article>`, whose header is part of the text
    listed_title: LexborNode | None = None  # inside a list's copy of another page's post

    @property
    def key(self) -> int:
        return self.element.mem_id if self.element else 0


_TEXT = _Part(Region.BODY)


class Regions:
    """It must be given a page's headings and links in document order."""

    def __init__(self) -> None:
        self._parts: dict[int, _Part] = {}  # by element
        self._unsorted: list[LexborNode] = []  # most pages have no link that is asked about
        self._last_heading: dict[int, LexborNode] = {}  # by part

    def note_heading(self, heading: LexborNode) -> None:
        self._unsorted.append(heading)

    def may_have_a_heading(self, node: LexborNode) -> bool:
        element = self._part_of(node).element
        return element is None or any(each.tag in HEADINGS for each in element.traverse())

    def place_of(self, node: LexborNode) -> tuple[Region, str]:
        """Its region, and the last heading there. In a list of posts, that is the post's title."""
        for each in filterfalse(_is_a_byline, self._unsorted):
            self._last_heading[self._part_of(each).key] = each
        self._unsorted.clear()
        part = self._part_of(node)
        heading = part.listed_title or self._last_heading.get(part.key)
        return part.region, marks.unmarked(title_of(heading)) if heading else ""

    def _part_of(self, node: LexborNode) -> _Part:
        unknown, parent = [], node.parent
        while parent is not None and parent.is_element_node and parent.mem_id not in self._parts:
            unknown.append(parent)
            parent = parent.parent
        part = self._parts.get(parent.mem_id, _TEXT) if parent is not None else _TEXT
        for element in reversed(unknown):
            part = self._parts[element.mem_id] = _inside(element, part)
        return part


def _is_a_byline(heading: LexborNode) -> bool:
    """Themes set a post's author and age as a small heading right under its title."""
    before = heading.prev if heading.tag in ("h5", "h6") else None
    while before is not None and not (
        before.is_element_node or (before.text_content or "").strip()
    ):
        before = before.prev
    return before is not None and before.tag in ("h1", "h2", "h3")


def _has_a_twin(element: LexborNode) -> bool:
    """Whether the element beside it has the same class, as the posts of a list have."""
    name = element.attributes.get("class") if element.tag in ("div", "section", "li") else None
    beside = (_neighbour(element, side) for side in ("prev", "next"))
    return bool(name) and any(each and each.attributes.get("class") == name for each in beside)


def _neighbour(element: LexborNode, side: str) -> LexborNode | None:
    node: LexborNode | None = getattr(element, side)
    while node is not None and not node.is_element_node:
        node = getattr(node, side)
    return node


def _listed_title(post: LexborNode) -> LexborNode | None:
    """Its first heading, if that is a link to another page and is not in this page's title."""
    heading = post.css_first(",".join(HEADINGS))
    if heading is None or not _links_to_a_page(heading):
        return None
    if sum(map(_links_to_a_page, post.css(heading.tag or ""))) > 1:
        return None  # it holds several posts
    title = post.parser.css_first("title")
    return heading if title and marks.unmarked(title_of(heading)) not in title_of(title) else None


def _links_to_a_page(heading: LexborNode) -> bool:
    link = (
        heading.parent if heading.parent and heading.parent.tag == "a" else heading.css_first("a")
    )
    href = link.attributes.get("href") if link else None
    return bool(href) and "#" not in str(href)


def _inside(element: LexborNode, outer: _Part) -> _Part:
    """The part that an element's children are in, if the element itself is in `outer`."""
    tag, attributes = element.tag or "", element.attributes
    role = attributes.get("role") or ""
    if "main" in (tag, role):
        return _TEXT._replace(is_content=True)
    if outer.region is Region.BODY and (tag == "article" or _has_a_twin(element)):
        outer = outer._replace(listed_title=_listed_title(element) or outer.listed_title)
    if tag == "article" and outer.region is Region.BODY:
        return outer._replace(is_content=True)
    region = _BY_ROLE.get(role) or _BY_TAG.get(tag)
    if outer.is_content:
        # Some themes wrap the page's one footer in `<main>` too.
        is_of_the_page = role == "contentinfo" or attributes.get("id") == tag == "footer"
        region = region if is_of_the_page or region in (Region.NAV, Region.ASIDE) else None
    elif region is None and tag not in ("html", "body"):
        names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}".lower().split()
        region = next(filter(None, (_BY_NAME.get(_QUALIFIER.sub("", n)) for n in names)), None)
    # A menu in the header is the menu, but all that is in the footer is the footer.
    is_a_menu = region is Region.NAV and outer.region in (Region.HEADER, Region.ASIDE)
    if region and (outer.region is Region.BODY or is_a_menu):
        return _Part(region, element, outer.is_content)
    return outer
