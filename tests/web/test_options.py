"""The form's options, and the downloads of an audit that used them."""

import asyncio

import pytest
from playwright.async_api import expect

from tests.sites import after, links, prose, redirect
from tests.web.page import enter, is_kept, report_of, rows_of, saved, start


async def test_an_old_audits_options_are_named_and_its_downloads_name_no_flag(
    tab, page_url, client, serve
):
    other = await serve()
    site = await serve({"/docs/": links(other.url, "a", "a--pdf"), "/docs/a": "A"})
    await is_kept(client, await start(client, site / "docs/", external=False, max_pages=1))
    await tab.goto(page_url)
    await rows_of(tab).get_by_role("link").click()
    for place in tab.locator("summary"), report_of(tab).locator("header"), rows_of(tab):
        await expect(place).to_contain_text(
            "links to other sites are not checked; the limit on pages is 1"
        )
    await expect(tab.get_by_text("Download the redirects")).to_be_hidden()
    for format in "CSV", "Text":
        name, text = await saved(tab, format)
        assert name.startswith(f"127.0.0.1-{site.port}-docs-")
        assert "a--pdf" in text and "--" not in text.replace("a--pdf", "")


async def test_on_a_phone_the_result_is_on_view_and_the_whole_site_is_the_one_that_answered(
    tab, page_url, serve
):
    skipped = links("/Drafts/a", "/tags/b", "/CAF%C3%89")
    is_watched = asyncio.Event()
    slow = after(is_watched, "Slow")
    site = await serve({"/": links("gone") + skipped, "/docs/": links("a"), "/docs/a": slow})
    old = await serve({"/docs/": redirect(site / "docs/", 301)})
    await tab.set_viewport_size({"width": 375, "height": 560})
    await tab.goto(page_url)
    await tab.get_by_text("Options").click()
    await tab.get_by_label("Skip addresses").fill("/drafts/ /tags/, café")
    await tab.get_by_label("Read at most").fill("1,000")
    await enter(tab, old / "docs/", "Audit site")
    await expect(tab.locator("#running")).to_be_in_viewport()
    is_watched.set()
    await expect(report_of(tab).locator(".lead")).to_be_in_viewport()
    await expect(report_of(tab).get_by_text("no link was skipped for its address")).to_be_visible()
    await tab.get_by_role("button", name="Audit the whole site").click()
    await expect(report_of(tab).locator("summary")).to_have_text(["not-found/gone404 Not Found"])


async def test_an_audit_with_the_old_site_offers_its_redirects(tab, page_url, client, serve):
    page = f"<title>Brass</title><h1>Brass</h1>{prose('brass')}"
    old = await serve({"/": links("was", "lost"), "/was": page, "/lost": "Lost"})
    site = await serve({"/": links("is"), "/is": page})
    await tab.goto(f"{page_url}#{await start(client, site.url, was=old.url)}")
    await expect(report_of(tab).locator(".lead")).to_contain_text("2 old addresses that vanished")
    await expect(report_of(tab).get_by_text("No page here links to it.")).to_have_count(2)
    await expect(report_of(tab).locator("#moves")).to_contain_text("1 more that vanished has no")
    files = dict([await saved(tab, name) for name in ("nginx", "Apache", "Netlify or Cloudflare")])
    assert len(set(files.values())) == 3
    assert all("/was" in text and "/is" in text for text in files.values())


@pytest.mark.parametrize("typed", ["1,5", "0", "many"])
async def test_what_is_no_number_of_pages_is_refused_at_its_field(client, serve, typed):
    answer = await client.post("/audits", json={"url": (await serve()).url, "max_pages": typed})
    assert (answer.status, (await answer.json())["field"]) == (400, "max_pages")


async def test_an_old_site_does_not_carry_over_to_another_address(tab, page_url, serve):
    old, new = await serve({"/": "Old"}), await serve({"/": "New"})
    await tab.goto(page_url)
    await tab.get_by_text("Options").click()
    await tab.get_by_label("The old site").fill(old.url)
    await enter(tab, new.url, "Audit site")
    await expect(tab.get_by_text("Download the redirects")).to_be_visible()
    await tab.get_by_label("Web address").fill("another.test")
    await expect(tab.get_by_label("The old site")).to_have_value("")
