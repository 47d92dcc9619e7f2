"""Jupyter renders each Markdown cell of a notebook on its own."""

import json
import tracemalloc

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options

from crawler import audit
from crawler.files.sources.dialects import GITHUB, Dialect, Syntax
from crawler.rules.media import Media
from tests.files.reading import hrefs, hrefs_in, mixtures, read
from tests.sites import broken


def notebook(*sources, **how):
    cells = [{"cell_type": "markdown", "source": text.splitlines(True)} for text in sources]
    return json.dumps({"cells": cells}, indent=1, **how)


@pytest.mark.parametrize("dialect", [GITHUB, Dialect(frozenset({Syntax.MYST}))])
@pytest.mark.parametrize(
    "cell",
    ["```pip install x```", "~~~\ncode", "````\n```\ncode", "1. Run\n   ```\n   code", "<pre>"],
)
def test_what_a_cell_leaves_open_ends_with_it(cell, dialect):
    source = read(Media.NOTEBOOK, notebook(cell, "# Kiln\n[a](a.md)", "```\n[b](b)\n```"), dialect)
    assert hrefs(source) == {"a.md"} and "kiln" in source.anchors().ids


def test_each_cell_has_its_own_labels():
    text = notebook("[a][1]\n\n[1]: a.md", "[b][1]\n\n[1]: b.md")
    assert hrefs(read(Media.NOTEBOOK, text)) == {"a.md", "b.md"}


async def test_the_cells_of_a_quarto_page_share_their_labels(repository):
    repository({"_quarto.yml": "", "a.ipynb": notebook("[a][1]", "[1]: gone.md")})
    assert broken(await audit(".")) == {"/gone.md"}


async def test_headings_are_numbered_and_links_left_out_across_cells(repository):
    cells = "# Kiln", "# Kiln", "<!-- crawler-off -->", "[a](left.md)", "<!-- crawler-on -->"
    repository({"a.ipynb": notebook(*cells, "[a](#kiln-1) [b](#kiln-2)")})
    assert broken(await audit(".")) == {"/a.ipynb#kiln-2"}


@pytest.mark.parametrize(
    ("markup", "line"),
    [
        ("![a](data:image/png;base64,%s)", "iVBO+/w0" * 10),
        ('<img src="data:image/png;base64,%s">', "iVBO+/w0" * 10 + "\n"),
        ("![a](data:image/svg+xml,%s)", "%3Cg%2F%3E" * 8),
    ],
    ids=["markdown", "wrapped in html", "percent-encoded"],
)
def test_a_pasted_image_takes_little_memory(markup, line):
    text = notebook(f"[a](a.md) {markup % (line * 10_000)} <b>and</b> [b](b.md)")
    read(Media.NOTEBOOK, notebook("<b>This imports what HTML needs.</b>")).links()
    tracemalloc.start()
    try:
        links = read(Media.NOTEBOOK, text).links()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    pages = [text[slice(*link.address)] for link in links if link.href.endswith(".md")]
    assert pages == ["a.md", "b.md"] and peak < 6 * len(text)


def test_a_notebook_has_the_links_that_cmark_gfm_finds_in_each_cell():
    blocks = ["%", "- %", "> %", "# %", "```\n%\n```", "```\n%", "~~~\n%", "````\n```\n%", "    %"]
    blocks += ["```@```\n%", "- ```\n  %", "> ```\n> %", "<pre>\n\n[a](@)", "<!--\n\n[a](@)"]
    blocks += ["A [b][c]\n\n[c]: @.md", "|h|\n|-|\n|%|", "Text\n```\n%\n```\n%"]
    inlines = ["[a](@.md)", "![é](@.png)", "`[a](@)`", '"🔥"', "http://a.test/@", "\\[a](@)"]
    for number, cells in enumerate(mixtures(blocks, inlines, 300)):
        text = notebook(*cells, ensure_ascii=number % 2)
        source, render = read(Media.NOTEBOOK, text), cmarkgfm.github_flavored_markdown_to_html
        pages = (render(cell, Options.CMARK_OPT_UNSAFE) for cell in cells)
        assert hrefs(source) == set().union(*map(hrefs_in, pages)), cells
        assert all(text[slice(*link.address)] == link.href for link in source.links()), cells
