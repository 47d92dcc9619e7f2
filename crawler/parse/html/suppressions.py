"""Excusing comments in HTML, where a whole page may be one line and a block is an element."""

import re

from crawler.parse.suppressions import Stretch, Suppressions, line_of, suppressed_by

SUPPRESSED = "crawler-suppressed"  # an attribute
_DIRECTIVE = re.compile(r"<!--\s*/?[Cc]rawler-(?:(?!--)[^<]){2,500}-->")
_LINKING = re.compile(
    r"(?i)<(?:a|area|img|link|script|source|track|video|audio|iframe|embed)(?=\s)"
)
_BREAK = re.compile(r"(?i)</?(?:p|div|li|tr|dd|dt|h\d|ul|ol|section|nav|footer|main|head|body)\b")
_START_TAG = re.compile(r"<([A-Za-z][^\s/>]*)[^>]*>")
_REACH = 100_000  # characters, so that many comments do not cost quadratic time


def with_suppressions_marked(html: str) -> str:
    """Mark the links that a comment suppresses. It returns `html` itself if there are none."""
    suppressions = Suppressions(
        suppressed_by((each.span() for each in _DIRECTIVE.finditer(html)), html, _reach)
    )
    if not suppressions:
        return html
    return _LINKING.sub(
        lambda tag: f"{tag[0]} {SUPPRESSED}" if tag.start() in suppressions else tag[0], html
    )


def _reach(html: str, start: int, end: int) -> Stretch:
    first, last = line_of(html, start, end)
    before = [tag.end() for tag in _BREAK.finditer(html, max(first, start - _REACH), start)]
    after = _BREAK.search(html, end, last)
    if html[first:start].strip() or html[end:last].strip():
        return before[-1] if before else first, after.start() if after else last
    element = _START_TAG.search(html, end, end + _REACH)
    if element is None:
        return end, end
    depth, tags = 0, re.compile(rf"(?i)<(/?){re.escape(element[1])}\b")
    for tag in tags.finditer(html, element.start(), end + _REACH):
        depth += -1 if tag[1] else 1
        if not depth:
            return end, tag.end()
    return end, element.end()  # it has no end tag
