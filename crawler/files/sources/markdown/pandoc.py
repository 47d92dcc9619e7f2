"""Where pandoc's Markdown, with what Quarto adds to it, departs from CommonMark."""

import re
from collections.abc import Iterator

from crawler.files.sources.markdown import mdx
from crawler.files.sources.markdown.draft import Draft, fences
from crawler.files.sources.markdown.headings import has_own_id
from crawler.files.sources.source import PICTURE, UNRESOLVED, Stretch, link_at
from crawler.parse.document import Role

_AROUND_MARKDOWN = re.compile(
    r"(?m)^<(?:div|details|center|aside|section|figure|p)\b[^<>]*>(?=.*(?:\n.+){0,20}?\]\()"
)
_WITH_SPACES = re.compile(
    r"""(?<![\w\]\\])(!?)\[([^\[\]\n]*)\]"""
    r"""\(((?:[^\s()<>"'{]++ )++[^\s()<>"'{]+\.\w+(?:#[\w.-]+)?)\)"""
)
_DIV_OR_HEADING = re.compile(r"(?m)^[ \t]*(?::{3,}+[ \t]*+(.*)|(#{1,6}) .*)")
_CODE_ID = re.compile(r"\s*\{(?:[^{}]*\s)?#([\w:.-]+)")
_CITATION = re.compile(r"(?<![\w/])@(\w++(?:[:.-]\w++)*+)")
_is_a_label = re.compile(r"(?:sec|fig|tbl|eq|lst|thm|def|exm|exr)-").match
_PLAIN = "include|video|pagebreak|var|meta|kbd|env|lipsum|placeholder|contents|brand|version"
# One that may write headings, or part of one.
_SHORTCODE = re.compile(rf"(?m)^[ \t]*\{{\{{< *(?!(?:{_PLAIN})\b)\w|^#{{1,6}} (?!.*\{{#).*\{{\{{<")


def open_raw_blocks(draft: Draft) -> None:
    """Read what the fences hold, before they are hidden as code."""
    for opening, content_end, _ in fences(draft.text):
        if own := _CODE_ID.match(opening[2]):
            draft.ids.add(own[1])
        elif opening[2].strip() == "{=html}":
            _read_html(draft, opening.end(), content_end)


def extensions(draft: Draft) -> None:
    tags = draft.find(_AROUND_MARKDOWN)
    for tag in tags:
        mdx.read_attributes(draft, tag)
    draft.blank(tag.span() for tag in tags)
    for match in draft.find(_WITH_SPACES):
        if "://" not in match[3]:
            draft.links.append(link_at(match, 3, PICTURE if match[1] else Role.HYPERLINK, match[2]))
    draft.captions += _captions(draft)
    if cited := draft.find(_CITATION):
        draft.perhaps |= {"refs", "references", *(f"ref-{match[1]}" for match in cited)}
        draft.links += (link_at(each, 0, UNRESOLVED) for each in cited if _is_a_label(each[1]))
    draft.is_in_doubt |= bool(draft.find(_SHORTCODE))


def _read_html(draft: Draft, start: int, end: int) -> None:
    from crawler.files.sources.template import links_in_html
    from crawler.parse.html import inline  # slow to import, and seldom needed

    html = draft.text[start:end]
    draft.ids |= inline.anchors_in(html)
    for link in links_in_html(html):
        address = link.address and (start + link.address[0], start + link.address[1])
        draft.links.append(link._replace(start=start + link.start, address=address))


def _captions(draft: Draft) -> Iterator[Stretch]:
    """The headings that name the tabs of a tabset, and one that opens a callout."""
    divs: list[tuple[re.Match[str], list[str]]] = []  # with the marks of their headings so far
    for line in draft.find(_DIV_OR_HEADING):
        if not line[2]:
            divs = [*divs, (line, [])] if line[1].strip() else divs[:-1]
        elif divs:
            div, marks = divs[-1]
            marks.append(line[2])
            is_a_tab = "panel-tabset" in div[1] and line[2] == marks[0]
            is_a_title = "callout-" in div[1] and not draft.text[div.end() : line.start()].strip()
            if (is_a_tab or is_a_title) and not has_own_id(line[0]):
                yield line.span()
