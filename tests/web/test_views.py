"""What the page shows and keeps when audits, answers and the user overtake each other."""

import asyncio

from playwright.async_api import expect

from crawler.web import runs
from tests.sites import MISSING, SILENCE, after, links
from tests.web.page import enter, is_kept, report_of, rows_of, start


async def test_a_long_audit_outlasts_later_ones_and_its_row_keeps_the_focus(
    tab, page_url, client, serve, monkeypatch
):
    monkeypatch.setattr(runs, "MOST_KEPT", 1)
    go_on = asyncio.Event()
    site = await serve({"/": links("late", "gone"), "/late": after(go_on, "End"), "/a/": "Short"})
    await start(client, site.url)
    assert await is_kept(client, await start(client, site / "a/"))
    await tab.goto(page_url)
    await tab.get_by_role("button", name="Stop the audit").focus()
    go_on.set()
    await expect(rows_of(tab)).to_have_count(1)
    await expect(rows_of(tab)).to_contain_text("needs fixing")
    await expect(rows_of(tab)).to_contain_text("2 pages, 1 broken")
    await expect(tab.get_by_role("link", name=site.url, exact=True)).to_be_focused()


async def test_a_double_click_starts_one_audit_and_an_early_stop_blames_nothing(
    tab, page_url, serve
):
    site = await serve({"/": SILENCE})
    await tab.goto(page_url)
    await tab.get_by_label("Web address").fill(site.url)
    await tab.get_by_role("button", name="Audit site").dblclick()
    async with tab.expect_response(lambda response: response.request.method == "POST"):
        await tab.get_by_label("Web address").press("Enter")
    await tab.get_by_role("button", name="Stop", exact=True).click()
    await expect(tab.get_by_role("heading", name="Stopped")).to_be_visible()
    await expect(rows_of(tab).locator(".badge")).to_have_text(["stopped"])
    await expect(tab.locator("[aria-invalid=true]")).to_have_count(0)


async def test_late_answers_leave_the_screen_alone_and_a_failure_stays_listed(tab, page_url, serve):
    late = asyncio.Event()
    slow = await serve({"/typo": after(late, MISSING), "/list": after(late, links("a"))})
    site = await serve({"/": links("gone", "hangs"), "/hangs": SILENCE})
    await tab.goto(page_url)
    for path, action in ("typo", "Audit site"), ("list", "List links"):
        await enter(tab, slow / path, action)
        await slow.until_asked(f"/{path}")
    await enter(tab, site.url, "Audit site")
    await expect(tab.get_by_text(site / "gone")).to_be_visible()
    late.set()
    await expect(rows_of(tab).locator(".badge")).to_have_text(["running", "unreadable"])
    await expect(rows_of(tab).last).to_contain_text("404")
    await expect(tab.get_by_role("alert", include_hidden=True)).to_be_empty()
    await tab.get_by_role("button", name="Stop", exact=True).press("Enter")
    await expect(report_of(tab).locator("summary")).to_contain_text("/gone")
    await expect(tab.locator("#finished")).to_be_focused()
    await expect(rows_of(tab).locator(".badge").first).to_have_text("stopped")


async def test_a_list_of_links_names_its_page_and_filter_through_back_and_reload(
    tab, page_url, serve
):
    site = await serve({"/one": links("tea", "cake"), "/two": "No links"})
    await tab.goto(page_url)
    await enter(tab, site / "one", "List links")
    await tab.get_by_role("searchbox").fill("cake")
    await enter(tab, site / "two", "List links")
    await expect(tab.get_by_role("status")).to_have_text("0 links")
    await expect(tab.get_by_role("button", name="Copy")).to_be_disabled()
    for step in tab.go_back, tab.reload:
        await step()
        await expect(tab.get_by_role("heading", name=f"Links on {site / 'one'}")).to_be_visible()
        await expect(tab.get_by_role("status")).to_have_text("The filter shows 1 of 2 links")
