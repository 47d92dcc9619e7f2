"""The readers of sources, each against the program that really renders its format."""

import json
import random
import re
from pathlib import Path

import cmarkgfm
import docutils.core
import markdown
import pytest

from crawler import Config, apply_fixes, audit
from crawler.rules.media import Media
from tests.files.reading import hrefs, hrefs_in, read
from tests.sites import broken, found


def documents(blocks, inlines):
    """Random mixtures, in which each @ becomes a name of its own."""
    chance = random.Random(1)
    for _ in range(100):
        text = "\n\n".join(
            chance.choice(blocks).format(" ".join(chance.choices(inlines, k=3))) for _ in range(5)
        )
        yield re.sub("@", lambda match: f"n{match.start()}", text) + "\n"


def test_markdown_has_the_links_that_cmark_gfm_finds():
    blocks = ["{}", "- {}", "> {}", "# {}", "```\n{}\n```", "Text\n\n    {}", "|h|\n|-|\n|{}|"]
    inlines = ["[a](@.md)", "![a](<@ b.png>)", "`[a](@)`", "\\[a](@)", "*word*", "<!-- [a](@) -->"]
    inlines += ["http://a.test/__@__.py", "(www.a.test/@_(b)_c).", "**http://a.test/@**", "$5"]
    for text in documents(blocks, inlines):
        html = cmarkgfm.github_flavored_markdown_to_html(text)
        assert hrefs(read(Media.MARKDOWN, text)) == hrefs_in(html), text


def test_restructuredtext_has_the_links_and_ids_that_docutils_finds():
    blocks = ["A {}", "- A {}", "Code::\n\n  {}", ".. note:: A {}", ".. A {}", ".. code::\n\n  {}"]
    blocks += [".. image:: @.png\n   :target: @.html", "`@`_\n\n1. Größe & @\n" + "=" * 30]
    inlines = ["`a <@.rst>`__", "``a <@.rst>`_ ``", "http://a.test/@,", "`@ b <@.html>`_", "*word*"]
    settings = {"report_level": 5, "doctitle_xform": False, "stylesheet_path": ""}
    for text in documents(blocks, [each.replace("_ ``", "_``") for each in inlines]):
        parts = docutils.core.publish_parts(text, writer="html5", settings_overrides=settings)
        source = read(Media.RESTRUCTUREDTEXT, text)
        assert hrefs(source) == hrefs_in(parts["body"]), text
        assert set(re.findall(r'<section id="(.*?)"', parts["body"])) <= source.anchors().ids, text


async def test_mkdocs_has_the_anchors_that_python_markdown_makes(repository):
    chance, words = random.Random(1), ["Maße", "安装", "`a_b()`", "&", "--", "1.2", "*Q*", "é"]
    text = "\n\n".join("## " + " ".join(chance.choices(words, k=2)) for _ in range(80))
    ids = re.findall(r'id="(.*?)"', markdown.markdown(text, extensions=["toc"]))
    links = " ".join(f"[a](a.md#{name})" for name in [*ids, "gone"])
    repository({"mkdocs.yml": "", "docs/a.md": text, "docs/b.md": links})
    assert broken(await audit(".")) == {"/docs/a.md#gone"}


def test_asciidoc():
    text = """= Title
:site: https://a.test
:imagesdir: img

{site}/a[A] and https://b.test/c. <<Cool Down>> <<own,Own>> xref:b.adoc#c[] +link:no[]+

image::a.png[]

[source]
----
link:no[]
include::code.rb[]
----

// link:no[]

[#own]
== Heat

== Cool Down
"""
    source = read(Media.ASCIIDOC, text)
    wanted = "https://a.test/a https://b.test/c #own b.adoc#c img/a.png code.rb"
    assert hrefs(source) == set(wanted.split())
    assert {"own", "cool-down", "_cool_down"} <= source.anchors().ids


@pytest.mark.parametrize(
    ("media", "before", "comment"),
    [
        (Media.MARKDOWN, "`<!-- no -->`\n\n", "<!-- yes -->"),
        (Media.MDX, "`{/* no */}`\n\n", "{/* yes */}"),
        (Media.RESTRUCTUREDTEXT, "A::\n\n  .. no\n\n", ".. yes\n   still"),
        (Media.ASCIIDOC, "----\n// no\n----\n", "// yes"),
    ],
)
def test_a_reader_knows_where_its_comments_are(media, before, comment):
    text = f"{before}{comment}\n"
    assert [text[start:end] for start, end in read(media, text).comments()] == [comment]


async def test_every_format_is_mended_in_place(repository):
    def project(name):
        cell = {"cell_type": "markdown", "source": ["# Größe 🔥\n", f'"a" [b]({name})']}
        return {
            "a.ipynb": json.dumps({"cells": [cell]}, indent=1),
            "a.rst": f"Größe `a\r\n<{name}>`_\r\n\r\n.. _b: {name}\r\n",
            "a.adoc": f"Größe link:{name}[a]",
            "a.mdx": f'<Tab>\n    Größe [a]({name}) <Card href="{name}" />\n</Tab>',
            "a.qmd": f'`<meta charset="latin-1">` Größe [a]({name})',
        }

    repository(project("instalation.md") | {"installation.md": ""})
    apply_fixes(await audit("."))
    assert {n: Path(n).read_bytes().decode() for n in project("")} == project("installation.md")


async def test_what_is_not_read_is_named_or_counted(repository):
    text = "See [the guide][lost], m[i][j] and $f[a](x)$.\n\n- [fix][core] A tag"
    repository({"a.ipynb": '{"cells": [', "b.org": "", "c.md": text})
    report = await audit(".", Config(external=False))
    assert found(report) == {
        "/a.ipynb": "unverified unavailable",
        "[lost]": "warning undefined-reference",
    }
    assert report.not_checked == {"formats": 1}


async def test_the_parts_of_a_book_share_their_anchors_and_settings(repository):
    book = (
        "= Book\ninclude::setup.adoc[]\n\nimage::a.png[]\n\ninclude::one.adoc[]\n\n[#end]\n== End"
    )
    repository({"book.adoc": book, "setup.adoc": ":imagesdir: art", "one.adoc": "<<end>> <<gone>>"})
    assert found(await audit(".")) == {
        "/one.adoc#gone": "broken missing-anchor",
        "/a.png": "unverified needs-build",
    }


GENERATORS = {
    "mdbook": ({"book.toml": "", "src/SUMMARY.md": "[A](a.md) [B](b.md)"}, "src/", "a.md"),
    "starlight": ({"astro.config.mjs": "export default {starlight}"}, "src/content/docs/", "/a/"),
    "quarto": ({"_quarto.yml": ""}, "", "a.md"),
}
DASHES = "## The `--all` flag\n## A -- B\n## Noted[^Why]\n\n[^Why]: Text\n\n"
BOXES = (
    "::: panel-tabset\n## Tab\n### Within\n## Tab\n:::\n\n::: {.callout-tip}\n## Tip\n## Tab\n:::\n"
)


@pytest.mark.parametrize(
    ("generator", "text", "good", "dead"),
    [
        ("mdbook", DASHES, "the---all-flag a--b noted1 footnote-Why", "the-all-flag noted fn-Why"),
        ("mdbook", "## A {.b}\n## C {d}\nTwo\nlines\n---\n## भाषा", "a c two-lines भाषा", "a-b"),
        ("mdbook", "Slip `clay`\n: Wet\n\n## Slip clay", "slip-clay slip-clay-1", "wet"),
        ("starlight", DASHES, "the---all-flag noted1 user-content-fn-why", "the-all-flag fn-Why"),
        ("starlight", "## A {#b}", "a-b", "b"),
        ("quarto", DASHES, "the---all-flag a-b fn1 footnotes", "the-all-flag fn2"),
        ("quarto", "## A ![b](/a.md) `c...d`\n## E {#e}\n## E", "a-b-c...d e-1 TOC", "a-cd"),
        ("quarto", '## [A]{.b} c\n## D {fill="red, #fff"}\n{{< lipsum >}}', "a-c d", "a.b-c fff"),
        ("quarto", BOXES, "within tab-2", "tab tab-1 tip"),
        ("quarto", "```{=html}\n<p id=raw>\n```\n\n```{#lst-a .c}\n```", "raw lst-a", "lst-b"),
    ],
)
async def test_a_generator_has_the_anchors_that_it_builds(repository, generator, text, good, dead):
    settings, folder, page = GENERATORS[generator]
    links = " ".join(f"[a]({page}#{name})" for name in f"{good} {dead}".split())
    repository(settings | {f"{folder}a.md": text, f"{folder}b.md": links})
    wanted = {f"/{folder}a.md#{name}": "broken missing-anchor" for name in dead.split()}
    assert found(await audit(".")) == wanted


@pytest.mark.parametrize("generator", ["mdbook", "starlight"])
async def test_a_mended_anchor_is_spelt_with_the_dashes_typeset(repository, generator):
    settings, folder, page = GENERATORS[generator]
    files = {f"{folder}a.md": "# A\n## Kiln -- `--hot`", f"{folder}b.md": f"[a]({page}#kiln-hot)"}
    repository(settings | files)
    apply_fixes(await audit("."))
    assert Path(f"{folder}b.md").read_text() == f"[a]({page}#kiln----hot)"


def test_pandoc_has_links_where_commonmark_has_none():
    text = '<div class="a">\n[a](a.qmd)\n</div>\n\n[b](b c.qmd#d) f[0](x, y.z)\n\n'
    text += '```{=html}\n<p>\n\n    <a href="e.qmd">[f](no.qmd)</a>\n```\n'
    assert hrefs(read(Media.QUARTO, text)) == {"a.qmd", "b c.qmd#d", "e.qmd"}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("---\nlisting: {id: posts}\n---\n", "listing-posts"),
        ("---\nfilters: [options.lua]\n---\n", "any"),
        ("---\nreference-section-title: Read on\n---\n", "read-on"),
        ("{{< embed b.md >}}", "any"),
        ("## {{< var name >}}", "any"),
        ("As @knuth says", "ref-knuth"),
    ],
)
async def test_quarto_may_add_anchors(repository, text, name):
    repository({"_quarto.yml": "", "a.qmd": f"{text}\n\n[a](#{name})", "_b.md": "## Kiln"})
    assert found(await audit(".")) == {f"/a.qmd#{name}": "unverified needs-build"}


async def test_the_chapters_of_a_quarto_book_share_their_headings(repository):
    repository(
        {
            "_quarto.yml": "project: {type: book}\nbook: {chapters: [a.qmd, b.qmd, c.qmd]}",
            "a.qmd": "# A\n[a](#cones) [b](#own) [c](#gone) [d](b.qmd#b) [e](c.qmd#cones)",
            "b.qmd": "# B {.unnumbered}\n## Cones",
            "c.qmd": "# C {#own}",
        }
    )
    assert broken(await audit(".")) == {"/a.qmd#gone", "/b.qmd#b", "/c.qmd#cones"}


@pytest.mark.parametrize(
    ("generator", "include"), [("mdbook", "{{#include %s}}"), ("quarto", "{{< include %s >}}")]
)
async def test_an_included_link_starts_at_the_page_that_shows_it(repository, generator, include):
    settings, folder, _ = GENERATORS[generator]
    files = {"a.md": include % "in/_p.md", "b.md": "", "in/_p.md": "[a](b.md) [b](../a.md)"}
    repository(settings | {folder + name: text for name, text in files.items()})
    findings = (await audit(".")).findings
    assert [source.written for each in findings for source in each.sources] == ["../a.md"]


async def test_a_slug_that_only_another_version_makes_is_in_doubt_and_never_written(repository):
    links = "[a](a.md#a----b) [b](a.md#A----B)"
    repository(GENERATORS["mdbook"][0] | {"src/a.md": "# A\n## A -- B", "src/b.md": links})
    report = await audit(".")
    assert found(report)["/src/a.md#a----b"] == "unverified needs-build"
    assert "a.md#a----b" not in [each.sources[0].replacement for each in report.findings]
