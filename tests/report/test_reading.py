"""The HTML report, as an editor uses it."""

import io
from dataclasses import replace

from playwright.async_api import expect
from pypdf import PdfReader

from crawler import Config, audit, write_report
from tests.sites import links


async def test_a_page_is_found_by_its_address_or_its_name(tab, read, serve):
    pages = {"/caf%C3%A9": links("a"), "/caf%C3%A9-menu": links("b"), "/tea": links("c")}
    site = await serve({"/": links(*pages, "d"), **pages})
    status = await read(await audit(site.url))
    for typed, number in (site.url, 1), (site / "café", 1), (site / "caf%C3%A9", 1), ("café", 2):
        await tab.get_by_label("Search").fill(typed)
        await expect(status).to_contain_text(f"{number} finding")
    await expect(tab.get_by_role("link", name="/café-menu")).to_be_visible()


async def test_with_a_baseline_what_is_new_comes_first_and_is_marked(tab, read, serve):
    site = await serve({"/": links("a", "b"), "/a": links("known", *map("m{}".format, range(120)))})
    site.pages["/b"] = "Fine"
    write_report(await audit(site.url), "earlier.json")
    site.pages |= {"/a": links("known"), "/b": links("z/new")}
    status = await read(await audit(site.url, Config(baseline="earlier.json")))
    await expect(tab.locator("summary").first).to_contain_text("/z/new")
    await expect(tab.locator("#fixed")).to_contain_text("110 left")
    await tab.get_by_role("button", name="By page").click()
    await expect(tab.locator("summary .badge")).to_have_text(["new", "known"])
    await tab.get_by_label("New only").check()
    await expect(status).to_have_text("1 finding, 1 page")


async def test_on_paper_groups_are_open_and_filters_and_charts_are_there(tab, read, serve):
    site = await serve({"/": links(*(f"old/file-{n}" for n in range(30)), "other")})
    await read(await audit(site.url))
    await tab.get_by_label("Search").fill("old/")
    printed = PdfReader(io.BytesIO(await tab.pdf()))
    text = " ".join(page.extract_text() for page in printed.pages).replace("ﬁ", "fi")
    assert "Filtered: matching" in text and "file-29" in text
    await tab.emulate_media(media="print")
    await expect(tab.get_by_role("img")).to_be_visible()
    await expect(tab.locator(".section i")).to_have_css("print-color-adjust", "exact")


async def test_a_footer_link_has_every_place_and_its_pages_are_one_click(tab, read, serve):
    footer = '<a href="/gone">Imprint</a>\n<a href="gone">Legal</a>'
    pages = {f"/{n}": f"<title>Page {n}</title>{footer}" for n in range(165)}
    site = await serve({"/": links(*pages), **pages})
    report = await audit(site.url)
    assert [(s.line, s.text) for s in report.broken[0].sources] == [
        (1, "Imprint"),
        (2, "Legal"),
    ] * 165
    await read(report)
    await tab.get_by_role("button", name="Copy the 165 pages").click()
    assert len((await tab.evaluate("navigator.clipboard.readText()")).split()) == 165
    await expect(tab.get_by_text("Page 0").first).to_be_visible()
    await expect(tab.locator("header")).to_contain_text(report.started_at[:10])


async def test_numbers_agree_with_the_search_and_after_back_and_reload(tab, read, serve):
    hrefs = [f"/old/{n}" for n in range(12)]
    site = await serve({"/": links("a", "b"), "/a": links(*hrefs), "/b": links(*hrefs)})
    status = await read(await audit(site.url))
    await tab.get_by_label("Search").fill("old/1")
    await tab.goto(site.url)
    for step in tab.go_back, tab.reload:
        await step()
        await expect(tab.get_by_label("Search")).to_have_value("old/1")
        await expect(status).to_have_text("3 findings, 1 cause")
        await expect(tab.locator("summary")).to_contain_text("3 of its 12 links")


async def test_a_dead_link_to_another_site_offers_the_archive(tab, read, serve):
    other = await serve()
    await read(await audit((await serve({"/": links(other / "a", "own")})).url))
    archive = tab.get_by_role("link", name="Wayback")
    await expect(archive).to_have_attribute("href", f"https://web.archive.org/web/{other / 'a'}")


async def test_on_a_phone_the_first_cause_is_on_the_first_screen(tab, read, serve):
    site = await serve({"/": '<a href="gone">\u202egnp.exe</a>'})
    await tab.set_viewport_size({"width": 375, "height": 667})
    await read(replace(await audit(site.url), notes=("A note",)))
    await expect(tab.locator("summary")).to_be_in_viewport()
    assert "\u202e" not in await tab.locator("#list").inner_text()
