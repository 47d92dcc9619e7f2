"""What the reports say to an editor or a client, who has never seen the command."""

import csv
import io

from playwright.async_api import expect
from pypdf import PdfReader

from crawler import Config, audit, format_report, write_report
from tests.sites import Reply, links, prose, redirect, status


async def compared(site, changes):
    write_report(await audit(site.url), "before.json")
    site.pages |= changes
    return await audit(site.url, Config(baseline="before.json"))


def with_a_menu(href, body=""):
    return f"<nav>{links(href)}</nav><main><h1>Bread</h1>{body}</main>"


async def test_the_text_is_told_from_the_menu(tab, read, serve):
    pages = {f"/{n}": with_a_menu("/menu") for n in range(12)}
    site = await serve({"/": with_a_menu("/menu", links(*pages, "/text")), **pages})
    report = await audit(site.url, Config(title="Bakery <b>"))
    rows = list(csv.DictReader(io.StringIO(format_report(report, "csv"))))
    assert [(r["url"], r["heading"]) for r in rows if r["region"] == "body"] == [
        (site / "text", "Bread")
    ]
    assert "in the menu, and on 12 more pages" in format_report(report)
    await read(report)
    await expect(tab.get_by_role("heading", level=1)).to_have_text("Bakery <b>")
    await expect(tab.locator(".lead")).to_have_text("Needs fixing 2 broken links.")
    await tab.get_by_label("Region").select_option(label="In the text")
    await expect(tab.locator("summary")).to_have_text(["Missing/text404 Not Found"])
    await expect(tab.locator("#list")).to_contain_text("under “Bread”")


async def test_a_doubtful_link_can_be_tried_without_a_referer(tab, read, serve):
    other = await serve({"/": Reply("Members only", 403)})
    await read(await audit((await serve({"/": links(other.url)})).url))
    async with tab.context.expect_page() as opening:
        await tab.get_by_role("link", name="Try the link").click()
    await (opened := await opening.value).wait_for_load_state()
    assert opened.url == other.url
    assert not any("Referer" in visit.headers for visit in other.visits if visit.path == "/")


async def test_an_address_finds_its_own_page_however_it_is_spelt(tab, read, serve):
    pages = {"/guide/": links("/a"), "/shop/": "Fine", "/shop/rye": links("/b")}
    site = await serve({"/": links(*pages), **pages})
    found = await read(await audit(site.url))
    for typed, number in (site / "guide/index.html", 1), (site / "shop/", 0), ("shop/", 1):
        await tab.get_by_label("Search").fill(typed)
        await expect(found).to_contain_text(f"{number} finding")


async def test_an_entry_says_only_what_is_true_of_all_its_links(tab, read, serve):
    answers = {f"/item/{n}": status(403 if n == 1 else 500) for n in (1, 2, 3, 4)}
    sizes = [f"/media/crumb.jpg?w={n}00" for n in range(1, 10)]
    images = "".join(f'<img src="/thumb/{n}x{n}/loaf2.jpg">' for n in range(100, 110))
    site = await serve({"/": links(*answers, *sizes[1:]) + images, **answers})
    await read(await compared(site, {"/": links(*answers, *sizes) + images}))
    entries = tab.locator("summary")
    await expect(entries.filter(has_text="/item/")).to_contain_text("403 Forbidden (1)")
    await expect(entries.filter(has_text="/thumb/")).to_contain_text("loaf2.jpg")
    await expect(entries.filter(has_text="crumb.jpg").locator(".new")).to_have_text("1 new")


async def test_a_fixed_menu_link_is_one_entry_and_is_in_the_headline(tab, read, serve):
    def pages(href):
        return {f"/{n}": with_a_menu(href) for n in range(12)}

    site = await serve({"/": links(*pages("")), **pages("/gone")})
    await read(await compared(site, pages("/")))
    await expect(tab.locator(".lead")).to_contain_text("1 link was fixed")
    await expect(tab.locator("#fixed li")).to_have_text(["/goneon12 pages"])


async def test_every_earlier_finding_is_counted_and_a_redirect_home_is_no_fix(serve):
    site = await serve({"/": links("a", "b", "/sent"), "/a": links("x"), "/b": links("y")})
    changes = {"/": links("a", "/sent"), "/a": status(404), "/sent": redirect("/", 301)}
    report = await compared(site, changes)
    assert [entry.target for entry in report.fixed] == ["/x"]
    text = format_report(report)
    assert "1 new, 1 known, 1 fixed, 1 not seen again" in text
    assert text.endswith("1 broken, 0 unverified, 0 warnings that are new; 1 known\n")


async def test_lost_addresses_are_no_pages_and_their_map_can_be_copied_whole(tab, read, serve):
    def pages(folder):
        return {f"/{folder}/{n}": f"<title>Loaf {n}</title>{prose(n)}" for n in range(60)}

    old = await serve({"/": links(*pages("old"), "/lost"), **pages("old"), "/lost": "Lost"})
    site = await serve({"/": links(*pages("new")), **pages("new")})
    report = await audit(site.url, Config(was=old.url))
    rows = csv.DictReader(io.StringIO(format_report(report, "csv")))
    assert {row["page"] for row in rows} == {""}
    found = await read(report)
    await expect(tab.get_by_text("Where the broken links are")).to_have_count(0)
    await expect(tab.locator("#undecided li")).to_have_text(["/lost"])
    await tab.get_by_role("button", name="Copy for nginx").click()
    assert await tab.evaluate("navigator.clipboard.readText()") == format_report(report, "nginx")
    await tab.get_by_label("Search").fill(old / "lost")
    await expect(found).to_contain_text("1 finding")
    await tab.get_by_role("button", name="By page").click()
    await expect(found).to_contain_text("0 pages")


async def test_what_was_shown_is_printed(tab, read, serve):
    await read(await audit((await serve({"/": links(*(f"old/f-{n}" for n in range(450)))})).url))
    await tab.locator("summary").click()
    await tab.get_by_role("button", name="Show all").click()
    text = " ".join(page.extract_text() for page in PdfReader(io.BytesIO(await tab.pdf())).pages)
    assert "not printed" not in text and "f-99" in text


async def test_a_proved_fix_can_be_copied(tab, read, files):
    folder = files({"README.md": "[Guide](Guide.md)", "guide.md": "# Guide"})
    await read(await audit(folder))
    await tab.get_by_role("button", name="Copy guide.md").click()
    assert await tab.evaluate("navigator.clipboard.readText()") == "guide.md"


async def test_one_of_a_thing_is_singular_and_a_dead_site_skipped_everything(serve):
    site = await serve({"/": links("a.pdf"), "/a.pdf": Reply(b"%PDF-1.4", type="application/pdf")})
    assert "1 PDF not searched" in format_report(await audit(site.url))
    await site.stop()
    assert "nothing was skipped" not in format_report(await audit(site.url), "html")


async def test_a_list_that_repeats_a_post_is_no_task(tab, read, serve):
    post = f"<main><h2>Rye bread</h2>{links('/gone')}</main>"
    pages = {"/rye": f"<title>Rye bread</title>{post}", "/2024/": f"<title>Archive</title>{post}"}
    status_line = await read(await audit((await serve({"/": links(*pages), **pages})).url))
    await tab.get_by_role("button", name="By page").click()
    await expect(status_line).to_have_text("1 finding, 1 page")
    await expect(tab.locator("#list summary")).to_contain_text("/rye")
