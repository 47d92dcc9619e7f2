"""Edits that rest only on likeness, and when they are left to a person as hints."""

import os
from pathlib import Path

import pytest
from docutils.core import publish_doctree

from crawler import apply_fixes, audit
from tests.sites import prose

LIKE_ANOTHER = {"docs/a.md": "[a](Guide.md) [b](#Cool_Down)\n## Cool down", "docs/guide.md": ""}


async def edits():
    sources = (source for finding in (await audit(".")).broken for source in finding.sources)
    return {source.written: source.replacement for source in sources if source.replacement}


def chapters(count, link):
    pages = {f"docs/step-{n}.md": "" for n in range(count)}
    return pages | {
        f"docs/{link[-2:]}.md": "\n".join(f"[a]({link.format(n)})" for n in range(count))
    }


@pytest.mark.parametrize("link", ["step-{}", "step-{}.html"])
@pytest.mark.parametrize(
    ("dead", "working", "are_mended"), [(4, 0, True), (5, 4, False), (5, 5, True)]
)
async def test_a_whole_kind_of_link_is_not_rewritten(repository, link, dead, working, are_mended):
    repository(chapters(dead, link) | chapters(working, "step-{}.md"))
    assert len(await edits()) == (dead if are_mended else 0)
    assert all(finding.suggestion for finding in (await audit(".")).broken)


async def test_a_whole_kind_of_link_gets_no_prefix(repository):
    pages = {f"content/step-{n}.md": f"[a](/step-{(n + 1) % 5}/)" for n in range(5)}
    repository(pages | {"hugo.toml": 'baseURL = "https://lamps.test/docs/"'})
    assert await edits() == {}


async def test_git_proves_any_number_of_edits(repository):
    repository(chapters(6, "step-{}.md") | {f"docs/step-{n}.md": prose(n) for n in range(6)})
    for n in range(6):
        os.rename(f"docs/step-{n}.md", f"docs/step-{n}.mdx")
    assert len(await edits()) == 6


@pytest.mark.parametrize("route", ["Kiln{}.html", "/docs/{{{{version}}}}/kiln{}"])
async def test_where_a_whole_kind_of_link_is_dead_only_a_new_name_is_written(repository, route):
    routes = " ".join(f"[a]({route.format(n)})" for n in range(5))
    pages = {"docs/a.md": f"{routes} [b](glaze) [c](moved.md) [d](renamed.md)", "docs/glaze.md": ""}
    repository(pages | {"docs/moved.md": prose(1), "docs/renamed.md": prose(2)})
    os.renames("docs/moved.md", "docs/deep/moved.md")  # some generators find a page by its name
    os.rename("docs/renamed.md", "docs/new.md")
    assert await edits() == {"renamed.md": "new.md"}


async def test_a_route_of_an_unknown_generator_is_not_taken_for_a_folder(repository):
    repository({"docs.json": "{}", "a.mdx": "[a](/api-reference)", "api-reference/b.mdx": prose(1)})
    os.rename("api-reference", "api")
    assert await edits() == {}


async def test_a_page_of_a_program_gets_no_link_out_of_its_own_folder(repository):
    page = '<link rel="icon" href="icon.png"><script src="app.js"></script>'
    repository({"README.md": "", "src/index.html": page, "src/icon.png": "a", "src/app.js": "b"})
    os.renames("src/icon.png", "public/icon.png")  # its bundler serves that at the root
    os.renames("src/app.js", "src/js/app.js")
    assert await edits() == {"app.js": "js/app.js"}


async def test_a_section_that_was_split_is_not_taken_for_its_longer_end(repository):
    opening = "Wait a day before you open the kiln, and longer in winter."
    repository({"a.md": f"[a](#cooling)\n\n## Cooling\n\n{opening}\n\n{prose(1)}"})
    repository({"a.md": f"[a](#cooling)\n\n## Waiting\n\n{opening}\n\n## Lamps\n\n{prose(1)}"})
    assert await edits() == {}


async def test_html_gets_no_link_to_a_source(repository):
    section = f"## Security\n\n{prose(1)}"
    repository({"README.md": section, "docs/_page.html": '<a href="/#security">Security</a>'})
    repository({"README.md": "# Kiln", "docs/INDEX.md": section})
    assert await edits() == {}


async def test_test_data_is_not_edited(repository):
    page = "[a](Guide.md)"
    repository({"tests/data/a.md": page, "tests/data/guide.md": ""})
    assert await edits() == {}


VITEPRESS = "docs/.vitepress/config.js"
KNOWN = {
    "GitHub": {},
    "VitePress": {
        VITEPRESS: "import {defineConfig} from 'vitepress'\nexport default defineConfig({})",
        "package.json": '{"devDependencies": {"vitepress": "^1.6.0"}}',
    },
    "Docusaurus": {
        "docusaurus.config.js": "const config = {baseUrl: '/'}; module.exports = config"
    },
    "MkDocs": {"mkdocs.yml": "site_name: Kiln", "requirements.txt": "mkdocs>=0.17,<2"},
}
UNKNOWN = {
    "Mintlify": {"docs/docs.json": "{}"},
    "GitBook": {".gitbook.yaml": "root: docs"},
    "a script that shows Markdown": {
        "index.html": '<div id="app"></div><script src="a.js"></script>'
    },
    "GitBook with no settings": {"docs/SUMMARY.md": ""},
    "an older major version": {
        VITEPRESS: "",
        "package.json": '{"dependencies": {"vitepress": "0.20.1"}}',
    },
    "a later major version": {
        "mkdocs.yml": "site_name: Kiln",
        "docs/requirements.txt": "mkdocs==2.0",
    },
    "settings from another file": {VITEPRESS: "import own from './own'\nexport default own"},
    "settings with a part from elsewhere": {VITEPRESS: "export default {...shared, title: 'Kiln'}"},
    "settings that a function makes": {"docusaurus.config.js": "module.exports = preset({})"},
    "a setting that is computed": {"docusaurus.config.js": "module.exports = {baseUrl: env.BASE}"},
    "settings that are inherited": {"mkdocs.yml": "INHERIT: ../shared/base.yml"},
    "a theme that is not here": {"hugo.toml": "contentDir = 'docs'\ntheme = 'book'"},
}


@pytest.mark.parametrize("generator", KNOWN | UNKNOWN)
async def test_likeness_counts_only_under_rules_that_we_know(repository, generator):
    repository(LIKE_ANOTHER | (KNOWN | UNKNOWN)[generator])
    assert len(await edits()) == (2 if generator in KNOWN else 0)


@pytest.mark.parametrize(("name", "start"), [("a.md", "---\nslug: a\n---\n"), ("a.mdx", "")])
async def test_a_file_for_some_generator_has_only_names_of_files_mended(repository, name, start):
    page = f"{start}[a](Guide.md) [b](guide) [c](#Cool_Down)\n## Cool down"
    repository({name: page, "guide.md": ""})
    assert await edits() == {"Guide.md": "guide.md"}


@pytest.mark.parametrize(("heading", "anchor"), [("Waiting", "#waiting"), ("1. Waiting", None)])
async def test_git_proves_edits_under_any_generator_but_not_a_slug(repository, heading, anchor):
    page = "[a](b.md) [b](#cooling)\n\n## {}\n\nWait a day before you open the kiln."
    repository({".gitbook.yaml": "", "a.md": page.format("Cooling"), "b.md": prose(1)})
    os.rename("b.md", "c.md")
    repository({"a.md": page.format(heading)})
    found = await edits()
    assert (found["b.md"], found.get("#cooling")) == ("c.md", anchor)


async def test_hugo_has_a_settings_file_for_each_language(repository):
    settings = {
        "config/_default/hugo.toml": 'baseURL = "https://lamps.test/"',
        "config/_default/languages.en.toml": 'contentDir = "content/en"',
        "config/_default/languages.de.toml": 'contentDir = "content/de"',
    }
    repository(
        settings | {"content/en/a.md": "[a](/a/) [b](/de/b/) [c](/en/a/)", "content/de/b.md": ""}
    )
    assert [finding.sources[0].href for finding in (await audit(".")).broken] == ["/en/a/"]


@pytest.mark.parametrize(
    ("link", "name", "is_mended"),
    [
        ("[Get in touch](contact.md)", "contract.md", False),
        ("[The contract](contact.md)", "contract.md", True),
        ("[here](instalation.md)", "installation.md", True),
        ("[here](#contact)", "contract.md", False),
        ("[The contract](#contact)", "contract.md", True),
    ],
)
async def test_a_short_name_may_be_another_word(repository, link, name, is_mended):
    repository({"README.md": f"See {link}.\n## Contract", name: ""})
    assert bool(await edits()) is is_mended


@pytest.mark.parametrize(
    ("name", "line", "is_mended"),
    [
        ("a.md", "Mix the [Glaze](#colour) well.", False),
        ("a.md", "- See [Glaze](#colour)", False),
        ("a.md", "Mix the [Glaze][1].\n\n[1]: #colour", False),
        ("a.md", "[Glaze](#colour)", True),
        ("a.md", "  1. **[Glaze](#colour)**", True),
        ("a.md", "[Top](#top) • [Glaze](#colour)", True),
        ("a.md", "| [Glaze](#colour) | What it is made of |", True),
        ("a.md", '<ul><li>Parts</li><li><a href="#colour">Glaze</a></li></ul>', True),
        ("a.md", '<p>Mix the <a href="#colour">Glaze</a>.</p>', False),
        ("a.rst", "* `Glaze <#colour>`_", True),
        ("a.rst", "Mix the `Glaze <#colour>`_.", False),
        ("a.adoc", "* xref:a.adoc#colour[Glaze]", True),
        ("a.adoc", "Mix the xref:a.adoc#colour[Glaze].", False),
    ],
)
async def test_a_links_text_names_a_heading_only_outside_a_sentence(
    repository, name, line, is_mended
):
    heading = {"a.md": "## Glaze", "a.rst": "Glaze\n=====", "a.adoc": "== Glaze"}[name]
    repository({name: f"{line}\n\n{heading}\n"})
    assert "glaze" in (await audit(".")).broken[0].suggestion
    assert bool(await edits()) is is_mended


LAYOUTS = {
    "grid": "+---------------+---+\n| `y <old.md>`_ | z |\n+---------------+---+\n",
    "first column": "=============  =\na              b\n\n`y <old.md>`_  z\n=============  =\n",
    "last column": "=  =============\nz  `y <old.md>`_\n=  =============\n",
    "after a table": "=  =\na  b\n=  =\n\n`y <old.md>`_\n",
    "heading": "`y <old.md>`_\n=============\n\nText\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", ["o.md", "new.md", "a-longer-name.md"])
async def test_an_edit_leaves_restructuredtext_valid(repository, layout, name):
    repository({"a.rst": LAYOUTS[layout], "old.md": prose(1)})
    os.rename("old.md", name)
    changes = apply_fixes(await audit(".")).changes
    publish_doctree(Path("a.rst").read_text(), settings_overrides={"halt_level": 2})
    if name == "new.md" or layout in ("last column", "after a table"):
        assert changes
