"""`--forbid`: links that are wrong though they may work."""

from crawler import Config, audit
from tests.sites import found, links, redirect


async def test_a_link_to_a_staging_host_is_broken_and_is_not_requested(serve):
    staging = await serve(otherwise="Fine")
    site = await serve({"/": links(staging / "a", "/on"), "/on": redirect(staging / "b")})
    for external in True, False:
        report = await audit(site.url, Config(forbid=[f":{staging.port}/"], external=external))
        assert found(report) == {staging / "a": "broken forbidden", "/on": "broken forbidden"}
    assert not staging.visits


async def test_it_holds_for_mail_addresses_and_gives_way_to_exclude(serve):
    site = await serve({"/": links("mailto:info@old.example", "/old/a", "/old/kept")})
    report = await audit(site.url, Config(forbid=["old"], exclude=["kept"]))
    assert found(report) == {
        "mailto:info@old.example": "broken forbidden",
        "/old/a": "broken forbidden",
    }


async def test_a_file_of_a_folder_is_forbidden_only_where_it_is_linked(files):
    folder = files({"index.html": links("draft-a.html"), "draft-a.html": "A", "draft-b.html": "B"})
    report = await audit(folder, Config(forbid=["draft"]))
    assert [finding.url for finding in report.broken] == ["/draft-a.html"]
