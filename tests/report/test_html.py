from playwright.async_api import expect

from crawler import Finding, Reason, Report, Source, Verdict, audit, write_report
from tests.sites import links, redirect

ATTACK = "&lt;/script>&lt;img src=x onerror=window.attacked=1>"


async def test_a_reader_can_search_filter_tick_and_copy(tab, serve, tmp_path):
    site = await serve(
        {
            "/": links("docs/install", "blog/a", "old"),
            "/old": redirect("/blog/a", 301),
            "/docs/install": links("instal", "x", "y"),
            "/blog/a": f'<a href="gone">{ATTACK}</a>',
        }
    )
    write_report(await audit(site.url), "r.html")
    requests = []
    tab.on("request", lambda request: requests.append(request.url))
    await tab.goto((tmp_path / "r.html").as_uri())
    status = tab.get_by_role("status")
    await expect(status).to_have_text("5 findings, 5 causes")
    await expect(tab.get_by_text("</script><img src=x")).to_be_visible()

    await tab.get_by_label("Warnings").last.uncheck()
    await tab.get_by_label("With a suggestion").check()
    await expect(status).to_have_text("1 finding, 1 cause")
    await tab.get_by_role("button", name="Copy").press("Enter")
    assert await tab.evaluate("navigator.clipboard.readText()") == "/docs/install"
    await tab.get_by_label("With a suggestion").uncheck()

    await tab.get_by_role("button", name="By page").click()
    await tab.get_by_title("Show only /docs/").click()
    await expect(status).to_have_text("3 findings, 1 page")
    await tab.get_by_label("line 2").check()
    await tab.get_by_label("Search").fill("docs/x")
    await expect(tab.locator("#list").get_by_role("checkbox")).to_be_checked()

    await tab.set_viewport_size({"width": 360, "height": 700})
    assert await tab.evaluate("[document.documentElement.scrollWidth, window.attacked]") == [
        360,
        None,
    ]
    assert len(requests) == 1


async def test_ten_thousand_findings_draw_only_what_is_on_view(tab, tmp_path):
    findings = tuple(
        Finding(
            url=f"/gone{n}".translate(str.maketrans("0123456789", "abcdefghij")),
            verdict=Verdict.BROKEN,
            reason=Reason.NOT_FOUND,
            message="404",
            sources=(Source(f"/{n}/", 1, "a", "gone", f"Link {n}."),),
        )
        for n in range(10_000)
    )
    write_report(Report(start=("site",), findings=findings), "r.html")
    await tab.goto((tmp_path / "r.html").as_uri())
    assert await tab.locator("*").count() < 1000
    await tab.get_by_role("button", name="Show more (9,950 left)").click()
    await expect(tab.locator("summary")).to_have_count(100)
    await tab.get_by_label("Search").fill("link 9999.")
    await expect(tab.locator("summary")).to_have_text(["Missing/gonejjjj404"])


async def test_ticks_outlast_a_reload_but_not_a_recheck(tab, read, serve):
    site = await serve({"/": links("a", "b")})
    await read(report := await audit(site.url))
    await tab.get_by_role("button", name="By page").click()
    await tab.get_by_label("line 2").check()
    await tab.reload()
    await expect(tab.get_by_label("line 2")).to_be_checked()
    await expect(tab.locator("#list").get_by_role("checkbox").first).not_to_be_checked()
    await read(await audit(report))
    await tab.get_by_role("button", name="By page").click()
    await expect(tab.get_by_label("line 2")).not_to_be_checked()
