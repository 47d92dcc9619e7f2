"""MDX means what its compiler reads."""

import pytest

from crawler.rules.media import Media
from tests.files.installed import through_node
from tests.files.reading import hrefs, mixtures, read

MDX = """
    import {createProcessor} from '@mdx-js/mdx'
    import gfm from 'remark-gfm'
    const parser = createProcessor({remarkPlugins: [gfm]})
    const addresses = node => [
        ...(node.url ? [node.url] : []),
        ...(node.attributes ?? []).filter(each => each.name == 'href').map(each => each.value),
        ...(node.children ?? []).flatMap(addresses),
    ]
    const convert = text => addresses(parser.parse(text))
"""


@pytest.mark.parametrize(
    "text",
    [
        "You can\nexport the list, as [a](b.md) says.",
        "- You can\nimport it.\nSee [a](b.md).",
        "`kiln`\nimport it from [a](b.md).",
        "<b>Then</b>\nimport it from [a](b.md).",
        "<Note>see [a](b.md)</Note>",
        "Text\n\n<Note>```see [a](b.md)</Note>",
        "    [a](b.md)",
        "- {/* new */} [a](b.md)",
    ],
)
def test_is_a_link(text):
    assert hrefs(read(Media.MDX, text)) == {"b.md"}


@pytest.mark.parametrize(
    "before", ["", "Text\n\n", "# Title\n", "Title\n===\n", "```\n```\n", "<Tabs\n  a='b' />\n"]
)
def test_a_script_begins_where_a_block_does(before):
    text = f"{before}import A from './a.mdx'\nexport const b = c[0](d)"
    assert hrefs(read(Media.MDX, text)) == {"./a.mdx"}


@pytest.mark.parametrize("before", ["<!-- A comment -->", ":::note"])
def test_a_script_may_follow_the_blocks_that_docusaurus_adds(before):
    assert hrefs(read(Media.MDX, f"{before}\nimport A from './a.mdx'")) == {"./a.mdx"}


def test_a_component_with_text_on_its_line_makes_no_heading():
    source = read(Media.MDX, "Text\n\n<Note># One</Note>\n\n<Note>\n  # Two\n</Note>")
    assert [heading.title for heading in source.headings()] == ["Two"]


def test_mdx_has_the_links_that_its_compiler_finds():
    script = "export const @ = '[a](@.md)'"
    blocks = ["A %", "- %", "> %", "# A %", "```\n%\n```", "    %", "|h|\n|-|\n|%|", "-     %"]
    blocks += ["A %\nexport %\n%", "- A\nimport %", "> A\nimport %", "<b>A</b>\nexport %", script]
    blocks += [f"{block}\n{script}" for block in ("# A", "A", "***", "<A />", "{1}", "```\n```")]
    blocks += ["<Note>%</Note>", "<A><B>% a</B></A>", "<Note>\n    %\n</Note>", "- <A>%</A>"]
    blocks += ['<A\n  href="@.md"\n>\n%\n</A>', "<A /> %", "<A>\n<B>%</B>\n<B>%</B>\n</A>"]
    inlines = ["[a](@.md)", "![a](@.png)", "`[a](@)`", "{/* [a](@) */}", "<b>[a](@.md)</b>", "word"]
    inlines += ['<a href="@.md">a</a>', "(http://a.test/@)", "\\[a](@)"]
    texts = ["\n\n".join(each) for each in mixtures(blocks, inlines, 200)]
    texts += [text.replace("\n", "\r\n") for text in texts[:30]]
    for text, wanted in zip(texts, through_node("@mdx-js/mdx", MDX, texts), strict=True):
        assert hrefs(read(Media.MDX, text)) == set(wanted), text
