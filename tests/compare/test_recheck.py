"""Rechecking a saved report: what is read again, and what the report then says."""

import json
from pathlib import Path

import pytest

from crawler import Config, UsageError, audit, format_report, read_report, write_report
from tests.sites import (
    MISSING,
    PICTURE,
    broken,
    css,
    found,
    links,
    pages_of,
    prose,
    redirect,
    status,
    urlset,
)

TEMPLATE = "<link rel=stylesheet href=/site.css><img src=/logo.gif>" + links("/", "/post/0#top-0")


def post(number, *hrefs):
    return f"<h1 id=top-{number}>Post {number}</h1>{TEMPLATE}{prose(number)}{links(*hrefs)}"


@pytest.fixture
async def site(serve):
    """Thirty posts, of which three have a dead link."""
    posts = {f"/post/{n}": post(n) for n in range(30)}
    faulty = {f"/post/{n}": post(n, f"/dead-{n}") for n in (3, 5, 8)}
    assets = {"/site.css": css("p {}"), "/logo.gif": PICTURE}
    return await serve({"/": links(*posts), **posts, **faulty, **assets})


async def audited(site, config=None):
    report = await audit(site.url, config)
    site.visits.clear()
    return report


def asked(site):
    return {visit.path for visit in site.visits if "crawler" not in visit.path} - {"/robots.txt"}


def fixed(report):
    return sorted({entry.target for entry in report.fixed})


async def test_only_the_pages_with_findings_and_their_targets_are_asked_for(site):
    before = await audited(site)
    site.pages |= {"/post/3": post(3), "/dead-5": post(50)}
    report = await audit(before)
    assert (broken(report), fixed(report)) == ({"/dead-8"}, ["/dead-3", "/dead-5"])
    assert asked(site) == {"/", "/post/3", "/post/5", "/post/8", "/dead-5", "/dead-8"}
    assert report.exit_status == 1 and report.complete
    assert report.recheck.of == before.started_at and report.recheck.pages == 3
    assert "2 fixed, 1 still there, 0 new" in format_report(report)


async def test_its_report_is_the_whole_one_and_serves_as_the_next_baseline(site):
    write_report(await audited(site), "may.json")
    site.pages |= {"/post/3": post(3), "/dead-5": post(50)}
    write_report(await audit("may.json"), "may.json")
    whole, rechecked = await audit(site.url, Config(baseline="may.json")), read_report("may.json")
    assert (whole.exit_status, whole.fixed, whole.complete) == (0, (), True)
    assert (rechecked.summary.links, rechecked.summary.ok) == (
        whole.summary.links,
        whole.summary.ok,
    )
    site.pages["/post/8"] = post(8)
    site.visits.clear()
    again = await audit("may.json")
    assert (again.exit_status, fixed(again), asked(site)) == (0, ["/dead-8"], {"/", "/post/8"})


@pytest.mark.parametrize("wrong", ["/still-wrong", "/post/9#nowhere"])
async def test_a_wrong_mend_shows(site, wrong):
    before = await audited(site)
    site.pages |= {"/post/3": post(3, wrong), "/post/5": post(5), "/post/8": post(8, "/post/9")}
    report = await audit(before)
    assert broken(report) == {wrong} and pages_of(report, wrong) == ["/post/3"]
    assert "3 fixed, 0 still there, 1 new" in format_report(report)


async def test_a_new_page_is_checked_but_not_crawled(site):
    before = await audited(site)
    site.pages |= {"/post/3": post(3, "/new"), "/new": post(99, "/newer")}
    assert broken(await audit(before)) == {"/dead-5", "/dead-8"}
    assert "/newer" not in asked(site)


async def test_a_page_that_moved_is_read_where_it_is_now(site):
    before = await audited(site)
    site.pages |= {"/post/3": redirect("/three", 301), "/three": post(3, "/dead-3")}
    report = await audit(before)
    assert pages_of(report, "/dead-3") == ["/three"] and not report.fixed
    assert set(found(report)) == {"/dead-3", "/dead-5", "/dead-8"}


async def test_a_missing_page_may_have_taken_its_links_elsewhere_or_may_come_back(site):
    before = await audited(site)
    page = site.pages.pop("/post/3")
    report = await audit(before)
    assert (broken(report), fixed(report)) == ({"/dead-5", "/dead-8"}, [])
    assert "1 not seen again" in format_report(report) and "/post/3" in report.problems[0]
    report = await audit(report)
    assert not report.complete
    site.pages["/post/3"] = page
    report = await audit(report)
    assert broken(report) == broken(before) and report.complete
    assert report.summary == before.summary and not report.carried


async def test_a_sheet_is_not_counted_among_the_pages_that_were_read(site):
    site.pages["/site.css"] = css("p { background: url(gone.png) }")
    assert (await audit(await audited(site))).recheck.pages == 3


@pytest.mark.parametrize("answer", [status(500), status(503), redirect("/login")])
async def test_nothing_is_fixed_on_a_page_that_cannot_be_read(site, answer):
    before = await audited(site)
    site.pages |= {"/post/3": answer, "/login": "<form><input type=password></form>"}
    report = await audit(before)
    assert "/dead-3" in broken(report) and not report.fixed and not report.complete
    site.pages["/post/3"] = post(3)
    report = await audit(report)
    assert fixed(report) == ["/dead-3"] and report.complete


async def test_nothing_is_fixed_if_the_site_is_down(site):
    before = await audited(site)
    await site.stop()
    report = await audit(before)
    assert broken(report) == broken(before) and not report.fixed and not report.complete


async def test_an_incomplete_audit_stays_so(site):
    site.pages |= {f"/post/{n}": post(n) for n in (3, 5, 8)} | {"/post/9": status(503)}
    before = await audited(site)
    site.pages["/post/9"] = post(9, "/never-seen")
    assert (await audit(await audit(before))).exit_status == 3


async def test_a_soft_404_stays_one_when_its_twins_are_mended(serve):
    def shop(request):
        return "<title>Shop</title><h1>Sorry</h1>" + prose("we have no such thing") * 2

    things = {f"/shop/thing-{name}": post(n) for n, name in enumerate("abcd")}
    home = links(*things, "/shop/lost", "/shop/sold")
    site = await serve({"/": home, **things, "/site.css": css(""), "/logo.gif": PICTURE})
    site.pages["/post/0"] = post(0)
    site.otherwise = lambda r: shop if r.path.startswith("/shop/") else status(404)
    before = await audited(site)
    assert broken(before) == {"/shop/lost", "/shop/sold"}
    site.pages["/"] = links(*things, "/shop/lost")
    assert found(await audit(before)) == {"/shop/lost": "broken soft-404"}


async def test_sheets_and_sitemaps_are_read_again_too(site):
    site.pages["/site.css"] = css("p {background: url(lost.gif)} b {background: url(gone.gif)}")
    site.pages["/sitemap.xml"] = urlset(site / "post/1", site / "unlisted", site / "listed")
    before = await audited(site)
    site.pages["/site.css"] = css("p {background: url(lost.gif)}")
    site.pages["/sitemap.xml"] = urlset(site / "post/1", site / "listed")
    report = await audit(before)
    assert fixed(report) == ["/gone.gif", "/unlisted"] and "/post/1" not in asked(site)
    assert {"/lost.gif", "/listed"} < broken(report)


async def test_the_audits_settings_hold_for_new_links(site, serve):
    other = await serve()
    before = await audited(site, Config(external=False, exclude=["logout"], forbid=["staging"]))
    site.pages["/post/3"] = post(3, other.url, "/logout", "/staging/a")
    report = await audit(before)
    assert broken(report) == {"/dead-5", "/dead-8", "/staging/a"}
    assert not other.visits and "/logout" not in asked(site)
    assert report.not_checked == {"excluded": 1, "external": 1}


async def test_a_secret_is_not_in_the_report_and_must_be_given_again(site):
    config = Config(header=["Authorization: Bearer s3cr3t-t0ken"])
    before = await audited(site, config)
    assert "s3cr3t" not in format_report(before, "json")
    with pytest.raises(UsageError, match="signed in"):
        await audit(before)
    assert broken(await audit(before, config)) == broken(before)


async def test_a_report_cannot_switch_a_guard_off(site):
    data = json.loads(format_report(await audited(site), "json"))
    data["settings"] |= {"robots": False, "allow_private": True, "cache": "planted.db"}
    Path("sent.json").write_text(json.dumps(data))
    site.pages["/robots.txt"] = "User-agent: *\nDisallow: /post/"
    await audit("sent.json")
    assert asked(site) == {"/"} and not Path("planted.db").exists()


async def test_a_report_that_a_found_settings_file_names_is_refused(site, command):
    write_report(await audited(site), "last.json")
    Path("crawler.toml").write_text('target = "last.json"')
    outcome = await command()
    assert outcome.status == 2 and "--config" in outcome.err and not site.visits
    assert (await command("last.json", "-o", "last.json")).status == 1


async def test_a_relaunch_is_rechecked_without_the_old_site(serve):
    old = await serve({"/": links("a", "b", "c"), "/a": post(1), "/b": post(2), "/c": post(3)})
    site = await serve({"/": links("one"), "/one": f"<h1>Post 1</h1>{prose(1)}"})
    before = await audited(site, Config(was=old.url))
    await old.stop()
    site.pages |= {"/a": redirect("/one", 301), "/b": redirect("/one", 302)}
    report = await audit(before)
    assert found(report) == {"/b": "warning weak-redirect", "/c": "broken vanished"}
    site.pages["/b"] = redirect("/one", 301)
    assert found(await audit(report)) == {"/c": "broken vanished"}


async def test_a_folder_is_read_whole_and_other_sites_only_where_they_failed(files, serve):
    other = await serve({"/fine": "Fine"})
    folder = files({"index.html": links("a.html", "b.html", other / "fine", other / "gone")})
    config = Config(allow_private=True)
    before = await audit(folder, config)
    files({"a.html": links("c.html")})
    other.visits.clear()
    report = await audit(before, config)
    assert broken(report) == {"/b.html", "/c.html", other / "gone"} and fixed(report) == ["/a.html"]
    assert not other.asked("/fine")
    assert report.summary.ok == (await audit(folder, config)).summary.ok


NOTICE = "<title>Maintenance</title><h1>Back soon</h1>"


@pytest.mark.parametrize(
    "stand_in", ["", "Fatal error", "<title>Three</title>", NOTICE, redirect("/post/4", 302)]
)
async def test_nothing_is_fixed_on_what_only_stands_in_for_a_page(site, stand_in):
    real = site.pages["/post/3"] = "<title>Three</title>" + post(3, "/dead-3")
    before = await audited(site)
    write_report(before, "before.json")
    site.pages["/post/3"] = stand_in
    assert not (await audit(site.url, Config(baseline="before.json"))).fixed
    report = await audit(await audit(before))
    assert "/dead-3" in broken(report) and not report.fixed and not report.complete
    site.pages["/post/3"] = real.replace("/dead-3", "/")
    report = await audit(report)
    assert fixed(report) == ["/dead-3"] and report.complete


@pytest.mark.parametrize("answer", [NOTICE, redirect("/pause", 302), redirect("/pause", 301)])
async def test_a_site_under_maintenance_keeps_its_findings(serve, answer):
    pages = {"/": f"<title>Home</title>{prose(0)}{links('a', 'b', 'c', 'gone')}"}
    pages |= {f"/{name}": f"<title>{name}</title>{prose(name)}{links('dead')}" for name in "abc"}
    site = await serve(pages)
    before = await audited(site)
    write_report(before, "before.json")
    site.pages, site.otherwise = {"/pause": NOTICE}, answer
    assert not (await audit(site.url, Config(baseline="before.json"))).fixed
    report = await audit(before)
    assert broken(report) == {"/dead", "/gone"} and not report.fixed and not report.complete
    site.pages, site.otherwise = pages, MISSING
    report = await audit(report)
    assert broken(report) == {"/dead", "/gone"} and report.complete


async def test_a_forbidden_link_is_not_fixed_by_forgetting_the_flag(site, serve):
    staging = await serve({"/": "A copy"})
    site.pages["/post/4"] = post(4, staging.url)
    write_report(await audited(site, Config(forbid=[staging.url])), "before.json")
    assert not (await audit(site.url, Config(baseline="before.json"))).fixed
    report = await audit("before.json", Config(forbid=["another"]))
    assert staging.url in broken(report) and not report.fixed


async def test_the_counts_of_an_unchanged_site_stay_as_they_are(site):
    site.pages["/post/3"] = post(3, "/dead-3", "mailto:a@lamps.test", "tel:12345", "javascript:a()")
    before = await audited(site, Config(include=["^http"]))
    report = await audit(await audit(before))
    assert (report.summary, report.not_checked) == (before.summary, before.not_checked)


async def test_a_page_that_an_audit_has_seen_leave_is_not_missed_by_its_rechecks(site):
    write_report(await audited(site), "before.json")
    del site.pages["/post/3"]
    site.pages["/"] = links(*(path for path in site.pages if path.startswith("/post/")))
    report = await audited(site, Config(baseline="before.json"))
    assert report.carried and (await audit(await audit(report))).complete


async def test_an_anchor_is_not_looked_for_on_a_stand_in(site):
    site.pages["/post/3"] = "<title>Three</title>" + post(3, "/dead-3")
    site.pages["/post/5"] = post(5, "/dead-5", "/post/3#top-3")
    before = await audited(site)
    site.pages["/post/3"] = NOTICE
    assert broken(await audit(before)) == broken(before)


async def test_a_mend_is_tested_though_its_target_worked_in_the_audit(site):
    report = await audited(site)
    site.pages["/post/3"], site.pages["/post/20"] = post(3, "/post/20"), MISSING
    assert "/post/20" in broken(await audit(report))


async def test_a_link_is_not_fixed_while_one_of_its_pages_is_missing(site):
    site.pages["/post/5"] = post(5, "/dead-3")
    report = await audited(site)
    site.pages["/post/3"], site.pages["/post/5"] = post(3), MISSING
    assert fixed(await audit(report)) == []


async def test_a_sheet_that_cannot_be_read_again_is_not_counted_as_a_page(site):
    site.pages["/site.css"] = css("p {background: url(/gone.gif)}")
    report = await audited(site)
    site.pages |= dict.fromkeys(["/site.css", "/post/3", "/post/5"], status(403))
    assert "2 pages and 1 other file, such as" in (await audit(report)).problems[0]


async def test_a_wrong_mend_is_marked_among_others_of_its_kind(site):
    before = await audited(site)
    site.pages |= {"/post/3": post(3, "/dead-33"), "/post/9": post(9)}
    report = await audit(before)
    (line,) = (each for each in format_report(report, "text").splitlines() if "/dead-33" in each)
    assert "(new)" in line
    fixed = next(row for row in format_report(report, "csv").splitlines() if row[:5] == "fixed")
    assert site / "dead-3" in fixed and site / "post/3" in fixed


async def test_the_text_says_where_a_dead_redirect_ends(site):
    site.pages["/dead-3"] = redirect("/vanished", 301)
    site.pages["/post/5"] = post(5)
    assert "after a redirect to /vanished" in format_report(await audit(site.url), "text")


@pytest.mark.parametrize(
    ("holder", "other"),
    [("/news?page=2", "/news"), ("/news", "/news/page/2/"), ("/news?n=3", "/news?n=2")],
)
async def test_a_link_that_paging_may_have_moved_is_not_called_fixed(serve, holder, other):
    def listing(number):
        return f"<title>News</title>{prose(number)}"

    pages = {"/": links(holder, other), other: listing(0), holder: listing(1) + links("/dead")}
    site = await serve(pages)
    before = await audited(site)
    site.pages[holder] = listing(2)
    report = await audit(before)
    assert not report.fixed and [each.target for each in report.carried] == ["/dead"]
    site.pages[holder] = listing(1)
    assert len((await audit(before)).fixed) == 1


async def test_a_skipped_link_that_has_moved_to_another_page_is_counted_once(site):
    site.pages["/post/1"] = post(1, "https://lamps.test/")
    before = await audited(site, Config(external=False))
    site.pages["/post/3"] = post(3, "/dead-3", "https://lamps.test/")
    report = await audit(before)
    assert (report.not_checked, report.summary) == (before.not_checked, before.summary)


async def test_an_orphan_is_not_fixed_by_being_rechecked(serve):
    site = await serve({"/": links("/a", "/gone"), "/a": "A", "/alone": links("/alone", "/")})
    site.pages["/sitemap.xml"] = urlset(site.url, site / "a", site / "alone")
    write_report(first := await audit(site.url), "first.json")
    again = await audit("first.json")
    assert found(again) == found(first) and found(first)["/alone"] == "warning orphan"
    assert not again.fixed


async def test_a_view_that_is_read_again_counts_as_no_page(serve):
    menu = links("/dead", "/list", "/list?sort=a", "/list?sort=b", "/list?sort=c")
    pages = {"/": menu, "/list": menu + prose(1)}
    site = await serve(pages, lambda r: pages["/list"] + links("/print") if r.query else MISSING)
    before = await audited(site)
    after = await audit(before)
    assert after.recheck.pages == after.summary.pages == 2
    assert [f.pages for f in after.findings] == [f.pages for f in before.findings]


async def test_a_page_that_is_in_doubt_is_still_read_again(serve):
    notice = f"<div class=error>This question has been hidden</div>{links('/dead')}"
    site = await serve({"/": prose(1) + links("/hidden"), "/hidden": notice})
    assert (await audit(await audited(site))).complete


@pytest.mark.parametrize("is_typed", [True, False])
async def test_a_doubt_about_a_page_past_a_lists_end_is_as_the_audit_found_it(serve, is_typed):
    def listing(request):
        number = int(request.query.get("page", 1))
        beside = links(*(f"?page={n}" for n in (number - 1, number + 1) if 0 < n < 4 or n > 97))
        return (
            f"<title>News</title>{prose(number) if number < 3 else 'No posts were found'}{beside}"
        )

    home = prose(0) + links("/news", "/dead", *(["/news?page=99"] if is_typed else []))
    site = await serve({"/": home}, lambda r: listing if r.path == "/news" else MISSING)
    reports = [await audited(site)]
    reports.append(await audit(reports[0]))
    for report in (*reports, await audit(reports[1])):
        doubted = {f.url for f in report.findings if f.verdict == "unverified"}
        assert doubted == ({site / "news?page=99"} if is_typed else set())


async def test_a_new_link_with_an_apps_scheme_is_counted(serve):
    site = await serve({"/": links("app://old", "/dead")})
    report = await audited(site)
    site.pages["/"] = links("app://old", "app://new")
    assert (await audit(report)).not_checked == {"scheme": 2}
