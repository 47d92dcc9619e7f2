import asyncio
import re
from pathlib import Path

import aiohttp
import pytest
from playwright.async_api import expect

from crawler import read_report
from crawler.web import runs
from tests.sites import SILENCE, after, links, plain
from tests.web.page import enter, is_kept, report_of, start


async def test_list_links(tab, page_url, serve):
    site = await serve({"/": links("a", "b", "mailto:x@y") + "<a href=c>&lt;b>Price</a>"})
    await tab.goto(page_url)
    await enter(tab, site.url, "List links")
    await expect(tab.get_by_text("4 links")).to_be_visible()
    await tab.get_by_label("Kind").select_option("internal")
    await tab.get_by_role("button", name="Copy").click()
    assert (await tab.evaluate("navigator.clipboard.readText()")).split() == [
        site / x for x in "abc"
    ]
    await tab.get_by_role("searchbox").fill("price")
    await expect(tab.get_by_text("<b>Price")).to_be_visible()
    async with tab.expect_download() as download:
        await tab.get_by_role("button", name="Download").click()
    rows = Path(await (await download.value).path()).read_text("utf-8-sig").splitlines()
    assert len(rows) == 2 and rows[1].startswith(site / "c")


async def test_an_audit_shows_findings_survives_a_reload_and_can_be_stopped(tab, page_url, serve):
    site = await serve({"/": links("gone", "late"), "/late": SILENCE})
    await tab.goto(page_url)
    await enter(tab, site.url, "Audit site")
    await expect(tab.get_by_text(site / "gone")).to_be_visible()
    await tab.reload()
    await expect(tab.get_by_text(site / "gone")).to_be_visible()
    await tab.get_by_role("button", name="Stop", exact=True).click()
    report = tab.frame_locator("iframe")
    await expect(report.get_by_text("the audit was interrupted")).to_be_visible()
    await expect(report.locator("summary")).to_contain_text("/gone")
    async with tab.expect_download() as download:
        await tab.get_by_role("link", name="JSON").click()
    assert len(read_report(await (await download.value).path()).broken) == 1
    assert len(site.asked("/")) == 1


async def test_options_apply_and_faults_appear_beside_the_field(tab, page_url, serve):
    site = await serve({"/": links("a(1)")})
    await tab.goto(page_url)
    await enter(tab, "/etc", "Audit site")
    await expect(tab.get_by_role("alert")).to_contain_text("not a web address")
    await enter(tab, site / "nothing", "Audit site")
    await expect(tab.get_by_role("alert")).to_contain_text("404 Not Found")
    await tab.get_by_text("Options").click()
    await tab.get_by_label("Skip addresses").fill("a(1")
    await enter(tab, site.url, "Audit site")
    await expect(tab.frame_locator("iframe").get_by_text("No broken links.")).to_be_visible()


async def test_other_websites_cannot_drive_it(client, serve):
    site = await serve()
    form = {"url": site.url}
    for how in (
        {"json": form, "headers": {"Origin": "http://evil.test"}},
        {"json": form, "headers": {"Origin": "null"}},
        {"json": form, "headers": {"Host": "evil.test", "Origin": "http://evil.test"}},
        {"data": form},
    ):
        assert (await client.post("/audits", **how)).status == 403
    assert not site.visits


@pytest.mark.parametrize(
    "form", [{"url": "."}, {"url": "file:///etc"}, {"url": "a.test", "cache": "x"}, [], {}]
)
async def test_it_takes_no_path(client, form):
    for action in ("/audits", "/links"):
        assert (await client.post(action, json=form)).status == 400


async def test_running_audits_and_kept_reports_are_bounded(client, serve, monkeypatch):
    monkeypatch.setattr(runs, "MOST_RUNNING", 1)
    monkeypatch.setattr(runs, "MOST_KEPT", 1)
    site = await serve({"/": "Home", "/hangs": SILENCE})

    hanging = await start(client, site / "hangs")
    assert (await client.post("/audits", json={"url": site.url})).status == 429
    await client.post(f"/audits/{hanging}/stop", json={})
    await is_kept(client, hanging)
    assert await is_kept(client, first := await start(client, site.url))
    assert await is_kept(client, await start(client, site / "a-typo"))
    assert await is_kept(client, first)
    assert await is_kept(client, await start(client, site.url))
    assert not await is_kept(client, first)


async def test_the_command_serves_until_it_is_interrupted(command):
    process = await command.start("serve", "--no-browser")
    url = (await process.stdout.readline()).decode().split()[3]
    async with aiohttp.request("GET", url) as response:
        assert "Audit site" in await response.text()
    assert (await command("serve", "--port", url.split(":")[2][:-1])).status == 2
    process.send_signal(2)
    assert (await command.finish(process)).status == 130


async def test_each_audit_has_its_address_and_no_mishap_throws_it_off_the_page(
    tab, page_url, serve
):
    first, second = [await serve({"/": links(name)}) for name in ("first", "second")]
    await tab.goto(page_url)
    for site, name in (first, "/first"), (second, "/second"):
        await enter(tab, site.url, "Audit site")
        await expect(report_of(tab).locator("summary")).to_contain_text(name)
    for typed, message in ("", "Enter an address"), (first / "typo", "404"):
        await enter(tab, typed, "Audit site")
        await expect(tab.get_by_role("alert")).to_contain_text(message)
        await expect(report_of(tab).locator("summary")).to_contain_text("/second")
    await expect(tab.get_by_label("Audits").get_by_role("link")).to_have_count(3)

    await tab.go_back()
    await expect(report_of(tab).locator("summary")).to_contain_text("/first")
    async with tab.expect_download() as download:
        await tab.get_by_role("link", name="JSON").click()
    saved = await download.value
    assert read_report(await saved.path()).start == (first.url,)
    assert re.fullmatch(rf"127.0.0.1-{first.port}-\d+-\d+-\d+-\d+.json", saved.suggested_filename)
    await tab.route("**/report.csv", lambda route: route.abort())
    await tab.get_by_role("link", name="CSV").click()
    await expect(tab.get_by_role("alert")).to_contain_text("The download failed")


async def test_an_audit_whose_tab_was_closed_can_be_ended(tab, page_url, serve, client):
    site = await serve({"/": links("late"), "/late": SILENCE})
    await client.post("/audits", json={"url": site.url})
    await tab.goto(page_url)
    await tab.get_by_role("button", name="Stop the audit").click()
    await expect(tab.get_by_label("Audits")).to_contain_text("stopped")


async def test_a_lost_poll_loses_nothing_and_the_end_is_announced(tab, page_url, serve):
    go_on = asyncio.Event()
    site = await serve(
        {"/": links("late", *(f"gone-{n}" for n in range(210))), "/late": after(go_on, "At last")}
    )
    await tab.goto(page_url)
    await enter(tab, site.url, "Audit site")
    await expect(tab.get_by_text("10 more will be in the report")).to_be_visible()
    async with tab.expect_event("requestfailed"):
        await tab.route("**/since/*", lambda route: route.abort(), times=1)
    go_on.set()
    await expect(tab.locator("[aria-live]")).to_contain_text(
        "has ended. Needs fixing: 210 broken links"
    )


async def test_a_reload_keeps_the_form_and_a_folder_offers_the_whole_site(tab, page_url, serve):
    site = await serve({"/": links("gone"), "/docs/": links("caf%C3%A9%20menu")})
    await tab.goto(page_url)
    await tab.get_by_text("Options").click()
    await tab.get_by_label("Skip addresses").fill("café menu")
    await enter(tab, site / "docs/", "Audit site")
    await expect(report_of(tab).get_by_text("No broken links under /docs/")).to_be_visible()
    await tab.reload()
    await expect(tab.get_by_label("Web address")).to_have_value(site / "docs/")
    await expect(tab.get_by_label("Skip addresses")).to_have_value("café menu")
    await tab.get_by_role("button", name="Audit the whole site").click()
    await expect(report_of(tab).locator("summary")).to_contain_text("/gone")


async def test_the_link_filter_takes_spaces_and_accents_and_listing_can_be_stopped(
    tab, page_url, serve
):
    site = await serve({"/": links("caf%C3%A9%20menu", "tea"), "/hangs": SILENCE})
    await tab.goto(page_url)
    await enter(tab, site.url, "List links")
    await tab.get_by_role("searchbox").fill("café menu")
    await enter(tab, site / "hangs", "List links")
    await tab.get_by_role("button", name="Stop", exact=True).click()
    await expect(tab.get_by_text("Waiting for")).to_be_hidden()
    await expect(tab.get_by_role("status")).to_have_text("The filter shows 1 of 2 links")


async def test_messages_name_the_pages_own_controls(tab, page_url, serve):
    site = await serve({"/": "Home", "/robots.txt": plain("User-agent: *\nDisallow: /")})
    await tab.goto(page_url)
    await enter(tab, site.url, "Audit site")
    await expect(tab.get_by_role("alert")).to_contain_text("robots.txt")
    assert "--" not in await tab.get_by_role("alert").inner_text()
    await expect(tab.locator("[aria-invalid=true]")).to_have_attribute("name", "robots")


async def test_an_audit_that_runs_the_sites_scripts(tab, page_url, serve):
    site = await serve({"/": "<body><script>document.write('<a href=gone>A</a>')</script>"})
    await tab.goto(page_url)
    await tab.get_by_text("Options").click()
    await tab.get_by_label("JavaScript").check()
    await enter(tab, site.url, "Audit site")
    await expect(report_of(tab).locator("summary")).to_contain_text("/gone")
