"""The settings that decide a page's route. A generator that is at hand is the oracle."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from crawler import Config, audit
from tests.sites import links

OFFLINE = Config(external=False)


def linking(routes):
    return "\n\n" + "\n\n".join(f"[a link]({route})" for route in routes) + "\n"


async def not_working():
    report = await audit(".", OFFLINE)
    return {source.written for finding in report.findings for source in finding.sources}


def not_built(routes, folder):
    """Those for which the build has no page."""
    paths = {route: Path(folder, route.lstrip("/")) for route in routes}
    return {
        r for r, path in paths.items() if not (path.is_file() or (path / "index.html").exists())
    }


POST = "---\ntitle: First Firing\ndate: 2024-05-06\n---\n"
LANGUAGES = "[languages.en]\nweight = 1\n[languages.de]\nweight = 2"
HUGO = {
    "permalinks": (
        "[permalinks]\nposts = '/:year/:month/:slug/'",
        "/2024/05/first-firing/ /posts/kiln-log/",
    ),
    "small letters": ("", "/posts/kiln-log/ /posts/Kiln-Log/"),
    "capitals": ("disablePathToLower = true", "/posts/Kiln-Log/ /posts/kiln-log/"),
    "a second language": (
        LANGUAGES,
        "/de/posts/ofen/ /en/posts/kiln-log/ /posts/kiln-log/",
    ),
    "a folder for the first language": (
        "defaultContentLanguageInSubdir = true\n" + LANGUAGES,
        "/en/posts/kiln-log/ /posts/kiln-log/",
    ),
}


@pytest.mark.parametrize("setting", HUGO)
async def test_hugo_has_the_routes_that_it_builds(repository, setting):
    if not shutil.which("hugo"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs hugo")
    settings, routes = HUGO[setting][0], HUGO[setting][1].split()
    repository(
        {
            ".gitignore": "public/",
            "config.toml": f"baseURL = 'https://lamps.test/'\n{settings}",
            "layouts/_default/single.html": "Page",
            "content/posts/Kiln Log.md": POST,
            "content/posts/ofen.de.md": POST,
            "content/links.md": POST + links(*routes),  # no hook rewrites HTML
        }
    )
    subprocess.run(["hugo", "--quiet"], check=True)
    assert await not_working() == not_built(routes, "public") != set()


@pytest.mark.parametrize("has_folders", ["true", "false"])
async def test_mkdocs_has_the_routes_that_it_builds(repository, has_folders):
    routes = ["/guide/", "/guide.html"]
    settings = f"site_name: A\nsite_url: https://lamps.test/\nuse_directory_urls: {has_folders}"
    pages = {"docs/index.md": linking(routes), "docs/guide.md": "# Guide"}
    repository(pages | {"mkdocs.yml": settings, ".gitignore": "site/"})
    subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q"], check=True)
    assert await not_working() == not_built(routes, "site") != set()


async def test_docusaurus_has_a_route_for_each_version(repository):
    good, dead = "/docs/two /docs/1.0/one /docs/next/new", "/docs/new /docs/2.0/two /docs/one"
    repository(
        {
            "docusaurus.config.js": "module.exports = {baseUrl: '/'}",
            "versions.json": '["2.0", "1.0"]',
            "versioned_docs/version-1.0/one.md": "",
            "versioned_docs/version-2.0/two.md": "",
            "docs/new.md": linking(f"{good} {dead}".split()),
        }
    )
    assert await not_working() == set(dead.split())


@pytest.mark.parametrize(
    ("options", "dead"),
    [("", "/docs/01-kilns/02-gas"), ("numberPrefixParser: false", "/docs/kilns/gas")],
)
async def test_docusaurus_drops_the_numbers_that_order_pages(repository, options, dead):
    settings = f"module.exports = {{baseUrl: '/', presets: [['classic', {{docs: {{{options}}}}}]]}}"
    page = linking(["/docs/kilns/gas", "/docs/01-kilns/02-gas"])
    repository({"docusaurus.config.js": settings, "docs/01-kilns/02-gas.md": page})
    assert await not_working() == {dead}


async def test_jekyll_takes_a_permalink_from_the_page_its_defaults_or_the_site(repository):
    settings = """
        baseurl: ""
        permalink: /log/:year/:title/
        defaults: [{scope: {path: help}, values: {permalink: "/faq/:basename/"}}]
    """
    good, dead = "/own/ /faq/kilns/ /log/2024/news/", "/a/ /help/kilns/ /2024/05/06/news.html"
    repository(
        {
            "_config.yml": settings,
            "_posts/2024-05-06-news.md": POST,
            "help/kilns.md": POST,
            "a.md": "---\npermalink: /own/\n---" + linking(f"{good} {dead}".split()),
        }
    )
    assert await not_working() == set(dead.split())


@pytest.mark.parametrize(
    ("extension", "verdict"), [("autodoc", "broken"), ("apidoc", "unverified")]
)
async def test_a_sphinx_extension_may_make_pages(repository, extension, verdict):
    repository({"conf.py": f"extensions = ['sphinx.ext.{extension}']", "a.rst": ":doc:`api/kiln`"})
    assert [finding.verdict for finding in (await audit(".", OFFLINE)).findings] == [verdict]


async def test_an_asciidoc_attribute_that_a_condition_sets_is_not_filled_in(repository):
    attributes = ":plain: a\nifdef::env[]\n:block: b\nendif::[]\nifndef::env[:line: c]\n:after: d\n"
    text = " ".join(f"link:{{{name}}}.md[]" for name in ("plain", "block", "line", "after"))
    repository({"a.adoc": f"{attributes}\n{text}\n"})
    report = await audit(".", OFFLINE)
    assert [finding.url for finding in report.broken] == ["/a.md", "/d.md"]
    assert report.not_checked == {"template": 2}


@pytest.mark.parametrize(
    ("beside", "verdicts"), [((), ["unverified"]), (("one",), ["unverified"]), (("one", "two"), [])]
)
async def test_a_link_in_a_partial_starts_from_the_pages_that_show_it(repository, beside, verdicts):
    pages = {f"src/{name}/a.md": "{{#include ../parts/note.md}}" for name in ("one", "two")}
    pages |= {f"src/{name}/kiln.png": "" for name in ("parts", *beside)}
    pages |= {
        "src/parts/note.md": "![a](kiln.png)",
        "src/SUMMARY.md": linking(["one/a.md", "two/a.md"]),
    }
    repository(pages | {"book.toml": ""})
    assert [finding.verdict for finding in (await audit(".", OFFLINE)).findings] == verdicts
