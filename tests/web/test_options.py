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
    assert (await tab.get_by_role("link", name="CSV").bounding_box())["height"] >= 44
    await tab.get_by_role("button", name="Audit the whole site").click()
    await expect(report_of(tab).locator("summary")).to_have_text(["Missing/gone404 Not Found"])


async def test_an_audit_with_the_old_site_offers_its_redirects(tab, page_url, client, serve):
    page = f"<title>Brass</title><h1>Brass</h1>{prose('brass')}"
    old = await serve({"/": links("was", "lost"), "/was": page, "/lost": "Lost"})
    site = await serve({"/": links("is"), "/is": page})
    await tab.goto(f"{page_url}#{await start(client, site.url, was=old.url)}")
    await expect(report_of(tab).locator(".lead")).to_contain_text("2 old addresses that vanished")
    await expect(report_of(tab).get_by_text("No page here links to it.")).to_have_count(2)
    await expect(report_of(tab).locator("#undecided li")).to_have_text(["/lost"])
    files = dict([await saved(tab, name) for name in ("nginx", "Apache", "Netlify or Cloudflare")])
    assert len(set(files.values())) == 3
    assert all("/was" in text and "/is" in text for text in files.values())


@pytest.mark.parametrize("typed", ["1,5", "0", "many"])
async def test_what_is_no_number_of_pages_is_refused_at_its_field(client, serve, typed):
    answer = await client.post("/audits", json={"url": (await serve()).url, "max_pages": typed})
    assert (answer.status, (await answer.json())["field"]) == (400, "max_pages")


@pytest.mark.parametrize("scheme", ["http://", ""])
async def test_an_old_site_stays_with_the_host_that_it_was_audited_with(
    tab, page_url, serve, scheme
):
    old, new = await serve({"/": "Old"}), await serve({"/": "New"})
    typed, field = f"{scheme}127.0.0.1:{old.port}", tab.get_by_label("The old site")
    await tab.goto(page_url)
    await tab.get_by_text("Options").click()
    await field.fill(typed)
    await enter(tab, new.url, "Audit site")
    await expect(tab.get_by_text("Download the redirects")).to_be_visible()
    for address, kept in (new / "docs/", typed), ("another.test", ""), (new.url, typed):
        await tab.get_by_label("Web address").fill(address)
        await expect(field).to_have_value(kept)


@pytest.mark.parametrize("fault", ["malformed", "unreachable"])
async def test_a_bad_old_site_is_told_at_its_field_before_any_crawl(tab, page_url, serve, fault):
    old, new = await serve(), await serve({"/": links("a"), "/a": "A"})
    await old.stop()
    await tab.goto(page_url)
    await tab.get_by_text("Options").click()
    await tab.get_by_label("The old site").fill(old.url if fault == "unreachable" else "http://[")
    await enter(tab, new.url, "Audit site")
    await expect(tab.locator("label:has([name=was]) + [role=alert]")).to_contain_text("old site")
    await expect(tab.get_by_label("The old site")).to_be_focused()
    assert not new.asked("/a")


async def test_a_report_is_rechecked_with_one_button(tab, page_url, serve):
    site = await serve({"/": links("a", "b"), "/a": links("gone", "lost"), "/b": "B"})
    await tab.goto(page_url)
    await enter(tab, site.url.replace("//", "//editor:pw@"), "Audit site")
    await expect(report_of(tab).locator(".lead")).to_contain_text("2 broken links")
    site.pages["/a"] = links("lost")
    site.visits.clear()
    await tab.get_by_role("button", name="Recheck").click()
    await expect(report_of(tab).locator(".lead")).to_contain_text("1 link was fixed. 1 broken")
    await expect(tab.locator("#finished")).to_be_focused()
    await expect(rows_of(tab).first).to_contain_text("recheck")
    assert not site.asked("/b")
    site.pages["/a"] = "Mended"
    await tab.get_by_role("button", name="Recheck").click()
    await expect(report_of(tab).locator(".lead")).to_contain_text("No broken links")
    await expect(tab.get_by_role("button", name="Recheck")).to_be_hidden()
