"""MDX: Markdown with imports, components and expressions, and with no indented code."""

import html
import re
from collections.abc import Iterator

from crawler.files.sources.markdown.draft import TAKEN, Draft, fences
from crawler.files.sources.roles import SourceRole
from crawler.files.sources.source import (
    INCLUSION,
    PICTURE,
    UNRESOLVED,
    SourceLink,
    Stretch,
    blanked,
)
from crawler.parse.document import Role

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"
_VALUE = rf"""(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?P<code>{_BRACES})|[^\s"'<>{{]++)"""
_ATTRIBUTE = re.compile(rf"(?P<name>[\w:@.-]++)(?:\s*=\s*{_VALUE})?|{_BRACES}")
_TAG = re.compile(
    rf"(?<!\\)(?<!\]\()</?(?:[A-Za-z][\w.-]*+(?:\s++(?:{_ATTRIBUTE.pattern}))*+\s*/?)?>"
)
_COMMENT = re.compile(r"(?s)\{\s*/\*(?!\s*#[\w-]+\s*\*/).*?\*/\s*\}")
_KEYWORD = re.compile(r"(?m)^(?:import|export)(?=\s)")
_UP_TO_A_BLANK_LINE = re.compile(r"(?:[^\S\n]*+\S.*\n?)++")
# After a blank line, a heading, a rule, an underline or an expression, no paragraph is open.
# Docusaurus adds HTML's comments and the fences of admonitions.
_ends_a_block = re.compile(
    rf"\s*+(?:#{{1,6}}(?:\s.*)?|[-*_ ]{{3,}}+|=++|-++|{_BRACES}|(?:<!--.*)?-->|:::.*)?\s*"
).fullmatch
_IMPORT = re.compile(r"""from\s+["']([^"'\n]+\.mdx?)["']""")
_TEMPLATE_STRING = re.compile(r"(?s)\{\s*`(?:[^`\\]|\\.)*+`\s*\}")
_INDENT = re.compile(r"(?m)^[ \t]++(?=\S)")
_FIRST_INDENT = re.compile(r"\A[ \t]+")
_INDENT_IN_A_CONTAINER = re.compile(r"(?m)^(?:[ \t]*+(?:>|(?:[-*+]|\d+[.)])(?= )))+? ( ) {3,}+\S")
_FIRST_CELL = re.compile(r"(?m)^\| *`?([\w.-]+)")
_ROLES = {"href": Role.HYPERLINK, "to": Role.HYPERLINK, "src": PICTURE, "poster": PICTURE}


def open_blocks(draft: Draft) -> None:
    """Docusaurus takes away the fence around `mdx-code-block`."""
    for opening, content_end, end in list(fences(draft.text)):
        if opening[2].strip() == "mdx-code-block":
            draft.blank([opening.span(), (content_end, end)])


def components(draft: Draft) -> None:
    draft.hide_comments(match.span() for match in draft.find(_COMMENT))
    scripts = list(_scripts(draft))
    for script in scripts:
        for match in _IMPORT.finditer(draft.text, *script):
            is_a_file = match[1].startswith((".", "@site/"))
            draft.add_link(match, 1, INCLUSION if is_a_file else UNRESOLVED)
            draft.is_in_doubt |= not is_a_file
    draft.blank(scripts)
    if scripts:  # some components make an anchor of each row of the table that they wrap
        draft.perhaps.update(_FIRST_CELL.findall(draft.text))
    tags = draft.find(_TAG)
    for tag in tags:
        read_attributes(draft, tag)
    draft.hide_literals(match.span() for match in _TEMPLATE_STRING.finditer(draft.text))
    blocks, inline = _blocks_and_inline(tags, draft.text)
    draft.blank(blocks)
    draft.blank(inline, TAKEN)
    _unindent(draft)


def _scripts(draft: Draft) -> Iterator[Stretch]:
    """A script cannot interrupt a paragraph, so there its keyword is only a word."""
    if not (keywords := draft.find(_KEYWORD)):
        return
    text, end = draft.text, 0
    outline = blanked(text, _blocks_and_inline(draft.find(_TAG), text)[0])
    for start in (keyword.start() for keyword in keywords):
        line_before = outline[outline.rfind("\n", 0, max(0, start - 1)) + 1 : start]
        is_a_start = start >= end and _ends_a_block(line_before)
        if is_a_start and (script := _UP_TO_A_BLANK_LINE.match(text, start)):
            end = script.end()
            yield script.span()


def _blocks_and_inline(tags: list[re.Match[str]], text: str) -> tuple[list[Stretch], list[Stretch]]:
    """Tags are a block if nothing else is on their lines, and otherwise part of a paragraph."""
    blocks, inline = list[Stretch](), list[Stretch]()
    rest, line, has_text = blanked(text, (tag.span() for tag in tags)), (0, -1), False
    for start, end in (tag.span() for tag in tags):
        if end > line[1]:
            line_end = rest.find("\n", end)
            line = rest.rfind("\n", 0, start) + 1, len(rest) if line_end < 0 else line_end
            has_text = bool(rest[line[0] : line[1]].strip())
        (inline if has_text else blocks).append((start, end))
    return blocks, inline


def _unindent(draft: Draft) -> None:
    """CommonMark would take what is indented for code, which MDX does not have."""
    draft.blank((match.span() for match in _FIRST_INDENT.finditer(draft.text)), "\n")
    draft.blank((match.span(1) for match in _INDENT_IN_A_CONTAINER.finditer(draft.text)), TAKEN)
    draft.unindent([(match.start(), len(match[0])) for match in _INDENT.finditer(draft.text)])


def read_attributes(draft: Draft, tag: re.Match[str]) -> None:
    element = re.split(r"[\s/>]", tag[0][1:], maxsplit=1)[0]
    is_component = element[:1].isupper()
    if is_component:
        draft.may_make_ids_of(tag[0])
    for match in _ATTRIBUTE.finditer(draft.original, tag.start() + len(element) + 1, tag.end()):
        name, group = match["name"], match.lastgroup
        if group not in ("double", "single", "code"):
            continue
        value = html.unescape(match[group])
        if name in ("id", "name") and not (is_component and name == "name"):
            draft.ids.add(value)
        elif name in _ROLES and (name != "to" or element.endswith("Link")):
            role = _ROLES[name] | (SourceRole.COMPONENT if is_component else SourceRole.RAW)
            draft.links.append(SourceLink(value, role, match.start(group), match.span(group)))
