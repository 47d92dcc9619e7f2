"""A generator's sources mean what it would build. Each project is audited once, with many links."""

import shutil
from pathlib import Path

import pytest

from crawler import Config, apply_fixes, audit

OFFLINE = Config(external=False)


def linking(hrefs):
    return "\n\n" + "\n\n".join(f"[a link]({href})" for href in hrefs.split()) + "\n"


async def faults():
    """The links as they are written, by what is wrong with them."""
    found = {}
    for finding in (await audit(".", OFFLINE)).findings:
        kind = "broken" if finding.verdict == "broken" else str(finding.reason)
        found.setdefault(kind, set()).update(source.written for source in finding.sources)
    return found


async def test_mkdocs(repository):
    page = "# Maße\n## 安装\n## Twice\n## Twice\n\n"
    page += "!!! note\n\n    [a](gone-note.md)\n\n        [b](code.md)\n"
    good = "b.md#mae b.md#_1 b.md#twice_1 ../b/#twice ../old/ /kiln/b/ b.md#from-a-snippet"
    dead = "b.md#Twice ../README.md b/ /b/ img/a.png"
    repository(
        {
            "mkdocs.yml": "site_url: https://a.test/kiln/\nx: !!python/object/apply:os.abort []\n"
            "plugins: [{redirects: {redirect_maps: {old.md: b.md}}}]",
            "README.md": linking("docs/b.md#maße"),
            "part.md": "## From a snippet",
            "docs/a.md": linking(f"{good} {dead} /neighbour/ api.md#kiln.fire"),
            "docs/api.md": "::: kiln",
            "docs/b.md": page + '\n--8<-- "part.md"\n',
            "docs/images/a.png": "",
        }
    )
    assert await faults() == {
        "broken": {*dead.split(), "gone-note.md"},
        "needs-build": {"/neighbour/", "api.md#kiln.fire"},
    }


async def test_docusaurus(repository):
    settings = """
        const docs: Options = { path: '../docs', edit: (a) => `x/${a}`,
            routeBasePath: 'guide' };
        export default { baseUrl: '/', presets: [['classic', { docs } satisfies Preset]] };
        // That's all.
    """
    good = "slow#own /guide/slow ./01-b.md#shared /img/a.png /blog/2024/05/06/news /help"
    good += " @site/static/img/a.png"
    dead = "b /docs/slow ./01-b.md#cooling /img/b.png"
    card = '<Card\n  href="/guide/gone"\n>\n    [a](./gone.mdx)\n</Card>\n\n{/* [a](no.md) */}'
    repository(
        {
            "web/docusaurus.config.mts": settings,
            "web/static/img/a.png": "",
            "web/blog/2024-05-06-news.md": "",
            "web/src/pages/help.tsx": "",
            "docs/a.mdx": card + linking(f"{good} {dead}"),
            "docs/01-b.md": "---\nid: slow\n---\nimport P from './_p.md'\n\n"
            ":::tip\n:::\n## Cooling {#own}",
            "docs/_p.md": "## Shared",
        }
    )
    assert await faults() == {"broken": {*dead.split(), "/guide/gone", "./gone.mdx"}}


async def test_hugo(repository):
    settings = """
        baseURL = "https://a.test/"
        [[module.mounts]]
        source = "pages"
        target = "content"
        [[module.mounts]]
        source = "art"
        target = "static/img"
    """
    refs = '[a]({{< ref "b#cones" >}}) [b]({{% relref "/guide/gone.md" %}})'
    repository(
        {
            "hugo.toml": settings,
            "art/a.png": "",
            "pages/guide/a.md": refs + linking("../hot/#cones /old/ /guide/ /img/a.png ../b/ b.md"),
            "pages/guide/b.md": "+++\nslug = 'hot'\naliases = ['/old']\n+++\n## Cones",
        }
    )
    assert await faults() == {"broken": {"/guide/gone.md", "../b/", "b.md"}}


async def test_jekyll(repository):
    tags = "[a]({% post_url 2024-05-06-news %}) [b]({% link gone.md %}) "
    tags += "[c]({{ '/lost/' | relative_url }})"
    repository(
        {
            "_config.yml": "baseurl: ''\npermalink: pretty\ncollections: {docs: {output: true}}",
            "_layouts/a.html": '<meta http-equiv="refresh" content="0; url={{ site.baseurl }}/a">',
            "_posts/2024-05-06-news.md": "---\ntitle: News\n---\n",
            "_docs/b.md": "---\nredirect_from: /old\n---\nText\n{: #note}",
            "a.md": "---\ntitle: A\n---\n"
            + tags
            + linking("/2024/05/06/news/ /docs/b/#note /old /b/"),
        }
    )
    assert await faults() == {"broken": {"gone.md", "/lost/", "/b/"}}


async def test_vitepress_starlight_and_mdbook_side_by_side(repository):
    repository(
        {
            "v/.vitepress/config.ts": "export default define({ rewrites: {'en/:a*': ':a*'} })",
            "v/en/a.md": "# 1. Q & A" + linking("/a#_1-q-a ./a.html /logo.svg /en/a"),
            "v/public/logo.svg": "<svg/>",
            "s/astro.config.mjs": "starlight({ locales: { root: {}, de: {} } })",
            "s/src/content/docs/My Page.md": linking("/my-page/#_top /de/my-page/ ./other.md"),
            "s/src/content/docs/other.md": "",
            "m/book.toml": "",
            "m/src/SUMMARY.md": "[A](a.md)",
            "m/src/a.md": "```\n{{#include no.rs:2}}\n```" + linking("a.html unlisted.md ../std/"),
            "m/src/unlisted.md": "",
        }
    )
    assert await faults() == {
        "broken": {"/en/a", "./other.md", "no.rs", "unlisted.md"},
        "needs-build": {"../std/"},
    }


async def test_sphinx_and_antora(repository):
    rst = ":doc:`/b` :doc:`Text <gone>` :ref:`x` `a <b.html#label>`_ `b <b.rst>`_"
    rst += "\n\n.. toctree::\n\n   b\n   lost\n"
    adoc = "xref:kiln:use:b.adoc#_cones[] xref:b.adoc[] xref:other::c.adoc[] image:use:a.png[]"
    repository(
        {
            "docs/conf.py": "import os\nos.abort()\nextensions = ['myst_parser']",
            "docs/a.rst": rst,
            "docs/b.rst": ".. _label:\n\nB\n=",
            "docs/c.md": "```{note}\n[a](b) [b](label) [c](missing.md)\n```",
            "antora.yml": "name: kiln",
            "modules/ROOT/pages/a.adoc": adoc,
            "modules/use/pages/b.adoc": "= B\n\n== Cones",
            "modules/use/images/a.png": "",
        }
    )
    assert await faults() == {
        "broken": {"gone", "lost", "b.rst", ":ref:`x`", "missing.md", "b.adoc"}
    }
    assert (await audit(".", OFFLINE)).not_checked == {"unresolved": 1}


@pytest.mark.parametrize(
    "settings",
    [
        {"mkdocs.yml": "plugins: [gen-files]"},
        {"mkdocs.yml": "[" * 5000},
        {"docusaurus.config.js": "x = [['classic', {docs: {path: find()}}]]"},
        {"eleventy.config.js": ""},
        {"mkdocs.yml": "site_name: A", ".gitignore": "made/"},
    ],
)
async def test_what_the_settings_do_not_tell_needs_the_build(repository, settings):
    repository(settings | {"docs/a.md": linking("made/b.md")})
    assert await faults() == {"needs-build": {"made/b.md"}}


async def test_a_fix_is_spelt_as_the_renderer_spells_it(repository, git):
    def page(*parts):
        return "![a]({}/a.png) [b]({}) [c]({}) [Q & A](b.md#{})".format(*parts)

    files = {"docs/img/a.png": "a", "docs/b.md": "# B\n## Q & A", "docs/old.md": "# Firing by gas"}
    repository(files | {"mkdocs.yml": "", "docs/a.md": page("img", "old.md", "../old/", "x")})
    shutil.move("docs/img", "docs/images")
    git("mv", "docs/old.md", "docs/new.md")
    apply_fixes(await audit(".", OFFLINE))
    assert Path("docs/a.md").read_text() == page("images", "new.md", "../new/", "q-a")


async def test_of_a_headings_possible_anchors_a_fix_writes_the_likeliest(repository):
    names = "abcdefghijklmnop"
    page = "".join(f"## Lamp -- {name}\n" for name in names)
    dead = linking(" ".join(f"#lamp-{name}" for name in names))
    repository({"hugo.toml": "baseURL = '/'", "content/a.md": page + dead})
    apply_fixes(await audit(".", OFFLINE))
    mended = linking(" ".join(f"#lamp----{name}" for name in names))
    assert Path("content/a.md").read_text() == page + mended


async def test_settings_are_not_read_through_a_symlink_that_leaves(files, git, monkeypatch):
    files({"mkdocs.yml": "site_name: A", "repo/docs/a.md": linking("b.md")}, folder=".")
    monkeypatch.chdir("repo")
    git("init", "-q")
    Path("mkdocs.yml").symlink_to("../mkdocs.yml")
    assert "MkDocs" not in (await audit(".")).notes[0]


async def test_origins_in_a_site_that_myst_or_antora_built(repository, files):
    sources = {
        "docs/a.md": "```{note}\n[One](gone.md)\n```",
        "docs/b.adoc": "xref:m:lost.adoc[Two]",
    }
    repository(sources | {".gitignore": "site/"})
    built = {"a.html": '<a href="#gone.md">One</a>', "b.html": '<a href="#m:lost.adoc">Two</a>'}
    report = await audit(files(built | {"index.html": "Home"}))
    origins = [finding.sources[0].origin for finding in report.broken]
    assert [(each.file, each.line) for each in origins] == [("docs/a.md", 2), ("docs/b.adoc", 1)]


async def test_a_file_that_is_not_published_is_no_slip_for_one_that_is(repository):
    chapters = {"src/a.md": linking("glazin.md"), "src/glazin.md": "", "src/glazing.md": ""}
    repository(chapters | {"book.toml": "", "src/SUMMARY.md": linking("a.md glazing.md")})
    (finding,) = (await audit(".")).broken
    assert (finding.suggestion, finding.sources[0].replacement) == (None, None)


@pytest.mark.parametrize(
    "project",
    [
        {
            ".vitepress/config/index.ts": "import { shared } from './shared'",
            ".vitepress/config/shared.ts": "export const shared = { anchor: { slugify } }",
            "a.md": "## Shared Actions" + linking("#Shared-Actions"),
        },
        {
            "hugo.toml": "baseURL = '/'\n[markup.goldmark.parser]\nautoDefinitionTermID = true",
            "content/a.md": "oil\n: [Below](#oil-1)\n\n## Oil\n",
        },
        {
            "conf.py": "extensions = ['myst_parser']",
            "a.md": "(labels/oil)=\n# Oil" + linking("labels/oil"),
        },
        {
            "_config.yml": "permalink: pretty",
            "CNAME": "lamps.test",
            "index.html": "---\n---\n",
            "legal.md": "---\n---\n" + linking("https://lamps.test/legal/"),
        },
        {"README.md": "Lamps", "node_modules/wick/README.md": linking("gone.md")},
    ],
)
async def test_what_the_build_makes_in_a_less_usual_way_is_not_broken(repository, project):
    repository(project)
    assert "broken" not in await faults()


async def test_the_hosts_redirects_count_as_they_do_for_a_built_folder(repository):
    netlify = "[[redirects]]\nto = '/b/'\nfrom = '/moved'\n# from = \"/off\"\n"
    vercel = '{"redirects": [{"destination": "/b/", "source": "/renamed"}]}'
    page = linking("../moved ../renamed ../old ../withdrawn ../off")
    repository(
        {
            "mkdocs.yml": "site_name: Lamps",
            "netlify.toml": netlify,
            "vercel.json": vercel,
            "docs/_redirects": "/old /b/\n/withdrawn /b/ 410",
            "docs/a.md": page,
            "docs/b.md": "# B",
        }
    )
    assert await faults() == {"broken": {"../withdrawn", "../off"}}


async def test_mdbook_routes(repository):
    good, dead = "b.md c.md d.html in/index.md b.md#was older.html toc.html", "in/README.md no.md"
    moves = "'/b.html#was' = 'c.html'\n'/older.html' = 'old.html'\n'/old.html' = 'b.html#x'"
    listed = '[a](a.md) [b](b.md "B") [c][c] [d](d.markdown) [e](in/README.md) <!-- [f](no.md) -->'
    files = {f"src/{name}": "" for name in ("b.md", "c.md", "d.markdown", "in/README.md", "no.md")}
    files["book.toml"] = f"[output.html.redirect]\n{moves}\n'/lost.html' = 'gone.html'"
    files["src/SUMMARY.md"] = f"{listed}\n\n[c]: c.md"
    repository(files | {"src/a.md": linking(f"{good} {dead} lost.html")})
    assert await faults() == {"broken": set(dead.split()), "needs-build": {"lost.html"}}


async def test_starlight_routes(repository):
    good, dead = "./b.md /own/#x", "/draft/ /_no/ /gone/ ./gone.md"
    files = {f"src/pages/{name}": "" for name in ("_no.astro", "og/[id].png.ts")}
    files["astro.config.mjs"] = """import own from './own.ts'; import blog from 'starlight-blog'
        x({ redirects: {'/lost': '/gone/'}, markdown: {remarkPlugins: [own]} })"""
    files["own.ts"] = r"node.url = node.url.replace(/\.mdx?$/, '')"
    files["src/pages/own.md"] = "## X" + linking("/b/")
    pages = {"draft": "---\ndraft: true\n---\n", "b": ""}
    pages["a"] = linking(f"{good} {dead} /lost /og/a.png /blog/tags/ b.mdx")
    repository(files | {f"src/content/docs/{name}.md": text for name, text in pages.items()})
    unsure = {"/lost", "/og/a.png", "/blog/tags/", "b.mdx"}
    assert await faults() == {"broken": set(dead.split()), "needs-build": unsure}


async def test_quarto_routes(repository):
    good = "new.html b.qmd b.docx new.xml search.json CHANGELOG.html old.html /moved/"
    dead, unsure = "b.html in/README.html .in/c.html", "out/d.html"
    front = "output-file: new.html\nformat: {docx: {output-file: b.docx}}\nlisting: {feed: true}"
    cell = '{"cell_type": "raw", "source": ["---\\n", "aliases: [old.html]\\n", "---"]}'
    files = dict.fromkeys(["CHANGELOG.md", "in/README.md", ".in/c.qmd", "out/d.qmd", "f.png"], "")
    files["_quarto.yml"] = "project: {render: ['*.*', '!out/']}"
    files["b.qmd"] = f"---\n{front}\naliases: [../moved/]\n---\n"
    files["a.qmd"] = linking(f"{good} {dead} {unsure}") + "![a](f)"
    repository(files | {"e.ipynb": f'{{"cells": [{cell}]}}'})
    assert await faults() == {"broken": set(dead.split()), "needs-build": {unsure}}
