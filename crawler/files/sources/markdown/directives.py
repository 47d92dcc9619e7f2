"""The lines by which generators put other files, or what a program writes, into a page."""

import re

from crawler.files.sources.markdown.draft import Draft
from crawler.files.sources.source import ATTACHMENT, INCLUSION

_MDBOOK = re.compile(
    r"(?<!\\)\{\{\s*#(?:include|rustdoc_include|playground)\s+([^\s:}]+)[^}\n]*\}\}"
)
_SNIPPET = re.compile(r"""(?m)^[ \t]*-+8<-+[ \t]+["']([^"'\n]+?)(?::[\w:,-]*)?["']""")
_SNIPPETS = re.compile(r"(?m)^[ \t]*-+8<-+[ \t\r]*$")
_API_BLOCK = re.compile(r"(?m)^[ \t]*::: ?[\w.]+.*(?:\n[ \t]+\S.*)*")
_VITEPRESS = re.compile(r"<!--\s*@include:\s*([^\s#{]+?)(?:[#{]\S*)?\s*-->")
_VITEPRESS_CODE = re.compile(r"(?m)^<<< +([^\s#{\[]+)")
_VUE_BINDING = re.compile(r"(?<=\s)(?::|v-bind:)(?:href|src)=\"[^\"]*\"")
_LABEL = re.compile(r"(?m)^(?:#\| *label: *|```+ *\{\w+[ ,]+)([\w-]+)")
_QUARTO = re.compile(r"\{\{< *include +([^\s>]+) *>\}\}")
_WRITES_MARKDOWN = re.compile(r"""(?:output|results)\s*[:=]\s*["']?asis|\bchild\s*[:=]""")


def mdbook(draft: Draft) -> None:
    _add_includes(draft, _MDBOOK)


def snippets(draft: Draft) -> None:
    _add_includes(draft, _SNIPPET)
    draft.is_in_doubt |= bool(draft.find(_SNIPPETS))


def api_blocks(draft: Draft) -> None:
    blocks = draft.find(_API_BLOCK)
    draft.is_in_doubt |= bool(blocks)
    draft.blank(block.span() for block in blocks)


def vitepress(draft: Draft) -> None:
    for match in _VITEPRESS.finditer(draft.text):
        if draft.text[match.start() - 1 : match.start()] != "`":
            draft.add_link(match, 1, INCLUSION)
    for match in draft.find(_VITEPRESS_CODE):
        draft.add_link(match, 1, ATTACHMENT)
    draft.blank(match.span() for match in draft.find(_VUE_BINDING))


def chunks(draft: Draft) -> None:
    draft.ids.update(_LABEL.findall(draft.original))
    draft.is_in_doubt |= bool(_WRITES_MARKDOWN.search(draft.original))
    for match in draft.find(_QUARTO):
        draft.add_link(match, 1, INCLUSION)


def _add_includes(draft: Draft, pattern: re.Pattern[str]) -> None:
    """These work in code too, where what they bring has no anchors."""
    in_prose = {match.start(1): match.span() for match in draft.find(pattern)}
    for match in pattern.finditer(draft.original):
        draft.add_link(match, 1, INCLUSION if match.start(1) in in_prose else ATTACHMENT)
    draft.blank(in_prose.values())
