"""The line that a person edits, and the suggestions that are sure enough to write there."""

import pytest

from crawler import Config, Origin, audit, format_report, limits
from tests.sites import links


def origins(report):
    return {f.url.removeprefix(report.site): {s.origin for s in f.sources} for f in report.broken}


@pytest.fixture
def build(repository, files):
    def build(sources, built):
        repository({".gitignore": "site/"} | sources)
        return files(built)

    return build


async def test_the_same_link_in_two_sources_goes_to_the_one_that_made_the_page(build):
    link = '<a href="../gone/">More</a>'
    site = build(
        {"docs/a.rst": "A\n\n`More <../gone/>`_\n", "docs/b.md": "[More](../gone/)\n"},
        {"index.html": links("a/", "b/"), "a/index.html": link, "b/index.html": link},
    )
    (finding,) = (await audit(site)).broken
    assert {source.page: source.origin for source in finding.sources} == {
        "/a/": Origin("docs/a.rst", 3, 8),
        "/b/": Origin("docs/b.md", 1, 8),
    }


async def test_a_templates_link_has_one_origin_which_every_format_leads_with(build):
    footer = '<a href="/imprint/">Imprint</a>'
    pages = {"index.html": links("a.html") + footer, "a.html": footer}
    report = await audit(build({"layouts/foot.html": f"{{{{ body }}}}\n{footer}"}, pages))
    assert origins(report) == {"/imprint/": {Origin("layouts/foot.html", 2, 10)}}
    for name in ("text", "html", "markdown", "csv", "junit", "sarif", "github"):
        assert "layouts/foot.html" in format_report(report, name), name


async def test_a_doubtful_origin_is_none(build):
    sources = dict.fromkeys(("themes/a/foot.html", "themes/b/foot.html"), links("/gone/"))
    sources["notes.md"] = "[Something else](/lost/)"
    report = await audit(build(sources, {"index.html": links("/gone/", "/lost/")}))
    assert origins(report) == {"/gone/": {None}, "/lost/": {None}}


async def test_a_live_site_with_its_sources(serve, files, monkeypatch):
    monkeypatch.setattr(limits, "PAGE_BYTES", 1000)
    site = await serve({"/": '<a href="/gone/">The shop</a>'})
    sources = files({"index.md": "Visit\n[The shop](/gone/)", "large.md": "x" * 2000})
    report = await audit(site.url, Config(source=[sources]))
    assert origins(report) == {"/gone/": {Origin("site/index.md", 2, 12)}}
    assert report.not_checked == {"large-sources": 1}


@pytest.mark.parametrize(
    ("link", "suggestion"),
    [
        ('<a href="/oven.html">Click</a>', None),
        ('<a href="/oven.html">The oven</a>', "/tools/oven.html"),
        ('<a href="/oven.html#heat">Click</a>', "/tools/oven.html#heat"),
        ('<a href="/tools/Oven.html?tab=2#heat">Click</a>', "/tools/oven.html?tab=2#heat"),
    ],
)
async def test_a_namesake_needs_evidence_and_a_suggestion_keeps_the_rest(files, link, suggestion):
    oven = "<title>The oven</title><p id=heat>"
    folder = files({"index.html": links("tools/oven.html") + link, "tools/oven.html": oven})
    assert (await audit(folder)).broken[0].suggestion == suggestion


async def test_a_file_that_git_saw_renamed(repository, git):
    repository({"README.md": "[How](setup.md#first)", "setup.md": "# First\n\nLong enough text."})
    git("mv", "setup.md", "--", "getting started.md")
    git("commit", "-qm", "Rename")
    (source,) = (await audit(".")).broken[0].sources
    assert source.replacement == "getting%20started.md#first"


@pytest.mark.parametrize(
    ("written", "replacement"), [("setup.md", "start/begin.md"), ("/setup/", "/start/begin/")]
)
async def test_a_page_whose_source_git_saw_renamed(build, git, written, replacement):
    link = f'<a href="{written}">How</a>'
    site = build(
        {"docs/a.md": f"[How]({written})", "docs/setup.md": "# Long enough", "docs/start/x": ""},
        {"index.html": links("a/"), "a/index.html": link, "start/begin/index.html": "Begin"},
    )
    git("mv", "docs/setup.md", "docs/start/begin.md")
    (source,) = (await audit(site)).broken[0].sources
    assert source.replacement == replacement


async def test_a_translated_page_has_its_origin_in_its_translation(repository, files):
    translated = "i18n/de/docusaurus-plugin-content-docs/current/kiln.md"
    sources = dict.fromkeys(("docs/kiln.md", translated), "[Raku](/gone)")
    repository(sources | {".gitignore": "build/"})
    built = dict.fromkeys(("docs/kiln/index.html", "de/docs/kiln/index.html"), "<a href=/gone>Raku")
    (finding,) = (await audit(files(built | {"index.html": "Home"}, "build"))).broken
    origins = {source.page: source.origin and source.origin.file for source in finding.sources}
    assert origins == {"/docs/kiln/": "docs/kiln.md", "/de/docs/kiln/": translated}
