"""A repository as git will publish it, under whichever address."""

import os
from pathlib import Path

import pytest

from crawler import Config, apply_fixes, audit, format_report
from tests.sites import broken, links, prose

OFFLINE = Config(external=False)
HUB = "https://github.com/lamp-team/lamp"


async def test_what_git_ignores_or_was_not_added_is_no_target(repository, files):
    repository({".gitignore": "notes/", "README.md": "[a](notes/plan.md) [b](new.md)"})
    files({"notes/plan.md": "[c](more.md)", "notes/more.md": "", "new.md": "[d](x.md)"}, ".")
    report = await audit(".")
    assert broken(report) == {"/notes/plan.md", "/x.md"}
    assert "git ignores" in report.broken[0].message
    assert broken(await audit(".", Config(tracked=True))) == {"/notes/plan.md", "/new.md"}
    assert not broken(await audit("notes/plan.md"))


async def test_a_file_outside_a_sparse_checkout_exists_with_its_anchors(repository, git):
    page = "[a](../src/api.md#light) [b](../src/api.md#dark) [c](../src/) [d](../src/gone.py)"
    repository({"docs/guide.md": page, "src/api.md": "# Light\n[e](unread.md)"})
    git("sparse-checkout", "set", "docs")
    report = await audit(".")
    assert broken(report) == {"/src/api.md#dark", "/src/gone.py"}
    assert report.not_checked == {"sparse": 1}
    assert "1 file outside the sparse checkout was not read" in format_report(report, "markdown")


@pytest.mark.parametrize(
    ("remote", "root"),
    [
        (f"{HUB}.git", f"{HUB}/blob/main"),
        ("git@github.com:lamp-team/lamp.git", "http://www.github.com/Lamp-Team/Lamp/tree/HEAD"),
        (HUB, "https://raw.githubusercontent.com/lamp-team/lamp/refs/heads/main"),
        ("https://gitlab.com/a/b/lamp.git", "https://gitlab.com/a/b/lamp/-/edit/main"),
    ],
)
async def test_the_checkout_answers_for_its_own_files(repository, files, git, remote, root):
    fine = ["docs", "docs/a.md#wicks", "docs/a.md?plain=1#L1", "docs/index.html#L1"]
    dead = ["docs/b.md", "docs/a.md#oil"]
    addresses = [f"{root}/{path}" for path in fine + dead] + [f"{HUB}/blob/v1/old.md"]
    docs = {"docs/a.md": "# Wicks", "docs/index.html": "Lamps", ".gitignore": "site/"}
    repository(docs | {"README.md": " ".join(f"<{address}>" for address in addresses)})
    git("branch", "-M", "main")
    git("remote", "add", "origin", remote)
    for target in (".", files({"index.html": links(*addresses)})):
        report = await audit(target, OFFLINE)
        assert broken(report) == {f"{root}/{path}" for path in dead}
        assert report.not_checked == {"external": 1}


async def test_a_full_link_is_mended_as_a_full_link(repository, git):
    page = f"[Care]({HUB}/blob/main/a.md) [Oil]({HUB}/tree/main/c.md#Oil_)"
    repository({"README.md": page, "a.md": prose(1), "c.md": "# Oil"})
    git("branch", "-M", "main")
    git("remote", "add", "origin", HUB)
    git("mv", "a.md", "b.md")
    apply_fixes(await audit(".", OFFLINE))
    assert Path("README.md").read_text() == page.replace("a.md", "b.md").replace("#Oil_", "#oil")


async def test_remap_to_a_checkout_means_the_same(files):
    other = files({"docs/a.md": "# Wicks"}, folder="other")
    page = links(
        *(f"{HUB}/tree/main/{path}" for path in ("docs", "docs/a.md#wicks", "docs/a.md#x"))
    )
    config = Config(remap={f"{HUB}/tree/main/": other})
    report = await audit(files({"index.html": page}), config)
    assert broken(report) == {f"{HUB}/tree/main/docs/a.md#x"}


async def test_what_lies_in_a_submodule_that_is_not_checked_out_is_not_known(repository, git):
    repository({"README.md": "[a](vendor/README.md) [b](vendor)"})
    git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},vendor")
    Path("vendor").mkdir()
    report = await audit(".")
    assert (len(report.unverified), report.exit_status) == (1, 0)


@pytest.mark.parametrize(
    ("in_git", "on_disk"),
    [("guide.md", "Guide.md"), ("docs/a.md", "Docs/A.md"), ("caf\u00e9.md", "cafe\u0301.md")],
)
async def test_a_file_goes_by_gits_name_where_the_disk_has_another(repository, in_git, on_disk):
    """On Windows and macOS git takes the two for one, and so lists no further file."""
    repository({"README.md": f"[a]({in_git}#top) [b]({on_disk})", in_git: "[c](/dead.md)"})
    os.renames(in_git, on_disk)
    Path(".git/info/exclude").write_text(on_disk)
    report = await audit(".", Config(external=False))
    assert {source.href for f in report.broken for source in f.sources} == {"/dead.md", on_disk}


async def test_a_symlink_may_lead_out_of_a_sparse_checkout(repository, git):
    repository({"docs/a.md": "[a](../README.md#kilns) [b](../README.md#x)", "p/a.md": "# Kilns"})
    Path("README.md").symlink_to("p/a.md")
    git("add", "README.md")
    git("commit", "-qm", "Show it at the top")
    git("sparse-checkout", "set", "docs")
    assert [url.partition("#")[2] for url in broken(await audit("."))] == ["x"]


async def test_a_checkout_that_has_plain_files_for_symlinks(repository, git):
    """That is git's default on Windows."""
    hrefs = "[a](index.md#kilns) [b](index.md#x) [c](pictures/a.png) [d](pictures/b.png)"
    repository({"docs/a.md": hrefs, "p/a.md": "# Kilns\n[e](b.md)", "p/b.md": "", "img/a.png": ""})
    Path("README.md").symlink_to("p/a.md")
    Path("docs/index.md").symlink_to("../README.md")
    Path("docs/pictures").symlink_to("../img")
    repository({})
    with_symlinks = broken(await audit("."))
    assert len(with_symlinks) == 3
    git("config", "core.symlinks", "false")
    git("rm", "-qr", ".")
    git("checkout", "-q", "HEAD", "--", ".")
    assert not Path("README.md").is_symlink()
    assert broken(await audit(".")) == with_symlinks


async def test_a_page_that_is_a_symlink_to_nothing(repository):
    repository({"docs/a.md": "# Kilns", ".gitignore": "build"})
    Path("README.md").symlink_to("docs/gone.md")
    Path("docs/api.md").symlink_to("../build/api.md")
    (finding,) = (await audit(".")).findings
    (source,) = finding.sources
    assert (finding.verdict, source.page, source.href) == ("broken", "/README.md", "docs/gone.md")


async def test_a_symlink_may_lead_into_what_a_build_makes(repository):
    repository({"README.md": "[a](manual/a.html) [b](old/a.html)", ".gitignore": "/build"})
    Path("manual").symlink_to("build/html")
    Path("old").symlink_to("gone")
    report = await audit(".")
    assert broken(report) == {"/old/a.html"} and report.summary.unverified == 1 and report.complete
