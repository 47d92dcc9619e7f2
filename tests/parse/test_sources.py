"""The readers of sources, each against the program that really renders its format."""

import json
import random
import re
from html import unescape
from pathlib import Path
from urllib.parse import unquote

import cmarkgfm
import docutils.core
import markdown
import pytest

from crawler import Config, apply_fixes, audit
from crawler.parse.document import Role
from crawler.parse.sources.formats import reader_of
from crawler.rules.dialects import GITHUB
from crawler.rules.media import Media
from tests.sites import broken, found


def read(media, text):
    return reader_of(media)(text, GITHUB)


def hrefs(source):
    return {link.href for link in source.links() if not link.role & Role.MALFORMED}


def hrefs_in(html):
    found = re.findall(r'<(?:a|img) [^>]*?(?:href|src)="([^"#]+)"', html)
    return {unquote(unescape(href)) for href in found}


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
