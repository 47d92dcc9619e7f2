"""Each site of a list has its own settings and secrets, and its own history."""

import signal
from pathlib import Path

import pytest

from crawler import Config, UsageError, audit_sites, read_report, read_site_list
from tests.sites import SILENCE, broken, links, status


async def test_each_site_gets_its_own_secret_and_the_defaults(serve, monkeypatch):
    first, second = [await serve({"/": links("gone", "drafts/a")}) for _ in range(2)]
    monkeypatch.setenv("CRAWLER_FIRST", "s3cr3t-0ne")
    Path("sites.toml").write_text(f"""
        [defaults]
        exclude = ["/drafts/"]
        [[site]]
        url = "{first.url}"
        cookie = ["id=${{CRAWLER_FIRST}}"]
        [[site]]
        url = "{second.url}"
        exclude = []
    """)
    reports = await audit_sites(read_site_list("sites.toml"))
    assert list(map(broken, reports)) == [{"/gone"}, {"/gone", "/drafts/a"}]
    assert first.asked("/")[0].headers["Cookie"] == "id=s3cr3t-0ne"
    assert not any("Cookie" in visit.headers for visit in second.visits)


async def test_one_secret_for_several_sites_is_refused(serve):
    sites = [await serve({"/": "Home"}) for _ in range(2)]
    with pytest.raises(UsageError, match="TOML"):
        await audit_sites([site.url for site in sites], Config(cookie="id=s3cr3t-0ne"))
    assert not any(site.visits for site in sites)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ('url = "b.test"\ncokie = ["a=b"]', "cokie"),
        ('cookie = ["a=b"]', "needs a url"),
        ('url = "b.test"\nlogin = "me:${CRAWLER_UNSET}"', "CRAWLER_UNSET is not set"),
        ('url = "b.test"\nlogin = "me:${HOME}"', "must begin with CRAWLER_"),
    ],
)
def test_a_bad_entry_is_named(entry, cause):
    Path("sites.toml").write_text(f'[[site]]\nurl = "a.test"\n[[site]]\n{entry}')
    with pytest.raises(UsageError, match=f"site 2.*{cause}"):
        read_site_list("sites.toml")


async def test_last_months_folder_is_the_baseline(serve, tab, tmp_path):
    site = await serve({"/": links("open", "mended")})
    dead = (await serve({"/": status(404)})).url
    await audit_sites([site.url], output_dir="may")
    site.pages["/"] = links("open", "new-1", "new-2")
    await audit_sites([site.url, dead], Config(baseline="may"), output_dir="june")

    await tab.set_viewport_size({"width": 360, "height": 700})
    await tab.goto((tmp_path / "june/index.html").as_uri())
    first, second = await tab.locator("tbody tr").all()
    assert "unreadable" in await first.inner_text()
    counts = [
        await second.locator(f"[data-name={n}]").inner_text() for n in ("new", "known", "fixed")
    ]
    assert counts == ["2", "1", "1"]
    assert await tab.evaluate("document.documentElement.scrollWidth") == 360
    await second.get_by_role("link", name=site.url).click()
    await tab.get_by_role("link", name="All sites").click()
    assert tab.url.endswith("june/index.html")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
async def test_an_interrupted_run_keeps_every_site_and_the_last_good_report(serve, command, ending):
    site = await serve({"/": links("gone")})
    Path("sites.txt").write_text(site.url)
    await command("sites", "sites.txt", "--output-dir", "out")
    site.pages |= {"/": links("late"), "/late": SILENCE}
    process = await command.start("sites", "sites.txt", "--output-dir", "out")
    await site.until_asked("/late")
    process.send_signal(ending)
    assert (await command.finish(process)).status == 130
    assert broken(read_report(next(Path("out").glob("*.json")))) == {"/gone"}
    index = Path("out/index.html").read_text()
    assert "interrupted" in index and "not finished" in index and "From an earlier run" in index
