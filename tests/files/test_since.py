from pathlib import Path

import pytest

from crawler import Config, UsageError, audit
from tests.sites import links, prose

SINCE = Config(since="HEAD", external=False)
DOCS = {
    "README.md": "[a](docs/guide.md#wicks) [b](lost.md) [c](lamp.py#L9)",
    "docs/guide.md": f"# Wicks\n{prose(1)}\n\n[d](gone.md) [e](#nowhere) [f](../logo.png)",
    "lamp.py": "lit = True\n",
    "logo.png": "",
}


def new(report):
    return {finding.url for finding in report.findings if not finding.known}


async def test_old_faults_pass_and_a_renamed_heading_fails_in_an_unchanged_file(repository, git):
    repository(DOCS)
    report = await audit(".", SINCE)
    assert (len(report.broken), report.exit_status) == (4, 0)
    Path("docs/guide.md").write_text("# Oil\n[d](gone.md)")
    Path("logo.png").unlink()
    before = git("status", "--porcelain"), Path(".git/index").read_bytes()
    report = await audit(".", SINCE)
    assert Path(".git/index").read_bytes() == before[1]
    assert git("status", "--porcelain") == before[0]
    assert new(report) == {"/docs/guide.md#wicks"}
    assert [entry.target for entry in report.fixed] == ["/docs/guide.md#nowhere"]


async def test_a_moved_file_keeps_its_old_faults_and_fails_for_the_new(repository, files, git):
    repository(DOCS)
    Path("docs/lamps").mkdir()
    git("mv", "docs/guide.md", "docs/lamps/care.md")
    files({"README.md": DOCS["README.md"].replace("guide", "lamps/care")}, folder=".")
    assert new(await audit(".", SINCE)) == {"/docs/logo.png"}


async def test_only_new_links_to_other_sites_are_requested(repository, files, serve):
    other = await serve({})
    repository({"a.md": other / "old"})
    files({"b.md": f"{other / 'old'} {other / 'new'}"}, folder=".")
    report = await audit(".", Config(since="HEAD", allow_private=True))
    assert new(report) == {other / "new"}
    assert report.not_checked == {"unchanged": 1}
    assert not other.asked("/old")


async def test_what_the_base_mended_later_is_not_held_against_a_branch(repository, git):
    repository({"a.md": "[a](gone.md)"})
    git("branch", "fork")
    repository({"a.md": "Mended"})
    git("branch", "base")
    git("checkout", "-q", "fork")
    assert (await audit(".", Config(since="base"))).exit_status == 0


async def test_a_generators_settings_count_in_the_earlier_revision_too(repository, monkeypatch):
    site = {"mkdocs.yml": "site_name: Lamps", "docs/index.md": "[a](../README.md)"}
    repository(site | {"README.md": "Lamps"})
    monkeypatch.chdir("docs")
    report = await audit(".", Config(since="HEAD", skip="old.md"))
    assert (len(report.broken), report.exit_status) == (1, 0)


async def test_what_cannot_be_compared_is_refused(repository, files, git):
    repository(DOCS | {".gitignore": "site/\ncopy/"})
    repository({"more.md": ""})
    git("clone", "-q", "--depth=1", Path.cwd().as_uri(), "copy")
    for target, name, cause in (
        (".", "--all", "no commit"),
        ("copy", "HEAD^", "fetch-depth"),
        (files({"index.html": "Built"}), "HEAD", "git ignores"),
        ("https://lamps.test/", "HEAD", "one git repository"),
    ):
        with pytest.raises(UsageError, match=cause):
            await audit(target, Config(since=name))


async def test_a_new_link_to_a_target_that_many_pages_miss_fails(repository, files):
    repository({f"{n}.md": "[a](gone.md)" for n in range(12)})
    files({"new.md": "[a](gone.md)"}, folder=".")
    assert (await audit(".", SINCE)).exit_status == 1


async def test_a_shallow_clone_without_the_fork_point_is_refused(repository, git, monkeypatch):
    repository({"a.md": "[a](dead.md)"})
    git("branch", "-M", "main")
    git("checkout", "-qb", "change")
    repository({"b.md": "Text"})
    git("checkout", "-q", "main")
    repository({"a.md": "Mended"})
    git("clone", "-q", "--depth=1", "--no-single-branch", "-b", "change", Path.cwd().as_uri(), "c")
    monkeypatch.chdir("c")
    with pytest.raises(UsageError, match="git fetch --unshallow"):
        await audit(".", Config(since="origin/main"))
    git("fetch", "-q", "--unshallow")
    assert (await audit(".", Config(since="origin/main"))).exit_status == 0


@pytest.mark.parametrize(
    "options", ["--filter=blob:none", "--filter=tree:0", "--depth=1", "--single-branch"]
)
async def test_the_advice_for_a_clone_that_lacks_something_works(
    repository, git, monkeypatch, options
):
    repository({"a.md": "[a](dead.md)"})
    git("branch", "-M", "main")
    git("checkout", "-qb", "change")
    repository({"a.md": "See [a](dead.md)"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "-q", options, Path.cwd().as_uri(), "c")
    monkeypatch.chdir("c")
    with pytest.raises(UsageError, match="`git fetch") as refusal:
        await audit(".", Config(since="origin/main"))
    git(*str(refusal.value).split("`")[1].split()[1:])
    assert (await audit(".", Config(since="origin/main"))).exit_status == 0


async def test_gits_objects_may_lie_elsewhere(repository, monkeypatch):
    repository(DOCS)
    Path(".git/objects").rename(".git/store")
    monkeypatch.setenv("GIT_OBJECT_DIRECTORY", str(Path(".git/store").absolute()))
    assert (await audit(".", SINCE)).exit_status == 0


async def test_a_repository_that_git_distrusts_is_named_as_that(repository, monkeypatch):
    repository(DOCS)
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    with pytest.raises(UsageError, match="dubious ownership"):
        await audit(".", SINCE)


@pytest.mark.parametrize("target", ["guide", "guide/a.md"])
async def test_a_target_that_the_change_has_moved_keeps_its_old_faults(repository, git, target):
    repository({"docs/a.md": f"{prose(1)}\n\n[old](gone.md)", "docs/b.md": "# B"})
    git("mv", "docs", "guide")
    report = await audit(target, SINCE)
    assert (len(report.broken), report.exit_status) == (1, 0)


async def test_a_built_folder_that_is_committed_is_compared_with_all_its_files(repository):
    page = "<img src=a.png><script src=app.js></script><a href=notes.txt>Notes</a>"
    site = {"site/index.html": page, "site/a.png": "", "site/app.js": "", "site/notes.txt": ""}
    repository(
        site | {"site/.assetsignore": "*.txt", "wrangler.json": '{"assets": {"directory": "site"}}'}
    )
    report = await audit("site", SINCE)
    assert (new(report), report.fixed, len(report.broken)) == (set(), (), 1)
    Path("site/a.png").unlink()
    assert new(await audit("site", SINCE)) == {"/a.png"}


async def test_an_empty_settings_file_counts_in_the_revision_as_it_does_now(repository):
    repository(
        {"README.md": "# Lamps", "www/.nojekyll": "", "www/index.html": "<a href=gone/>a</a>"}
    )
    report = await audit(".", SINCE)
    assert (new(report), report.fixed) == (set(), ())


async def test_what_only_history_shows_to_be_broken_is_no_fault_of_the_change(repository, git):
    repository({"docs/_sidebar.md": "", "docs/a.md": "[a](oil)", "docs/oil.md": "# Oil"})
    git("rm", "-q", "docs/oil.md")
    assert (await audit(".", SINCE)).exit_status == 1
    repository({})
    report = await audit(".", SINCE)
    assert (len(report.broken), report.exit_status, report.fixed) == (1, 0, ())


async def test_a_hosts_file_outside_a_sparse_checkout_counts_in_neither_audit(repository, git):
    rule = '[build]\npublish = "site"\n[[redirects]]\nfrom = "/old"\nto = "/"'
    repository({"site/index.html": "<a href=/old>a</a>", "netlify.toml": rule})
    git("sparse-checkout", "set", "--no-cone", "/site/")
    assert new(await audit("site", SINCE)) == set()


async def test_a_change_may_take_away_the_reason_for_a_doubt(repository):
    page = "<title>A</title><img src=a.png>"
    repository({"README.md": "", "app/index.html": page, "app/vite.config.js": ""})
    Path("app/vite.config.js").unlink()
    assert new(await audit(".", SINCE)) == {"/app/a.png"}


@pytest.mark.parametrize("is_sparse", [False, True])
async def test_a_renamed_folders_index_keeps_its_old_faults(repository, git, is_sparse):
    page = '<img src="gone.png"><img src="/lost.png">'
    repository({"index.html": "Home", "pages/a/index.html": page, "other/notes.md": "Notes"})
    git("mv", "pages/a", "pages/b")
    if is_sparse:
        git("sparse-checkout", "set", "pages")
    report = await audit(".", SINCE)
    assert (len(report.broken), report.exit_status) == (2, 0)


async def test_a_link_that_is_no_url_is_known_too(repository):
    repository({"index.html": '<img src=""><a href="http://">Home</a>'})
    report = await audit(".", Config(since="HEAD"))
    assert [finding.known for finding in report.broken] == [True, True]


async def test_a_dead_link_is_known_on_every_page_that_had_it(repository, git):
    pages = {"index.html": links("a.html", "gone.html"), "gone.html": "Old"}
    repository(pages | {"a.html": "<title>A</title>{{ name }}" + links("gone.html")})
    git("rm", "gone.html")
    repository({"README.md": "# Kiln"})
    assert (await audit(".", Config(since="HEAD"))).exit_status == 0


async def test_a_link_that_was_broken_in_another_way_is_known(repository, git):
    site = {"index.html": "<link rel=stylesheet href=a.css>", "a.css/index.html": "<html>A page"}
    repository(site | {"lost.html": "An orphan"})
    assert [finding.reason for finding in (await audit(".")).broken] == ["wrong-content"]
    git("rm", "-r", "a.css")
    assert (await audit(".", SINCE)).exit_status == 0
