"""Comments, `--skip` and selectors, and patterns that match nothing."""

import json

import pytest

from crawler import Config, audit
from tests.sites import broken, links

EXCUSING = {
    "a.md": "[a](x1) <!-- crawler-ignore: soon -->\n[b](dead)\n\n"
    "<!-- crawler-ignore -->\n\n- [c](x2)\n- [d](x3)\n\n`<!-- crawler-off -->` [e](dead)",
    "list.md": "- a\n<!-- crawler-ignore -->\n- [a](x1)\n- [b](dead)\n\n[//]: # (crawler-ignore)\n"
    "## [c](x2)\n[d](dead)\n\n|a|\n|-|\n|[e](x3)| <!-- Crawler-Ignore -->\n\n"
    "<!-- crawler-off -->\n\n<!-- /crawler-off -->\n\n[f](dead)",
    "a.ipynb": json.dumps(
        {
            "nbformat": 4,
            "cells": [
                {
                    "cell_type": "markdown",
                    "source": [
                        "<!-- crawler-ignore -->\n",
                        "[a](x1) [b](x2) [c](x3)\n",
                        "\n",
                        "[d](dead)",
                    ],
                }
            ],
        },
        indent=1,
    ),
    "a.mdx": "{/* crawler-ignore */}\n[a](x1)\n[b](x2)\n[c](x3)\n\n[d](dead)",
    "a.rst": ".. crawler-off\n\n`a <x1>`_ `b <x2>`_ `c <x3>`_\n\n.. crawler-on\n\n`d <dead>`_\n",
    "a.adoc": "// crawler-ignore\nlink:x1[a] link:x2[b] link:x3[c]\n\nlink:dead[d]\n",
    "index.html": "<p><a href=dead>a</a><p><a href=x1>b</a><!-- crawler-ignore --></p>\n"
    "<!-- crawler-ignore -->\n<ul><li><a href=x2>c</a>\n<li><img src=x3></ul>\n<a href=dead>d</a>",
}


@pytest.mark.parametrize("name", EXCUSING)
async def test_each_format_excuses_links_with_its_own_comments(files, name):
    files({name: EXCUSING[name]}, folder=".")
    report = await audit(".")
    assert broken(report) == {"/dead"}
    assert len(report.broken[0].sources) == EXCUSING[name].count("dead")
    assert report.not_checked == {"ignored": 3}


@pytest.mark.parametrize(("name", "link"), [("a.md", "[a](x)"), ("index.html", links("x"))])
async def test_an_excused_link_is_no_place_of_a_finding(files, name, link):
    files({name: f"{link} <!-- crawler-ignore -->\n\n{link}\n"}, folder=".")
    (finding,) = (await audit(".")).findings
    assert [source.line for source in finding.sources] == [3]


async def test_a_comment_that_the_build_dropped_still_excuses(repository, files):
    source = "[Plans](plans.html) {/* crawler-ignore */}\n\n[Oil](oil.html)"
    repository({".gitignore": "site/", "docs/index.mdx": source})
    built = '<a href="plans.html">Plans</a> <a href="oil.html">Oil</a>'
    report = await audit(files({"index.html": built}))
    assert broken(report) == {"/oil.html"}
    assert (report.summary.broken, report.not_checked) == (1, {"ignored": 1})


async def test_skipped_files_are_targets_and_make_no_orphans(files):
    pages = {"old/a.html": links("gone", "../b.html"), "b.html": "Only the old page links here"}
    folder = files(pages | {"index.html": links("old/a.html#x", "old/lost.html")})
    report = await audit(folder, Config(skip="old/"))
    assert {finding.url for finding in report.findings} == {"/old/a.html#x", "/old/lost.html"}
    assert report.not_checked == {"skipped-files": 1}


async def test_a_selector_holds_in_markdown(files):
    files({"a.md": "<details>\n\n[a](é.md)\n\n</details>\n\n> [b](quoted.md)\n\n[c](dead.md)"}, ".")
    assert broken(await audit(".", Config(ignore_selector="details, blockquote"))) == {"/dead.md"}


@pytest.mark.parametrize(
    ("setting", "idle", "working"),
    [
        ("exclude", "^tests/", "^/tests/"),
        ("skip", "test/", "tests/"),
        ("ignore_selector", "b", "p"),
    ],
)
async def test_a_pattern_that_matches_nothing_gets_a_note(files, setting, idle, working):
    files({"a.md": "[a](tests/b.md)", "tests/b.md": "Text"}, folder=".")
    (note,) = (await audit(".", Config(**{setting: idle}))).notes
    assert f"{idle} matched no" in note
    assert not (await audit(".", Config(**{setting: working}))).notes
