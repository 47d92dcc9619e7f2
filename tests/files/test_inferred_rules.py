"""Where no settings tell, a project's own links show how its relative links and anchors work."""

import os

import pytest

from crawler import apply_fixes, audit
from tests.files.test_unknown_generators import steps, verdicts

TOPICS = ("clay", "glaze", "kilns", "wheels", "cones", "slips")
UNKNOWN = {"docs/_sidebar.md": ""}


def each_topic(form):
    return "\n\n".join(form.format(topic, Title=topic.title()) for topic in TOPICS) + "\n\n"


@pytest.mark.parametrize("link", ["step-{}", "./step-{}.html", "../learn/step-{}"])
async def test_relative_routes_show_a_generator(repository, link):
    pages = steps("docs/learn", link, name="step-{}.md")
    repository(pages | {"README.md": "[Start](docs/learn/step-1)"})
    assert await verdicts() == {"docs/learn/step-1": "broken"}
    os.remove("docs/learn/step-3.md")
    assert await verdicts() == {"docs/learn/step-1": "broken", link.format(3): "broken"}


async def test_a_few_routes_among_many_names_of_files_are_mistakes(repository):
    by_name = steps("docs/learn", "step-{}.md", count=12, name="step-{}.md")
    repository(by_name | {"docs/learn/all.md": " ".join(f"[a](step-{n})" for n in range(5))})
    assert list((await verdicts()).values()) == ["broken"] * 5


@pytest.mark.parametrize("link", ["{0}", "{0}.html"])
async def test_a_name_finds_its_page_in_any_folder_if_most_do(repository, link):
    pages = {f"docs/part-{n}/{topic}.md": "# Use" for n, topic in enumerate(TOPICS)}
    index = each_topic(f"[a]({link}#use)") + f"[b]({link.format('clay')}#abuse)"
    repository(UNKNOWN | pages | {"docs/start/all.md": index})
    dead_anchor = {f"{link.format('clay')}#abuse": "broken"}
    assert await verdicts() == dead_anchor
    os.remove("docs/part-2/kilns.md")
    assert await verdicts() == dead_anchor | {f"{link.format('kilns')}#use": "broken"}


@pytest.mark.parametrize("link", ["{0}", "{0}.md"])
async def test_pages_that_were_moved_are_not_found_by_their_names(repository, link):
    pages = {f"docs/{topic}.md": f"# {topic}" for topic in TOPICS}
    repository(UNKNOWN | pages | {"docs/all.md": each_topic(f"[a]({link})")})
    for page in pages:
        os.renames(page, page.replace("/", "/topics/"))
    assert list((await verdicts()).values()) == ["broken"] * len(TOPICS)


async def test_one_name_does_not_find_its_page_in_another_folder(repository):
    repository(UNKNOWN | {"docs/a/clay.md": "# Clay", "docs/b/all.md": "[a](clay)"})
    assert await verdicts() == {"clay": "needs-build"}


async def test_a_sidebar_that_names_a_removed_page(repository):
    repository({"docs/_sidebar.md": "- [Clay](use/clay.md)", "docs/use/clay.md": "# Clay"})
    os.remove("docs/use/clay.md")
    assert await verdicts() == {"use/clay.md": "broken"}


async def test_links_start_from_the_top_if_most_do(repository):
    pages = {f"docs/{topic}.md": "# Use" for topic in TOPICS}
    inner = {"docs/more/all.md": each_topic("[a]({0}#use)"), "docs/more/clay.md": "# Other"}
    repository(UNKNOWN | pages | inner)
    assert await verdicts() == {}


@pytest.mark.parametrize("anchor", ["about-{0}-v-2", "about-{0}-v_2", "About-{Title}-v-2"])
async def test_anchors_show_their_slug_rule(repository, anchor):
    page = each_topic("## About {Title} / v_2") + each_topic(f"[a](#{anchor})")
    repository({"doc/guide.md": page + "[b](#glazing)", "README.md": "# A / b\n[c](#a-b)"})
    assert await verdicts() == {"#glazing": "broken", "#a-b": "broken"}


async def test_a_few_anchors_of_another_rule_among_many_of_githubs_are_mistakes(repository):
    headings = each_topic("## {Title} / old") + each_topic("## {Title} / new\n## {Title} / next")
    right = each_topic("[a](#{0}--new) [b](#{0}--next)")
    repository({"doc/guide.md": headings + right + each_topic("[c](#{0}-old)")})
    assert list((await verdicts()).values()) == ["broken"] * len(TOPICS)


@pytest.mark.parametrize(
    ("heading", "anchor"),
    [("Load & fire", "#Load-amp-fire"), ("Cone < 0.6", "#cone-0-6"), ("Ялы", "#яnы")],
)
async def test_an_anchor_that_another_rule_may_make(repository, heading, anchor):
    repository(UNKNOWN | {"docs/a.md": f"## {heading}\n[a]({anchor})"})
    assert await verdicts() == {anchor: "needs-build"}


async def test_a_page_with_far_more_anchors_than_headings_gets_them_from_the_build(repository):
    reference = "## Settings\n\n> TYPES: Kiln"
    repository(UNKNOWN | {"docs/settings.md": reference, "docs/a.md": "[a](settings#clay)"})
    assert await verdicts() == {"settings#clay": "broken"}
    repository({"docs/a.md": each_topic("[a](settings#{0})")})
    assert set((await verdicts()).values()) == {"needs-build"}
    repository({"docs/b.md": "## Kilns\n[a](#Gas)"})
    assert (await verdicts())["#Gas"] == "broken"
    repository({"docs/types.md": reference, "docs/c.md": each_topic("[a](types#{0})")})
    assert set((await verdicts()).values()) == {"needs-build"}


async def test_a_preprocessor_may_find_a_heading_on_any_page(repository):
    book = {
        "book.toml": "[book]",
        "src/SUMMARY.md": "- [A](a.md)\n- [B](b.md)",
        "src/a.md": each_topic("## All {0}") + "[b](#glazing) <ann@kiln.org>",
        "src/b.md": each_topic("[a](<#All {0}>)") + each_topic("## More {0}"),
    }
    repository(book)
    assert set((await verdicts()).values()) == {"broken"}
    repository({"book.toml": "[preprocessor.headings]"})
    found = await verdicts()
    assert found.pop("#glazing") == "broken" and set(found.values()) == {"needs-build"}


async def test_a_translation_links_to_the_anchors_of_its_own_language(repository):
    pages = {"docs/kilns.md": "# Firing", "docs/kilns.de.md": "# Brennen"}
    linking = {"docs/a.de.md": "[a](kilns.md#brennen) [b](kilns.md#glasur)"}
    repository(pages | linking | {"docs/a.md": "[c](./kilns.md#brennen)"})
    assert await verdicts() == {"kilns.md#glasur": "broken", "./kilns.md#brennen": "broken"}


async def test_a_reference_to_code_is_counted(repository):
    repository(UNKNOWN | {"docs/a.md": "[a](`Kiln.fire/1`) [b](@ref)"})
    assert await verdicts() == {}


@pytest.mark.parametrize(
    ("head", "verdict"),
    [("<title>{{ .Title }}</title>", "needs-build"), ("", "needs-build"), ("<body>", "broken")],
)
async def test_the_routes_of_a_template_are_its_programs(repository, head, verdict):
    page = f"{head}<a href=/account/new>a</a> <img src=gone.png>"
    repository({"README.md": "# Kiln", "web/a.html": page})
    assert await verdicts() == {"/account/new": verdict, "gone.png": "broken"}


@pytest.mark.parametrize(
    "line",
    ["@include errors.md", "[[autodoc]] Kiln", "!!!include(a/b.md)!!!", "```@docs\nfire\n```"],
)
async def test_a_directive_of_any_kind_may_make_headings(repository, line):
    repository(UNKNOWN | {"docs/a.md": f"# A\n\n{line}\n\n[a](#glazing)"})
    assert await verdicts() == {"#glazing": "needs-build"}


async def test_an_anchor_in_myst_may_name_an_object_of_the_code(repository):
    settings = "project = 'Kiln'\nextensions = ['myst_parser', 'sphinx.ext.autodoc']"
    page = "[a](#Kiln) [b](#pottery.Kiln.fire) [c](#pottery.Kiln.fier)"
    code = "class Kiln:\n    def fire(self): ..."
    repository({"docs/conf.py": settings, "docs/index.md": page, "pottery.py": code})
    repository({"docs/more.md": "# More\n[d](#Oven)"})
    assert await verdicts() == {"#pottery.Kiln.fier": "needs-build", "#Oven": "broken"}


async def test_what_a_page_loads_may_be_compiled_or_built(repository, git):
    page = "<title>A</title><script src=app.js></script><script src=dist/main.js></script>"
    files = {"web/a.html": page + "<script src=gone.js></script>", "web/app.js": "fire(1)"}
    repository(files | {"README.md": "# Kiln", ".gitignore": "dist"})
    git("mv", "web/app.js", "web/app.ts")
    in_doubt = dict.fromkeys(("app.js", "dist/main.js"), "needs-build")
    assert await verdicts() == in_doubt | {"gone.js": "broken"}
    git("mv", "web/app.ts", "web/main.ts")
    assert not apply_fixes(await audit(".")).changes


async def test_an_included_file_that_a_script_writes(repository):
    chapter = "{{#include api-raw.html}}\n\n{{#include gone.html}}"
    book = {"book.toml": "[book]", "src/SUMMARY.md": "- [A](a.md)", "src/a.md": chapter}
    repository(book | {"build.sh": "describe > src/api-raw.html"})
    assert await verdicts() == {"api-raw.html": "needs-build", "gone.html": "broken"}


async def test_the_guides_of_an_elixir_package_are_published(repository):
    repository({"mix.exs": "", "guides/a.md": "[a](b.html)", "guides/b.md": "# B"})
    assert await verdicts() == {}


async def test_a_folders_page_may_be_published_without_its_last_slash(repository):
    pages = {"app/docs/a/page.mdx": "[a](./kilns)", "app/docs/kilns/page.mdx": "# Kilns"}
    repository(pages | {"next.config.js": ""})
    assert await verdicts() == {}
    os.remove("app/docs/kilns/page.mdx")
    assert await verdicts() == {"./kilns": "broken"}


async def test_on_github_a_link_may_climb_into_another_branch(repository, git):
    repository({"demo.gif": "GIF89a"})
    git("branch", "assets")
    git("rm", "-q", "demo.gif")
    repository({"README.md": "![a](../assets/demo.gif) ![b](../assets/gone.gif) [c](../docs/a.md)"})
    assert await verdicts() == {"../assets/gone.gif": "broken", "../docs/a.md": "broken"}


async def test_a_layout_of_any_generator_may_make_an_anchor(repository):
    layout = {"docs/_includes/page.njk": '<h2 id="further-reading">Further reading</h2>'}
    repository(UNKNOWN | layout | {"docs/a.md": "# A\n[a](#further-reading) [b](#glazing)"})
    assert await verdicts() == {"#glazing": "broken"}


async def test_an_href_that_begins_with_a_substitution_is_counted(repository):
    repository({"content/a.md": "[a](|filename|/b.md) [b](c|d|.md)"})
    assert await verdicts() == {"c|d|.md": "broken"}


async def test_anchors_in_another_script_show_that_it_is_not_spelt_out(repository):
    repository(UNKNOWN | {"docs/a.md": "## Обжиг\n[a](#firing)"})
    assert await verdicts() == {"#firing": "needs-build"}
    repository({"docs/b.md": each_topic("## Про {0}\n[a](#про-{0})")})
    assert await verdicts() == {"#firing": "broken"}


async def test_an_id_in_an_attribute_list_may_have_any_sign(repository):
    repository(UNKNOWN | {"docs/a.md": "# A\n[a](#hot?){: #hot? } [b](#cold?)"})
    assert await verdicts() == {"#cold?": "broken"}


@pytest.mark.parametrize("link", ["[a](../api/{0}.html)", "[{0}]\n\n[{0}]: ../api/{0}.html"])
async def test_many_links_that_climb_out_of_a_site_lead_to_its_neighbours(repository, link):
    book = {"book.toml": "[book]", "src/SUMMARY.md": "- [A](a.md)\n- [B](b.md)", "src/b.md": "# B"}
    repository(book | {"src/a.md": "[a](../api/clay.html)"})
    assert await verdicts() == {"../api/clay.html": "needs-build"}
    repository({"src/a.md": each_topic(link) + "[b](../b.html)"})
    assert await verdicts() == {"../b.html": "needs-build"}


@pytest.mark.parametrize(
    ("settings", "link"), [({"docs/_config.yml": "title: A"}, "img/{0}.png"), ({}, "/img/{0}.png")]
)
async def test_pictures_that_all_start_from_a_folder_above(repository, settings, link):
    pictures = {f"docs/img/{topic}.png": "PNG" for topic in TOPICS}
    repository(settings | pictures | {"docs/parts/a.md": each_topic(f"![a]({link})")})
    assert await verdicts() == {}
    os.remove("docs/img/clay.png")
    assert list(await verdicts()) == [link.format("clay")]


async def test_a_layouts_heading_may_get_an_anchor(repository):
    layout = {"docs/_includes/page.njk": "<h2>Further reading</h2>"}
    repository(UNKNOWN | layout | {"docs/a.md": "# A\n[a](#further-reading)"})
    assert await verdicts() == {}


async def test_sphinx_with_settings_that_a_function_gives(repository):
    settings = "from house import style\nglobals().update(style(__file__))"
    index = "Kilns\n=====\n\n.. toctree::\n\n   news-1.0\n   /gear\n"
    pages = {"docs/index.rst": index, "docs/news-1.0.rst": "News", "docs/gear.rst": "Gear"}
    repository(pages)
    assert await verdicts() == {}
    repository({"docs/conf.py": settings})
    os.remove("docs/gear.rst")
    assert await verdicts() == {"/gear": "broken"}


async def test_a_themes_own_settings_make_no_site_of_it(repository):
    theme = {"themes/clay/hugo.toml": "", "themes/clay/layouts/a.html": "<img src=/logo.png>"}
    site = {"hugo.toml": "theme = 'clay'", "content/_index.md": "Home", "static/logo.png": "PNG"}
    repository(theme | site)
    assert await verdicts() == {}


async def test_html_that_a_generator_copies_may_have_a_base(repository):
    page = '<base href="../"><a href="kilns/gas.html">a</a> <a href="gas.html">b</a>'
    site = {"hugo.toml": "baseURL = '/'", "content/_index.md": "Home"}
    repository(site | {"static/api/kilns/gas.html": page})
    assert await verdicts() == {"../gas.html": "broken"}


async def test_a_build_may_write_scripts_where_git_keeps_none(repository):
    page = "<title>A</title><script src=start.js></script><script src=js/gone.js></script>"
    repository({"README.md": "# Kiln", "app/web/index.html": page, "app/web/js/a.js": ""})
    assert await verdicts() == {"start.js": "broken", "js/gone.js": "broken"}
    repository({"app/pubspec.yaml": ""})
    assert await verdicts() == {"start.js": "needs-build", "js/gone.js": "broken"}
    repository({"app/web/start.js": ""})
    os.remove("app/web/start.js")
    assert await verdicts() == {"start.js": "broken", "js/gone.js": "broken"}


async def test_a_step_beside_the_generator_may_write_a_layouts_sheet(repository):
    sheets = ("/search/ui.css", "/css/main.css", "/css/gone.css")
    layout = "".join(f"<link rel=stylesheet href={sheet}>" for sheet in sheets)
    site = {"_config.yml": "baseurl: ''", "index.md": "---\n---\nHome", "_layouts/a.html": layout}
    repository(site | {"css/main.tailwindcss": "", "css/print.css": ""})
    in_doubt = dict.fromkeys(sheets[:2], "needs-build")
    assert await verdicts() == in_doubt | {"/css/gone.css": "broken"}


async def test_one_route_that_starts_from_a_folder_above_is_in_doubt(repository):
    page = "[a](/guide/kilns) [b](/guide/gone) [c](/starter/docs/guide/kilns)"
    repository({"starter/docs/guide/a.md": page, "starter/docs/guide/kilns.md": "# Kilns"})
    dead = dict.fromkeys(("/guide/gone", "/starter/docs/guide/kilns"), "broken")
    assert await verdicts() == dead | {"/guide/kilns": "needs-build"}


async def test_an_alias_for_a_folder(repository):
    repository(UNKNOWN | {"docs/book/a.md": "[a](@snippets/ls.sh)", "docs/snippets/ls.sh": "ls"})
    assert await verdicts() == {}


async def test_a_link_does_not_start_from_above_where_the_others_start_from_their_page(repository):
    pages = {f"docs/book/{topic}.md": "# Use" for topic in TOPICS}
    page = each_topic("[a]({0})") + "[b](blog/news.html)"
    repository(UNKNOWN | pages | {"docs/book/all.md": page, "docs/blog/news.md": "# News"})
    assert await verdicts() == {"blog/news.html": "needs-build"}


async def test_hugo_does_not_take_a_translation_for_a_removed_page(repository):
    languages = "".join(f"[languages.{n}]\ncontentDir = 'content/{n}'\n" for n in ("en", "de"))
    pages = {"content/en/a.md": "[a](/kilns)", "content/en/kilns.md": "", "content/de/kilns.md": ""}
    repository(pages | {"hugo.toml": f"baseURL = '/'\n{languages}"})
    os.remove("content/en/kilns.md")
    assert await verdicts() == {"/kilns": "broken"}


STARLIGHT = {"astro.config.mjs": "import starlight from '@astrojs/starlight'\nstarlight({})"}


async def test_an_image_may_be_named_by_an_alias_under_any_generator(repository):
    page = "![a](@assets/kiln.png) ![b](@assets/gone.png) ![c](@theme/a.png)"
    repository(STARLIGHT | {"src/content/docs/a.md": page, "src/assets/kiln.png": "PNG"})
    assert await verdicts() == {"@assets/gone.png": "broken", "@theme/a.png": "needs-build"}


@pytest.mark.parametrize(
    ("markup", "verdict"), [("<div set:html={table} />", "needs-build"), ("<hr>", "broken")]
)
async def test_a_projects_own_component_may_write_headings(repository, markup, verdict):
    page = "import Sizes from '@components/Sizes.astro'\n\n<Sizes />\n\n[a](#large)"
    repository(STARLIGHT | {"src/content/docs/a.mdx": page, "src/components/Sizes.astro": markup})
    assert await verdicts() == {"#large": verdict}


async def test_an_entry_of_a_menu_may_be_the_end_of_a_route(repository):
    pages = {f"guide/use/{topic}.md": "---\n---\nUse" for topic in TOPICS}
    moved = {"other/a.md": "---\npermalink: /guide/use/moved.html\n---\nMoved"}
    menu = "".join(f"- url: use/{name}.html\n" for name in (*TOPICS, "moved", "gone"))
    repository(pages | moved | {"_config.yml": "baseurl: ''", "_data/menu.yml": menu})
    assert await verdicts() == {"use/moved.html": "needs-build", "use/gone.html": "broken"}


async def test_an_anchor_from_the_root_may_be_the_originals_or_the_translations(repository):
    pages = {f"docs/{top}{topic}.md": "# Use" for topic in TOPICS for top in ("", "de/")}
    pages |= {"docs/clay.md": "## Drying", "docs/de/clay.md": "## Trocknen"}
    anchors = "[a](/clay#drying) [b](/clay#trocknen) [c](/clay#glazing)"
    repository(UNKNOWN | pages | {"docs/de/all.md": each_topic("[a](/{0})") + anchors})
    assert await verdicts() == {"/clay#glazing": "broken"}


async def test_a_plugins_file_of_redirects(repository):
    site = {"docs/.vuepress/config.js": "", "docs/a/b.md": "[a](../old)", "docs/old.md": "# Old"}
    repository(site)
    os.rename("docs/old.md", "docs/new.md")
    assert await verdicts() == {"../old": "broken"}
    repository({"docs/.vuepress/redirects": "/old/ /new.html"})
    assert await verdicts() == {}


async def test_a_dash_ends_a_cross_reference(repository):
    page = "# Kilns {#sec-kilns}\nSee @sec-kilns---and then @sec-gone."
    repository({"_quarto.yml": "project: {type: website}", "index.qmd": page})
    assert await verdicts() == {"@sec-gone": "broken"}


@pytest.mark.parametrize("settings", [UNKNOWN, {"docs/package.json": "{}"}])
async def test_a_script_that_a_build_compiles_from_its_source(repository, settings):
    page = "<title>A</title><script src=./app.js></script>"
    repository(settings | {"docs/demo/index.html": page, "docs/demo/app.ts": "", "docs/a.md": ""})
    assert await verdicts() == {}


async def test_a_template_may_link_to_a_folder_above(repository):
    page = "<title>A</title><link rel=icon href=../icon.png>"
    repository({"README.md": "# Kiln", "templates/post.html": page, "icon.png": "PNG"})
    assert await verdicts() == {}


async def test_a_script_may_write_the_page_whose_source_was_removed(repository):
    repository(UNKNOWN | {"docs/a.md": "[a](api.html)", "docs/08-api.md": "# API"})
    os.remove("docs/08-api.md")
    assert await verdicts() == {"api.html": "broken"}
    repository({"docs/build.mjs": "write('api.html')"})
    assert await verdicts() == {"api.html": "needs-build"}


async def test_vitepress_needs_no_slash_after_its_alias(repository):
    site = {"docs/.vitepress/config.js": "export default {}", "help.txt": "Usage"}
    repository(site | {"docs/use/a.md": "<<< @../help.txt\n\n<<< @../gone.txt"})
    assert await verdicts() == {"@../gone.txt": "broken"}


async def test_a_list_beside_the_sidebar_is_no_part_of_it(repository):
    options = "sidebar: [{items: ['use/clay', 'use/kilns', 'use/gone']}], code: {themes: ['dark']}"
    settings = "import starlight from '@astrojs/starlight'\n"
    settings += "export default defineConfig({integrations: [starlight({%s})]})".replace(
        "%s", options
    )
    pages = {f"src/content/docs/use/{name}.md": "" for name in ("clay", "kilns")}
    repository(pages | {"astro.config.mjs": settings})
    assert await verdicts() == {"use/gone": "broken"}


async def test_a_link_that_names_a_translations_file_needs_that_one(repository):
    pages = {
        "content/a.de.md": "[a](@/kilns.de.md)",
        "content/kilns.md": "",
        "content/kilns.de.md": "",
    }
    stub = {"static/old.html": '<meta http-equiv=refresh content="0; url=/feed.xml">'}
    repository(pages | stub | {"zola.toml": ""})
    assert await verdicts() == {"/feed.xml": "needs-build"}
    os.remove("content/kilns.de.md")
    assert (await verdicts())["@/kilns.de.md"] == "broken"


async def test_a_collector_does_not_excuse_a_page_that_was_just_removed(repository):
    pages = {
        "modules/ROOT/pages/a.adoc": "xref:b.adoc[] xref:made.adoc[]",
        "modules/ROOT/pages/b.adoc": "",
    }
    repository(pages | {"antora.yml": "name: kiln\next: {collector: {run: make}}"})
    os.remove("modules/ROOT/pages/b.adoc")
    assert await verdicts() == {"b.adoc": "broken", "made.adoc": "needs-build"}
