"""The template languages that run over a page before it is Markdown: Hugo's, Liquid and Jinja."""

import re

from crawler.files.sources.markdown.draft import TAKEN, Draft
from crawler.files.sources.roles import SourceRole
from crawler.files.sources.source import DOCUMENT, PICTURE, link_at
from crawler.parse.document import Role

_SHORTCODE = re.compile(r"\{\{[<%]\s*(/?)\s*([\w/.-]+)((?:[^}]|\}(?!\})){0,2000}?)[>%]\}\}")
_REF = re.compile(
    r"""\{\{[<%]\s*(?:rel)?ref\s+(?:path=)?["`]?([^\s"`=]+?|(?<=")[^"\n]+)["`]?\s*/?[>%]\}\}"""
    r"(?:/?(#[^\s)\"'>]+))?"
)
_SHORTCODE_OF_CODE = re.compile(
    r"(?s)\{\{[<%]\s*(highlight|code[\w-]*|mermaid|comment|\w+(?=[^}]*\b(?:lang|code)=))\b"
    r"[^}]*(?<!/)[>%]\}\}.{0,20000}?\{\{[<%]\s*/\s*\1\s*[>%]\}\}"
)
_FIGURE = re.compile(r"""\{\{[<%]\s*figure\s[^}]*?\bsrc="([^"]+)\"""")
_IN_A_HEADING = re.compile(r"(?m)^#{1,6} (?!.*\{:? ?#).*\{[{%]")

_LIQUID_LITERAL = re.compile(r"(?s)\{%-?\s*highlight\b.*?endhighlight\s*-?%\}")
_LIQUID_COMMENT = re.compile(r"(?s)\{%-?\s*comment\s*-?%\}.*?endcomment\s*-?%\}")
_BASE = r"(?:\{\{\s*site\.url\s*\}\})?\{\{-?\s*site\.baseurl\s*-?\}\}"
_TAIL = r"(?P<tail>#[^\s)\"'>{]+)?"
_LINK_TAG = re.compile(
    rf"(?:{_BASE}/?)?\{{%-?\s*(?:link|post_url)\s+[\"']?(?P<path>[^\s{{%\"']+)[\"']?\s*-?%\}}{_TAIL}"
)
_FROM_THE_BASE = (
    re.compile(rf"(?<=[(\"' ]){_BASE}(?P<path>/[^\s)\"'>{{]*+)(?!\{{)(?P<tail>)"),
    re.compile(
        r"\{\{-?\s*[\"'](?P<path>/[^\"'{]*)[\"']\s*\|\s*"
        rf"(?:relative_url|absolute_url|prepend:\s*site\.baseurl)\s*-?\}}\}}{_TAIL}(?![\w{{/])"
    ),
)
_INCLUDE = re.compile(r"\{%-?\s*include\w*\s+([^\s%]+)([^%]*)")
_LOOP = re.compile(r"\{%-?\s*for\s|(?m:^\{\{\s*content\b)")
_MACRO = re.compile(r"(?m)^[ \t]*\{[{%!]")


def shortcodes(draft: Draft) -> None:
    draft.hide_literals(match.span() for match in draft.find(_SHORTCODE_OF_CODE))
    refs = draft.find(_REF)
    for match in refs:
        draft.add_link(match, 1, DOCUMENT, match[2] or "")
    draft.blank((match.span() for match in refs), TAKEN)
    draft.links += (link_at(match, 1, PICTURE | SourceRole.RAW) for match in draft.find(_FIGURE))
    calls = draft.find(_SHORTCODE)
    wrappers = {call[2] for call in calls if call[1]}
    alone = [call for call in calls if _stands_alone(call)]
    for call in calls:
        draft.may_make_ids_of(call[3])
    # One that wraps text shows that text, but one that stands for a block may hold headings.
    draft.is_in_doubt |= bool({call[2] for call in alone} - wrappers - draft.dialect.plain_parts)
    draft.is_in_doubt |= bool(draft.find(_IN_A_HEADING))
    draft.blank(call.span() for call in alone)


def liquid(draft: Draft) -> None:
    draft.hide_comments(match.span() for match in draft.find(_LIQUID_COMMENT))
    draft.hide_literals(match.span() for match in draft.find(_LIQUID_LITERAL))
    for pattern in (_LINK_TAG, *_FROM_THE_BASE):
        matches = draft.find(pattern)
        for match in matches:
            role = DOCUMENT if pattern is _LINK_TAG else Role.HYPERLINK | SourceRole.FROM_BASE
            draft.add_link(match, "path", role, match["tail"] or "")
        draft.blank((match.span() for match in matches), TAKEN)
    for include in draft.find(_INCLUDE):
        draft.may_make_ids_of(include[2])
        draft.is_in_doubt |= include[1] not in draft.dialect.plain_parts
    draft.is_in_doubt |= bool(draft.find(_IN_A_HEADING))
    draft.is_in_doubt |= bool(draft.find(_LOOP) and re.search(r"\b(?:id|name)=.?\{", draft.text))


def macros(draft: Draft) -> None:
    draft.is_in_doubt |= bool(draft.find(_MACRO) or draft.find(_IN_A_HEADING))


def hooks(draft: Draft) -> None:
    draft.is_in_doubt |= "<!--" in draft.text


def _stands_alone(match: re.Match[str]) -> bool:
    text, (start, end) = match.string, match.span()
    before, after = text[max(0, start - 80) : start], text[end : end + 80]
    return not (before.rpartition("\n")[2] + after.partition("\n")[0]).strip()
