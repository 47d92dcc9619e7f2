"""Finding every link, and staying inside the site."""

import asyncio
import gzip
import random
from dataclasses import replace

import brotli
import pytest
from aiohttp import web

from crawler import Config, Source, audit, limits
from crawler.system import spool
from crawler.system.compression import pack
from tests.sites import (
    PICTURE,
    Raw,
    Reply,
    after,
    broken,
    css,
    found,
    links,
    redirect,
    status,
    urlset,
)


async def test_each_page_is_asked_for_once(serve):
    site = await serve(
        {"/": links("a", "b", "/"), "/a": links("b", "/#"), "/b": links("a", "gone")}
    )
    report = await audit(site.url)
    assert found(report) == {"/gone": "broken not-found"}
    assert [len(site.asked(path)) for path in ("/", "/a", "/b", "/gone")] == [1, 1, 1, 1]
    assert (report.summary.pages, report.summary.links, report.exit_status) == (3, 4, 1)


async def test_a_finding_names_every_place(serve):
    site = await serve(
        {
            "/": links("a", "b"),
            "/a": '\n<a href="gone#x">Once</a>\n<a href="/gone">Twice</a>',
            "/b": '<img src="./gone" alt="Chart">',
        }
    )
    (finding,) = (await audit(site.url)).findings
    assert (finding.url, finding.status, finding.page_count) == (site / "gone", 404, 2)
    assert finding.sources == (
        Source(site / "a", 2, "a", "gone#x", "Once", region="body"),
        Source(site / "a", 3, "a", "/gone", "Twice", region="body"),
        Source(site / "b", 1, "img", "./gone", "Chart", region="body"),
    )


async def test_a_template_link_names_every_page_and_says_how_many_are_located(serve, monkeypatch):
    monkeypatch.setattr(spool, "_UNPACKED_BYTES", 3000)
    monkeypatch.setattr(limits, "LOCATED_PAGES", 110)
    pages = {f"/{n:03}": links("gone") for n in range(120)}
    site = await serve({"/": links(*pages), **pages})
    report = await audit(site.url)
    assert [source.line for source in report.broken[0].sources] == [1] * 110 + [None] * 10
    assert "first 110 pages" in report.notes[0]


async def test_each_of_a_pages_many_dead_links_has_its_line(serve):
    hrefs = ["a#lost", "/#lost", *(f"gone-{n}" for n in range(20)), "gone-0"]
    site = await serve({"/": links(*hrefs), "/a": "Here"})
    report = await audit(site.url)
    places = sorted((s.line, s.href) for finding in report.broken for s in finding.sources)
    assert places == list(enumerate(hrefs, 1))


def two_ways_to_one_page(*hrefs):
    """`/near` is two links from the start, but is first met by a way of three."""
    long_way_was_taken = asyncio.Event()

    def near(request):
        long_way_was_taken.set()
        return links(*hrefs)

    return {
        "/": links("long", "short"),
        "/long": "<p id=here>" + links("longer"),
        "/longer": links("near", "long#here"),
        "/short": after(long_way_was_taken, links("near")),
        "/near": near,
    }


async def test_a_shorter_way_that_is_found_later_brings_a_page_within_the_depth(serve):
    site = await serve(two_ways_to_one_page("gone"))
    assert broken(await audit(site.url, Config(max_depth=2))) == {"/gone"}


async def test_a_fragment_that_is_met_late_is_looked_for_though_the_others_were_found(serve):
    site = await serve(two_ways_to_one_page("long#lost"))
    assert broken(await audit(site.url, Config(max_depth=2))) == {"/long#lost"}


async def test_a_listed_page_is_as_deep_as_the_first_link_to_it(serve):
    was_read = asyncio.Event()

    def gone(request):
        was_read.set()
        return status(404)

    # `/slow` keeps the queue from emptying, after which all depths would be worked out afresh.
    site = await serve({"/": links("a", "slow"), "/a": links("listed"), "/listed": links("gone")})
    site.pages |= {"/sitemap.xml": urlset(site / "listed"), "/gone": gone}
    site.pages["/slow"] = after(was_read, "Here")
    report = await asyncio.wait_for(audit(site.url, Config(max_depth=2)), 10)
    assert broken(report) == {"/gone"}


@pytest.mark.parametrize("code", range(1, 6))
async def test_an_id_may_begin_with_a_control_character(serve, code):
    page = f'<p id="&#{code};x"><p id="&#{code};9">'
    site = await serve({"/": links(f"a#%0{code}x", "a#x", "a#L1"), "/a": page})
    assert broken(await audit(site.url)) == {"/a#x", "/a#L1"}


async def test_escapes_and_queries_go_out_unchanged(serve):
    paths = ["/a%2Fb", "/%7e", "/a//b", "/s?z=1&a=%2B+", "/s?flag", "/s?"]
    site = await serve({"/": links(*paths, "/old"), "/old": redirect("/f?sig=%2f%7E")}, "fine")
    await audit(site.url)
    assert {*paths, "/f?sig=%2f%7E"} <= {visit.path for visit in site.visits}


async def test_location_keeps_its_bytes(serve):
    moved = Raw(b"HTTP/1.1 302 Found\r\nLocation: /caf\xe9\r\nContent-Length: 0\r\n\r\n")
    site = await serve({"/": links("old"), "/old": moved, "/caf%E9": "fine"})
    assert found(await audit(site.url)) == {}


async def test_a_malformed_href_costs_nothing_else(serve):
    site = await serve({"/": links("http://[oops/#x", "mailto:nobody", "http://a..b/", "gone")})
    assert found(await audit(site.url)) == {
        "http://[oops/#x": "broken invalid-url",
        "mailto:nobody": "broken invalid-url",
        "http://a..b/": "broken invalid-url",
        "/gone": "broken not-found",
    }


async def test_other_sites_and_other_folders_are_checked_but_not_searched(serve):
    other = await serve({"/": links("deeper")})
    site = await serve(
        {
            "/docs": redirect("/docs/", 301),
            "/docs/": links(other.url, "/docs-old/", "/gone") + "<link rel=stylesheet href=/s.css>",
            "/docs-old/": links("/never"),
            "/s.css": css("@import 'more.css';"),
            "/more.css": css("p { background: url(gone.png) }"),
        }
    )
    assert broken(await audit(site / "docs")) == {"/gone", "/gone.png"}
    assert [visit.method for visit in other.visits] == ["GET"]
    widened = await audit(site / "docs", Config(scope=[other.url, site / "docs-old"]))
    assert broken(widened) == {"/gone", "/gone.png", "/never", other / "deeper"}


async def test_www_is_the_same_site(serve, dns):
    dns |= {"site.test": "127.0.0.1", "www.site.test": "127.0.0.1"}
    site = await serve({"/a": links("gone")})
    site.pages["/"] = links(f"http://www.site.test:{site.port}/a")
    assert len((await audit(f"site.test:{site.port}")).broken) == 1


async def test_a_permanent_redirect_moves_the_site(serve):
    new = await serve({"/en/home": links("/a"), "/a": links("gone")})
    old = await serve({"/": redirect(new / "en/home", 308)})
    report = await audit(old.url)
    assert (report.site, broken(report)) == (new.origin, {"/gone"})


@pytest.mark.parametrize(
    ("home", "cause"),
    [
        (status(404), "404 Not Found"),
        (status(401), "--header"),
        (PICTURE, "not an HTML page"),
        (redirect("/"), "loop"),
        (redirect("/login?next=/"), "sign-in page"),
        (
            "<div id=app></div><script></script><noscript><a href=/js>Enable JS</a></noscript>",
            "--render",
        ),
    ],
)
async def test_an_unreadable_start_page_is_no_pass(serve, home, cause):
    site = await serve({"/": home, "/login?next=/": "Who are you?", "/js": "Please"})
    report = await audit(site.url)
    assert report.exit_status == 3 and cause in report.problems[0]


async def test_a_start_page_sent_to_another_site_for_now_is_no_pass(serve):
    portal = await serve(otherwise="Who are you?")
    report = await audit((await serve({"/": redirect(portal / "welcome")})).url)
    assert report.exit_status == 3 and portal / "welcome" in report.problems[0]


async def test_the_media_type_decides_what_is_a_page(serve):
    site = await serve(
        {
            "/": links("page.pdf", "text.html", "untyped", "x.xhtml"),
            "/page.pdf": links("gone-1"),
            "/text.html": Reply(links("no"), type="text/plain"),
            "/untyped": Raw(b"HTTP/1.0 200 OK\r\n\r\n<html><a href=gone-2>"),
            "/x.xhtml": Reply("<script/>" + links("gone-3"), type="application/xhtml+xml"),
        }
    )
    assert broken(await audit(site.url)) == {"/gone-1", "/gone-2", "/gone-3"}


@pytest.mark.parametrize(
    "page",
    [
        Reply(links("é").encode("cp1252"), type="text/html; charset=iso-8859-1"),
        Reply(("<meta charset=macintosh>" + links("é")).encode("mac_roman"), type="text/html"),
        Reply(links("é").encode("utf-16")),
        Reply(gzip.compress(links("é").encode()), headers={"Content-Encoding": "gzip"}),
        Reply(brotli.compress(links("é").encode()), headers={"Content-Encoding": "br"}),
        Reply(pack(links("é").encode()), headers={"Content-Encoding": "zstd"}),
        Reply(pack(b"<p>") * 500 + pack(links("é").encode()), headers={"Content-Encoding": "zstd"}),
        Reply(links("é"), headers={f"X-{n}": "x" * 10_000 * (n < 3) for n in range(200)}),
    ],
    ids=["header", "meta", "bom", "gzip", "brotli", "zstd", "zstd in frames", "large headers"],
)
async def test_however_a_page_is_sent(serve, page):
    assert broken(await audit((await serve({"/": page})).url)) == {"/%C3%A9"}


async def test_downloads_are_not_downloaded(serve):
    sent = []

    async def endless(request):
        response = web.StreamResponse(headers={"Content-Type": "application/zip"})
        await response.prepare(request)
        for _ in range(200):
            await response.write(bytes(limits.MB))
            sent.append(1)
        return response

    site = await serve({"/": links("download", "a.png"), "/download": endless, "/a.png": PICTURE})
    assert found(await audit(site.url)) == {}
    assert len(sent) < 30 and [visit.method for visit in site.asked("/a.png")] == ["HEAD"]


async def test_anchors(serve):
    redact = ["id", "name", "a%20b", "ü", "c%2Fd", "readme", "", "Top", "/route", "!x", "tab=2"]
    site = await serve(
        {
            "/": links(*(f"a#{name}" for name in [*redact, ":~:text=x", "ID", "field:~:text=x"]))
            + links("#here", "#away", "file#x", "old#id", "old#lost", "own#replaced", "app#x")
            + "<p id=here>",
            "/a": "<p id=id><a name=name></a><p id='a b'><p id=ü><p id=c%2Fd><input name=field>"
            "<p id=user-content-readme>",
            "/file": PICTURE,
            "/old": redirect("/a"),
            "/own": redirect("/a#id"),
            "/app": "<script></script><noscript>Needs scripts</noscript>",
        }
    )
    missing = dict.fromkeys(["/a#ID", "/a#field", "/#away", "/old#lost"], "broken missing-anchor")
    assert found(await audit(site.url)) == missing | {"/app#x": "warning missing-anchor"}
    assert found(await audit(site.url, Config(fragments=False))) == {}


async def test_an_anchor_is_wanted_of_a_page_that_was_only_checked(serve):
    other = await serve({"/": "<p id=real>"})

    async def late(request):
        await other.until_asked("/")
        return links(other / "#real", other / "#L10-L12", other / "#unreal")

    site = await serve({"/": links(other.url, "late"), "/late": late})
    assert found(await audit(site.url)) == {other / "#unreal": "warning missing-anchor"}


async def test_filters(serve):
    site = await serve(
        {
            "/": links("a", "b", "hop", "http://[b", "a#b") + "<nav id=n><p><a href=c>c</a></nav>",
            "/a": links("/#n"),
            "/hop": redirect("/b2"),
        }
    )
    report = await audit(site.url, Config(exclude=["b"], ignore_selector=["nav", "nav p"]))
    assert (found(report), report.not_checked) == ({}, {"excluded": 4, "selector": 1})
    assert not any(map(site.asked, ["/b", "/b2", "/c"]))
    assert broken(await audit(site.url, Config(include=["/c$"]))) == {"/c"}


async def test_bounds_are_stated_and_are_not_incompleteness(serve):
    site = await serve({"/": links("1")} | {f"/{n}": links(f"{n + 1}") for n in range(1, 9)})
    for config in (Config(max_depth=2), Config(max_pages=3)):
        report = await audit(site.url, config)
        assert (report.summary.pages, report.not_checked, report.exit_status) == (
            3,
            {"limit": 1},
            0,
        )
    assert not site.asked("/3", "GET") and not site.asked("/4")


async def test_depth_is_the_shortest_way_even_if_a_longer_one_is_quicker(serve):
    async def slow(request):
        await site.until_asked("/c")
        return links("c")

    site = await serve(
        {
            "/": links("slow", "a"),
            "/slow": slow,
            "/a": links("b"),
            "/b": links("c"),
            "/c": links("gone"),
        }
    )
    assert broken(await audit(site.url, Config(max_depth=2))) == {"/gone"}


async def test_failed_pages_do_not_use_up_max_pages(serve):
    site = await serve({"/": links("gone-1", "gone-2", "a"), "/a": links("gone-3")})
    assert len((await audit(site.url, Config(max_pages=2))).broken) == 3


@pytest.mark.parametrize("cookie", [(), "id=1"], ids=["anonymous", "signed in"])
@pytest.mark.parametrize("seed", range(5))
async def test_random_cyclic_sites_give_the_same_findings_with_1_worker_and_50(serve, seed, cookie):
    rng = random.Random(seed)
    paths = [f"/{rng.choice(['in', 'in', 'out'])}/{n}" for n in range(40)]

    def page():
        hrefs = [path + rng.choice(["", "", "#a", "#b"]) for path in rng.sample(paths, 6)]
        body = links(*hrefs) + f"<img src={rng.choice(paths)}><p id={rng.choice('ab')}>"
        body += f"<a href={rng.choice(paths)} data-method=delete>x</a>"
        return Reply(body, delay=rng.random() / 200)

    def anything():
        hop = redirect(rng.choice(paths), rng.choice([301, 302]))
        return rng.choices([page(), hop, status(404), PICTURE], [6, 3, 1, 1])[0]

    site = await serve({"/in/": page()} | {path: anything() for path in paths})
    config = Config(all=True, max_depth=rng.choice([None, 2]), cookie=cookie)
    one, fifty = [
        await audit(site / "in/", replace(config, concurrency=workers)) for workers in (1, 50)
    ]
    assert one.broken and one.findings == fifty.findings and one.summary == fifty.summary
    assert one.not_checked == fifty.not_checked


@pytest.mark.parametrize("where", ["/", "/a/"])
async def test_a_home_page_that_answers_every_path_does_not_multiply_its_links(serve, where):
    home = "<title>Home</title>" + links(*(f"{name}/" for name in "abcdefgh"))
    pages = {"/": home} | {f"/{name}/": f"Page {name}" for name in "abcdefgh"}
    pages[where] += links("dead/")
    site = await serve(pages, otherwise=Reply(pages["/"]))
    report = await audit(site.url, Config(max_pages=200))
    assert found(report) == {f"{where}dead/": "broken soft-404"}
    assert report.summary.pages == 9


async def test_a_copy_of_the_home_page_in_a_folder_of_its_own_is_searched(serve):
    home = "<title>Home</title>" + links("/en/", "about")
    site = await serve({"/": home, "/en/": home, "/about": "About"})
    assert found(await audit(site.url)) == {"/en/about": "broken not-found"}
