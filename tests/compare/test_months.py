"""One site, audited month after month, each report against the one before."""

import itertools
import json
from pathlib import Path

import pytest

from crawler import Config, audit, compare_reports, format_report, read_report, write_report
from tests.sites import links, plain, prose, status

POSTS = {f"/post/{n}": "Text" for n in range(6)}
PAGES = {"/": links("a", "b", "blog"), "/a": links("gone"), "/b": "Fine", "/blog": links(*POSTS)}


@pytest.fixture
def month(serve):
    async def month(changes=(), **settings):
        site, earlier = await serve(PAGES | POSTS | dict(changes)), Path("last.json")
        report = await audit(site.url, Config(**settings))
        if earlier.exists():
            direct = await audit(site.url, Config(baseline=earlier, **settings))
            write_report(report, "saved.json")
            report = compare_reports(read_report("saved.json"), earlier)
            assert (direct.fixed, direct.carried) == (report.fixed, report.carried)
        write_report(report, earlier)
        return report

    return month


async def test_a_month_in_which_the_site_is_down_erases_nothing(month):
    first = await month()
    assert (await month({"/": status(500)})).fixed == ()
    (finding,) = (await month()).findings
    assert (finding.known, finding.first_seen) == (True, first.started_at)


async def test_a_link_that_moved_to_another_page_is_neither_new_nor_fixed(month):
    await month()
    report = await month({"/a": "Text", "/b": links("gone")})
    assert (report.findings[0].known, report.fixed) == (True, ())


async def test_a_link_that_is_never_checked_does_not_hide_what_was_fixed(month):
    robots = {"/robots.txt": plain("User-agent: *\nDisallow: /b")}
    await month(robots)
    assert [entry.target for entry in (await month(robots | {"/a": "Mended"})).fixed] == ["/gone"]


@pytest.mark.parametrize("change", [{"/a": status(401)}, {"/": links("b", "blog")}])
async def test_nothing_is_fixed_on_a_page_that_was_not_read(month, change):
    await month()
    assert (await month(change)).fixed == ()
    assert (await month()).findings[0].known


async def test_a_site_that_lost_most_of_its_pages_is_incomplete_unless_a_bound_explains_it(month):
    await month()
    assert (await month(exclude="blog")).complete
    await month()
    report = await month({"/": "Account suspended"}, max_pages=1000)
    assert (report.exit_status, report.fixed) == (3, ())
    assert (await month({"/": "Account suspended"})).exit_status == 3


async def test_a_start_page_that_became_noindex_gets_a_note(month):
    await month()
    hidden = {"/": PAGES["/"] + "<meta name=robots content=noindex>"}
    assert "noindex" in (await month(hidden)).notes[0]
    assert not (await month(hidden)).notes


async def test_what_is_new_is_in_the_headline_even_if_it_does_not_fail(month):
    await month()
    report = await month({"/b": links("gone-too")}, fail_on="never")
    assert "1 new broken link" in format_report(report, "html")


async def test_a_report_without_coverage_shows_nothing_to_be_fixed(month):
    await month()
    Path("may.json").write_text(Path("last.json").read_text())
    await month({"/a": "Mended"})
    june = json.loads(Path("saved.json").read_text())
    Path("june.json").write_text(json.dumps(june | {"coverage": None}))
    assert compare_reports(read_report("june.json"), "may.json").fixed == ()


@pytest.mark.parametrize("settings", [{}, {"include": ["^http"]}])
async def test_a_renamed_page_keeps_its_known_links(month, settings):
    await month(**settings)
    report = await month({"/": links("c", "b", "blog"), "/c": links("gone")}, **settings)
    assert report.findings[0].known


async def test_the_link_of_a_page_that_left_the_site_is_carried_for_one_month(month):
    await month()
    without_it = {"/": links("b", "blog")}
    assert (await month(without_it)).carried
    assert not (await month(without_it)).carried


async def test_two_months_of_maintenance_fix_nothing(month):
    await month({"/": "<title>Home</title>" + links("a", "b", "blog", "lost")})
    notice = {"/": "<title>Back soon</title>" + links("a"), "/a": status(404)}
    assert not (await month(notice)).fixed and not (await month(notice)).fixed


async def test_the_links_of_a_page_that_fails_for_months_stay_known(month):
    first = await month()
    for _ in range(3):
        await month({"/a": status(500)}, retries=0)
    (finding,) = (await month()).findings
    assert (finding.known, finding.first_seen) == (True, first.started_at)


async def test_a_link_is_not_new_on_a_list_that_now_shows_its_post(serve):
    post = "<h2>Apples</h2><p><a href=/survey>our survey</a>"
    site = await serve({"/": links("apples", "list", "pears"), "/apples": post})
    site.pages |= {"/list": "Nothing yet", "/pears": "<h2>Pears</h2>"}
    write_report(await audit(site.url), "may.json")
    site.pages["/list"] = f"<h1>July</h1>{post}"
    assert (await audit(site.url, Config(baseline="may.json"))).exit_status == 0
    site.pages["/pears"] = post.replace("Apples", "Pears")
    (finding,) = (await audit(site.url, Config(baseline="may.json"))).broken
    assert finding.new_pages == (site / "pears",)


async def test_a_sheet_whose_address_has_a_new_number_at_each_visit_is_one_link(serve):
    numbers = itertools.count(1_700_000_000)

    def page(request):
        return f'<link rel=stylesheet href="/style.css?v={next(numbers)}">' + links("/a", "/b")

    site = await serve(dict.fromkeys(("/", "/a", "/b"), page))
    write_report(first := await audit(site.url), "first.json")
    second = await audit(site.url, Config(baseline="first.json"))
    assert [finding.url for finding in first.broken] == [site / "style.css"]
    assert [finding.known for finding in second.broken] == [True] and not second.fixed


async def test_a_link_under_a_subheading_is_not_new_on_a_list_that_now_shows_its_post(month):
    post = f"<article><h1><a href=/a>Apples</a></h1><h2>Sorts</h2>{links('/gone')}</article>"
    await month({"/a": f"<title>Apples</title>{post}"})
    report = await month({"/a": f"<title>Apples</title>{post}", "/b": f"<title>July</title>{post}"})
    assert [finding.known for finding in report.findings] == [True]


async def test_a_comparison_names_what_was_fixed_and_counts_what_is_known(month):
    await month({"/b": links("lost")})
    report = await month({"/b": links("new")})
    assert "/lost  was not-found, on /b" in format_report(report, "text")
    assert "1 new broken link; 1 known broken link." in format_report(report, "markdown")


def blog(front, second, added=""):
    """Two pages of a list, which show the posts with these numbers."""
    texts = {n: prose(n) for n in range(5)} | {0: links("/vouchers", "#tips") + prose(0)}
    texts[4] += added
    posts = {f"/post/{n}": f"<title>Note {n}</title><h1>Note {n}</h1>{texts[n]}" for n in texts}
    posts["/post/0"] += "<h2 id=tips>Tips</h2>"

    def listing(numbers):
        cards = (f"<a href=/post/{n}><h2>Note {n}</h2></a>{texts[n]}" for n in numbers)
        return "<title>Blog</title>" + "".join(f"<div class=card>{card}</div>" for card in cards)

    menu = f"<nav>{links('/older', *posts)}</nav>"
    return posts | {"/a": "Fine", "/blog": listing(front) + menu, "/older": listing(second)}


async def test_a_link_that_a_list_has_lost_has_not_moved_to_a_new_post(month):
    await month(blog([1, 0], [2]))
    report = await month(blog([3, 1], [2], added='<a href="/vouchers">gift cards</a>'))
    assert [f.known for f in report.findings if f.url.endswith("/vouchers")] == [False]


async def test_a_relative_link_that_slides_down_a_list_is_neither_fixed_nor_new(month):
    await month(blog([1, 0], [2]))
    report = await month(blog([3, 1], [0, 2]))
    assert (report.fixed, report.exit_status) == ((), 0)


async def test_a_link_is_not_fixed_because_its_post_is_no_longer_listed(month):
    await month(blog([1, 0], [2]))
    hidden = blog([1], [2])
    hidden["/blog"] = hidden["/blog"].replace('"/post/0"', '"/post/1"')
    assert (await month(hidden)).fixed == ()
    report = await month(blog([1], [0, 2]))
    assert [f.known for f in report.findings if f.url.endswith("/vouchers")] == [True]


async def test_a_known_image_is_not_new_as_a_lists_preview(month):
    await month({"/a": "<img src=/gone>"})
    preview = "<meta property=og:image content=/gone>July"
    assert (await month({"/a": "<img src=/gone>", "/b": preview})).exit_status == 0


async def test_a_link_that_was_pushed_down_a_list_is_not_fixed_a_month_later(month):
    await month(blog([1, 0], [2]))
    for _ in range(2):
        assert (await month(blog([3, 1], [0, 2]))).fixed == ()
