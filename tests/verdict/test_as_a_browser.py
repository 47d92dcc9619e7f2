"""Answers that are not what their status says, and faults that a visitor would never meet."""

import asyncio
import base64
import gzip
import hashlib
import random

import pytest

from crawler import Audit, Config, audit
from crawler.report.causes import causes_of
from tests.sites import (
    PICTURE,
    Reply,
    after,
    broken,
    css,
    first_then,
    found,
    links,
    plain,
    prose,
    redirect,
    script,
    status,
    urlset,
)

ANUBIS = """<title>Making sure you're not a bot!</title>
<script id="anubis_challenge" type="application/json">{}</script>"""
APP = "<!doctype html><title>Lamps</title><h1>Welcome</h1>"


async def test_a_challenge_with_status_200_is_no_page(serve):
    other = await serve(otherwise=ANUBIS)
    assert (await audit(other.url)).exit_status == 3
    site = await serve({"/": links(other / "a#b")})
    assert found(await audit(site.url)) == {other / "a": "unverified blocked"}


async def test_a_catch_all_page_is_no_script_sheet_or_image(serve):
    assets = "<script src=a.js></script><link rel=stylesheet href=a.css><img src=a.png>"
    mislabelled = Reply(b"GIF89a", type="text/html")
    site = await serve({"/": APP + assets + "<img src=b.gif>", "/b.gif": mislabelled}, APP)
    report = await audit(site.url)
    assert broken(report) == {"/a.js", "/a.css", "/a.png"}


async def test_integrity(serve):
    digest = base64.b64encode(hashlib.sha384(b"go()").digest()).decode()
    tags = "".join(f'<script src={n}.js integrity="sha384-{digest}"></script>' for n in "ab")
    site = await serve({"/": APP + tags, "/a.js": script("go()"), "/b.js": script("stop()")})
    assert found(await audit(site.url)) == {"/b.js": "broken wrong-content"}


async def test_a_redirect_to_the_error_page_is_broken_and_one_to_the_home_page_is_not(serve):
    pages = {"/": links("gone"), "/oops": "Sorry, that is not here"}
    site = await serve(pages, otherwise=redirect("/oops"))
    assert found(await audit(site.url))["/gone"] == "broken soft-404"
    assert not (await audit((await serve(pages, otherwise=redirect("/"))).url)).broken


async def test_a_body_that_cannot_be_decoded_in_full_is_no_empty_page(serve):
    cut = gzip.compress((prose(1) + links("gone")).encode())[:-20]
    site = await serve({"/": links("a"), "/a": Reply(cut, headers={"Content-Encoding": "gzip"})})
    report = await audit(site.url)
    assert found(report) == {"/a": "unverified network"} and report.exit_status == 3


async def test_a_refresh_at_once_is_a_redirect(serve):
    stub = '<meta http-equiv=refresh content="0; url=new">'
    site = await serve(
        {
            "/": Reply(headers={"Refresh": "0; url=/home"}),
            "/home": links("old#here", "old#not-here"),
            "/old": stub,
            "/new": "<p id=here>",
        }
    )
    assert broken(await audit(site.url)) == {"/old#not-here"}


async def test_links_that_are_easy_to_miss(serve):
    page = links("hhtp://a.test/", "file:///C:/a.doc", "slack://open")
    page += '<img src=""><img src=d.svg usemap="#no-map"><svg><use href="#no-icon"/></svg>'
    drawing = Reply('<svg><image href="gone.png"/></svg>', type="image/svg+xml")
    site = await serve({"/": page, "/d.svg": drawing})
    assert broken(await audit(site.url)) == {
        *("hhtp://a.test/", "file:///C:/a.doc", ""),
        *("/#no-map", "/#no-icon", "/gone.png"),
    }


async def test_fragments_that_scripts_handle(serve):
    source = "<p id=12><p id=20>Code<script>if (location.hash == '#print') print()</script>"
    site = await serve({"/": links("a#12-20", "a#12-99", "a#print"), "/a": source})
    assert found(await audit(site.url)) == {
        "/a#12-99": "broken missing-anchor",
        "/a#print": "warning missing-anchor",
    }


async def test_what_no_browser_requests_is_at_most_a_warning(serve):
    sheet = css("@font-face{src:url(a.eot)} :root{--x:url(b.png)} p{background:url(c.png)}")
    site = await serve({"/": "<link rel=stylesheet href=s.css>Hello", "/s.css": sheet})
    assert broken(await audit(site.url)) == {"/c.png"}


async def test_a_browser_asks_only_for_the_first_font_that_it_can_use(serve):
    sheet = css("@font-face{src:url(a.eot),url('a.ttf'),url(a.woff2)} @font-face{src:url(b.ttf)}")
    site = await serve({"/": "<link rel=stylesheet href=s.css>Hello", "/s.css": sheet})
    assert broken(await audit(site.url)) == {"/a.ttf", "/b.ttf"}


async def test_an_image_gets_the_pages_origin_as_referer_and_a_link_gets_none(serve):
    other = await serve(otherwise=lambda r: PICTURE if "Referer" in r.headers else status(404))
    site = await serve({"/a/b": f"<img src={other / 'i.png'}>" + links(other / "page")})
    assert broken(await audit(site / "a/b")) == {other / "page"}
    assert other.asked("/i.png")[0].headers["Referer"] == site.url


async def test_language_cookies_are_no_loop(serve):
    def in_language(code):
        cookie = {"Set-Cookie": f"lang={code}"}
        again = redirect(f"/{code}", headers=cookie)
        return lambda request: "Hello" if request.cookies.get("lang") == code else again

    other = await serve({f"/{code}": in_language(code) for code in ("de", "fr", "it")})
    site = await serve({"/": links(other / "de", other / "fr", other / "it")})
    assert found(await audit(site.url)) == {}


async def test_a_gate_that_several_links_share_does_not_answer_for_them(serve):

    def guarded(page):
        return lambda request: page if request.cookies.get("ok") else redirect("/gate")

    async def gate(request):
        await asyncio.gather(other.until_asked("/a"), other.until_asked("/gone"))
        return redirect("/welcome", headers={"Set-Cookie": "ok=1; Path=/"})

    pages = {"/a": guarded("fine"), "/gone": guarded(status(404))}
    other = await serve(pages | {"/gate": gate, "/welcome": "Welcome"})
    site = await serve({"/": links(other / "a", other / "gone")})
    assert found(await audit(site.url)) == {other / "gone": "broken not-found"}


async def test_a_finding_that_is_in_doubt_is_not_streamed(serve):
    def wrong_to_head(request):
        return redirect("/no-head") if request.method == "HEAD" else "Fine"

    other, go_on = await serve({"/a.zip": wrong_to_head}), asyncio.Event()
    last = after(go_on, "The end")
    site = await serve({"/": links(other / "a.zip", "first", "last"), "/last": last})

    async def first(request):
        await other.until_asked("/no-head", "GET")
        return links("gone")

    site.pages["/first"] = first
    streamed = []
    async with Audit(site.url) as run:
        async for finding in run:
            streamed.append(finding.url)
            go_on.set()
    assert streamed == [site / "gone"]


async def test_a_firewall_that_refuses_everything_breaks_nothing(serve):
    site = await serve({"/": first_then(links("a", "b"), status(406))}, otherwise=status(406))
    report = await audit(site.url)
    assert set(found(report).values()) == {"unverified blocked"} and report.exit_status == 3


async def test_random_500s_break_nothing(serve):
    rng = random.Random(1)
    answers = {f"/{n}": first_then(*[status(500)] * (n % 5), "Fine") for n in range(1, 40)}
    answers["/first"] = first_then(status(500), links(*rng.sample(sorted(answers), 39)))
    site = await serve({"/": links("first"), **answers})
    assert found(await audit(site.url)) == {}


@pytest.mark.parametrize("step", ["/robots.txt", "/sitemap.xml", "the made-up path"])
async def test_a_supporting_step_is_retried_and_is_no_pass_if_it_still_fails(serve, step):
    async def audit_with(answer):
        pages = {"/": "Home", "/robots.txt": status(404), "/sitemap.xml": status(404)}
        site = await serve(pages | {step: answer}, status(404) if step in pages else answer)
        return await audit(site.url)

    assert (await audit_with(first_then(status(503), status(404)))).exit_status == 0
    assert (await audit_with(status(503))).exit_status == 3


async def test_what_was_judged_without_the_made_up_path_is_not_trusted_later(serve):
    sorry = Reply("Sorry, that page is not here", headers={"ETag": '"1"'})

    def unchanged(request):
        return status(304) if "If-None-Match" in request.headers else sorry

    pages = {"/": links("gone"), "/gone": unchanged, "/robots.txt": status(404)}
    site = await serve(pages | {"/sitemap.xml": status(404)}, otherwise=status(503))
    assert (await audit(site.url, Config(cache="c.db"))).exit_status == 3
    site.otherwise = sorry
    assert found(await audit(site.url, Config(cache="c.db"))) == {"/gone": "broken soft-404"}


async def test_feeds_are_sitemaps_and_what_is_left_out_is_counted(serve):
    site = await serve({"/docs/": "<nav>" + links("a", "b") + "</nav>Home"})
    items = "".join(f"<item><link>{site / path}</link></item>" for path in ("docs/gone", "blog/"))
    site.pages["/sitemap.xml"] = plain(f"<rss><channel>{items}</channel></rss>")
    report = await audit(site / "docs/", Config(ignore_selector=["nav"]))
    assert broken(report) == {"/docs/gone"}
    assert report.not_checked == {"out-of-scope": 1, "selector": 2}


async def test_orphans_are_not_judged_when_pages_were_excluded(serve):
    site = await serve({"/": links("menu"), "/menu": links("a"), "/a": "A"})
    site.pages["/sitemap.xml"] = urlset(site / "a")
    assert found(await audit(site.url, Config(exclude=["menu"]))) == {}


async def test_resuming_asks_again_for_a_failed_start_page(serve):
    site, config = await serve({"/": status(502)}), Config(cache="c.db", resume=True)
    assert (await audit(site.url, config)).exit_status == 3
    site.pages["/"] = links("gone")
    assert broken(await audit(site.url, config)) == {"/gone"}


@pytest.mark.parametrize(("age", "is_trusted"), [("1d", True), (0, False)])
async def test_resuming_trusts_no_answer_that_is_too_old(serve, age, is_trusted):
    site = await serve({"/": links("a"), "/a": links("late"), "/late": after(asyncio.Event(), "")})
    async with Audit(site.url, Config(cache="c.db")) as run:
        await site.until_asked("/late")
        run.stop()
        await run.report()
    site.pages |= {"/a": links("gone"), "/late": "At last"}
    report = await audit(site.url, Config(cache="c.db", resume=True, cache_age=age))
    assert broken(report) == (set() if is_trusted else {"/gone"})


async def test_a_link_that_no_visitor_follows_is_at_most_a_warning(serve):
    page = """
        <link rel=canonical href="file:///build/a.html"><link rel=alternate hreflang=de href=/de>
        <a data-remote=true href=/dialog>Watch</a> <a hx-get=/part href=/part>More</a>
        <object data=/a.gif><embed src=/fallback.swf></object> <embed src=/lone.swf>
        <link rel=alternate type=application/rss+xml href=/feed>"""
    site = await serve({"/": page, "/a.gif": PICTURE, "/part": status(429, Retry_After="99")})
    report = await audit(site.url)
    assert broken(report) == {"/lone.swf", "/feed"}
    assert len(report.warnings) == 5
    assert report.complete


async def test_only_lines_make_a_range_of_anchors(serve):
    ids = "".join(f"<p id={name}>" for name in ("fig1", "fig2", "L1", "L2", "1", "2"))
    site = await serve({"/": ids + links("#fig1-2", "#L1-L2", "#1-2")})
    assert broken(await audit(site.url)) == {"/#fig1-2"}


async def test_the_sites_own_port_under_the_other_scheme_hides_no_page(serve):
    site = await serve()
    site.pages["/"] = links(site.url.replace("http:", "https:") + "a")
    report = await audit(site.url)
    assert report.unverified
    assert report.complete


async def test_a_site_whose_only_page_is_empty_is_no_pass(files):
    assert (await audit(files({"index.html": "<!doctype html>"}))).exit_status == 3


async def test_links_that_differ_in_an_id_or_their_pages_address_are_one_cause(serve):
    pages = {
        f"/{name}.html": links(f"/edit/{name}.md", f"/log?task={n}", f"/{name[::-1]}")
        for n, name in enumerate(("rye", "oat", "spelt"))
    }
    site = await serve({"/": links(*pages, "/edit/"), "/edit/": "Editor", **pages})
    report = await audit(site.url)
    subjects = {cause.subject for cause in causes_of(report.findings, report)}
    assert subjects == {"/edit/….md", "/log?task=…", "/eyr", "/tao", "/tleps"}


async def test_a_script_may_show_the_part_that_a_fragment_names(serve):
    page = "<a href=#ads/new data-page=ads>A</a><a href=#gone data-page=gone>B</a>"
    site = await serve({"/": page + "<section data-page=ads>Ads</section><script>go()</script>"})
    assert found(await audit(site.url)) == {
        "/#ads/new": "warning missing-anchor",
        "/#gone": "broken missing-anchor",
    }


async def test_a_script_may_look_a_fragment_up_in_a_data_attribute(serve):
    code = """document.querySelector('[data-task="' + location.hash.slice(1) + '"]').click()"""
    tabs = "<button data-task=pay data-colour=red>Pay</button><script src=/app.js></script>"
    pages = {"/": links("help#pay", "help#red"), "/help": tabs, "/app.js": script(code)}
    assert found(await audit((await serve(pages)).url)) == {
        "/help#pay": "warning missing-anchor",
        "/help#red": "broken missing-anchor",
    }


async def test_a_viewer_may_pass_its_fragment_on_to_a_frame(serve):
    pages = {"/": links("view#setup", "view#gone"), "/manual": "<h2 id=setup>Setup</h2>"}
    pages["/view"] = "<h1>Manual</h1><iframe src=/manual></iframe><script>go()</script>"
    assert found(await audit((await serve(pages)).url)) == {
        "/view#setup": "warning missing-anchor",
        "/view#gone": "broken missing-anchor",
    }


async def test_a_mail_link_may_leave_its_recipient_to_the_visitor(serve):
    site = await serve({"/": links("mailto:EMAIL_RECIPIENT?subject=Rye", "mailto:baker")})
    assert found(await audit(site.url)) == {"mailto:baker": "broken invalid-url"}


async def test_a_tab_that_a_script_opens_does_not_go_by_the_base(serve):
    tabs = "<a href=#review data-toggle=tab>Reviews</a><a href=#size>Size</a>"
    page = f"<base href=/>{tabs}<p id=review><p id=size><script>go()</script>"
    site = await serve({"/": links("lamp"), "/lamp": page})
    assert found(await audit(site.url)) == {"/#size": "warning missing-anchor"}
    site.pages["/lamp"] = page.removesuffix("<script>go()</script>")
    assert set(found(await audit(site.url)).values()) == {"broken missing-anchor"}


async def test_a_link_that_a_script_takes_over_by_its_class_or_id_is_a_button(serve):
    code = """$("a.vote, .tab").on("click", e => e.preventDefault()); byId("close").onclick = no"""
    page = """<a class="small vote" href=#like>Like</a> <a id=close href=#x>Close</a>
        <a class=tab href=#gone>Gone</a> <a class=tab href=/>Home</a>
        <a href=#cookies onclick="ask(); return false">Cookies</a>
        <a class=skip href=#main>Skip</a> <script src=a.js></script>"""
    site = await serve({"/": page, "/a.js": script(code)})
    assert found(await audit(site.url)) == {
        "/#like": "warning missing-anchor",
        "/#cookies": "warning missing-anchor",
        "/#x": "warning missing-anchor",
        "/#gone": "broken missing-anchor",
        "/#main": "broken missing-anchor",
    }


async def test_a_library_that_only_lists_the_events_reads_no_fragment(serve):
    code = 'switch(e){case"hashchange":return 1};attributes=["content","method"]'
    site = await serve(
        {"/": links("#method") + "<script src=a.js></script>", "/a.js": script(code)}
    )
    assert broken(await audit(site.url)) == {"/#method"}


async def test_a_script_that_reads_the_fragment_may_take_numbers_and_several_names(serve):
    code = '<script>show(location.hash, "all", "detailed")</script>'
    hrefs = ["a#20270113", "a#20270113.detailed", "a#all.detailed", "a#all.gone", "b#20270113"]
    site = await serve({"/": links(*hrefs), "/a": f"Timetable{code}", "/b": "Text"})
    assert broken(await audit(site.url)) == {"/a#all.gone", "/b#20270113"}


async def test_a_mail_address_may_be_disguised_against_spam(serve):
    page = links(
        "mailto:box[at]lamps[dot]org", "mailto:box%20(AT)%20lamps.org", "mailto:boxatlamps"
    )
    assert broken(await audit((await serve({"/": page})).url)) == {"mailto:boxatlamps"}


@pytest.mark.parametrize(("start", "depth"), [("docs/", None), ("", 0)])
async def test_the_scripts_of_a_page_beyond_the_crawl_may_handle_its_anchors(serve, start, depth):
    pages = {f"/{start}": links("/app#print", "/app#gone", "/plain#gone"), "/plain": "Text"}
    pages["/app"] = links("/unchecked") + "<script src=/a.js></script>"
    site = await serve(pages | {"/a.js": script("if (location.hash == '#print') print()")})
    assert found(await audit(site / start, Config(max_depth=depth))) == {
        "/app#print": "warning missing-anchor",
        "/app#gone": "broken missing-anchor",
        "/plain#gone": "broken missing-anchor",
    }
    assert len(site.asked("/plain")) == 1


async def test_a_note_tells_of_errors_that_our_requests_have_caused(serve):
    paths = [f"/{n}" for n in range(120)]

    async def not_for_two(_):
        await asyncio.sleep(0.005)
        return status(500) if site.busy > 1 else "Fine"

    site = await serve({"/": links(*paths), **dict.fromkeys(paths, not_for_two)})
    report = await audit(site.url)
    assert not report.findings and any("--host-concurrency 1" in note for note in report.notes)
