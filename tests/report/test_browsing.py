"""The HTML report and the index of sites, in other scripts, sizes and places."""

import io
from dataclasses import replace
from pathlib import Path
from urllib.parse import quote

from playwright.async_api import expect
from pypdf import PdfReader

from crawler import Config, Finding, Reason, Report, Source, Verdict, audit, write_report
from crawler.batch.folder import ReportFolder
from crawler.batch.site import SiteTask
from crawler.model import Summary
from tests.sites import links, redirect

SITE = "https://www.site.test"


def finding(path, page, verdict=Verdict.BROKEN, text="go", **more):
    reason = Reason.NOT_FOUND if verdict is Verdict.BROKEN else Reason.MOVED
    sources = (Source(SITE + page, 1, "a", path, text),)
    return Finding(
        url=SITE + path, verdict=verdict, reason=reason, message="404", sources=sources, **more
    )


def report_with(*findings, **more):
    return Report(start=(SITE + "/",), site=SITE, findings=findings, **more)


async def read(tab, report):
    write_report(report, "r.html")
    await tab.goto(Path("r.html").absolute().as_uri())
    return tab.get_by_role("status")


async def test_a_bar_opens_what_it_counts_and_a_filter_goes_with_its_control(tab):
    folders = [f"/a-long-name-that-all-of-them-share-{letter}/" for letter in "abcdefghijkl"]
    findings = [finding(f"/gone-{folder[-2]}", folder + "page") for folder in folders]
    moved = finding("/moved", folders[0] + "page", Verdict.WARNING)
    await tab.set_viewport_size({"width": 375, "height": 600})
    status = await read(tab, report_with(*findings, moved))
    await expect(tab.get_by_text("the 8 places with the most, of 12")).to_be_visible()
    bar = tab.get_by_title(f"Show only {folders[0]}")
    assert await bar.locator(".url").evaluate("name => name.scrollWidth <= name.clientWidth")
    await bar.click()
    await expect(status).to_have_text("1 finding, 1 cause")
    await expect(status).to_be_in_viewport()

    await tab.get_by_label("Reason").select_option("moved")
    write_report(report_with(*findings[1:]), "r.html")
    await tab.reload()
    await expect(status).to_have_text("11 findings, 11 causes")
    await tab.get_by_label("Search").fill("nothing")
    await tab.get_by_role("button", name="Clear the filters").click()
    await expect(status).to_have_text("11 findings, 11 causes")


async def test_search_takes_an_address_or_a_word_as_people_have_it(tab):
    pages = "/caf%C3%A9", "/l%27hiver", "/news", "/news?p=2"
    status = await read(tab, report_with(*(finding(f"/{n}x", p) for n, p in enumerate(pages))))
    for typed, number in {
        "cafe": 1,
        f"{SITE}/": 0,
        "l’hiver": 1,
        "site.test": 0,
        f"{SITE}/news?utm_source=x": 1,
        "news": 2,
        "site.test/news?fbclid=1&p=2#top": 1,
    }.items():
        await tab.get_by_label("Search").fill(typed)
        await expect(status).to_contain_text(f"{number} finding")


async def test_right_to_left_text_and_paths_keep_their_order(tab):
    first, second, word = "مقالات", "חדשות", "می\u200cروم"
    path = quote(f"/{first}/{second}/{word}")
    await read(tab, report_with(finding(path, path, text="שלום \u2068PDF\u2069!")))
    for place in tab.locator("summary"), tab.locator(".section"):
        parts = [place.get_by_text(part, exact=True) for part in (first, second, word)]
        lefts = [(await part.bounding_box())["x"] for part in parts]
        assert lefts == sorted(lefts)
    await expect(tab.get_by_text("\u2068PDF\u2069!")).to_have_css("direction", "rtl")


async def test_a_redirect_names_its_end_and_files_are_copied_without_the_clipboard_api(
    tab, serve, files
):
    other = await serve({"/old": redirect("/dead-end", 301)})
    pages = {"index.html": links("a/", other / "old"), "a/index.html": links(other / "old")}
    await tab.add_init_script(
        "window.clipboard = navigator.clipboard; delete Navigator.prototype.clipboard"
    )
    await read(tab, await audit(files(pages), Config(allow_private=True)))
    await expect(tab.locator("#list")).to_contain_text(f"Redirects to{other / 'dead-end'}")
    await tab.get_by_role("button", name="Copy the 2").click()
    copied = await tab.evaluate("clipboard.readText()")
    assert sorted(copied.split()) == ["site/a/index.html", "site/index.html"]
    await tab.evaluate("document.execCommand = () => false")
    await tab.locator("#list button:visible").click()
    await expect(tab.get_by_label("Text to copy")).to_have_value(copied)


async def test_the_index_is_dated_honest_and_legible_at_each_size(tab):
    known = finding("/gone", "/", known=True, first_seen="2026-04-01T09:00:00+00:00")
    sound = report_with(fixed=(), summary=Summary(pages=1), started_at="2026-05-06T10:00:00+00:00")
    unbuilt = replace(
        finding("/made", "/", Verdict.UNVERIFIED, known=False), reason=Reason.NEEDS_BUILD
    )
    findings = known, finding("/new", "/"), unbuilt
    reports = {
        "dead": replace(sound, summary=Summary(), problems=("no such host",)),
        "cut": replace(sound, findings=findings, not_checked={"limit": 9, "action": 2}),
        "sound": sound,
    }
    tasks = [SiteTask(name, f"https://www.{name}-bakery.test/", Config()) for name in reports]
    folder = ReportFolder(Path("out"), tasks)
    folder.add("cut", reports["cut"])
    folder.write_index(reports)
    await tab.goto(Path("out/index.html").absolute().as_uri())
    await expect(tab.locator("header")).to_contain_text("2026-05-06")
    await expect(tab.get_by_role("columnheader", name="Known")).to_be_visible()
    dead, cut, _ = await tab.locator("tbody tr").all()
    await expect(dead.locator(".figure")).to_have_text(["–"] * 7)
    await expect(cut.locator(".badge")).to_have_text(["needs fixing", "partly checked"])
    await expect(cut).to_contain_text(
        "only in the built site. 2 links that may act were held back."
    )
    await expect(cut.locator("[data-name=page]")).to_have_text("1")
    assert tasks[2].url in PdfReader(io.BytesIO(await tab.pdf())).pages[0].extract_text()
    await tab.set_viewport_size({"width": 768, "height": 1024})
    assert await cut.locator(".url").evaluate("name => name.getClientRects().length") == 1
    await cut.locator(".url").click()
    await expect(tab.locator("summary", has_text="/gone")).to_contain_text("knownsince 2026-04-01")
