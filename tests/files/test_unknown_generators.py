"""Our idea of a generator is tested by the project's own links, and doubt names its cause."""

import json
import os
import shutil
from pathlib import Path

import pytest

from crawler import Config, apply_fixes, audit, format_report

OFFLINE = Config(external=False)
MKDOCS = "site_name: Kiln\nsite_url: https://kiln.org/\n"
HUGO = "baseURL = 'https://kiln.org/'\n"


def steps(folder, link, count=8, name="step-{}.mdx", start=""):
    """Pages that each link to the next."""
    return {
        f"{folder}/{name.format(n)}": f"{start}# Step {n}\n\n[On]({link.format((n + 1) % count)})\n"
        for n in range(count)
    }


async def verdicts(*targets, config=OFFLINE):
    """Each link as it is written, with its verdict or `needs-build`."""
    report = await audit(targets or ".", config)
    return {
        source.href: "needs-build" if finding.reason == "needs-build" else str(finding.verdict)
        for finding in report.findings
        for source in finding.sources
    }


@pytest.mark.parametrize(
    ("folder", "name", "link"),
    [
        ("web/content/learn", "step-{}.mdx", "/learn/step-{}"),
        ("content", "step-{}.md", "/docs/v2/step-{}/"),
        ("content/2.learn", "0{0}.step-{0}.md", "/learn/step-{}"),
        ("app/(docs)/learn", "step-{}/page.mdx", "/learn/step-{}"),
        ("pages/learn", "step-{}.en.mdx", "/learn/step-{}.html"),
    ],
)
async def test_routes_are_inferred_from_the_links(repository, folder, name, link):
    first = link.format(0)
    page = f"[a]({first}#step-0) [b]({first}#glazing) [c]({link.format('x')})"
    repository(steps(folder, link, name=name) | {f"{folder}/{name.format(9)}": page})
    assert await verdicts() == {f"{first}#glazing": "broken", link.format("x"): "needs-build"}


async def test_a_removed_page_is_broken_unless_something_redirects_it(repository):
    repository(steps("content/learn", "/learn/step-{}") | {"next.config.js": "module.exports = {}"})
    os.remove("content/learn/step-3.mdx")
    assert await verdicts() == {"/learn/step-3": "broken"}
    rules = '{redirects: () => [{source: "/learn/step-3", destination: "/learn/step-4"}]}'
    Path("next.config.js").write_text(f"module.exports = {rules}")
    assert await verdicts() == {}


async def test_a_renamed_folder_is_not_explained_away(repository):
    repository(steps("content/learn", "/learn/step-{}"))
    os.rename("content/learn", "content/study")
    assert set((await verdicts()).values()) == {"broken"}


async def test_an_old_version_does_not_answer_for_a_removed_page(repository):
    repository(steps("docs/learn", "/learn/step-{}") | steps("v1/learn", "/learn/step-{}"))
    os.remove("docs/learn/step-3.mdx")
    assert await verdicts() == {"/learn/step-3": "broken"}


async def test_a_renamed_page_is_mended_by_its_route_and_not_by_its_path(repository):
    repository(steps("content/learn", "/learn/step-{}"))
    os.rename("content/learn/step-3.mdx", "content/learn/firing.mdx")
    apply_fixes(await audit(".", OFFLINE))
    assert "(/learn/firing)" in Path("content/learn/step-2.mdx").read_text()


async def test_rules_that_fail_on_most_links_call_none_of_them_broken(repository):
    pages = steps("content/learn", "/handbook/step-{}/", name="step-{}.md")
    pages["content/learn/more.md"] = "[a](/handbook/glazes/)"
    repository(pages | {"hugo.toml": 'baseURL = "https://kiln.org/"'})
    assert await verdicts() == {"/handbook/glazes/": "needs-build"}
    named, misfit = (await audit(".", OFFLINE)).notes
    assert "Hugo (hugo.toml)" in named and "do not fit" in misfit


async def test_a_plugin_excuses_only_what_it_could_make(repository):
    page = "[a](gone.md) ![b](gone.png) [c](api/made.md) [d](made.md) [e](ignored.md)"
    repository(
        {
            "mkdocs.yml": MKDOCS + "plugins: [gen-files]",
            "docs/index.md": page,
            "scripts/generate.py": 'open("made.md", "w")',
            ".gitignore": "ignored.md",
        }
    )
    in_doubt = dict.fromkeys(("api/made.md", "made.md", "ignored.md"), "needs-build")
    assert await verdicts() == {"gone.md": "broken", "gone.png": "broken"} | in_doubt
    text = format_report(await audit(".", OFFLINE), "json")
    assert "the plugin gen-files in mkdocs.yml" in text


@pytest.mark.parametrize(
    ("settings", "text", "page", "link"),
    [
        (
            "docs/conf.py",
            "project = 'Photo gallery'  # no autoapi",
            "docs/index.rst",
            ":doc:`gone`",
        ),
        (
            "docusaurus.config.js",
            "// createRedirects\nexport default {}",
            "docs/a.md",
            "[a](/gone)",
        ),
        ("next.config.js", "module.exports = {}", "docs/a.md", "[a](../src/gone.py)"),
    ],
)
async def test_a_comment_a_title_or_an_unrelated_app_excuses_nothing(
    repository, settings, text, page, link
):
    repository({settings: text, page: link})
    assert list((await verdicts()).values()) == ["broken"]


async def test_damaged_settings_are_named_unless_they_are_test_data(repository):
    project = {"mkdocs.yml": "site_name: Kiln: the docs", "docs/index.md": "# Kiln"}
    repository({f"tests/data/{name}": text for name, text in project.items()} | {"README.md": "A"})
    assert (await audit(".", OFFLINE)).complete
    repository(project)
    assert (await audit(".", OFFLINE)).problems == ("the settings in mkdocs.yml are damaged",)


async def test_an_anchor_is_in_doubt_only_if_some_rule_could_make_it(repository):
    page = "## 1. Cool_down\n\n[a](#_1-cool-down) [b](#1-cool_down) [c](#glazing)"
    manifest = '{"devDependencies": {"vitepress": "^0.20"}}'
    repository({".vitepress/config.js": "", "package.json": manifest, "a.md": page})
    assert await verdicts() == {"#1-cool_down": "needs-build", "#glazing": "broken"}


NAVIGATION = {
    "mkdocs.yml": """site_name: A
# Old: gone.md
nav:
  - a.md
  - B:
    - b.md
    - C: gone.md""",
    "docs/.vitepress/config.js": """export default {themeConfig: {
        // '/gone'
        sidebar: [
            {text: 'Gone', link: '/a'},
            {text: 'a', link: '/b'},
            {text: 'b', items: [
                {link: '/gone'}]}]}}""",
    "docs/docs.json": """{"navigation": {"groups": [
        {"group": "a", "pages": [
            "a",
            "b"
        ]},
        {"pages": [
            "gone", "GET /pots"]}]}}""",
}


@pytest.mark.parametrize("settings", NAVIGATION)
async def test_an_entry_of_the_navigation_that_names_no_page(repository, settings):
    repository({settings: NAVIGATION[settings], "docs/a.md": "# A", "docs/b.md": "# B"})
    (finding,) = (await audit(".", OFFLINE)).findings
    origin = finding.sources[0].origin
    assert (finding.verdict, origin.file, origin.line) == ("broken", settings, 7)
    assert not (await audit("docs/a.md", OFFLINE)).findings


async def test_a_list_of_words_that_are_also_pages_is_no_navigation(repository):
    settings = 'export default {externals: ["twoslash", "shiki", "ts-morph"]}'
    pages = {"content/twoslash.mdx": "# A", "content/shiki.mdx": "# B"}
    repository(pages | {"next.config.mjs": settings})
    assert await verdicts() == {}


async def test_a_renamed_page_is_mended_in_the_navigation(repository):
    pages = steps("docs", "https://example.org", 3, "step-{}.md")
    repository(pages | {"mkdocs.yml": MKDOCS + "nav: [step-0.md, step-1.md, step-2.md]"})
    os.renames("docs/step-2.md", "docs/kiln/firing.md")
    apply_fixes(await audit(".", OFFLINE))
    assert Path("mkdocs.yml").read_text().endswith("[step-0.md, step-1.md, kiln/firing.md]")


async def test_full_links_to_the_own_site_are_answered_from_the_sources(repository):
    paths = ("a/", "a/#glazing", "gone/", "chat", "latest/a/", "shop/cart/", "old/")
    readme = " ".join(f"[a](https://kiln.org/{path})" for path in paths)
    pages = {"docs/a.md": "# A", "docs/old.md": "# Firing\n\nHeat it slowly, and wait."}
    repository(pages | {"mkdocs.yml": MKDOCS, "README.md": readme})
    os.rename("docs/old.md", "docs/new.md")
    dead = (f"https://kiln.org/{path}" for path in ("a/#glazing", "gone/", "old/"))
    assert await verdicts() == dict.fromkeys(dead, "broken")
    apply_fixes(await audit(".", OFFLINE))
    assert Path("README.md").read_text() in (readme, readme.replace("/old/", "/new/"))


async def test_full_links_that_mostly_fail_are_not_called_broken(repository):
    readme = " ".join(f"[a](https://kiln.org/{name}/)" for name in "abcdef")
    repository({"docs/a.md": "# A", "mkdocs.yml": MKDOCS, "README.md": readme})
    assert "broken" not in (await verdicts()).values()


@pytest.mark.parametrize(
    ("settings", "is_known"),
    [
        ("", True),
        ("extensions = ['sphinx.ext.autodoc', 'sphinx.ext.autosectionlabel']", True),
        ("intersphinx_mapping = {'python': ('https://docs.python.org/3', None)}", False),
        ("extensions = ['sphinx_click']", False),
    ],
)
async def test_sphinx_labels(repository, settings, is_known):
    page = ".. _Set Up:\n\nA\n=\n\n:ref:`set up`, :ref:`here <gone>` and :ref:`genindex`."
    repository({"docs/conf.py": f"project = 'Kiln'\n{settings}", "docs/index.rst": page})
    assert await verdicts() == ({":ref:`here <gone>`": "broken"} if is_known else {})


async def test_quarto_labels(repository):
    pages = {
        "a.qmd": "See @sec-firing, @sec-gone and @fig-kiln.",
        "b.qmd": "# Firing {#sec-firing}",
    }
    repository(pages | {"_quarto.yml": "project: {type: website}"})
    assert await verdicts() == {"@sec-gone": "broken"}
    assert (await audit(".", OFFLINE)).not_checked == {"unresolved": 1}


async def test_test_data_is_read_only_if_it_is_linked_or_named(repository):
    repository(
        {
            "README.md": "[Tests](tests)",
            "tests/README.md": "[a](gone.md)",
            "tests/fixtures/a.md": "[b](lost.md)",
            "mkdocs.yml": MKDOCS,
            "docs/tests/unit.md": "[c](missing.md)",
        }
    )
    assert set(await verdicts()) == {"gone.md", "missing.md"}
    assert (await audit(".", OFFLINE)).not_checked == {"skipped-files": 1}
    assert set(await verdicts("tests/fixtures")) == {"lost.md"}


async def test_a_file_that_cannot_be_read_fails_only_the_change_that_touched_it(repository):
    repository({"README.md": "# Kiln", "notes.ipynb": "not json"})
    since = Config(since="HEAD", external=False)
    assert (await audit(".", since)).exit_status == 0
    Path("notes.ipynb").write_text("still not json")
    (problem,) = (await audit(".", since)).problems
    assert "notes.ipynb" in problem


async def test_an_apps_pages_and_sheets_are_its_bundlers(repository):
    repository(
        {
            "app/package.json": json.dumps({"devDependencies": {"vite": "5", "tailwindcss": "4"}}),
            "app/public/icon.svg": "<svg/>",
            "app/src/a.css": "@import 'tailwindcss'; p {background: url(/icon.svg)}",
            "app/index.html": "<img src=/icon.svg><link rel=stylesheet href=src/a.css><a href=/b>",
        }
    )
    assert await verdicts() == {"/b": "needs-build"}


async def test_a_folder_has_the_anchors_of_its_readme_though_it_has_an_index(repository):
    demo = {"demo/README.md": "# Usage", "demo/index.html": "<p id=app>Hello"}
    repository(demo | {"README.md": "[a](demo#usage) [b](demo/#app) [c](demo/index.html#app)"})
    assert await verdicts() == {"demo/#app": "broken"}


async def test_a_missing_file_is_reported_as_it_was_written(repository):
    repository({"mkdocs.yml": MKDOCS, "docs/guide/a.md": "[a](../../firing/)"})
    report = await audit(".", OFFLINE)
    text = format_report(report, "text")
    assert "../../firing/  no page" in text and "404" not in text and "/docs/firing" not in text
    assert report.findings[0].status is None


@pytest.mark.parametrize("name", ["step-{}.md", "step-{}.mdx"])
async def test_titles_in_front_matter_show_a_generator(repository, name):
    front_matter = "---\ntitle: A step\n---\n"
    pages = steps("docs/learn", "./step-{}", name=name, start=front_matter)
    repository(pages | {"README.md": "[Start](docs/learn/step-1)"})
    assert await verdicts() == {"docs/learn/step-1": "broken"}
    os.remove(f"docs/learn/{name.format(3)}")
    assert await verdicts() == {"docs/learn/step-1": "broken", "./step-3": "broken"}


async def test_a_comment_may_give_a_heading_its_id(repository):
    text = "## Hot kilns {/*heat*/}\n\n[a](#heat) [b](#glazing)"
    repository(steps("content/learn", "/learn/step-{}") | {"content/learn/kilns.md": text})
    assert await verdicts() == {"#glazing": "broken"}


async def test_a_removed_page_that_a_script_maps_elsewhere_is_left_to_the_build(repository):
    aliases = "<script>alias = {'/learn/step-3(.*)': 'https://kiln.org/$1'}</script>"
    repository(steps("content/learn", "/learn/step-{}") | {"content/index.html": aliases})
    os.remove("content/learn/step-3.mdx")
    assert await verdicts() == {"/learn/step-3": "needs-build"}


async def test_a_full_link_in_other_letter_case_is_left_to_the_host(repository):
    pages = {"docs/guide/Kilns.md": "[a](https://kiln.org/guide/kilns/)"}
    repository({"mkdocs.yml": MKDOCS} | pages)
    assert await verdicts() == {}


async def test_names_that_a_sphinx_epilog_or_an_including_page_may_define(repository):
    settings = "project = 'Kiln'\nrst_epilog = '.. _kilns: https://kiln.org/'"
    repository({"docs/conf.py": settings, "docs/index.rst": "See kilns_."})
    assert await verdicts() == {}
    index = ".. include:: part.rst\n\n.. _kilns: https://kiln.org/"
    files = {"docs/conf.py": "project = 'Kiln'", "docs/index.rst": index}
    repository(files | {"docs/part.rst": "See kilns_."})
    assert "broken" not in (await verdicts()).values()


async def test_titles_and_sections_that_have_no_files_are_no_dead_entries(repository):
    pairs = [[f"step-{n}", f"Step{n}"] for n in range(8)]
    examples = [[f"examples/kiln-{n}", "An example"] for n in range(5)]
    entries = ["Basics", *pairs, ["gone", "gone-for-good"], ["cones", "Cones"], *examples]
    site = steps("content", "/step-{}") | {"content/gas/cones.mdx": "# Cones", "next.config.js": ""}
    repository(site | {"content/_meta.json": json.dumps(entries)})
    assert [link for link, verdict in (await verdicts()).items() if verdict == "broken"] == ["gone"]


async def test_a_removed_page_whose_folder_now_has_a_route_for_any_name(repository):
    repository(steps("app/learn", "/learn/step-{}", name="step-{}/page.mdx"))
    os.rename("app/learn/step-3", "app/learn/[name]")
    assert await verdicts() == {"/learn/step-3": "needs-build"}


async def test_anchors_that_a_theme_or_nested_headings_may_make(repository):
    text = "## Gas kilns\n### Hot spots\n[a](#Gas-kilns-Hot-spots) [b](/#sponsors)"
    repository(steps("content", "/step-{}") | {"content/index.mdx": "---\n---\n" + text})
    assert await verdicts() == {"#Gas-kilns-Hot-spots": "needs-build"}


async def test_a_translation_does_not_outlive_its_original(repository):
    translation = "i18n/de/docusaurus-plugin-content-docs/current/kilns.md"
    pages = {"docs/intro.md": "[a](kilns)", translation: "# Brennofen"}
    repository({"docusaurus.config.js": "module.exports = {baseUrl: '/'}"} | pages)
    assert await verdicts() == {"kilns": "broken"}


async def test_an_address_in_a_directives_attribute_ends_with_it(repository):
    repository({"mkdocs.yml": MKDOCS, "docs/a/b.md": '::more{to="https://kiln.org/a/gone/"}'})
    assert await verdicts() == {"https://kiln.org/a/gone/": "broken"}


async def test_the_anchors_of_an_included_drawing_are_those_of_its_page(repository):
    drawing = '<svg xmlns="http://www.w3.org/2000/svg"><a href="#heat"/><a href="#cold"/></svg>'
    pages = {"docs/index.md": '## Heat\n\n--8<-- "docs/kiln.svg"', "docs/kiln.svg": drawing}
    repository({"mkdocs.yml": MKDOCS + "markdown_extensions: [pymdownx.snippets]"} | pages)
    assert await verdicts() == {"#cold": "broken"}


async def test_a_site_that_is_published_in_versions_has_no_one_root(repository):
    pages = {"docs/index.md": "[a](/dev/kilns/) [b](gone.md)", "docs/kilns.md": "# Kilns"}
    repository({"mkdocs.yml": MKDOCS + "extra: {version: {provider: mike}}"} | pages)
    assert await verdicts() == {"/dev/kilns/": "needs-build", "gone.md": "broken"}


async def test_redirects_that_a_template_writes(repository):
    rules = "{{ $new := site.Params.version }}\n/old /kilns/\n/latest /{{ $new }}/ 302\n"
    pages = {"content/kilns.md": "[a](/old) [b](/latest) [c](/gone)"}
    repository({"hugo.toml": HUGO, "layouts/index.redirects": rules} | pages)
    assert await verdicts() == {"/gone": "broken"}
    repository(
        {"layouts/index.redirects": rules + "{{ range .Pages }}\n/{{ .Title }} /\n{{ end }}"}
    )
    assert await verdicts() == {"/gone": "needs-build"}


async def test_a_page_that_went_long_ago_may_be_made_by_a_plugin_now(repository, monkeypatch):
    pages = {"docs/index.md": "[a](kilns/)", "docs/kilns.md": "# Kilns"}
    repository({"mkdocs.yml": MKDOCS + "plugins: [gen-files]"} | pages)
    os.remove("docs/kilns.md")
    repository({"README.md": "# Kiln"})
    assert await verdicts() == {"kilns/": "broken"}
    monkeypatch.setattr("crawler.files.evidence._RECENT", 0)
    assert await verdicts() == {"kilns/": "needs-build"}


async def test_a_folder_that_is_mounted_from_a_package_that_is_not_installed(repository):
    mount = "[[module.mounts]]\nsource = 'node_modules/icons'\ntarget = 'static/icons'"
    page = "![a](/icons/kiln.svg) ![b](/gone.svg)"
    repository({"hugo.toml": HUGO + mount, "content/kilns.md": page})
    assert await verdicts() == {"/icons/kiln.svg": "needs-build", "/gone.svg": "broken"}


def vitepress(*links, more=""):
    sidebar = json.dumps([{"link": link} for link in links])
    settings = f"export default {{{more} themeConfig: {{sidebar: {sidebar}}}}}"
    pages = {f"docs/guide/{name}.md": f"# {name}" for name in ("clay", "glaze", "kilns", "wheels")}
    return pages | {"docs/.vitepress/config.ts": settings}


GUIDE = ("/guide/clay", "/guide/glaze", "/guide/kilns", "/guide/wheels")


async def test_a_route_is_mended_in_the_sidebar_as_well_as_on_a_page(repository, git):
    repository(vitepress(*GUIDE) | {"docs/index.md": "[a](/guide/kilns)"})
    git("mv", "docs/guide/kilns.md", "docs/guide/ovens.md")
    report = await audit(".", OFFLINE)
    assert [len(finding.sources) for finding in report.findings] == [2]
    apply_fixes(report)
    assert '"/guide/ovens"' in Path("docs/.vitepress/config.ts").read_text()
    assert await verdicts() == {}


async def test_a_namesake_elsewhere_does_not_answer_for_an_entry(repository):
    repository(vitepress(*GUIDE, "/guide/cones") | {"docs/course/guide/cones.md": "# Cones"})
    assert await verdicts() == {"/guide/cones": "broken"}


async def test_navigation_in_a_folder_of_its_own(repository):
    sidebar = f"export default {json.dumps([*GUIDE, '/guide/gone'])}"
    repository(vitepress() | {"docs/.vitepress/parts/sidebar/en.ts": sidebar})
    assert await verdicts() == {"/guide/gone": "broken"}


async def test_a_bundlers_plugin_may_make_a_file_but_no_page(repository):
    site = vitepress(more="vite: {plugins: [summary()]},")
    repository(site | {"docs/index.md": "[a](/llms.txt) [b](/guide/gone)"})
    assert await verdicts() == {"/llms.txt": "needs-build", "/guide/gone": "broken"}


async def test_a_label_that_was_just_removed_is_broken_though_others_are_unknown(repository):
    settings = "project = 'Kiln'\nintersphinx_mapping = {'clay': ('https://clay.org', None)}"
    index = ".. _%s:\n\nHeat\n====\n\n:ref:`heat` and :ref:`slip`"
    repository({"docs/conf.py": settings, "docs/index.rst": index % "heat"})
    Path("docs/index.rst").write_text(index % "warmth")
    assert await verdicts() == {":ref:`heat`": "broken"}


async def test_a_bundlers_settings_show_an_app_too(repository):
    app = {"vite.config.js": "", "public/mark.svg": "<svg/>", "index.html": "<img src=/mark.svg>"}
    repository({"README.md": "# Kiln"} | {f"play/{name}": text for name, text in app.items()})
    assert await verdicts() == {}


async def test_a_moved_documents_own_links_by_name_are_mended(repository, git):
    pages = {"docs/a/kilns.rst": "Kilns\n=====\n\n:doc:`clay`\n", "docs/a/clay.rst": "Clay\n===="}
    repository({"docs/conf.py": "project = 'Kiln'", "docs/b/slip.rst": "Slip\n===="} | pages)
    git("mv", "docs/a/kilns.rst", "docs/b/kilns.rst")
    apply_fixes(await audit(".", OFFLINE))
    assert ":doc:`../a/clay`" in Path("docs/b/kilns.rst").read_text()


async def test_a_link_to_the_latest_version_is_not_pinned_by_its_mend(repository, git):
    latest = steps("content/docs/v3/learn", "/docs/learn/step-{}")
    pinned = steps("content/docs/v3/api", "/docs/v3/api/part-{}", 12, name="part-{}.mdx")
    repository(latest | pinned)
    git("mv", "content/docs/v3/learn/step-3.mdx", "content/docs/v3/learn/firing.mdx")
    apply_fixes(await audit(".", OFFLINE))
    assert "(/docs/learn/firing)" in Path("content/docs/v3/learn/step-2.mdx").read_text()


async def test_hexo_is_not_taken_for_jekyll(repository):
    site = {"_config.yml": "title: Kiln", "package.json": '{"dependencies": {"hexo": "^7.0.0"}}'}
    repository(site | {"source/index.md": "---\n---\n## Hot Kilns\n[a](#Hot-Kilns)"})
    assert "broken" not in (await verdicts()).values()


async def test_a_translation_does_not_answer_for_an_entry_whose_page_was_removed(repository):
    site = vitepress(*GUIDE)
    repository(site | {f"docs/de{route}.md": "# Seite" for route in GUIDE})
    os.remove("docs/guide/kilns.md")
    assert await verdicts() == {"/guide/kilns": "broken"}


async def test_a_renamed_chapter_is_mended_in_the_summary(repository, git):
    book = {"book.toml": "[book]", "src/SUMMARY.md": "- [Kilns](kilns.md)", "src/kilns.md": "# A"}
    repository(book)
    git("mv", "src/kilns.md", "src/ovens.md")
    apply_fixes(await audit(".", OFFLINE))
    assert Path("src/SUMMARY.md").read_text() == "- [Kilns](ovens.md)"


async def test_a_full_link_to_the_own_site_stays_one(repository, git):
    text = "[a](https://kiln.org/a/kilns) [b](/a/kilns)"
    pages = {"content/a/clay.md": text, "content/a/kilns.md": "# Kilns"}
    settings = {"hugo.toml": "baseURL = 'https://kiln.org/'"}
    repository({f"site/{name}": each for name, each in (settings | pages).items()})
    git("mv", "site/content/a/kilns.md", "site/content/a/ovens.md")
    apply_fixes(await audit(".", OFFLINE))
    assert Path("site/content/a/clay.md").read_text() == text.replace("kilns", "ovens")


async def test_navigation_that_a_component_holds_as_a_plain_list(repository):
    entries = json.dumps([{"href": f"/learn/step-{n}"} for n in (0, 1, 2, 33)])
    site = steps("pages/learn", "/learn/step-{}") | {"next.config.js": ""}
    repository(site | {"components/SideNav.js": f"const items = {entries}"})
    assert await verdicts() == {"/learn/step-33": "broken"}


async def test_a_heading_that_only_names_a_tab_is_no_link(repository):
    repository({"a.md": "# [Linux](#tab/linux)\n\n## [Mac](#tab/mac/arm)\n\n[b](#tab/gone)"})
    assert await verdicts() == {"#tab/gone": "broken"}


async def test_a_few_routes_beside_the_settings_of_retype(repository):
    page = "[b](/b/) [tab](/b/#oven) [dead](/b/#glaze)"
    repository({"retype.yml": "input: .", "a.md": page, "b.md": "+++ Oven {#oven}\nHot\n+++\n"})
    assert await verdicts() == {"/b/#glaze": "broken"}


async def test_a_page_may_be_a_symlink(repository, git):
    settings = MKDOCS + "nav: [index.md, clay.md, glaze.md, parts/kiln.md]"
    pages = {"docs/index.md": "[a](parts/kiln.md#use)", "docs/clay.md": "", "docs/glaze.md": ""}
    repository(pages | {"mkdocs.yml": settings, "kiln/README.md": "# Use"})
    os.mkdir("docs/parts")
    os.symlink("../../kiln/README.md", "docs/parts/kiln.md")
    git("add", ".")
    assert await verdicts() == {}


async def test_a_route_may_lead_to_a_symlink(repository, git):
    repository(steps("content/learn", "/learn/step-{}") | {"content/a.mdx": "[a](/learn/)"})
    os.symlink("step-0.mdx", "content/learn/README.md")
    git("add", ".")
    assert await verdicts() == {}


async def test_an_entry_may_name_a_page_by_its_id(repository):
    pages = {f"docs/use/{name}.md": f"---\nid: {name}\n---" for name in ("clay", "glaze", "cones")}
    pages["docs/use/README.md"] = "---\nid: start\n---"
    sidebar = json.dumps(
        {"docs": [f"use/{n}" for n in ("start", "clay", "glaze", "cones", "gone")]}
    )
    repository(pages | {"website/siteConfig.js": "", "website/sidebars.json": sidebar})
    assert await verdicts() == {"use/gone": "broken"}


async def test_navigation_whose_routes_do_not_look_like_their_files(repository):
    names = ("clay", "glaze", "kilns", "cones")
    pages = {f"_docs/{name}.md": "---\ntitle: A\n---" for name in names[:3]}
    settings = "baseurl: ''\ncollections: {docs: {output: true, permalink: /:collection/:path/}}"
    menu = "".join(f"- link: /docs/{name}/\n" for name in names)
    repository(pages | {"_config.yml": settings, "_data/docs_nav.yml": menu})
    assert await verdicts() == {"/docs/cones/": "broken"}


async def test_pages_that_a_program_in_another_language_lists(repository):
    names = ["clay.md", "glaze.md", "kilns.md", "cones.md"]
    pages = {f"docs/src/{name}": "[a](@ref firing)" for name in names}
    program = f'makedocs(pages = {json.dumps([*names, "made.md"])}) # "old.md"\n#=\n"older.md" =#'
    repository(pages | {"docs/make.jl": f'{program}\ncp(joinpath("..", "NEWS.md"), "[")'})
    os.remove("docs/src/cones.md")
    assert await verdicts() == {"made.md": "needs-build", "cones.md": "broken"}
    assert (await audit(".", OFFLINE)).not_checked == {"unresolved": 1}


async def test_a_hook_may_fill_in_a_page(repository):
    pages = {"docs/index.md": "[a](more.md#sources)", "docs/more.md": "# More\n\n{{ body }}"}
    repository(
        {"mkdocs.yml": MKDOCS + "hooks: [fill.py]", "fill.py": "def on_page_markdown(): ..."}
        | pages
    )
    assert await verdicts() == {"more.md#sources": "needs-build"}


async def test_a_script_may_redirect_an_anchor(repository):
    script = 'const moved = {"kilns/#heat": "firing/#heat"}; $("#cold")'
    pages = {"docs/index.md": "[a](kilns.md#heat) [b](kilns.md#cold)", "docs/kilns.md": "# Kilns"}
    repository({"mkdocs.yml": MKDOCS, "docs/extra.js": script} | pages)
    assert await verdicts() == {"kilns.md#heat": "needs-build", "kilns.md#cold": "broken"}


async def test_a_script_may_give_a_file_an_alias(repository):
    shell = "<script>alias = {'.*?/awesome': 'https://kiln.org/list.md'}</script>"
    repository({"docs/index.html": shell, "docs/_sidebar.md": "[a](awesome.md) [b](gone.md)"})
    assert await verdicts() == {"awesome.md": "needs-build", "gone.md": "broken"}


async def test_an_example_under_antora_is_shown_within_some_page(repository):
    module = {"pages/index.adoc": "= Kilns", "examples/a.adoc": "image:kiln.svg[]"}
    files = {f"modules/ROOT/{name}": text for name, text in module.items()}
    repository(files | {"antora.yml": "name: kilns", "modules/ROOT/images/kiln.svg": "<svg/>"})
    assert await verdicts() == {}


async def test_pages_that_are_written_in_myst_share_their_labels(repository):
    index = "(start)=\n# Kilns\n\n[a](#start) [b](#cooling) [c](#chart) [d](#gone)"
    firing = "(cooling)=\n# Wait\n\n:::{table} Heat\n:label: chart\n:::"
    repository({"myst.yml": "version: 1", "index.md": index, "firing.md": firing})
    assert await verdicts() == {"#gone": "broken"}


async def test_a_menu_with_many_routes_of_no_page_is_not_understood(repository):
    routes = [f"/learn/step-{n}" for n in range(8)] + [f"/learn/way-{n}" for n in range(3)]
    routes += [f"/tools/way-{n}" for n in range(3)]
    menu = json.dumps([{"path": route} for route in routes])
    repository(steps("content/learn", "/learn/step-{}") | {"menu.json": menu})
    assert set((await verdicts()).values()) == {"needs-build"}


async def test_a_chapter_may_link_to_a_book_that_is_published_beside_its_own(repository):
    chapter = "[a](../../glazes/red.md) [b](../../README.md) [c](gone.md)"
    book = {"book.toml": "", "src/SUMMARY.md": "- [A](a.md)", "src/a.md": chapter}
    repository({f"book/{name}": text for name, text in book.items()} | {"README.md": ""})
    dead = {"../../README.md": "broken", "gone.md": "broken"}
    assert await verdicts() == dead | {"../../glazes/red.md": "needs-build"}


async def test_intersphinx_may_be_let_look_for_documents(repository):
    settings = "project = 'K'\nintersphinx_mapping = {'a': ('https://a.test/', None)}\n"
    repository({"conf.py": settings, "index.rst": ":doc:`library/re`"})
    assert await verdicts() == {"library/re": "broken"}
    repository({"conf.py": settings + "intersphinx_disabled_reftypes = []"})
    assert await verdicts() == {"library/re": "needs-build"}


async def test_a_version_of_the_docs_may_be_copied_by_the_build(repository):
    settings = "export default {baseUrl: '/', presets: [['classic', {}]]}"
    pages = {"docs/kilns.md": "# Kilns", "blog/a.md": "[a](/docs/kilns) [b](/blog/gone)"}
    version = {"versions.json": '["2"]', ".gitignore": "versioned_docs/version-2"}
    repository({"docusaurus.config.js": settings} | pages | version)
    assert await verdicts() == {"/docs/kilns": "needs-build", "/blog/gone": "broken"}


async def test_the_pages_of_vendored_projects_are_not_read(repository):
    dead = {"vendor/a/README.md": "[a](one.md)", "docs/vendor/README.md": "[b](two.md)"}
    repository(dead)
    assert await verdicts() == {"two.md": "broken"}
    assert await verdicts("vendor") == {"one.md": "broken"}


async def test_the_links_vote_on_a_rule_for_anchors_that_the_settings_compute(repository):
    settings = "export default {markdown: {anchor: {slugify: keepCapitals}}}"
    page = "".join(f"# Gas Kiln {n}\n\n[a](#Gas-Kiln-{n})\n\n" for n in range(6)) + "[b](#Wood)"
    repository({".vitepress/config.js": settings, "index.md": page})
    assert await verdicts() == {"#Wood": "broken"}


async def test_a_script_may_show_the_sources_that_are_published_as_they_are(repository):
    pages = {"api.md": "# Gas | oil\n\n[a](#gas-oil) [b](#wood) [c](gone.md)"}
    repository(pages | {".nojekyll": "", "index.html": '<script src="//a.test/show.js"></script>'})
    assert await verdicts() == {"#gas-oil": "needs-build", "#wood": "broken", "gone.md": "broken"}


async def test_the_links_of_a_symlinked_readme_must_work_on_the_front_page(repository):
    readme = "# Top\n\n[a](./LICENSE) [b](./GONE) [c](../LICENSE) [d](/LICENSE) [e](#top)"
    repository({"kiln/about.md": readme, "LICENSE": ""})
    os.symlink("kiln/about.md", "README.md")
    assert await verdicts() == {"./GONE": "broken", "../LICENSE": "broken"}


async def test_a_slash_after_the_name_of_a_source_does_no_harm_on_github(repository):
    repository({"a.md": "# Kilns\n\n[a](a.md/#kilns) [b](a.md/#gone) [c](gone.md/)"})
    assert await verdicts() == {"a.md/#gone": "broken", "gone.md/": "broken"}


async def test_a_script_may_write_the_source_of_a_route(repository):
    pages = {"index.md": "[a](/releases) [b](/gone)", ".gitignore": "/releases.md"}
    repository({".vitepress/config.js": "export default {}"} | pages)
    assert await verdicts() == {"/releases": "needs-build", "/gone": "broken"}


async def test_a_bundler_makes_no_routes_for_a_site_whose_pages_are_files(repository):
    pages = {f"{n}/index.html": "<title>A page</title>" for n in range(5)}
    home = "".join(f"<a href=/{n}/>A page</a>" for n in range(6))
    repository(pages | {"index.html": home, "package.json": '{"dependencies": {"esbuild": "1"}}'})
    assert await verdicts() == {"/5/": "broken"}


async def test_a_public_folder_is_a_site_even_without_an_index(repository):
    page = "<title>Paid</title><a href=/login.html>In</a><a href=/gone.html>Out</a>"
    repository(
        {"README.md": "", "public/paid.html": page, "public/login.html": "<title>In</title>"}
    )
    assert await verdicts() == {"/gone.html": "broken"}


async def test_each_spelling_of_a_dead_link_is_shown(repository):
    hrefs = ["#gone", "a.md#gone", "/a.md#gone", "lost", "/lost", "lost.md", "/lost.md"]
    repository({"a.md": " ".join(f"[a]({href})" for href in hrefs)})
    assert await verdicts() == dict.fromkeys(hrefs, "broken")


async def test_a_translation_does_not_answer_for_a_link_whose_page_was_removed(repository):
    pages = steps("content/docs", "/docs/step-{}")
    repository(pages | steps("content/docs", "/docs/step-{}", name="step-{}.pt.mdx"))
    os.remove("content/docs/step-3.mdx")
    (finding,) = (await audit(".", OFFLINE)).broken
    assert [source.file for source in finding.sources] == ["content/docs/step-2.mdx"]


async def test_a_removed_page_of_a_site_that_has_too_few_links_for_a_vote(repository):
    start = {"web/gatsby-config.js": "", "web/src/pages/a.mdx": "[Kilns](/gear/kilns/)"}
    repository({**start, "web/src/pages/gear/kilns.mdx": "# Kilns"})
    os.remove("web/src/pages/gear/kilns.mdx")
    assert await verdicts() == {"/gear/kilns/": "broken"}


async def test_a_removed_page_in_the_navigation_of_antora_with_a_collector(repository):
    settings = "name: kiln\next:\n  collector: {run: make}\n"
    module = {"modules/ROOT/nav.adoc": "* xref:new.adoc[]", "modules/ROOT/pages/new.adoc": "= New"}
    repository({"antora.yml": settings, **module})
    os.remove("modules/ROOT/pages/new.adoc")
    assert await verdicts() == {"new.adoc": "broken"}


@pytest.mark.parametrize("name", ["tools/README.tpl.md", "tools/templates/readme.md"])
async def test_a_templates_links_may_work_only_in_the_copy_that_is_made_of_it(repository, name):
    folder = os.path.dirname(name)
    repository({name: "[Use](docs/use.md) [Old](old.md)", f"{folder}/old.md": "# Old"})
    os.remove(f"{folder}/old.md")
    assert await verdicts() == {"docs/use.md": "needs-build", "old.md": "broken"}


async def test_settings_of_mkdocs_under_another_name_show_a_site(repository):
    repository({"mkdocs-public.yml": MKDOCS, "docs/a.md": "[B](../b/)", "docs/b.md": "# B"})
    assert await verdicts() == {}


ZOLA = {"config.toml": 'base_url = "https://kiln.org"\n'}


async def test_a_menu_entry_that_the_settings_declare_elsewhere(repository):
    names = ("kilns", "clay", "glazes", "tags", "gone")
    menu = "".join(f'  {{name = "{name}", url = "{name}"}},\n' for name in names)
    settings = f'{ZOLA["config.toml"]}taxonomies = [{{name = "tags"}}]\n[extra]\nmenu = [\n{menu}]'
    repository({"config.toml": settings} | {f"content/{name}.md": "# A" for name in names[:3]})
    places = {f.sources[0].line: f.verdict for f in (await audit(".", OFFLINE)).findings}
    assert places == {8: "unverified", 9: "broken"}


async def test_the_links_may_show_that_anchors_lose_their_accents(repository):
    words = ("Búsqueda", "Cerámica", "Cocción", "Diseño", "Música")
    anchors = ("busqueda", "ceramica", "coccion", "diseno", "musica")
    text = "".join(f"## {word}\n[a](#{name})\n" for word, name in zip(words, anchors, strict=True))
    repository(ZOLA | {"content/a.md": text})
    assert await verdicts() == {}


async def test_anchors_with_a_prefix_that_no_heading_has(repository):
    names = [f"#r-{word}" for word in ("fire", "cool", "glaze", "dry", "wedge")]
    headings = "".join(f"## Part {n}\n" for n in range(9))
    text = headings + " ".join(f"[a]({name})" for name in (*names, "#gone"))
    book = {"book.toml": "[preprocessor.rules]", "src/SUMMARY.md": "- [A](a.md)", "src/a.md": text}
    repository(book)
    assert await verdicts() == dict.fromkeys(names, "needs-build") | {"#gone": "broken"}


async def test_a_plugins_options_are_not_the_sites_and_it_may_write_a_heading(repository):
    settings = "export default withPwa({title: 'Kiln', pwa: {srcDir: '.vitepress/'}})"
    plugin = "export const add = (page) => page + `\\n## Type Declarations\\n`"
    page = "# A\n[a](#type-declarations) [b](#gone) [c](/b)"
    site = {"docs/.vitepress/config.ts": settings, "docs/.vitepress/types.ts": plugin}
    repository(site | {"docs/a.md": page, "docs/b.md": "# B"})
    assert await verdicts() == {"#type-declarations": "needs-build", "#gone": "broken"}


async def test_a_name_in_backticks_is_no_path_under_any_generator(repository):
    repository({"_quarto.yml": "project: {type: website}", "a.qmd": "[fire](`kiln.Kiln.fire`)"})
    assert await verdicts() == {}


async def test_a_heading_may_have_an_attribute_without_a_value(repository):
    settings = MKDOCS + "markdown_extensions: [attr_list]"
    repository({"mkdocs.yml": settings, "docs/a.md": "## Gas {: kiln}\n[a](#gas)"})
    assert await verdicts() == {}


@pytest.mark.parametrize("suffix", ["", ".de"])
async def test_hugos_ref_does_not_fall_back_on_another_language(repository, suffix):
    languages = "".join(f"[languages.{code}]\nweight = 1\n" for code in ("en", "de", "fa"))
    pages = {f"content/gear/kilns{end}.md": "# Kilns" for end in ("", ".de", ".fa")}
    pages[f"content/blog/a{suffix}.md"] = '[a]({{% relref "gear/kilns.md" %}})'
    repository({"hugo.toml": HUGO + languages} | pages)
    os.remove(f"content/gear/kilns{suffix}.md")
    assert list((await verdicts()).values()) == ["broken"]


async def test_a_link_is_not_mended_into_one_to_its_own_page(repository):
    repository({"reference.md": "It has moved [here](reference/index.html)."})
    (finding,) = (await audit(".", OFFLINE)).broken
    assert finding.sources[0].replacement is None


@pytest.mark.parametrize("heading", ["Brand {}", "Обжиг {}"])
async def test_a_translation_that_has_kept_the_anchors_of_its_original(repository, heading):
    contents = "".join(f"- [a](#firing-{n})\n" for n in range(6))
    original = contents + "".join(f"## Firing {n}\n" for n in range(6))
    translation = f"{contents}## {heading.format('eins')}"
    repository(ZOLA | {"content/kilns.md": original, "content/kilns.de.md": translation})
    assert await verdicts() == {f"#firing-{n}": "broken" for n in range(6)}


async def test_a_generator_may_find_a_source_by_its_bare_name(repository):
    guides = {f"guides/part-{n}/step-{n}.md": f"[On](step-{n + 1}.md)" for n in range(7)}
    repository({"mix.exs": "", **guides, "guides/step-7.md": "# End"})
    assert await verdicts() == {}
    os.remove("guides/part-3/step-3.md")
    assert await verdicts() == {"step-3.md": "broken"}


async def test_a_tool_may_rename_or_convert_pages_before_the_generator_runs(repository):
    pages = {"api/18_release.qmd": "# Release", "api/script.qmd.py": "", "api/draft.qmd": "# Draft"}
    pages["index.qmd"] = "[a](/api/release.html) [b](/api/script.html) [c](/api/gone.html)"
    repository({"_quarto.yml": "project: {type: website}"} | pages)
    assert await verdicts() == {
        "/api/release.html": "needs-build",
        "/api/script.html": "needs-build",
        "/api/gone.html": "broken",
    }


async def test_layouts_from_a_package_may_look_for_an_image_at_the_root(repository):
    mounts = "[[module.mounts]]\nsource = 'node_modules/images/layouts'\ntarget = 'layouts'\n"
    page = "![a](logo.svg) ![b](gone.svg)"
    repository({"hugo.toml": HUGO + mounts, "static/logo.svg": "", "content/about/a.md": page})
    assert await verdicts() == {"logo.svg": "needs-build", "gone.svg": "broken"}


async def test_a_template_may_write_a_link_only_under_some_setting(repository):
    menu = """{{ if .Site.Params.versions }}{{ range .Pages }}{{ end }}<a href="/versions/">a</a>
        {{ end }} <a href="/gone/">b</a>"""
    repository({"hugo.toml": HUGO, "layouts/partials/menu.html": menu, "content/a.md": "# A"})
    assert await verdicts() == {"/versions/": "needs-build", "/gone/": "broken"}


async def test_a_committed_build_that_is_published_under_a_path(repository):
    menu = "".join(f'<a href="/kiln/{n}.html">a</a>' for n in range(7))
    pages = {f"docs/{name}.html": f"<title>Kiln</title>{menu}" for name in ("index", *range(6))}
    repository({"README.md": "# Kiln", **pages})
    assert (await verdicts()).keys() == {"/kiln/6.html"}


async def test_an_anchor_that_a_program_renders_into_its_template(repository):
    page = '<title>{{ title }}</title><a href="#app">Skip to the content</a>'
    repository({"README.md": "# Kiln", "src/index.template.html": page})
    assert await verdicts() == {"#app": "needs-build"}


async def test_a_listing_with_two_lines_of_attributes_ends_at_its_fence(repository):
    listing = '[source,java]\n[subs="quotes"]\n----\nfire();\n\ncool();\n----\n'
    repository({"a.adoc": f"<<glazes>>\n\n{listing}\n[[glazes]]\n== Later\n\n{listing}"})
    assert await verdicts() == {}


@pytest.mark.parametrize("rule", ["/learn/step-3 /learn/step-4", "/learn/step-3=/learn/step-4"])
async def test_redirects_at_the_top_of_the_repository(repository, rule):
    pages = steps("web/content/learn", "/learn/step-{}")
    repository({"web/nuxt.config.ts": "", "_redirects": rule, **pages})
    os.remove("web/content/learn/step-3.mdx")
    assert await verdicts() == {}


async def test_a_part_that_some_directive_includes(repository):
    pages = {"docs/tests.md": "{!./code/notes.md!}", "docs/tables.md": "# Tables"}
    parts = {"code/notes.md": "[a](tables.md)", "code/other.md": "[a](gone.md)"}
    repository({"mkdocs.yml": MKDOCS, **pages, **parts})
    assert await verdicts() == {"tables.md": "needs-build", "gone.md": "broken"}


async def test_a_removed_page_whose_permalink_has_its_folders_in_another_order(repository):
    settings = "collections: {topics: {output: true, permalink: '/en/topics/:name/'}}"
    pages = {f"_topics/en/{name}.md": "---\n---\n[a](/en/topics/kilns/)" for name in ("a", "kilns")}
    repository({"_config.yml": settings, "_plugins/a.rb": "class A < Generator\nend", **pages})
    assert await verdicts() == {}
    os.remove("_topics/en/kilns.md")
    assert await verdicts() == {"/en/topics/kilns/": "broken"}


async def test_a_pattern_in_a_script_excuses_only_the_pages_that_it_can_match(repository):
    script = "<script>alias = {'/en/.*/summary.md': '/en/summary.md'}</script>"
    pages = {"docs/_sidebar.md": "", "docs/en/a.md": "[a](/en/box.md)", "docs/en/box.md": "# Box"}
    repository({"docs/index.html": script, **pages})
    os.remove("docs/en/box.md")
    assert await verdicts() == {"/en/box.md": "broken"}


async def test_what_a_program_fills_in_or_writes_beside_its_template(repository):
    page = '<title>{{ title }}</title><a href="changes.html">a</a> <a href="__API_LINK__">b</a>'
    repository({"README.md": "# Kiln", "theme/frames.html": page})
    assert await verdicts() == {"changes.html": "needs-build"}


async def test_a_download_that_a_workflow_writes(repository):
    book = {"_quarto.yml": "project: {type: website}", "index.qmd": "[a](/all.pdf) [b](/gone.pdf)"}
    repository({**book, ".github/workflows/site.yml": "run: cp book.pdf _site/all.pdf"})
    assert await verdicts() == {"/all.pdf": "needs-build", "/gone.pdf": "broken"}


async def test_a_plugin_may_make_anchors_of_the_first_words_of_items(repository):
    headings = "".join(f"## Part {n}\n" for n in range(9))
    items = "".join(f"- [Kiln #{n}][] is fired\n" for n in range(6))
    names = [f"#kiln-{n}" for n in range(6)]
    contents = "".join(f"- [{name[1:]}]({name})\n" for name in (*names, "#gone"))
    repository(ZOLA | {"content/a.md": f"## Kiln news\n{headings}{items}\n{contents}"})
    assert await verdicts() == dict.fromkeys(names, "needs-build") | {"#gone": "broken"}


async def test_a_component_of_a_theme_may_be_written_in_markdown(repository):
    part = {"docs/.vitepress/theme/Notice.md": "[a](/guide/kilns.html) [b](/guide/gone.html)"}
    repository(vitepress(*GUIDE) | part)
    assert await verdicts() == {"/guide/gone.html": "broken"}


async def test_a_folder_that_was_emptied_into_its_site_is_no_base(repository, git):
    menu = "".join(f'<a href="/old/{n}.html">a</a>' for n in range(6))
    pages = {f"docs/old/{n}.html": "<title>Kiln</title>" for n in range(6)}
    repository({"README.md": "# Kiln", "docs/index.html": f"<title>Kiln</title>{menu}", **pages})
    git("mv", *pages, "docs")
    shutil.rmtree("docs/old", ignore_errors=True)
    assert set((await verdicts()).values()) == {"broken"}


async def test_a_sections_label_that_names_one_of_the_projects_documents(repository):
    settings = """extensions = ['sphinx.ext.autosectionlabel', 'sphinx.ext.intersphinx']
intersphinx_mapping = {'python': ('https://python.test', None)}"""
    references = ":ref:`usage:Firing` :ref:`usage:Glazing` :ref:`python:Glazing`"
    pages = {"index.rst": references, "usage.rst": "Firing\n======\n", "python.rst": "Text"}
    repository({"conf.py": settings} | pages)
    (finding,) = (await audit(".", OFFLINE)).broken
    assert "usage:Glazing" in finding.url


@pytest.mark.parametrize(("order", "verdict"), [("({})", None), ("#{}~", "needs-build")])
async def test_a_mark_that_only_orders_a_file_changes_no_route(repository, git, order, verdict):
    pages = steps("content", "/step-{}") | {"content/rye.mdx": "[a](/oats)", "content/oats.mdx": ""}
    repository(pages | {"nuxt.config.ts": ""})
    git("mv", "content/oats.mdx", f"content/{order.format(2)}oats.mdx")
    assert (await verdicts()).get("/oats") == verdict


async def test_a_route_is_not_rewritten_to_a_name_with_signs(repository, git):
    pages = steps("content", "/step-{}") | {"content/rye.mdx": "[a](/oats)"}
    repository(pages | {"nuxt.config.ts": "", "content/oats.mdx": "# Oats"})
    git("mv", "content/oats.mdx", "content/[new]grains.mdx")
    (finding,) = (await audit(".", OFFLINE)).broken
    assert finding.sources[0].replacement is None


async def test_a_page_that_a_script_copies_into_the_site(repository):
    nav = "nav: [index.md, a.md, b.md, c.md, glazes.md, gone.md]"
    pages = {f"docs/{name}.md": "# Kiln" for name in ("a", "b", "c", "index")}
    copied = {"glaze/README.md": "[a](/api/)", "deploy.sh": "cp glaze/README.md docs/glazes.md"}
    repository(pages | copied | {"mkdocs.yml": MKDOCS + nav})
    assert await verdicts() == {
        "glazes.md": "needs-build",
        "/api/": "needs-build",
        "gone.md": "broken",
    }


@pytest.mark.parametrize(
    ("settings", "page", "link"),
    [
        ("docs/docfx.json", "---\nuid: gear.kilns\n---", "xref:gear.kilns"),
        ("docs/make.jl", "# [Kilns](@id kilns)", "@ref kilns"),
    ],
)
async def test_a_reference_to_a_name_that_a_removed_page_gave(repository, settings, page, link):
    linking = f"[a]({link}) [b]({link}.of.the.code)"
    repository({settings: "{}", "docs/src/a.md": linking, "docs/src/b.md": page})
    assert await verdicts() == {}
    os.remove("docs/src/b.md")
    assert await verdicts() == {link: "broken"}


async def test_links_show_that_anchors_drop_a_sign(repository):
    page = "".join(f"# kiln.step{n}\n[a](#kilnstep{n})\n" for n in "abcde") + "[b](#kiln.stepa)"
    repository({"docs/_sidebar.md": "", "docs/a.md": page})
    assert await verdicts() == {"#kiln.stepa": "broken"}


async def test_a_name_that_a_script_gives_to_a_page_is_not_dead(repository):
    program = 'write("made.md", "# [Models](@id models)")'
    repository({"docs/make.jl": program, "docs/src/a.md": "[a](@ref models)"})
    assert await verdicts() == {}


async def test_a_directive_that_names_a_module_may_make_anchors(repository):
    pages = {"docs/api.md": "# API\n\n::: kiln.oven", "docs/a.md": "[a](api.md#kiln.oven.fire)"}
    repository(pages | {"mkdocs-common.yml": ""})
    assert await verdicts() == {"api.md#kiln.oven.fire": "needs-build"}


async def test_an_entry_from_the_root_may_name_its_source(repository):
    names = ["/clay", "/glaze", "/gear/kilns", "/gear/wheels.md"]
    pages = {f"docs{name.removesuffix('.md')}.md": "# Page" for name in names}
    sidebar = json.dumps([{"text": "Page", "link": name} for name in names])
    settings = f"export default {{themeConfig: {{sidebar: {sidebar}}}}}"
    repository(pages | {"docs/.vitepress/config.js": settings})
    assert await verdicts() == {}


async def test_a_heading_that_two_included_files_have_is_numbered(repository):
    pages = {"src/a.md": "{{#include c.md}}\n{{#include d.md}}", "src/SUMMARY.md": "[a](a.md)"}
    pages |= {"src/c.md": "# Link C", "src/d.md": "# Link C++"}
    pages["src/SUMMARY.md"] += "\n[b](b.md)"
    repository(pages | {"book.toml": "", "src/b.md": "[a](a.md#link-c-1) [b](a.md#link-c-2)"})
    assert await verdicts() == {"a.md#link-c-2": "broken"}


async def test_a_tag_that_embeds_a_source_may_bring_headings(repository):
    pages = {"docs/a.md": '# A\n<embed src="https://kiln.org/b.md"></embed>\n\n[a](#base)'}
    repository(pages | {"docs/_sidebar.md": ""})
    assert await verdicts() == {"#base": "needs-build"}


async def test_a_route_in_mdx_is_meant_for_a_generator(repository):
    repository({"pages/sub/a.mdx": "[a](../kilns) [b](../gone.md)", "pages/kilns.mdx": "# Kilns"})
    assert await verdicts() == {"../kilns": "needs-build", "../gone.md": "broken"}


async def test_rewrites_with_a_computed_key_are_not_taken_as_read(repository, git):
    repository(steps("docs/guide", "/guide/step-{}", name="step-{}.md"))
    Path("docs/next").mkdir()
    git("mv", "docs/guide", "docs/next/guide")
    settings = "export default {rewrites: {[`${channel}/:path*`]: ':path*'}}"
    repository({"docs/.vitepress/config.js": settings})
    assert await verdicts() == {}


async def test_a_title_beside_a_path_is_no_entry_at_any_depth(repository):
    pages = {f"docs/{name}.md": "# Page" for name in ("clay", "glaze", "kilns")}
    children = '["/clay", "/glaze", ["/kilns", "firing"]]'
    settings = f"module.exports = {{sidebar: [{{children: {children}}}]}}"
    repository(pages | {"docs/.vuepress/config.js": settings})
    assert await verdicts() == {}


async def test_links_by_file_name_work_where_the_rules_fail_on_all_of_them(repository):
    settings = "import starlight from '@astrojs/starlight'"
    pages = steps("src/content/docs", "step-{}.md", name="step-{}.md")
    pages["src/content/docs/index.md"] = "[a](step-1.md) [b](gone.md)"
    repository(pages | {"astro.config.mjs": settings, "public/logo.svg": "<svg/>"})
    assert await verdicts() == {"gone.md": "broken"}


async def test_an_anchor_of_a_heading_that_another_parser_may_see(repository):
    page = "# Kilns\n```\n## Firing <Badge />\n\n"
    repository({"docs/_sidebar.md": "", "docs/a.md": page, "docs/b.md": "[a](a.md#firing)"})
    assert await verdicts() == {"a.md#firing": "needs-build"}


async def test_an_anchor_may_spell_a_sign_out(repository):
    page = "# $KILN.<id> heat\n[a](#usdkiln.less-than-id-greater-than-heat)".replace("<", "\\<")
    repository({".gitbook.yaml": "", "docs/a.md": page})
    assert list((await verdicts()).values()) == ["needs-build"]


async def test_a_link_may_climb_into_a_tag_or_from_the_root_to_the_projects_pages(repository, git):
    page = "[a](../../v1.0/README.md) [b](/../../releases) [c](../../docs/README.md)"
    repository({"README.md": "# Kiln", "docs/README.md": page})
    assert await verdicts() == {
        "../../v1.0/README.md": "needs-build",
        "../../docs/README.md": "broken",
    }
    git("tag", "v1.0")
    assert await verdicts() == {"../../docs/README.md": "broken"}


async def test_sphinx_makes_no_page_of_a_static_file(repository):
    settings = "extensions = ['myst_parser']\nhtml_static_path = ['assets']"
    static = {"docs/assets/README.md": "<img src=logo.svg>", "docs/assets/logo.svg": "<svg/>"}
    repository(static | {"docs/conf.py": settings, "docs/index.md": "# Kiln"})
    assert await verdicts() == {}


async def test_an_included_file_may_be_made_of_one_that_the_settings_name(repository):
    settings = "project = 'Kiln'\nlink_files = {'../NEWS.rst': {}}"
    page = "Kiln\n====\n\n.. include:: ../NEWS-linked.rst\n"
    repository({"docs/conf.py": settings, "docs/index.rst": page, "NEWS.rst": "News"})
    assert list((await verdicts()).values()) == ["needs-build"]


async def test_one_name_on_a_host_of_several_versions_may_be_a_version(repository):
    page = "[a](https://kiln.org/latest/firing/) [b](https://kiln.org/prerelease/)"
    repository({"mkdocs.yml": MKDOCS, "docs/firing.md": "# Firing", "README.md": page})
    assert await verdicts() == {}


async def test_a_heading_that_we_did_see_excuses_no_anchor_in_another_case(repository):
    settings = {"docusaurus.config.js": "module.exports = withTheme({presets: ['classic']})"}
    repository(settings | {"docs/a.md": "## Gas kilns\n\n[a](#Gas-kilns)"})
    assert await verdicts() == {"#Gas-kilns": "broken"}
