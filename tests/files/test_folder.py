from pathlib import Path

from crawler import Config, audit
from tests.sites import broken, found, links


async def test_a_folder_answers_as_a_web_server_does(files):
    good = ["guide", "/guide/", "guide/index.html#top", "my café.html?x=1", "100%25.html"]
    files({"secret.html": "Outside"}, folder=".")
    folder = files(
        {
            "index.html": links(*good, "Guide/", "empty/", "../secret.html", "..%2Fsecret.html"),
            "guide/index.html": "\ufeff\r\n" + links("../gone", "%00"),
            "empty/notes.txt": links("not-a-page"),
            "my café.html": "Fine",
            "100%.html": "Fine",
            "unlinked.html": links("guide#nowhere"),
        }
    )
    report = await audit(Path(folder))
    missing = ["/..%2Fsecret.html", "/Guide/", "/empty/", "/gone", "/guide/%00", "/secret.html"]
    assert found(report) == dict.fromkeys(missing, "broken not-found") | {
        "/guide#nowhere": "broken missing-anchor",
        "/unlinked.html": "warning orphan",
    }
    (source,) = next(f for f in report.findings if f.url == "/gone").sources
    assert (source.page, source.file, source.line) == ("/guide/", "site/guide/index.html", 2)
    assert report.summary.pages == 5


async def test_symlinks_are_followed_but_not_for_ever(files):
    files({"a.html": links("gone")}, folder="shared")
    folder = Path(files({"index.html": links("docs/a.html", "dangling", "again/index.html")}))
    (folder / "docs").symlink_to("../shared")
    (folder / "again").symlink_to(".")
    (folder / "dangling").symlink_to("nowhere")
    report = await audit(folder)
    assert {"/docs/gone", "/dangling"} <= broken(report) and report.complete


async def test_clean_urls(files):
    folder = files({"index.html": links("a"), "a.html": "Fine"})
    assert broken(await audit(folder)) == {"/a"}
    assert found(await audit(folder, Config(clean_urls=True))) == {}


async def test_a_folder_answers_for_its_public_address(files, serve):
    live = await serve()
    folder = files({"index.html": links(live / "docs/new.html", "/docs/gone"), "new.html": "New"})
    report = await audit(folder, Config(base_url=live / "docs"))
    assert [f.url for f in report.findings] == [live / "docs/gone"] and not live.visits


async def test_a_preview_server_answers_for_the_public_address(serve):
    live = await serve()
    preview = await serve({"/": links(live / "docs/new#x"), "/new": links(live / "docs/gone")})
    report = await audit(preview.url, Config(base_url=live / "docs/"))
    assert broken(report) == {live / "docs/gone", live / "docs/new#x"} and not live.visits


async def test_one_file_is_a_start_page(files):
    files({"a.html": links("gone"), "b.html": links("gone-too")})
    assert broken(await audit("site/a.html")) == {"/gone"}


async def test_a_folder_without_pages_is_no_pass(files):
    assert (await audit(files({"notes.txt": ""}))).exit_status == 3
