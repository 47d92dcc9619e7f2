"""MDX: Markdown with imports, components and expressions, and with no indented code."""

import html
import re

from crawler.files.sources.markdown.draft import TAKEN, Draft, fences
from crawler.files.sources.roles import SourceRole
from crawler.files.sources.source import INCLUSION, PICTURE, UNRESOLVED, SourceLink
from crawler.parse.document import Role

_BRACES = r"\{(?:[^{}]|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+\}"
_VALUE = rf"""(?:"(?P<double>[^"]*+)"|'(?P<single>[^']*+)'|(?P<code>{_BRACES})|[^\s"'<>{{]++)"""
_ATTRIBUTE = re.compile(rf"(?P<name>[\w:@.-]++)(?:\s*=\s*{_VALUE})?|{_BRACES}")
_TAG = re.compile(
    rf"(?<!\\)(?<!\]\()</?(?:[A-Za-z][\w.-]*+(?:\s++(?:{_ATTRIBUTE.pattern}))*+\s*/?)?>"
)
_COMMENT = re.compile(r"(?s)\{\s*/\*(?!\s*#[\w-]+\s*\*/).*?\*/\s*\}")
_SCRIPT = re.compile(r"(?m)^(?:import|export)\s(?:.*\S.*\n?)+")
_IMPORT = re.compile(r"""from\s+["']([^"'\n]+\.mdx?)["']""")
_TEMPLATE_STRING = re.compile(r"(?s)\{\s*`(?:[^`\\]|\\.)*+`\s*\}")
_INDENT = re.compile(r"(?m)^[ \t]++(?=\S)")
_FIRST_CELL = re.compile(r"(?m)^\| *`?([\w.-]+)")
_ROLES = {"href": Role.HYPERLINK, "to": Role.HYPERLINK, "src": PICTURE, "poster": PICTURE}


def open_blocks(draft: Draft) -> None:
    """Docusaurus takes away the fence around `mdx-code-block`."""
    for opening, content_end, end in list(fences(draft.text)):
        if opening[2].strip() == "mdx-code-block":
            draft.blank([opening.span(), (content_end, end)])


def components(draft: Draft) -> None:
    draft.hide_comments(match.span() for match in draft.find(_COMMENT))
    scripts = draft.find(_SCRIPT)
    for script in scripts:
        for match in _IMPORT.finditer(draft.text, *script.span()):
            is_a_file = match[1].startswith((".", "@site/"))
            draft.add_link(match, 1, INCLUSION if is_a_file else UNRESOLVED)
            draft.is_in_doubt |= not is_a_file
    draft.blank(script.span() for script in scripts)
    if scripts:  # some components make an anchor of each row of the table that they wrap
        draft.perhaps.update(_FIRST_CELL.findall(draft.text))
    tags = draft.find(_TAG)
    for tag in tags:
        read_attributes(draft, tag)
    draft.blank(tag.span() for tag in tags if _begins_a_line(tag))
    draft.blank((tag.span() for tag in tags if not _begins_a_line(tag)), TAKEN)
    draft.hide_literals(match.span() for match in _TEMPLATE_STRING.finditer(draft.text))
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


def _begins_a_line(tag: re.Match[str]) -> bool:
    before = tag.string[max(0, tag.start() - 80) : tag.start()]
    return not before.rpartition("\n")[2].strip()
