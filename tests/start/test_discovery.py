"""robots.txt, sitemaps and traps."""

import gzip

import pytest

from crawler import Config, audit, limits
from tests.sites import (
    MISSING,
    Reply,
    broken,
    css,
    found,
    links,
    plain,
    prose,
    redirect,
    status,
    urlset,
)


async def test_robots_governs_the_audited_site_only(serve):
    rules = plain("\ufeffUser-agent: link-crawler\nDisallow: /cart\n\nUser-agent: *\nDisallow: /")
    other = await serve({"/robots.txt": rules})
    site = await serve(
        {
            "/robots.txt": rules,
            "/": links("cart", "hop", other / "cart"),
            "/hop": redirect("/cart/2"),
        }
    )
    report = await audit(site.url)
    assert (broken(report), report.not_checked) == ({other / "cart"}, {"robots": 2})
    assert not site.asked("/cart") and not site.asked("/cart/2")


@pytest.mark.parametrize("robots", [plain("User-agent: *\nDisallow: /"), status(500)])
async def test_robots_that_keeps_us_out_is_no_pass(serve, robots):
    site = await serve({"/robots.txt": robots, "/": "Home"})
    report = await audit(site.url)
    assert report.exit_status == 3 and "--no-robots" in report.problems[0] and not site.asked("/")
    assert (await audit(site.url, Config(robots=False))).exit_status == 0


async def test_crawl_delay_is_obeyed_up_to_the_limit_and_announced(serve, monkeypatch):
    monkeypatch.setattr(limits, "CRAWL_DELAY_SECONDS", 0.2)
    site = await serve({"/robots.txt": plain("User-agent: *\nCrawl-delay: 9999"), "/": links("a")})
    report = await audit(site.url)
    assert site.visits[-1].at - site.visits[1].at > 0.5 and "0.2 s" in report.notes[0]


async def test_sitemaps_add_pages_and_reveal_orphans(serve):
    site = await serve({"/": links("a", "pages.gz"), "/a": "A", "/lonely": links("lonely", "gone")})
    listed = urlset(site / "a", site / "lonely", site / "stale", "http://elsewhere.test/")
    entries = (f"<sitemap><loc>{url}</loc></sitemap>" for url in ("/pages.gz", "/index.xml"))
    index = f"<sitemapindex>{''.join(entries)}</sitemapindex>"
    site.pages |= {
        "/robots.txt": plain(f"Sitemap: {site / 'index.xml'}\nSitemap: /lost.xml"),
        "/index.xml": plain(index),
        "/pages.gz": Reply(gzip.compress(listed.body.encode()), type="application/gzip"),
    }
    report = await audit(site.url)
    assert found(report) == dict.fromkeys(["/gone", "/lost.xml", "/stale"], "broken not-found") | {
        "/lonely": "warning orphan"
    }
    places = [(f.sources[0].page, f.sources[0].line) for f in report.broken[1:]]
    assert places == [(site / "robots.txt", 2), (site / "pages.gz", 4)]
    assert found(await audit(site.url, Config(sitemap=False))) == {}


async def test_another_spelling_of_a_linked_page_is_no_orphan(serve):
    site = await serve({"/": links("a/index.html"), "/sitemap.xml": urlset("/a/")})
    site.pages |= dict.fromkeys(["/a/", "/a/index.html"], "A")
    assert found(await audit(site.url)) == {}


async def test_a_bound_also_bounds_the_sitemap(serve):
    site = await serve({"/": "Home", "/sitemap.xml": urlset("/a", "/b")})
    report = await audit(site.url, Config(max_depth=3))
    assert (found(report), report.not_checked) == ({}, {"limit": 2})


async def test_a_sitemap_over_the_limit(serve, monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_BYTES", 100)
    report = await audit((await serve({"/": "Home", "/sitemap.xml": urlset(*"abcdefgh")})).url)
    assert (found(report), report.exit_status) == ({"/sitemap.xml": "unverified too-large"}, 3)


async def test_growing_paths_are_one_warning(serve):
    def mirror(request):
        if request.path.endswith(".css"):
            return css("@import 'y/s.css';")
        page = f"<title>{request.path}</title>{links('x/')}<link rel=stylesheet href=/s.css>"
        return page if "x/" in request.path else MISSING

    report = await audit((await serve({"/": links("x/")}, mirror)).url)
    assert (found(report), report.exit_status) == ({"/x/x/x/x/": "warning trap"}, 0)


async def test_an_endless_calendar_makes_the_audit_incomplete(serve, monkeypatch):
    monkeypatch.setattr(limits, "DEPTH", 20)
    site = await serve({"/": links("1")} | {f"/{n}": links(f"{n + 1}") for n in range(1, 99)})
    report = await audit(site.url)
    assert (found(report), report.exit_status) == ({"/21": "warning trap"}, 3)
    assert "--exclude" in report.problems[0] and "--max-depth" in report.problems[0]
    assert (await audit(site.url, Config(max_depth=30))).exit_status == 0


async def test_suggestions_come_from_what_was_seen_to_work(serve):
    site = await serve(
        {
            "/": links(
                "install", "a", "b", "x/faq.html", "y/faq.html", "x/tips.html", "old", "me@s.test"
            )
            + links(
                "instal",
                "a#Set_Up",
                "a#moved",
                "a#twice",
                "faq.html",
                "tips.html",
                "z/tips.html#no",
            ),
            "/install": "<p id=twice>",
            "/a": "<p id=set-up>",
            "/b": "<p id=moved><p id=twice>",
            "/old": redirect("/older", 301),
            "/older": redirect("/a", 308),
            **dict.fromkeys(["/x/faq.html", "/y/faq.html", "/x/tips.html"], "fine"),
        }
    )
    report = await audit(site.url)
    assert {f.url.removeprefix(site.url): f.suggestion for f in report.findings} == {
        "instal": site / "install",
        "a#Set_Up": site / "a#set-up",
        "a#moved": site / "b#moved",
        "a#twice": None,
        "faq.html": None,
        "tips.html": None,
        "z/tips.html": None,
        "old": site / "a",
        "me@s.test": "mailto:me@s.test",
    }


async def test_a_trap_is_found_though_a_folder_answers_for_some_other_address(serve, files):
    site = await serve({}, lambda request: prose(request.path) + links("x/"))
    config = Config(remap=[f"https://lamps.test/={files({'index.html': 'Lamps'})}"], max_pages=50)
    assert found(await audit(site.url, config)) == {"/x/x/x/x/": "warning trap"}
