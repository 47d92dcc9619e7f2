"""Pages of the audited site that answer with status 200, and are no pages all the same."""

import itertools
import random

import pytest

from crawler import Config, Crawl, audit
from tests.sites import MISSING, PICTURE, Reply, broken, css, found, links, prose, redirect

SCRIPT = "<script>start()</script>"
GONE = "<h1>Valitettavasti</h1><p>Tätä tuotetta ei ole enää saatavilla.</p>"
PASSWORD = "<form method=post action=/auth><input type=password name=word></form>"
SIGN_IN = "<form method=post><input name=name><input type=password name=word></form>"
TEMPLATE = (
    "<div>" + "Our lamps are made by hand, in the old mill beside the river. " * 20 + "</div>"
)


def text(seed, count=60):
    rng = random.Random(str(seed))
    return " ".join("".join(rng.choices("bdklmnstaeio", k=6)) for _ in range(count))


def page(body, *hrefs):
    return f"<title>Lamps</title><nav><a href=/>Home</a></nav>{body}{links(*hrefs)}{TEMPLATE}"


def article(name, *hrefs):
    return page(f"<h1>{name}</h1><p>{text(name)}</p>", *hrefs)


def under(folder, answer):
    """Only this folder answers for what it lacks. The rest of the site says 404."""
    return lambda request: answer if request.path.startswith(folder) else MISSING


def probes(site):
    known = {"/robots.txt", "/sitemap.xml", "/sitemap_index.xml", *site.pages}
    return [visit.path for visit in site.visits if visit.path not in known]


def changing():
    numbers = itertools.count()
    return lambda _: page(f"{GONE}<p>Suosittu: {text(next(numbers), 3)}</p>")


@pytest.mark.parametrize(
    "gone",
    [
        page(GONE),
        page(GONE + SCRIPT),
        page("<p>Loading</p>" + SCRIPT),
        page(GONE + "<p>12:30:05, 0.0312 s</p>", "elsewhere/"),
        page(f"<meta name=robots content=noindex>{text('a long apology')}"),
        lambda request: page(f"{GONE}<p>{request.path}</p>", f"/fi{request.path}"),
        changing(),
        lambda _: page(f"{GONE}<p>Made in about 0.00{random.randrange(10)}s</p>", "/login"),
    ],
    ids=["message", "script", "stream", "own links", "noindex", "echo", "adverts", "timer"],
)
async def test_a_section_with_a_not_found_page_of_its_own(serve, gone):
    pages = {
        "/": article("Home", "/en/shop/lamp", "/en/shop/old"),
        "/en/shop/lamp": article("Lamp"),
    }
    site = await serve(pages, under("/en/shop/", gone))
    report = await audit(site.url)
    assert found(report) == {"/en/shop/old": "broken soft-404"}
    assert report.summary.pages == 2


async def test_a_route_that_takes_only_numbers_is_probed_with_one(serve):
    def shop(request):
        return page(GONE) if request.path.removeprefix("/item/").isdigit() else MISSING

    site = await serve({"/": article("Home", "/item/1", "/item/2"), "/item/1": article("A")}, shop)
    assert found(await audit(site.url)) == {"/item/2": "broken soft-404"}


async def test_a_name_that_follows_an_id_only_for_show_is_no_catch_all(serve):
    short = page("<h1>A question</h1>")
    site = await serve({"/": article("Home", "/q/7/a-question")}, under("/q/7/", short))
    assert not (await audit(site.url)).findings


async def test_a_program_with_a_page_for_every_number_has_no_missing_ones(serve):
    days = [f"/day/{number}" for number in range(9)]
    site = await serve({"/": article("Home", *days)}, under("/day/", page("Nothing is planned.")))
    assert not (await audit(site.url)).findings


async def test_one_long_text_at_two_addresses_is_a_doubt(serve):
    pages = {"/": article("Home", "/shop/", "/shop/old"), "/shop/": article("Shop")}
    site = await serve(pages, under("/shop/", article("Shop")))
    assert found(await audit(site.url)) == {"/shop/old": "broken soft-404"}


@pytest.mark.parametrize(
    "own", ["<h1>Contact</h1>", "<img src=/a.gif>", "<pre>3f2a9c1d 77b0e412</pre>", links("/")]
)
async def test_a_short_page_that_has_anything_of_its_own_works(serve, own):
    pages = {"/": article("Home", "/s/a"), "/s/a": page(own), "/a.gif": MISSING}
    site = await serve(pages, under("/s/", page("")))
    assert "/s/a" not in found(await audit(site.url))


async def test_content_that_is_streamed_as_data_is_content(serve):
    def streamed(data):
        return page(f"<p>Loading</p><script>settle({data!r})</script>")

    pages = {"/": article("Home", "/log/a", "/log/old"), "/log/a": streamed(text("a"))}
    site = await serve(pages, under("/log/", streamed("No such post")))
    report = await audit(site.url)
    assert found(report) == {"/log/old": "broken soft-404"}
    assert report.not_checked == {"scripts": 1}


async def test_a_message_among_pages_that_the_server_writes_whatever_its_scripts_hold(serve):
    def gone(data):
        return page(f"{GONE}<script>hydrate({text(data)!r})</script>")

    real = {f"/shop/{name}": article(name) for name in "ab"}
    pages = {"/": article("Home", *real, "/shop/old"), "/shop/old": gone("old")}
    site = await serve(pages | real, under("/shop/", gone("probe")))
    assert found(await audit(site.url)) == {"/shop/old": "broken soft-404"}


async def test_a_missing_page_that_only_links_to_itself_is_no_finding_of_its_own(serve):
    crashed = page("<script>__sveltekit_1.resolve(1, () => [,{}])</script>", "/new")
    site = await serve({"/": article("Home", "/old"), "/old": redirect("/new"), "/new": crashed})
    assert list(found(await audit(site.url))) == ["/old"]


async def test_a_section_that_only_scripts_fill_is_not_called_broken(serve):
    shell = page("<h1>Your orders</h1><p>Loading</p>" + SCRIPT)
    site = await serve({"/": article("Home", "/orders/last")}, under("/orders/", shell))
    assert found(await audit(site.url)) == {"/orders/last": "unverified unavailable"}


async def test_a_section_whose_pages_all_look_dead_is_not_called_broken(serve):
    paths = [f"/club/{name}" for name in "abcdef"]
    site = await serve({"/": article("Home", *paths)}, under("/club/", page("Vain jäsenille.")))
    assert set(found(await audit(site.url)).values()) == {"unverified unavailable"}


@pytest.mark.parametrize(
    ("script", "verdict"),
    [
        ('$RX("B:0","NEXT_HTTP_ERROR_FALLBACK;404")', "broken soft-404"),
        (r'push([1,"d:E{\"digest\":\"19265\"}"]);$RX("B:1","19265")', "broken http-error"),
        ('__sveltekit_4j.resolve(1, () => [,{message:"Internal Error"}])', "broken http-error"),
        (r'streamController.enqueue("E12:[[\"SanitizedError\"]]")', "unverified unavailable"),
        (r'streamController.enqueue("P12:[\"A post\"]")', None),
        ('$RX("B:0")', "unverified unavailable"),
        ('stream.f(new Error("It is null"));$RX("B:0")', "broken http-error"),
        ('$RX("B:1","19265")', None),
        ('$RX("B:1","BAILOUT_TO_CLIENT_SIDE_RENDERING")', None),
        ('__sveltekit_4j.resolve(1, () => [{title:"A post"}])', None),
    ],
)
async def test_a_streamed_page_gives_its_status_in_a_script(serve, script, verdict):
    post = page(f"<p>Loading</p><script>{script}</script>")
    site = await serve({"/": article("Home", "/blog/a"), "/blog/a": post})
    assert found(await audit(site.url)).get("/blog/a") == verdict


async def test_a_page_with_text_of_its_own_is_in_doubt_if_a_part_of_it_crashed(serve):
    crash = r'<script>push([1,"d:E{\"digest\":\"19265\"}"]);$RX("B:1","19265")</script>'
    site = await serve({"/": article("Home", "/a"), "/a": article("A", "/old") + crash})
    report = await audit(site.url)
    assert found(report) == {"/a": "unverified unavailable", "/old": "broken not-found"}


@pytest.mark.parametrize(
    ("script", "verdict"), [("", "broken soft-404"), (SCRIPT, "unverified unavailable")]
)
async def test_a_host_that_shows_its_home_page_for_every_unknown_path(serve, script, verdict):
    home = article("Home", "/about", "/old", "/index.html", "/en/", "/?from=menu") + script
    site = await serve({"/about": article("About")}, home)
    assert found(await audit(site.url)) == {"/old": verdict}


@pytest.mark.parametrize(
    ("landing", "verdict"),
    [("/shop/virhe", "broken soft-404"), ("/shop/", "warning redirects-to-home")],
)
async def test_a_section_that_redirects_what_it_lacks(serve, landing, verdict):
    pages = {
        "/": article("Home", "/shop/old"),
        "/shop/": article("Shop"),
        "/shop/virhe": page(GONE),
    }
    site = await serve(pages, under("/shop/", redirect(landing)))
    assert found(await audit(site.url)) == {"/shop/old": verdict}


async def test_a_sound_site_pays_one_probe_for_each_doubtful_section(serve):
    short = {f"/photos/{name}": page(f"<h1>{text(name, 2)}</h1>") for name in "abcdefgh"}
    long = {f"/{folder}/page": article(folder) for folder in ("news", "help")}
    site = await serve({"/": article("Home", *short, *long)} | short | long)
    assert not (await audit(site.url)).findings
    assert [path.rpartition("/")[0] for path in probes(site)] == ["", "/photos"]


async def test_many_folders_of_short_files_get_only_a_few_probes(serve):
    short = {f"/{text(n, 1)}/a.html": page(f"<h1>{text(n, 2)}</h1>") for n in range(50)}
    site = await serve({"/": article("Home", *short)} | short)
    await audit(site.url)
    assert len(probes(site)) <= 8


async def test_a_cached_page_is_compared_too(serve):
    pages = {"/": article("Home", "/shop/lamp", "/shop/old"), "/shop/lamp": article("Lamp")}

    def unchanged(request):
        is_known = "If-None-Match" in request.headers
        return Reply(page(GONE), 304 if is_known else 200, headers={"ETag": '"1"'})

    site = await serve(pages, under("/shop/", unchanged))
    for _ in range(2):
        report = await audit(site.url, Config(cache="c.db"))
        assert found(report) == {"/shop/old": "broken soft-404"}
    assert report.cache["unchanged"]


async def test_a_program_is_not_given_a_page_that_says_it_is_missing(serve):
    site = await serve({"/": links("/shop/old")}, under("/shop/", "<h1>Not found</h1>"))
    async with Crawl(site.url) as pages:
        assert [each.url async for each in pages] == [site.url]


@pytest.mark.parametrize(
    ("path", "body", "is_locked"),
    [
        ("/press/", PASSWORD, True),
        ("/press/", SIGN_IN, True),
        ("/press/", Reply(PASSWORD, 403), True),
        ("/page/5/", f"<article>Rye</article><article>{PASSWORD}</article>", False),
        ("/login", SIGN_IN, False),
        ("/kirjaudu", SIGN_IN.replace("<form", "<form action=/kirjaudu"), False),
        ("/press/", f"<p>{text('news', 120)}</p>{SIGN_IN}", False),
        ("/press/", f"<aside>{SIGN_IN}</aside><h1>Press</h1>", False),
        ("/join", SIGN_IN.replace("</form", "<input type=password name=again></form"), False),
    ],
)
async def test_a_password_form_in_place_of_a_page(serve, path, body, is_locked):
    site = await serve({"/": links(path), path: body})
    report = await audit(site.url)
    assert found(report) == ({path: "unverified login-required"} if is_locked else {})
    assert report.exit_status == 0


async def test_a_redirect_to_the_sites_own_sign_in_page_of_any_name(serve):
    form = page(SIGN_IN.replace("<form", "<form action=/kirjaudu"))
    pages = {
        "/": article("Home", "/kirjaudu", "/album?4"),
        "/album?4": redirect("/kirjaudu?takaisin=%252Falbum%253F4"),
    }
    site = await serve(pages, under("/kirjaudu", form))
    assert found(await audit(site.url)) == {"/album?4": "unverified login-required"}
    (problem,) = (await audit(site / "album?4")).problems
    assert "redirects to a sign-in page" in problem


async def test_a_view_that_is_empty_for_any_name_is_no_missing_page(serve):
    def log(entries):
        return page(f"<meta name=robots content=noindex><h1>Log</h1><p>{entries}</p>{SCRIPT}")

    pages = {"/": article("Home", "/log/ann", "/log/bo"), "/log/ann": log(text("ann"))}
    site = await serve(pages, under("/log/", log("There are no entries.")))
    assert not (await audit(site.url)).findings


async def test_a_redirect_to_a_search_for_its_name_is_no_catch_all(serve):
    def search(request):
        if request.path.startswith("/find/"):
            return redirect(f"/search?q={request.path.removeprefix('/find/')}")
        return page("<h1>Search</h1>") if request.path == "/search" else MISSING

    site = await serve({"/": article("Home", "/find/wicks")}, search)
    assert not (await audit(site.url)).findings


async def test_a_page_that_only_its_query_names(serve):
    def wiki(request):
        if request.path != "/wiki.php":
            return MISSING
        name = request.query["id"]
        return article(name) if name == "rye" else page("<meta name=robots content=noindex>" + GONE)

    site = await serve({"/": article("Home", "/wiki.php?id=rye", "/wiki.php?id=spelt")}, wiki)
    assert found(await audit(site.url)) == {"/wiki.php?id=spelt": "broken soft-404"}


async def test_a_wiki_that_shows_an_empty_page_for_any_name_and_a_notice_for_a_deleted_one(serve):
    names = ("rye", "oats", "wheat")
    pages = {f"/wiki?name={name}": article(name) for name in names}
    pages["/wiki?name=old"] = page("<h1>This page has been deleted</h1>")
    pages["/"] = article("Home", *pages, "/wiki?name=rey")
    site = await serve(pages, under("/wiki", page("<h1>Wiki</h1><p>Empty page</p>")))
    in_doubt = dict.fromkeys(("/wiki?name=rey", "/wiki?name=old"), "unverified unavailable")
    report = await audit(site.url)
    assert found(report) == in_doubt and report.complete


async def test_a_query_that_changes_nothing_names_no_missing_page(serve):
    orders = [f"/list?sort={name}" for name in ("name", "price", "age")]
    pages = {"/": article("Home", *orders), orders[0]: article("By name")}
    site = await serve(pages, under("/list", page("<h1>Lamps</h1>")))
    assert not (await audit(site.url)).broken


async def test_what_only_a_missing_page_leads_to_is_not_reported(serve):
    pages = {"/": article("Home", "/w/rye", "/w/old"), "/w/rye": article("Rye")}
    pages |= {"/edit": article("Edit", "/history", "/gone"), "/history": article("Log", "/edit")}
    site = await serve(pages, under("/w/", page(GONE, "/edit")))
    assert found(await audit(site.url)) == {"/w/old": "broken soft-404"}


@pytest.mark.parametrize("sign_in", ["/w?do=login", "/w?Home&login"])
async def test_a_form_that_posts_to_its_own_page_where_the_sign_in_page_is_another(serve, sign_in):
    def form(request):
        search = "<form><input name=q></form>"
        return page(search + SIGN_IN.replace("<form", f"<form action={request.path_qs}"))

    site = await serve({"/": article("Home", sign_in, "/w?id=rota")}, under("/w", form))
    assert found(await audit(site.url)) == {"/w?id=rota": "unverified login-required"}


@pytest.mark.parametrize(
    ("view", "others"),
    [("<h1>Posts tagged {}</h1>", ["/tag/rye"]), ("<h1>Hello {}</h1>", []), ("<h1>Book</h1>", [])],
)
async def test_a_route_that_takes_any_name_is_not_called_broken(serve, view, others):
    def tag(request):
        folder, _, name = request.path.rpartition("/")
        return view.format(name) + "<a href=/gone></a>" if folder == "/tag" else MISSING

    pages = {"/": article("Home", "/tag/ann", *others), "/tag/rye": article("Rye")}
    report = await audit((await serve(pages, tag)).url)
    assert found(report) == {"/tag/ann": "unverified unavailable", "/gone": "broken not-found"}
    assert report.complete


@pytest.mark.parametrize("folder", ["/diff/", "/diff/src/"])
async def test_a_view_that_a_name_only_narrows_is_not_called_broken(serve, folder):
    def diff(request):
        if not request.path.startswith("/diff/"):
            return MISSING
        changes = text("changes") if request.path == "/diff/notes" else ""
        return page(f"<p>The changes of this commit, limited to {request.path}</p><p>{changes}</p>")

    site = await serve({"/": article("Home", "/diff/notes", f"{folder}licence")}, diff)
    assert found(await audit(site.url)) == {f"{folder}licence": "unverified unavailable"}


async def test_a_part_that_a_script_inserts_has_a_new_address_each_time(serve, tmp_path):
    def home(_):
        part = f"<link rel=preload as=fetch href=/part?e={random.randbytes(24).hex()}>"
        return part + article("Home", "/#hours")

    site = await serve({"/": home}, under("/part", "<p id=hours>" + links("/gone")))
    options = {"baseline": tmp_path / "known.json", "max_depth": 3}
    await audit(site.url, Config(update_baseline=True, **options))
    report = await audit(site.url, Config(**options))
    assert found(report) == {"/#hours": "warning missing-anchor", "/gone": "broken not-found"}
    assert all(finding.known and not finding.suggestion for finding in report.findings)


async def test_a_wiki_that_sends_a_missing_name_to_its_editor(serve):
    def wiki(request):
        if request.path == "/_create/":
            return page("<h1>Add a new article</h1>")
        return redirect(f"/_create/?slug={request.path.strip('/')}")

    site = await serve({"/": article("Home", "/rye/", "/millet/"), "/rye/": article("Rye")}, wiki)
    assert found(await audit(site.url)) == {"/millet/": "broken soft-404"}


async def test_a_query_does_not_bring_a_missing_page_to_life(serve):
    def editor(request):
        parent = (
            f"<p>Below {request.query['parent']}, which is its place</p>" if request.query else ""
        )
        return page(f"<meta name=robots content=noindex>{GONE}{parent}")

    pages = {
        "/": article("Home", "/wiki/Rye", "/wiki/Oats?parent=Rye"),
        "/wiki/Rye": article("Rye"),
    }
    site = await serve(pages, lambda r: editor(r) if r.path.startswith("/wiki/") else MISSING)
    assert found(await audit(site.url)) == {"/wiki/Oats?parent=Rye": "broken soft-404"}


async def test_a_page_of_the_site_outside_the_folder_that_is_crawled(serve):
    pages = {
        "/": article("Home"),
        "/docs/": article("Docs", "/blog/rye", "/blog/gone"),
        "/blog/rye": article("Rye", "/blog/unread"),
    }
    site = await serve(pages, under("/blog/", page(GONE)))
    report = await audit(site / "docs/")
    assert (found(report), report.summary.pages) == ({"/blog/gone": "broken soft-404"}, 1)
    assert not site.asked("/blog/unread")


async def test_the_sheets_of_a_page_that_is_withdrawn_were_never_counted_as_pages(serve):
    gone = page(GONE + '<link rel=stylesheet href="/error.css">')
    pages = {"/": article("Home", "/shop/old"), "/error.css": css("p {}")}
    site = await serve(pages, under("/shop/", gone))
    assert (await audit(site.url)).summary.pages == 1


@pytest.mark.parametrize(
    ("href", "script", "verdict"),
    [
        ("old/prices", "", "broken soft-404"),
        ("old/prices", SCRIPT, "unverified unavailable"),
        ("whois/www.lamps.test", SCRIPT, "unverified unavailable"),
        ("prices.pdf", SCRIPT, "broken soft-404"),
    ],
)
async def test_a_post_that_is_shown_for_every_path_below_it(serve, href, script, verdict):
    post = article("Post", href) + script
    site = await serve({"/": article("Home", "/post/")}, under("/post/", post))
    assert found(await audit(site.url)) == {f"/post/{href}": verdict}


async def test_a_missing_post_that_the_last_of_several_parameters_names(serve):
    posts = {f"/?part=blog&post={name}": article(name) for name in ("rye", "oats")}
    pages = {"/": article("Home", *posts, "/?part=blog&post=old")}
    missing = page("<h1>404: not found</h1>").replace("Lamps", "404: not found")
    site = await serve(pages | posts, lambda ask: missing if "post" in ask.query else MISSING)
    assert found(await audit(site.url)) == {"/?part=blog&post=old": "broken soft-404"}


@pytest.mark.parametrize(
    ("message", "verdict"),
    [("That item does not exist.", "broken soft-404"), ("Invalid item", "unverified unavailable")],
)
async def test_a_forum_whose_threads_have_no_text_that_its_archive_lacks(serve, message, verdict):
    def forum(request):
        number = request.query.get("tid") or request.query.get("aid") or request.query.get("uid")
        if number is None:
            return MISSING
        if int(number) > 3:
            return f"<title>Forum</title><p>{message}</p>"
        return PICTURE if "aid" in request.query else f"<title>Forum</title>{prose(number)}"

    addresses = ("/thread?tid={}", "/print?tid={}", "/file?aid={}", "/member?do=view&uid={}")
    hrefs = [address.format(n) for address in addresses for n in (1, 2, 3, 14)]
    report = await audit((await serve({"/": article("Home", *hrefs)}, forum)).url)
    assert found(report) == {address.format(14): verdict for address in addresses}


async def test_a_sign_in_form_on_every_page_hides_neither_an_error_nor_a_lock(serve):
    def framed(body):
        return f"<title>Forum</title><div class=modal>{SIGN_IN}</div>{body}"

    pages = {f"/forum?fid={n}": framed(prose(n)) for n in (1, 2)}
    pages["/forum?fid=4"] = framed("<form>Password required <input type=password name=p></form>")
    pages["/"] = framed(prose("home") + links(*pages, "/forum?fid=33"))
    site = await serve(pages, under("/forum", framed("Invalid forum")))
    assert found(await audit(site.url)) == {
        "/forum?fid=33": "unverified unavailable",
        "/forum?fid=4": "unverified login-required",
    }


async def test_a_link_without_its_scheme_that_the_site_answers_by_its_last_word(serve):
    news = article("News")
    pages = {"/": article("Home", "/news", "www.radio.test/news", "www.mirror.test/")}
    pages |= {"/news": news, "/www.radio.test/news": news, "/www.mirror.test/": article("Mirror")}
    (finding,) = (await audit((await serve(pages)).url)).findings
    assert (finding.verdict, finding.suggestion) == ("broken", "https://www.radio.test/news")


async def test_a_link_that_says_where_to_return_is_not_caught_there(serve):
    def wiki(request):
        if request.path == "/new":
            return page("<h1>New page</h1>", "/language?return=/new")
        return redirect(request.query.get("return") or f"/new?page={request.path[1:]}")

    home = article("Home", "/new", "/Featurs", "/language?return=/Features")
    site = await serve({"/": home, "/Features": article("Features")}, wiki)
    assert found(await audit(site.url)) == {"/Featurs": "broken soft-404"}


async def test_a_wiki_that_names_its_pages_by_a_bare_query(serve):
    pages = {f"/?{name}": article(name) for name in ("rye", "oats")}
    missing = "<title>Create</title><p>This page does not exist. Feel free to create it."
    home = article("Home", *pages, "/?spelt")
    site = await serve({"/": home, **pages}, lambda r: missing if r.path == "/" else MISSING)
    assert found(await audit(site.url)) == {"/?spelt": "broken soft-404"}


async def test_a_number_that_its_siblings_do_not_link_to_and_that_shows_what_any_does(serve):
    def chapter(request):
        texts = {"1": f"Rye {links('?ch=2')}", "2": "Oats"}
        return f"<title>Book</title>{texts.get(request.query.get('ch'), '')}"

    site = await serve(
        {"/": prose(1) + links("/book?ch=1", "/book?ch=3")},
        lambda request: chapter(request) if request.path == "/book" else MISSING,
    )
    assert found(await audit(site.url)) == {"/book?ch=3": "unverified unavailable"}


@pytest.mark.parametrize("words", ["do not have permission to view", "aren't allowed to read"])
async def test_a_page_that_only_denies_access(serve, words):
    denial = f"<h1>Prices</h1><p>You {words} this page."
    pages = {"/": links("prices", "faq"), "/prices": denial, "/faq": denial + prose(1) + prose(2)}
    assert found(await audit((await serve(pages)).url)) == {"/prices": "unverified login-required"}


async def test_a_page_that_shows_only_an_error_message(serve):
    message = "<div class=app-error>Diese Frage wurde leider verborgen</div>"
    pages = {
        "/hidden": message,
        "/contact": f"<div>{message}<input name=email></div>",
        "/unseen": message.replace("<div", "<div hidden") + "A photo",
        "/help": message + prose(1) + prose(2),
    }
    site = await serve({"/": links(*pages), **pages})
    assert found(await audit(site.url)) == {"/hidden": "unverified unavailable"}
    site.pages["/"] += message  # now it is the template's
    assert found(await audit(site.url)) == {}


async def test_the_home_page_stands_in_for_files_and_counts_its_views(serve):
    views = itertools.count()

    def home(_):
        return f"<title>Blog</title>{prose(1)}<p>{next(views)} views</p>{links('/about')}"

    about = prose(2) + links("/files/list.pdf", "/fair.html", "/index.html")
    site = await serve({"/": home, "/about": about}, lambda r: home if "." in r.path else MISSING)
    site.pages |= {"/robots.txt": MISSING, "/sitemap.xml": MISSING}
    assert broken(await audit(site.url)) == {"/files/list.pdf", "/fair.html"}


async def test_an_id_that_is_sent_to_a_copy_of_the_home_page_as_any_other_is(serve):
    home = prose(0) + links("/shop.php?do=page&id=3", "/shop.php?do=page&id=5")
    pages = {"/": home, "/shop.php?do=index": home, "/shop.php?do=page&id=3": prose(3)}
    away = redirect("/shop.php?do=index")
    site = await serve(pages, lambda request: away if request.path == "/shop.php" else MISSING)
    assert found(await audit(site.url)) == {"/shop.php?do=page&id=5": "warning redirects-to-home"}


async def test_a_visitors_command_that_plainly_acts_is_not_requested(serve):
    site = await serve({"/": links("/shop.php?action=unsubscribe", "/shop.php?action=print")})
    await audit(site.url)
    assert not site.asked("/shop.php?action=unsubscribe") and site.asked("/shop.php?action=print")


async def test_a_wiki_of_short_pages_offers_to_write_any_other(serve):
    def page(request):
        name = request.query_string
        offer = 'Oats<a href="wiki?action=edit&amp;id=Oats">?</a>'
        texts = {"Home": f"<p>See {offer} {links('?Rye', '?Spelt')}", "Rye": "Rye is dark."}
        return f"<title>{name}</title>{texts.get(name, 'Describe the new page here.')}"

    site = await serve({"/": links("wiki?Home")}, lambda r: page if r.path == "/wiki" else MISSING)
    assert found(await audit(site.url)) == {
        "/wiki?Spelt": "unverified unavailable",
        "<a>?</a> Oats": "warning empty-link",
    }


async def test_a_probes_name_may_come_back_with_escapes(serve):
    def editor(request):
        name = request.path[1:]
        if request.query_string:
            text = "A dark bread" if name == "Rye" else ""
            return f"<title>{name}</title><p>Write this page here.<textarea>{text}</textarea>"
        return redirect("/" + "".join(f"%{ord(c):x}" if c.isdigit() else c for c in name) + "?new")

    pages = {"/": prose(1) + links("/Soup", "/Rye?edit")}
    pages |= {"/robots.txt": MISSING, "/sitemap.xml": MISSING}
    assert list(found(await audit((await serve(pages, editor)).url))) == ["/Soup"]


async def test_an_error_in_a_pages_place_says_nothing_of_its_anchors(serve):
    error = "<div><h2>Error</h2>The photo does not exist!</div>"
    pages = {"/": prose(1) + links("/photo#view", "/type"), "/photo": error}
    site = await serve(pages | {"/type": "<h1>Error</h1>A type of this library."})
    assert found(await audit(site.url)) == {"/photo": "unverified unavailable"}


async def test_a_number_that_a_list_offers_as_a_filter_costs_no_probe(serve):
    shop = links("?size=1", "?size=2")
    site = await serve({"/": links("shop")}, lambda r: shop if r.path == "/shop" else MISSING)
    await audit(site.url)
    assert {v.path for v in site.visits if "size" in v.path} == {"/shop?size=1", "/shop?size=2"}


async def test_a_number_that_is_too_high_may_lead_to_the_last_page(serve):
    last = "/topic/rye/3"
    pages = {"/": article("Home", "/post/9", last), "/post/9": redirect(last), last: page("Thanks")}
    site = await serve(pages, under("/topic/rye/", redirect(last)))
    assert not (await audit(site.url)).findings


async def test_a_made_up_name_may_show_the_latest_version_which_has_a_name_too(serve):
    latest = page("<header>Version v1.2</header><p>Loading</p>")
    pages = {"/": article("Home", "/v/v1.1", "/v/v1.2", "/v/1.0"), "/v/v1.1": article("Old")}
    site = await serve(pages, under("/v/", latest))
    assert found(await audit(site.url)) == {
        "/v/v1.2": "unverified unavailable",
        "/v/1.0": "broken soft-404",
    }


@pytest.mark.parametrize(
    ("for_browsers", "verdict"),
    [(redirect("/login"), "unverified login-required"), (Reply(status=403), "broken http-error")],
)
async def test_a_site_may_refuse_robots_where_it_asks_browsers_to_sign_in(
    serve, for_browsers, verdict
):
    def members(request):
        return for_browsers if "Firefox" in request.headers["User-Agent"] else Reply(status=403)

    paths = ["/club/rules", "/club/purge"]
    site = await serve({"/": article("Home", *paths)} | dict.fromkeys(paths, members))
    assert found(await audit(site.url, Config(retries=0))) == dict.fromkeys(paths, verdict)
    as_a_browser = [visit.path for visit in site.visits if "Firefox" in visit.headers["User-Agent"]]
    assert as_a_browser == ["/club/rules"]


@pytest.mark.parametrize(
    "crashed",
    [
        page("<h1>Something went wrong!</h1><p>Please try again later.</p>"),
        "<title>502 Bad Gateway</title><p>nginx",
        "<title>Database Error</title><p>Could not connect.",
    ],
)
async def test_a_short_page_that_is_headed_as_a_crash_is_in_doubt(serve, crashed):
    about_errors = f"<title>502 Bad Gateway</title><p>{prose(7)}"
    site = await serve({"/": article("Home", "/a", "/b"), "/a": crashed, "/b": about_errors})
    assert found(await audit(site.url)) == {"/a": "unverified unavailable"}


async def test_a_page_may_declare_the_status_that_it_could_not_send(serve):
    crashed = '<meta http-equiv="Status" content="500"><p>Interner Fehler'
    site = await serve({"/": article("Home", "/a"), "/a": crashed})
    assert found(await audit(site.url)) == {"/a": "broken http-error"}


@pytest.mark.parametrize(
    ("mark", "verdict"),
    [("<template>", "unverified unavailable"), ("<template data-dgst=BAILOUT>", None)],
)
async def test_a_short_page_is_in_doubt_if_react_marks_a_part_as_failed(serve, mark, verdict):
    failed = page(f"<main><!--$!-->{mark}</template><!--/$--></main>{SCRIPT}")
    site = await serve({"/": article("Home", "/a"), "/a": failed})
    assert found(await audit(site.url)).get("/a") == verdict


async def test_a_script_may_make_any_anchor_where_the_server_leaves_the_main_part_empty(serve):
    pages = {"/cart": page(f"<main></main>{SCRIPT}"), "/help": page(f"<main>Ask us</main>{SCRIPT}")}
    pages["/map"] = f"<header>{links('/')}</header>{SCRIPT}<footer>Lamps</footer>"
    site = await serve(pages | {"/": article("Home", "/cart#sum", "/help#sum", "/map#york")})
    assert found(await audit(site.url)) == {
        "/map#york": "warning missing-anchor",
        "/cart#sum": "warning missing-anchor",
        "/help#sum": "broken missing-anchor",
    }


@pytest.mark.parametrize(
    ("stand_in", "verdict"),
    [("/img/attachment-404.png", "broken soft-404"), ("/img/a.png", "warning redirects-to-home")],
)
async def test_a_download_that_is_sent_where_a_made_up_one_is(serve, stand_in, verdict):
    home = article("Home", "/get/1", "/get/2") + "<img src=/get/3>"
    pages = {"/": home, "/get/1": redirect("/img/rye.png"), "/img/rye.png": PICTURE}
    site = await serve(pages | {stand_in: PICTURE}, under("/get/", redirect(stand_in)))
    assert found(await audit(site.url)) == {"/get/2": verdict}


async def test_a_cache_may_replay_the_404_page_with_status_200(serve):
    gone = "<meta name=robots content=noindex><title>{}</title><p>This page doesn't exist.".format
    pages = {"/OpenDay": gone("Open Day"), "/404": gone("404")}
    pages["/Draft"] = gone("Draft").replace("doesn't exist", "is still a draft")
    site = await serve(
        pages | {"/": article("Home", *pages)}, lambda request: Reply(gone(request.path), 404)
    )
    assert found(await audit(site.url)) == {"/OpenDay": "broken soft-404"}


@pytest.mark.parametrize(("status", "verdict"), [(500, "unverified unavailable"), (401, None)])
async def test_a_short_page_is_in_doubt_if_nuxt_could_not_get_its_data(serve, status, verdict):
    payload = f'[{{"_errors":1}},["NuxtError",2],{{"statusCode":3}},{status}]'
    data = f'<script type="application/json" id="__NUXT_DATA__">{payload}</script>'
    site = await serve({"/": article("Home", "/a"), "/a": page(f"<p>Hoppla.</p>{data}")})
    assert found(await audit(site.url)).get("/a") == verdict


@pytest.mark.parametrize("footer", ["Luotu 0.0{} sekunnissa", "{} kävijää paikalla"])
async def test_an_error_page_may_show_a_number_that_changes(serve, footer):
    numbers = itertools.count(1)
    site = await serve(
        {"/": article("Home", "/shop/old", "/shop/new"), "/shop/new": article("New")},
        under("/shop/", lambda _: page(f"{GONE}<p>{footer.format(next(numbers))}</p>")),
    )
    assert found(await audit(site.url)) == {"/shop/old": "broken soft-404"}


async def test_a_bare_message_for_an_id_is_in_doubt_though_no_other_id_is_known(serve):
    pages = {"/": article("Home", "/feed?page_id=27")}
    site = await serve(pages, under("/feed", "section_id puuttuu"))
    assert found(await audit(site.url)) == {"/feed?page_id=27": "unverified unavailable"}


async def test_a_list_may_take_any_name_for_an_order_of_its_items(serve):
    books = {f"/book/{name}": article(name) for name in ("emma", "persuasion", "sanditon")}

    def author(request):
        order = sorted(books, reverse=request.path == "/author/zyx")
        return page("<h1>The books of Jane Austen</h1>", *order, "/author/abc", "/author/zyx")

    site = await serve({"/": article("Home", "/author/abc")} | books, under("/author/", author))
    assert not broken(await audit(site.url))


async def test_a_notice_about_an_earlier_request_makes_no_real_page_missing(serve):
    notices = iter(["<p>That book does not exist."])
    books = " ".join(f"<a href=/>{text(number, 3)}</a>" for number in range(9))

    def category(request):
        notice = next(notices, "") if "probe" in request.path else ""
        return f"<title>Romance</title>{notice}{books}{SCRIPT}"

    site = await serve({"/": article("Home", "/category/new")}, under("/category/", category))
    assert not broken(await audit(site.url))
