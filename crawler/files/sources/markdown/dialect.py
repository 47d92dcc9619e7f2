"""The rule for each syntax that a dialect may switch on."""

import re
from collections.abc import Callable, Iterator

from crawler.files.sources.dialects import Dialect, Syntax
from crawler.files.sources.markdown import directives, mdx, myst, pandoc, templates
from crawler.files.sources.markdown.draft import Draft

_LINE = re.compile(r"(?m)^([ \t]*+)(?=\S)(?:(!!!|\?\?\?\+?|===[+!]*|:)[ \t]+\S)?")
_TAB_OR_HEADING = re.compile(r'(?m)^[ \t]*===[+!]* +"(.+)"|^#{1,6} (.+)')
_WITH_MARKDOWN = re.compile(
    r"""<\w+\s[^<>]*?\bmarkdown(?:=["']?(?:1|block|span)\b|(?=[\s>]))[^<>]*>"""
)
_ATTRIBUTES = re.compile(
    r"""\{:?(?:[^{}\n"]|"[^{}\n"]*+"){0,200}?(?:(?<=[\s{:])#|\bid=["']?)([^\s{}"']+)[^{}\n]*\}"""
)


def _indented_blocks(draft: Draft) -> None:
    def widths() -> Iterator[tuple[int, int]]:
        depths: list[int] = []  # at which the content of each open block stands
        for line in _LINE.finditer(draft.text):
            depth = len(line[1].expandtabs(4))
            while depths and depth < depths[-1]:
                depths.pop()
            yield line.start(), min(len(line[1]), len(depths) * (1 if "\t" in line[1] else 4))
            if line[2]:
                depths.append(depth + 4)

    # A tab's anchor is made of its title, which may follow that of its section.
    section = ""
    for match in draft.find(_TAB_OR_HEADING):
        title = draft.dialect.slugs[0](match[1] or match[2])
        section = title if match[2] else section
        draft.perhaps |= {title, f"{section}-{title}"} if match[1] else set()
    draft.unindent(list(widths()))


def _markdown_in_html(draft: Draft) -> None:
    tags = draft.find(_WITH_MARKDOWN)
    for tag in tags:
        mdx.read_attributes(draft, tag)
    draft.blank(tag.span() for tag in tags)


def _attributes(draft: Draft) -> None:
    draft.ids.update(match[1] for match in draft.find(_ATTRIBUTES))


# In the order in which they apply. Those that move line breaks come last.
_RULES: dict[Syntax, Callable[[Draft], None]] = {
    Syntax.SHORTCODES: templates.shortcodes,
    Syntax.LIQUID: templates.liquid,
    Syntax.MACROS: templates.macros,
    Syntax.HOOKS: templates.hooks,
    Syntax.MDBOOK: directives.mdbook,
    Syntax.SNIPPETS: directives.snippets,
    Syntax.API_BLOCKS: directives.api_blocks,
    Syntax.VITEPRESS: directives.vitepress,
    Syntax.CHUNKS: directives.chunks,
    Syntax.ATTRIBUTES: _attributes,
    Syntax.PANDOC: pandoc.extensions,
    Syntax.MARKDOWN_IN_HTML: _markdown_in_html,
    Syntax.MYST: myst.roles,
    Syntax.MDX: mdx.components,
    Syntax.INDENTED_BLOCKS: _indented_blocks,
}


def drafted(text: str, dialect: Dialect) -> Draft:
    draft = Draft(text, dialect)
    # Some fences hold Markdown, and not code.
    if Syntax.MYST in dialect.syntax:
        myst.open_directives(draft)
    if Syntax.MDX in dialect.syntax:
        mdx.open_blocks(draft)
    if Syntax.PANDOC in dialect.syntax:
        pandoc.open_raw_blocks(draft)
    draft.hide_code()
    for syntax, rule in _RULES.items():
        if syntax in dialect.syntax:
            rule(draft)
    return draft
