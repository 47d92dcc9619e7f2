"""A built folder is audited as it will be published, with no flags."""

import subprocess
import sys
from pathlib import Path

import pytest

from crawler import Config, Origin, UsageError, apply_fixes, audit
from tests.sites import broken, found, links

PUBLIC = "https://owner.test/project/"
OFFLINE = Config(external=False)


def sitemap(*paths, base=PUBLIC):
    return "<urlset>" + "".join(f"<url><loc>{base}{p}</loc></url>" for p in paths) + "</urlset>"


def canonical(path):
    return f'<link rel=canonical href="{PUBLIC}{path}">'


async def test_mkdocs_from_a_finding_to_a_fix(repository):
    repository(
        {
            ".gitignore": "site/\n",
            "mkdocs.yml": f"site_name: Lamps\nsite_url: {PUBLIC}\n",
            "docs/index.md": "# Lamps\n\nSee [the wicks](care/wick.md) and [oil](/oil/).\n",
            "docs/care/wicks.md": "# Wicks\n",
            "docs/oil.md": f"# Oil\n\n[Old notes]({PUBLIC}notes/)\n",
        }
    )

    async def build_and_audit():
        subprocess.run([sys.executable, "-m", "mkdocs", "build", "-q"], check=True)
        return await audit("site", OFFLINE)

    report = await build_and_audit()
    assert {f.url: (f.reason, f.sources[0].origin) for f in report.findings} == {
        f"{PUBLIC}care/wick.md": ("not-found", Origin("docs/index.md", 3, 17)),
        "https://owner.test/oil/": ("outside-base", Origin("docs/index.md", 3, 41)),
        f"{PUBLIC}notes/": ("not-found", Origin("docs/oil.md", 3, 13)),
    }
    apply_fixes(report)
    assert "(care/wicks.md)" in Path("docs/index.md").read_text()
    assert broken(await build_and_audit()) == {"/project/notes/"}


@pytest.mark.parametrize(
    "evidence",
    [
        {"sitemap.xml": sitemap("", "a.html")},
        {"a.html": canonical("a.html"), "b.html": canonical("b.html")},
    ],
)
async def test_the_public_address_is_inferred_and_said(files, evidence):
    home = links("/project/a.html", f"{PUBLIC}b.html", f"{PUBLIC}gone.html")
    folder = files({"index.html": home, "a.html": "A", "b.html": "B"} | evidence)
    report = await audit(folder, OFFLINE)
    assert [f.url for f in report.findings] == [f"{PUBLIC}gone.html"] and PUBLIC in report.notes[0]


async def test_links_that_are_written_in_full_as_a_rule_give_the_address(files):
    pages = {f"{name}.html": "A page" for name in "abcd"}
    full = links(*(PUBLIC + name for name in (*pages, "gone.html")))
    assert broken(await audit(files({"index.html": full} | pages), OFFLINE)) == {
        "/project/gone.html"
    }
    mirrored = files({"index.html": full + links(*pages)})
    assert found(await audit(mirrored, OFFLINE)) == {}


async def test_assets_give_the_path_and_a_link_that_forgets_it_is_broken(files):
    head = "<link rel=stylesheet href=/project/s.css><script src=/project/s.js></script>"
    home = head + links("/project/a.html", "/a.html", "/")
    folder = files({"index.html": home, "a.html": head + "A", "s.css": "", "s.js": ""})
    (finding,) = (await audit(folder, OFFLINE)).findings
    assert (finding.reason, finding.suggestion) == ("outside-base", "/project/a.html")


async def test_each_of_two_folders_on_one_host_has_its_own_path(files):
    def published_at(path, name):
        base = f"https://owner.test/{path}/"
        pages = {"index.html": links(f"/{name}", name), name: "A page"}
        return files(pages | {"sitemap.xml": sitemap("", name, base=base)}, folder=path)

    report = await audit([published_at("en", "a.html"), published_at("de", "b.html")], OFFLINE)
    assert {f.url: (f.reason, f.suggestion) for f in report.findings} == {
        "https://owner.test/a.html": ("outside-base", "https://owner.test/en/a.html"),
        "https://owner.test/b.html": ("outside-base", "https://owner.test/de/b.html"),
    }


async def test_a_stale_sitemap_and_one_slip_hide_no_fault(files):
    home = links("a.html", "b.html", "/project/a.html", "b")
    stale = sitemap("x.html", "y.html", "z.html", "a.html")
    folder = files({"index.html": home, "a.html": "A", "b.html": "B", "sitemap.xml": stale})
    assert broken(await audit(folder, OFFLINE)) == {"/project/a.html", "/b"}


async def test_clean_urls_are_inferred_unless_that_is_turned_off(files):
    folder = files({"index.html": links("a", "b", "c"), "a.html": "A", "b.html": "B"})
    assert broken(await audit(folder)) == {"/c"}
    assert broken(await audit(folder, Config(clean_urls=False))) == {"/a", "/b", "/c"}


async def test_patterns_and_baselines_for_paths_from_the_root_still_match(files):
    folder = files({"index.html": links("gone.html", "old/gone.html"), "sitemap.xml": sitemap("")})
    entry = '{"page": "/", "target": "/gone.html", "reason": "not-found"}'
    Path("known.json").write_text(f'{{"version": 1, "known": [{entry}]}}')
    report = await audit(folder, Config(exclude=["^/old/"], baseline="known.json"))
    assert [f.url for f in report.broken] == [f"{PUBLIC}gone.html"] and report.exit_status == 0


async def test_redirects_file(files):
    rules = """/old/* /new/:splat 301
        /people/:name /team/:name.html 302
        this is no rule
        /kept.html /nowhere 301
        /forced.html /nowhere 301!
        /withdrawn /index.html 410
        /* /index.html 200"""
    hrefs = "/old/a.html", "/old/b.html", "/people/x", "/kept.html", "/forced.html", "/withdrawn"
    pages = dict.fromkeys(("new/a.html", "team/x.html", "kept.html", "forced.html"), "A page")
    report = await audit(files({"index.html": links(*hrefs, "/gone"), "_redirects": rules} | pages))
    assert broken(report) == {"/old/b.html", "/forced.html", "/withdrawn", "/gone"}
    assert found(report)["/old/a.html"] == "warning moved" and "line 3" in report.notes[0]


async def test_only_content_is_an_orphan(files):
    stub = '<meta http-equiv=refresh content="0; url=/">'
    unlinked = {"404.html": links("#top-of-404"), "search.html": "Search", "old.html": stub}
    report = await audit(files({"index.html": "Home", "lost.html": "Lost"} | unlinked))
    assert found(report) == {"/lost.html": "warning orphan"}


async def test_where_scripts_make_the_menu_one_note_stands_for_the_orphans(files):
    pages = {f"{n}.html": "A page" for n in range(10)}
    folder = files({"index.html": "<script src=menu.js></script>Home", "menu.js": ""} | pages)
    report = await audit(folder)
    assert not report.findings and "scripts" in report.notes[0]


async def test_a_link_to_localhost_is_a_warning_even_offline(files):
    report = await audit(files({"index.html": links("http://localhost:3000/")}), OFFLINE)
    assert found(report) == {"http://localhost:3000/": "warning private-address"}


async def test_a_folder_that_holds_itself_is_read_once(files):
    folder = files({"index.html": links("latest/stable/gone.html", "latest/")})
    for name in ("latest", "stable"):
        Path(folder, name).symlink_to(".")
    report = await audit(folder)
    assert report.summary.pages == 1 and len(report.findings) == 1


async def test_remap_ignore_and_target(files, command):
    files({"index.html": links("https://api.test/v1/a.html", "https://api.test/v1/gone.html#x")})
    files({"a.html": "A"}, folder="api")
    files({"site/lost.html": "Lost", "crawler.toml": 'target = "site"'}, folder=".")
    outcome = await command("--remap", "https://api.test/v1/=api", "--ignore", "orphan", "-v")
    assert "v1/gone.html" in outcome.out and "1 broken, 0 unverified, 0 warnings" in outcome.out
    assert "1 ignored" in outcome.out


@pytest.mark.parametrize(
    "setting", [{"ignore": ["orfan"]}, {"remap": ["https://a.test/"]}, {"remap": ["/a/=nowhere"]}]
)
async def test_a_bad_setting_is_refused(files, setting):
    with pytest.raises(UsageError):
        await audit(files({"index.html": "Home"}), Config(**setting))
