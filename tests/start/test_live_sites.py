"""What real applications and their hosts do, which a site of plain files does not."""

import asyncio
import re
from pathlib import Path

import pytest

from crawler import Config, Crawl, audit, check, format_report
from crawler.config.found import FoundSettings
from tests.sites import (
    MISSING,
    PICTURE,
    Raw,
    Reply,
    broken,
    first_then,
    found,
    links,
    pages_of,
    plain,
    prose,
    redirect,
    status,
    urlset,
)


async def test_a_link_whose_target_was_deleted(serve):
    body = """<p>See <a>our prices</a>.</p>
        <p><img alt="A kiln"></p>
        <nav><p><a>Here</a></p></nav> <ul><li><a>Current page</a></li></ul> <p><a></a>
        <a name=end>End</a> <a onclick=go()>Go</a> <img id=zoom> <img :src=picture>
        <picture><source srcset=/><img alt=""></picture>
        <p>Or see <a href="">our terms</a>, or <a href="" class=more>more</a>.</p>"""
    report = await audit((await serve({"/": body})).url)
    empty = [f for f in report.findings if f.reason == "empty-link"]
    assert [(f.verdict, f.sources[0].line, f.sources[0].text) for f in empty] == [
        ("warning", 6, "our terms"),
        ("warning", 1, "our prices"),
        ("warning", 2, "A kiln"),
    ]


@pytest.mark.parametrize(
    "markup",
    [
        '<p>Read <a rel=bookmark title="" target=_blank>the card</a> next.</p>',
        '<p>Read <a href="#permalink-k3j?update=1">the card</a> next.</p>',
        '<p>It goes well with <a href="#">the card</a>.<p><a href="#">Up</a>',
        '<p>Read <a>the card</a>.<div>All rights are ours: <a href="#">this page</a> says.</div>',
        '<p>It goes well with <a href="#">the card</a>, or go back to <a href="#">the top</a>.',
        '<div><a href="" download="" class="btn btn-primary">the card</a></div>',
    ],
)
async def test_a_link_that_has_kept_all_but_its_target(serve, markup):
    filled_in = '<a href="" download id=export>Export</a>'
    (finding,) = (await audit((await serve({"/": markup + filled_in})).url)).findings
    assert (finding.reason, finding.sources[0].text) == ("empty-link", "the card")


async def test_an_address_with_its_scheme_twice(serve):
    site = await serve({"/": links("mailto:mailto:a@b.org", "tel:tel:123", "mailto:a@[IPv6:::1]")})
    assert broken(await audit(site.url)) == {"mailto:mailto:a@b.org", "tel:tel:123"}


async def test_ordinary_words_and_working_hosts_are_no_placeholders(serve, dns):
    other = await serve({"/": "Fine"})
    dns["wiki"] = "127.0.0.1"
    wiki = f"http://wiki:{other.port}/"
    dead = {other / "your-account/settings", other / "your-team/news", wiki + "gone"}
    site = await serve({"/": links(*dead, wiki, other / "your-username/a", "http://myserver/a")})
    assert broken(await audit(site.url)) == dead
    (finding,) = await check([wiki + "gone"], Config(allow_private=True))
    assert finding.verdict == "broken"


async def test_a_calendar_with_steps_of_several_sizes_ends(serve):
    def agenda(request):
        day = re.fullmatch(r"/agenda/\w+/(\d+)/", request.path)
        steps = ("day", 1), ("week", 7), ("year", 365)
        near = (f"/agenda/{u}/{int(day[1]) + n * s}/" for u, n in steps for s in (1, -1))
        return f"<title>{day[1]}</title>Nothing planned. {links(*near)}" if day else MISSING

    site = await serve({"/": links("/agenda/day/90000/", "/gone")}, agenda)
    report = await asyncio.wait_for(audit(site.url), 30)
    assert found(report) == {"/gone": "broken not-found", "/agenda/": "warning trap"}
    assert len(site.visits) < 2500


SLOW = {"/robots.txt": plain("User-agent: *\nCrawl-delay: 20\nDisallow: /drop"), "/a": "A"}


async def test_a_typed_rate_outranks_crawl_delay(serve):
    site = await serve(SLOW | {"/": links("a", "drop")})
    report = await asyncio.wait_for(audit(site.url, Config(rate=100)), 8)
    assert report.exit_status == 0 and not site.asked("/drop") and not report.notes


@pytest.mark.parametrize(
    "config", [{}, {"rate": 99, "found": FoundSettings("a", frozenset({"rate"}))}]
)
async def test_the_note_on_crawl_delay_says_how_long_it_will_take(serve, monkeypatch, config):
    monkeypatch.setattr("crawler.limits.CRAWL_DELAY_SECONDS", 0.05)
    site = await serve(SLOW | {"/": links(*range(20))})
    (note,) = (await audit(site.url, Config(**config))).notes
    assert "--rate" in note and "20 pages" in note and "1 s" in note


async def test_a_sitemap_index_that_robots_does_not_name(serve):
    site = await serve({"/": "Home", "/item": links("gone")})
    index = f"<sitemapindex><sitemap><loc>{site / 'posts.xml'}</loc></sitemap></sitemapindex>"
    site.pages |= {"/sitemap_index.xml": plain(index), "/posts.xml": urlset(site / "item")}
    assert broken(await audit(site.url)) == {"/gone"}


@pytest.mark.parametrize("home", ["Home", MISSING])
async def test_a_sitemap_as_the_target_seeds_a_crawl(serve, home):
    other = await serve({"/": links("never")})
    site = await serve({"/": home, "/a/item": links("/unlisted"), "/unlisted": links("gone")})
    site.pages["/maps/shop.xml"] = urlset(site / "stale", site / "a/item", other.url)
    report = await audit(site / "maps/shop.xml")
    assert broken(report) == {"/gone", "/stale"} and report.complete
    assert report.not_checked == {"listed": 1}
    async with Crawl(site / "maps/shop.xml") as pages:
        assert site / "unlisted" in [page.url async for page in pages]


async def test_a_sitemap_in_a_folder_keeps_the_crawl_there(serve):
    site = await serve({"/": links("gone"), "/docs/": links("/"), "/docs/a": links("lost")})
    site.pages["/docs/sitemap.xml"] = urlset(site / "docs/a")
    assert broken(await audit(site / "docs/sitemap.xml")) == {"/docs/lost"}


async def test_a_sitemap_on_disk_says_that_its_pages_were_not_searched(serve):
    site = await serve({"/a": links("gone")})
    Path("sitemap.xml").write_text(urlset(site / "a").body)
    report = await audit("sitemap.xml", Config(allow_private=True))
    assert not report.findings and report.not_checked == {"listed": 1}


@pytest.mark.parametrize("scheme", ["", "http://"])
async def test_subdomains_in_scope(serve, dns, scheme):
    dns.update(dict.fromkeys(["kiln.org", "shop.kiln.org", "notkiln.org"], "127.0.0.1"))
    robots = plain("User-agent: *\nDisallow: /cart")

    def by_host(request):
        host, port = request.host.split(":")
        home = links(f"http://shop.kiln.org:{port}/", f"http://notkiln.org:{port}/")
        pages = {"/": links("gone", "cart"), "/robots.txt": robots}
        return ({"/": home} if host == "kiln.org" else pages).get(request.path, MISSING)

    server = await serve({}, by_host)
    config = Config(scope=[f"{scheme}*.kiln.org:{server.port}"], header=["X-Key: 8f3a9b2c71"])
    report = await audit(f"http://kiln.org:{server.port}/", config)
    assert broken(report) == {f"http://shop.kiln.org:{server.port}/gone"}
    assert not server.asked("/cart")
    with_the_key = {v.headers["Host"] for v in server.visits if "X-Key" in v.headers}
    assert with_the_key == {f"kiln.org:{server.port}"}


@pytest.mark.parametrize("length", [3, 1000])
async def test_a_ban_that_spares_the_start_page_breaks_no_link(serve, length):
    answered = []

    def firewall(request):
        answered.append(request.path)
        return status(403) if 2 < len(answered) <= 2 + length else "A page"

    site = await serve({"/": links(*(f"p{n}" for n in range(4)))})
    site.pages |= {f"/p{n}": firewall for n in range(4)}
    assert not (await audit(site.url, Config(concurrency=1))).broken


async def test_a_page_that_is_forbidden_among_others_that_work_is_broken(serve):
    site = await serve({"/": links("a", "b"), "/a": "A", "/b": status(403)})
    assert found(await audit(site.url)) == {"/b": "broken http-error"}


async def test_a_header_that_is_not_valid_is_named(serve):
    site = await serve({}, Raw(b"HTTP/1.1 200 OK\r\nX Frame Options: s3cret\r\n\r\nHello"))
    (problem,) = (await audit(site.url)).problems
    assert "X Frame Options" in problem and "--no-robots" not in problem and "s3cret" not in problem


async def test_a_header_line_without_a_colon_is_named(serve):
    site = await serve({"/": links("/a"), "/a": Raw(b"HTTP/1.1 404 Oh\r\nNot Found\r\n\r\nHello")})
    (finding,) = (await audit(site.url)).findings
    assert finding.message.endswith("a header that is not valid HTTP (Not Found)")


async def test_single_sign_on_with_the_cookie_of_the_sign_in_host(serve):
    def for_members(page):
        to_sso = redirect(sso / "authorize?client_id=wiki", headers={"Set-Cookie": "state=s1"})
        return lambda request: page if request.cookies.get("wiki") == "w7Kq92xPz4" else to_sso

    def authorize(request):
        is_known = request.cookies.get("sso") == "Zx81kQ0pLm42"
        return redirect(site / "callback?code=c0de9917") if is_known else "<input type=password>"

    def callback(request):
        cookie = {"Set-Cookie": "wiki=w7Kq92xPz4; HttpOnly"}
        return redirect("/", headers=cookie) if "state" in request.cookies else Reply(status=400)

    sso, site = await serve({}, authorize), await serve({"/callback?code=c0de9917": callback})
    site.pages |= {"/": for_members(links("a", "delete/7")), "/a": for_members(links("gone"))}
    report = await audit(site.url, Config(host_header=[f"{sso.url} Cookie: sso=Zx81kQ0pLm42"]))
    assert broken(report) == {"/gone"} and report.complete
    assert not site.asked("/delete/7") and "c0de9917" not in repr(report)

    (problem,) = (await audit(site.url)).problems
    assert "--host-header" in problem


async def test_the_crawl_does_not_wait_for_the_sitemap(serve):
    site = await serve({"/": links("about"), "/about": "About", "/hidden": links("gone")})

    async def sitemap(request):
        await site.until_asked("/about")
        return urlset(site / "about", site / "hidden")

    site.pages["/sitemap.xml"] = sitemap
    report = await audit(site.url, Config(timeout=3, retries=0))
    assert found(report) == {"/gone": "broken not-found", "/hidden": "warning orphan"}


async def test_a_command_that_robots_are_told_to_leave_is_not_given(serve):
    body = """<a rel=nofollow href="/wiki?action=maintain">Run maintenance</a>
        <a rel=nofollow href="/wiki?action=history;id=Rye">History</a>
        <a rel=nofollow href="/wiki?sort=age">Oldest</a> <a href="/wiki?do=recent">News</a>"""
    site = await serve({"/": body})
    report = await audit(site.url)
    assert set(found(report)) == {
        "/wiki?action=history;id=Rye",
        "/wiki?sort=age",
        "/wiki?do=recent",
    }
    assert report.not_checked == {"action": 1} and not site.asked("/wiki?action=maintain")


async def test_an_image_that_is_answered_with_text(serve):
    page = "<img src=deleted><img src=empty><img src=mistyped><script src=app></script>"
    answers = {"/deleted": "DeletedPage", "/empty": "", "/mistyped": b"GIF89a\1\0", "/app": "go()"}
    site = await serve({"/": page} | {path: plain(body) for path, body in answers.items()})
    wrong = dict.fromkeys(("/deleted", "/empty"), "broken wrong-content")
    assert found(await audit(site.url)) == wrong


async def test_links_that_only_a_script_of_the_start_page_writes(serve):
    script = (
        r"""<script>rows = [{"name": "\x3ca href=\"/rye\"\x3eRye"}, '<a href="/about">']</script>"""
    )
    site = await serve({"/": links("/about") + script, "/about": "About"})
    (note,) = (await audit(site.url)).notes
    assert "/rye" in note and "--render" in note
    site = await serve({"/": links("/about") + script, "/about": links("/rye"), "/rye": "Rye"})
    assert not (await audit(site.url)).notes


async def test_a_wiki_offers_to_create_the_page_that_a_link_names(serve):
    create = '<a rel=nofollow href="/wiki?do=create&from=index&page={}">?</a>'.format
    body = f"<p>See <span>{create('prices')}prices</span>.</p><ul><li>{create('talk')}</li></ul>"
    edit = '<link rel=alternate href="/wiki?do=edit"><link rel=alternate href="/wiki?do=rss">'
    site = await serve({"/": edit + body + links("a"), "/a": "A"})
    report = await audit(site.url)
    assert found(report) == {
        "<a>?</a> prices": "warning empty-link",
        "/wiki?do=rss": "broken not-found",
    }
    assert report.not_checked == {"action": 2}


async def test_a_post_is_named_before_the_lists_that_repeat_it(serve):
    post = "<h2>Apples</h2><p><a href=/gone>a</a> <a href=www.seeds.test/list>b</a>"
    lists = {f"/{name}/": f"<title>{name}</title>{post}" + links("/2026/apples/") for name in "ab"}
    pages = {"/": links(*lists), "/2026/apples/": f"<title>Apples - Garden</title>{post}"}
    site = await serve(pages | lists)
    report = await audit(site.url)
    gone = next(finding for finding in report.broken if finding.url == site / "gone")
    assert gone.sources[0].page == site / "2026/apples/"
    assert "  www.seeds.test/list  3 links" in format_report(report, "text")


async def test_a_malformed_link_on_a_page_of_a_list(serve):
    body = links("http://", "http://exa mple.org", *(f"/?page={n}" for n in range(4)))
    site = await serve({"/": body}, body)
    assert broken(await audit(site.url)) == {"http://", "http://exa mple.org"}


async def test_a_post_is_named_before_a_list_that_shows_its_start(serve):
    pages = {"/": "<h2>Apples</h2><p><a href=/gone>a</a>" + links("/apples")}
    site = await serve(
        pages | {"/apples": "<title>Apples</title><h2>Sorts</h2><p><a href=/gone>a</a>"}
    )
    assert (await audit(site.url)).broken[0].sources[0].page == site / "apples"


async def test_a_sheet_may_name_a_fallback_image_that_is_only_text(serve):
    sheet = Reply("p {background: url(old.png)}", type="text/css")
    pages = {"/": "<link rel=stylesheet href=a.css>Home", "/a.css": sheet, "/old.png": plain("No")}
    assert not broken(await audit((await serve(pages)).url))


async def test_a_site_may_refuse_robots_the_links_that_it_marks_nofollow(serve):
    paths = ("/w?n=A?action=print", "/w?n=A?action=diff", "/w?n=A?action=edit", "/gone", "/locked")
    body = "".join(f'<a rel=nofollow href="{path}">a</a>' for path in paths[:-1]) + links("/locked")
    site = await serve({"/": body, paths[0]: status(403), "/locked": status(403)})
    report = await audit(site.url)
    assert broken(report) == {"/gone", "/locked"} and report.not_checked == {"action": 1}
    assert report.summary.warning == 2


async def test_a_command_that_is_refused_is_asked_for_once_and_is_not_broken(serve):
    views = [f"/w?n={n}?action=print" for n in range(20)]
    site = await serve({"/": links(*views), **dict.fromkeys(views, status(403))})
    report = await audit(site.url)
    assert report.summary.warning == 20 and report.complete and not report.broken
    assert {len(site.asked(view)) for view in views} == {1}


async def test_a_sign_in_page_is_asked_for_once_however_many_pages_lead_to_it(serve):
    topics = {f"/topic/{n}": redirect(f"/login?next=%2Ftopic%2F{n}") for n in range(30)}
    form = "<form><input name=user><input type=password></form>"
    site = await serve({"/": links(*topics), **topics}, lambda r: form if r.query else MISSING)
    assert set(found(await audit(site.url)).values()) == {"unverified login-required"}
    assert sum(visit.path.startswith("/login") for visit in site.visits) <= 3


async def test_a_sign_in_page_that_lets_us_through_is_asked_for_each_page(serve):
    def gate(request):
        return redirect(request.query["next"]) if request.path == "/login" else MISSING

    site = await serve({"/": links("/login?next=/", "/login?next=/gone")}, gate)
    assert broken(await audit(site.url)) == {"/login?next=/gone"}


async def test_a_failing_sign_in_page_does_not_make_the_pages_behind_it_broken(serve):
    pages = {"/": links("/staff"), "/staff": redirect("/login"), "/login": status(500)}
    assert found(await audit((await serve(pages)).url)) == {"/staff": "unverified login-required"}


async def test_what_a_custom_element_loads_is_checked(serve):
    body = """Home <am-img src="/gone.jpg"></am-img> <x-frame src="/part/1"></x-frame>
        <x-chart src=sales></x-chart> <img src="" data-src="/">"""
    report = await audit((await serve({"/": body})).url)
    assert found(report) == {"/gone.jpg": "broken not-found", "/part/1": "warning not-found"}
    assert report.broken[0].sources[0].line == 1


async def test_a_threads_later_page_is_named_though_its_authors_page_repeats_it(serve):
    post = prose("post") + links("/gone")
    pages = {"/": links("/topic", "/author"), "/author": post + links("?sort=up")}
    pages |= {"/topic": prose("topic") + links("?page=2"), "/topic?page=2": post}
    report = await audit((await serve({**pages, "/author?sort=up": post})).url)
    assert pages_of(report, "/gone") == ["/author", "/topic?page=2"]


async def test_a_link_that_carries_the_key_of_the_pages_forms_is_not_followed(serve):
    key = "93241b052fa55482e373c01de783acde"
    fields = "".join(f"<input type=hidden name={name} value={key}>" for name in ("post_key", "id"))
    acting = [f"/rate?tid=2&post_key={key}", "/like?tid=2&_wpnonce=5f2a91c0d3"]
    body = f"<form method=POST>{fields}</form>" + links(*acting, f"/lamp?id={key}")
    site = await serve({"/": body, f"/lamp?id={key}": "A lamp"})
    report = await audit(site.url)
    assert report.not_checked == {"action": 2} and not any(map(site.asked, acting))
    assert not report.findings


async def test_a_start_page_with_no_link_at_all_gets_a_note(serve):
    (note,) = (await audit((await serve({"/": "Cannot continue: a file is missing."})).url)).notes
    assert "has no links" in note


async def test_a_space_at_the_end_of_an_address_can_be_seen(serve):
    assert "/my page/%20 " in format_report(
        await audit((await serve({"/": links("my page/%20")})).url)
    )


async def test_a_refused_page_is_asked_for_again_though_its_address_says_view(serve):
    page = "/w?action=view&id=1"
    site = await serve({"/": links(page), page: first_then(status(403), links("/gone"))})
    assert broken(await audit(site.url)) == {"/gone"}


async def test_an_image_that_is_answered_with_an_empty_page(serve):
    site = await serve({"/": "Home <img src=/a.png>", "/a.png": ""})
    assert found(await audit(site.url)) == {"/a.png": "broken wrong-content"}


async def test_a_link_that_acts_and_then_returns_is_not_followed(serve):
    pages = {
        "/": links("/toggle-theme?return=/", "/docs/toggle-button"),
        "/docs/toggle-button": "A",
    }
    report = await audit((site := await serve(pages)).url)
    assert report.not_checked == {"action": 1} and site.asked("/docs/toggle-button")


async def test_a_status_line_that_is_not_valid_is_named(serve):
    site = await serve({"/": links("/a"), "/a": Raw(b"Http/1.0  404 Not Found\r\n\r\n")})
    (finding,) = (await audit(site.url)).findings
    assert finding.message.endswith("(its status line is not valid HTTP)")


async def test_a_dead_address_is_not_suggested_with_a_slash_and_the_same_query(serve):
    site = await serve({"/": links("/shop/", "/shop?item=333"), "/shop/": "The shop"})
    assert [finding.suggestion for finding in (await audit(site.url)).broken] == [None]


@pytest.mark.parametrize(
    ("markup", "verdict"),
    [
        ('<img src="" alt="The team">', "broken invalid-url"),
        (
            '<div class=zoom><img src="" alt=Photo></div><script>go()</script>',
            "warning invalid-url",
        ),
        ("<dialog><figure><img></figure></dialog>", None),
    ],
)
async def test_a_script_may_fill_in_an_image_without_a_file(serve, markup, verdict):
    verdicts = found(await audit((await serve({"/": markup + "Text"})).url)).values()
    assert list(verdicts) == ([verdict] if verdict else [])


@pytest.mark.parametrize("switch", ["/language?to=de&next=/a", "/de/"])
async def test_a_link_that_switches_the_language_does_so_for_no_other_page(serve, switch):
    def in_its_language(request):
        return links("/de/gone" if "language" in request.cookies else "/en/gone")

    german = Reply(links("/b"), headers={"Set-Cookie": "language=de; Path=/"})
    site = await serve({"/": links(switch), switch: german, "/b": in_its_language})
    assert broken(await audit(site.url)) == {"/en/gone"}


async def test_a_link_may_ask_to_be_sent_back_to_the_sign_in_page(serve):
    switch = "/language?next=/login"
    pages = {"/": links(switch), switch: redirect("/login"), "/login": "Welcome"}
    assert not (await audit((await serve(pages)).url)).findings


async def test_a_note_says_if_robots_txt_keeps_images_unchecked(serve):
    pages = {"/": "<img src=/media/a.png>", "/robots.txt": plain("User-agent: *\nDisallow: /media")}
    (note,) = (await audit((await serve(pages)).url)).notes
    assert "/media/a.png" in note and "--no-robots" in note


async def test_the_text_of_a_link_leaves_out_the_styles_of_its_icon(serve):
    site = await serve({"/": "<a href=/gone>Menu <svg><style>.a{fill:none}</style></svg></a>"})
    assert [f.sources[0].text for f in (await audit(site.url)).findings] == ["Menu"]


async def test_a_route_in_the_menu_of_every_page_is_counted_once(serve):
    site = await serve({"/": links("/a", "#/sign-up"), "/a": "Text" + links("#/sign-up")})
    assert (await audit(site.url)).not_checked == {"routes": 1}


async def test_an_orphans_links_to_itself_are_none_of_its_sources(serve):
    site = await serve({"/": "Home", "/a": "Text" + links("/a")})
    site.pages["/sitemap.xml"] = urlset(site.url, f"{site.url}a")
    (finding,) = (await audit(site.url)).findings
    assert [source.page for source in finding.sources] == [f"{site.url}sitemap.xml"]


async def test_no_one_page_is_the_control_for_every_403(serve):
    """It may have a limit of its own, as a form for a forgotten password has."""
    closed, opened = ([f"/{name}/{number}" for number in range(8)] for name in ("closed", "open"))
    pages = dict.fromkeys(closed, status(403)) | {path: prose(path) for path in opened}
    site = await serve(pages | {"/": links(*opened, *closed)})
    assert broken(await audit(site.url, Config(concurrency=1, retries=0))) == set(closed)
    paths = [visit.path for visit in site.visits]
    assert max(map(paths.count, opened)) == 2


async def test_a_preloaded_piece_is_part_of_its_page_though_others_are_like_it(serve):
    def product(name):
        return f"<link rel=preload as=fetch href=/piece?e={name}>{prose(name)}{links('#reviews')}"

    pages = {f"/{name}": product(name) for name in ("oak", "ash", "elm", "fir")}
    piece = f"<section id=reviews>No reviews yet. {links('/gone')}</section>"
    site = await serve(
        pages | {"/": links(*pages)}, lambda r: piece if r.path == "/piece" else status(404)
    )
    assert broken(await audit(site.url)) == {"/gone"}


async def test_a_view_repeats_its_list_whichever_page_led_to_it_first(serve):
    view = "/shop?sort=name"
    shop = prose("shop") + links("/gone", view)
    site = await serve({"/": links("/shop", view), "/shop": shop, view: shop})
    (finding,) = (await audit(site.url)).broken
    assert finding.pages == [site / "shop"]


async def test_an_image_file_of_no_bytes_is_broken_but_a_counter_may_send_none(serve):
    nothing = Reply(type="image/png", headers={"Content-Length": "0"})
    pages = dict.fromkeys(("/failed-upload.png", "/count"), nothing)
    pages["/fine.gif"] = lambda request: nothing if request.method == "HEAD" else PICTURE
    site = await serve(pages | {"/": "".join(f"<img src={path}>" for path in pages)})
    assert found(await audit(site.url)) == {"/failed-upload.png": "broken wrong-content"}


async def test_a_wikis_editor_may_lie_under_the_missing_page(serve):
    site = await serve({"/": '<p>See Prices<a href="/Prices/edit?add=1">?</a>' + links("/")})
    assert found(await audit(site.url)) == {"<a>?</a> Prices": "warning empty-link"}


async def test_a_typo_gets_a_hint_though_its_page_has_two_spellings(serve):
    pages = dict.fromkeys(("/committee", "/committee/"), prose(1))
    site = await serve(pages | {"/": links("/comittee", *pages)})
    (finding,) = (await audit(site.url)).broken
    assert finding.suggestion == site / "committee"
