"""Every content page is read, and views are only sampled."""

import random
from collections import Counter
from itertools import product
from urllib.parse import urlencode

import pytest

from crawler import Config, audit, site_links
from tests.sites import (
    MISSING,
    PICTURE,
    Reply,
    broken,
    found,
    links,
    pages_of,
    prose,
    redirect,
    status,
)

FILTERS = {"colour": "rgbkw", "size": "smlx", "brand": "abcdef", "sort": "ud"}


def shop(request):
    """Every filter can be combined with every other."""
    if request.path != "/shop":
        return MISSING
    narrower = (
        "?" + urlencode(sorted({**request.query, name: value}.items()))
        for name, values in FILTERS.items()
        for value in values
    )
    return "<title>Shop</title>" + prose("shop") + links("/lamp", "/sold-out", *narrower)


SHOP = {"/": links("shop"), "/lamp": prose("lamp")}


@pytest.mark.parametrize(
    "address", ["/?p={}", "/?page={}", "/index.php?view=article&id={}", "/show?rezept={}"]
)
async def test_every_content_page_is_read(serve, address):
    pages = {address.format(n): prose(n) + links(address.format(n + 1)) for n in range(60)}
    pages[address.format(60)] = prose(60) + links("/gone")
    site = await serve({"/": links(address.format(0)), **pages})
    report = await audit(site.url)
    assert found(report) == {"/gone": "broken not-found"} and report.summary.pages == 62


async def test_filters_are_sampled_and_findings_name_the_content_page(serve):
    site = await serve(SHOP, otherwise=shop)
    report = await audit(site.url)
    assert found(report) == {"/sold-out": "broken not-found", "/shop": "warning trap"}
    assert pages_of(report, "/sold-out") == ["/shop"] and "colour" in report.warnings[0].message
    assert report.complete and report.not_checked["variants"] and len(site.visits) < 60


async def test_all_variants_reads_them_all(serve):
    site = await serve(SHOP, otherwise=shop)
    combinations = len(list(product(*(f"-{values}" for values in FILTERS.values()))))
    assert (await audit(site.url, Config(all_variants=True))).summary.pages == combinations + 2


async def test_listing_links_ends_too(serve):
    site = await serve(SHOP, otherwise=shop)
    assert site / "sold-out" in {link.url for link in await site_links(site.url)}
    assert len(site.visits) < 60


async def test_tracking_and_session_parameters_make_no_other_page_or_finding(serve):
    def page(request):
        session = f"PHPSESSID={random.getrandbits(128):x}"
        hrefs = f"/a?{session}", "/gone?utm_source=a", "/gone?fbclid=b", "/gone?from=menu"
        return links(*hrefs) if request.path in ("/", "/a") else MISSING

    site = await serve(otherwise=page)
    report = await audit(site.url, Config(ignore_param=["fr*"]))
    assert found(report) == {"/gone": "broken not-found"} and report.summary.pages == 2
    assert len(report.broken[0].sources) == 6


async def test_a_link_that_stands_only_on_an_old_revision_is_a_warning(serve):
    page = prose("bread") + links("?title=Bread&oldid=1")
    pages = {"/?title=Bread": page, "/?title=Bread&oldid=1": prose("old") + links("/long-gone")}
    report = await audit((await serve({"/": links("?title=Bread"), **pages})).url)
    assert found(report) == {"/long-gone": "warning not-found"}
    assert pages_of(report, "/long-gone") == ["/?title=Bread&oldid=1"]


async def test_a_diff_is_a_view_whichever_parameter_names_it(serve):
    pages = {"/": links("/bread?do=diff"), "/bread?do=diff": prose("old") + links("/long-gone")}
    assert found(await audit((await serve(pages)).url)) == {"/long-gone": "warning not-found"}


@pytest.mark.parametrize("address", ["/print?t={}", "/topic/{}/print"])
async def test_a_print_view_is_not_named_as_a_source(serve, address):
    pages = {"/": links(*(f"/topic?t={n}" for n in range(5)))}
    for n in range(5):
        text = prose(n) + links(f"/gone-{n}")
        canonical = f'<link rel=canonical href="/topic?t={n}">' * ("?" not in address)
        pages[f"/topic?t={n}"] = text + links(address.format(n))
        pages[address.format(n)] = f"{canonical}<h1>Printable version</h1>{text}"
    report = await audit((await serve(pages)).url)
    assert [finding.page_count for finding in report.broken] == [1] * 5


@pytest.mark.parametrize("name", ["hotel", "resort", "sort", "action"])
async def test_the_name_of_a_parameter_is_no_evidence(serve, name):
    pages = {f"/show?{name}={n}": f"<img src=/{n}.png>" for n in range(20)}
    report = await audit((await serve({"/": links(*pages), **pages})).url)
    assert (len(report.broken), report.summary.pages) == (20, 21)


async def test_a_short_record_is_to_blame_for_its_own_link(serve):
    tasks = {f"/?task={n}": f"Task {n}" + links(*["/gone"] * (n == 7)) for n in range(9)}
    assert broken(await audit((await serve({"/": links(*tasks), **tasks})).url)) == {"/gone"}


@pytest.mark.parametrize("mark", ["", "<meta name=robots content=noindex>"])
async def test_a_list_is_followed_while_it_leads_to_content(serve, mark):
    def page(request):
        if "id" in request.query:
            return prose(request.query["id"]) + links("/gone") * (request.query["id"] == "79")
        at = int(request.query.get("skip", 0))
        onward = [f"?skip={at + 2}"] * (at < 78) + [f"?skip={at}&hue={hue}" for hue in "rgb"]
        return mark * bool(at) + links(f"?id={at}", f"?id={at + 1}", *onward)

    site = await serve(otherwise=lambda request: page if request.path == "/" else MISSING)
    assert broken(await audit(site.url)) == {"/gone"}


@pytest.mark.parametrize("mark", ["", "<meta name=robots content=noindex>"])
async def test_filters_in_the_path_are_sampled(serve, mark):
    def page(request):
        chosen = request.path.split("/")[2:-1]
        finer = (f"{request.path}{each}/" for each in "abcdefgh" if each not in chosen)
        return mark * bool(chosen) + links(*finer) if "/shop/" in request.path else MISSING

    site = await serve({"/": links("/shop/")}, otherwise=page)
    report = await audit(site.url)
    assert found(report) == {"/shop/": "warning trap"}
    assert report.complete
    assert len(site.visits) < 150


async def test_a_calendar_in_the_path_ends(serve):
    def month(request):
        year, month = map(int, request.path.split("/")[2:])
        return links(*(f"/on/{n // 12}/{n % 12}" for n in (year * 12 + month + d for d in (-1, 1))))

    site = await serve({"/": links("/on/2030/1")}, lambda r: month if "/on/" in r.path else MISSING)
    report = await audit(site.url)
    assert found(report) == {"/on/": "warning trap"}
    assert len(site.visits) < 50


async def test_text_that_changes_by_itself_is_nobodys_own(serve):
    def restless(request):
        stamp = "".join(random.choices("abcdefghijklmnop", k=12))
        return f"{shop(request)}<p>Quote {stamp}" if request.path == "/shop" else MISSING

    site = await serve(SHOP, otherwise=restless)
    assert pages_of(await audit(site.url), "/sold-out") == ["/shop"]
    assert len(site.visits) < 100


async def test_a_site_with_no_views_gets_no_second_request(serve):
    pages = {f"/guide/{n}/": prose(n) for n in range(9)}
    site = await serve({"/": links(*pages), **pages})
    await audit(site.url)
    assert max(Counter(visit.path for visit in site.visits).values()) == 1


@pytest.mark.parametrize("name", ["pk_id", "PHPSESSID"])
async def test_a_trackers_name_that_selects_content_is_not_merged(serve, name):
    stories = {f"/story?{name}={n}": prose(n) + links(*["/gone"] * (n == 3)) for n in range(5)}
    site = await serve({"/": links(*stories, f"/story?{name}=9"), "/story": "Pick one", **stories})
    report = await audit(site.url)
    assert broken(report) == {"/gone", f"/story?{name}=9"}
    assert all(source.line for finding in report.broken for source in finding.sources)


async def test_a_lone_page_that_is_marked_is_content(serve):
    imprint = '<meta name=robots content="noindex,nofollow">' + links("/gone")
    site = await serve({"/": f"<footer>{links('imprint')}</footer>", "/imprint": imprint})
    assert broken(await audit(site.url)) == {"/gone"}


async def test_tools_are_not_the_owners_to_mend_but_content_and_menus_are(serve):
    tool = '<meta name=robots content="noindex,nofollow">A list'
    tools = {f"/Special:Links/{name}": tool for name in "ABC"}
    tools["/Special:Links/D"] = Reply(tool, 404)
    menu = f"<nav>{links(*tools, '/contact')}</nav>"
    body = '<link rel=shortlink href="/?p=1"><a rel=nofollow href="/dead">A source</a>'
    site = await serve({"/": menu + body, "/?p=1": redirect("/", 301), **tools})
    assert found(await audit(site.url)) == dict.fromkeys(("/contact", "/dead"), "broken not-found")


async def test_a_staging_sites_noindex_and_one_canonical_for_all_hide_nothing(serve):
    head = '<meta name=robots content="noindex,nofollow"><link rel=canonical href="/">'
    pages = {f"/?k={n}": head + prose(n) + links(f"?k={n + 1}") for n in range(20)}
    site = await serve({"/": head + links("?k=0"), **pages})
    assert broken(await audit(site.url)) == {"/?k=20"}


@pytest.mark.parametrize("seed", range(4))
async def test_a_site_with_variants_gives_the_same_report_with_1_worker_and_50(serve, seed):
    def page(request):
        query = dict(request.query)
        rng = random.Random(f"{seed}{request.path}{query.get('id')}")
        if request.path != "/" and rng.random() < 0.15:
            return status(404)
        hrefs = [f"/{rng.choice('abc')}?id={rng.randrange(12)}" for _ in range(4)]
        hrefs += [f"?{urlencode(query | {name: rng.randrange(9)})}" for name in ("sort", "hue")]
        hrefs += [f"?{urlencode(query | {'at': int(query.get('at', 0)) + 1})}"]
        hidden = "<meta name=robots content=noindex>" * ("hue" in query)
        text = hidden + prose(rng.random()) + links(*hrefs)
        return Reply(text, delay=random.random() / 200)

    site = await serve({"/robots.txt": MISSING, "/sitemap.xml": MISSING}, otherwise=page)
    one, fifty = [await audit(site.url, Config(all=True, concurrency=n)) for n in (1, 50)]
    assert one.broken and one.not_checked["variants"]
    assert (one.findings, one.summary) == (fifty.findings, fifty.summary)
    assert one.not_checked == fifty.not_checked


async def test_a_gallery_in_which_few_photos_have_a_caption(serve):
    """The album's second page has nothing new, since the home page shows its pictures too."""

    def album(*numbers):
        return "".join(f'<a href="/?/photo/{n}"><img src=/{n}.gif></a>' for n in numbers)

    thumbnails = "".join(f"<img src=/{n}.gif>" for n in range(100, 140))
    pages = {"/": album(*range(15)) + thumbnails + links("/?/album/2", "/?/album/3")}
    pages |= dict.fromkeys(("/?/album/2", "/?/album/3"), album(*range(100, 140)))
    pages |= {f"/?/photo/{n}": prose(n) for n in range(5)}
    pages |= {f"/?/photo/{n}": "A photo" for n in (*range(5, 15), *range(100, 139))}
    pages |= {"/?/photo/139": prose(139) + links("/gone")}
    site = await serve(pages, lambda request: PICTURE if ".gif" in request.path else MISSING)
    assert broken(await audit(site.url)) == {"/gone"}


async def test_a_post_whose_text_the_front_page_repeats_is_to_blame_for_its_link(serve):
    posts = {f"/?post={n}": prose(n) + links(f"?flat={n}", f"/recipe-{n}") for n in range(5)}
    twins = {f"/?flat={n}": posts[f"/?post={n}"] for n in range(5)}
    recipes = {f"/recipe-{n}": prose(50 + n) for n in (0, 1, 2, 4)}
    front = "".join(map(prose, range(5))) + links(*posts)
    site = await serve({"/": front} | posts | twins | recipes)
    assert broken(await audit(site.url)) == {"/recipe-3"}


async def test_a_post_is_content_though_a_list_shows_all_of_it(serve):
    names = ("Rye", "Spelt", "Oats")
    texts = {f"/?post={n}": prose(n) + links(f"/gone-{n}") for n in range(3)}
    titled = list(zip(names, texts, strict=True))
    posts = {url: f"<title>{name} - Blog</title>{texts[url]}" for name, url in titled}
    home = "".join(f'<p><a href="{url}">{name}</a></p>{texts[url]}' for name, url in titled)
    report = await audit((await serve({"/": home, **posts})).url)
    assert report.summary.pages == 4 and pages_of(report, "/gone-1") == ["/?post=1", "/"]


async def test_a_page_of_links_is_content_if_the_menu_names_it_by_its_title(serve):
    menu = '<ul><li><a href="/?downloads">Downloads</a></ul>' + prose("footer")
    downloads = f"<title>Downloads - Bakery</title>{menu}{links('/prices.pdf')}"
    site = await serve({"/": menu + links("/prices.pdf"), "/?downloads": downloads})
    assert set(pages_of(await audit(site.url), "/prices.pdf")) == {"/", "/?downloads"}


async def test_a_calendar_ends_though_each_link_is_its_pages_title(serve):
    def month(request):
        at = int(request.query.get("month", 0))
        onward = "".join(f'<p><a href="/?month={n}">Month {n}</a>' for n in (at - 1, at + 1))
        return f"<title>Month {at}</title>{prose('calendar')}{onward}"

    site = await serve(otherwise=lambda request: month(request) if request.path == "/" else MISSING)
    assert (await audit(site.url)).complete and len(site.visits) < 40


async def test_a_parameter_that_follows_a_visitor_to_every_page_is_only_sampled(serve):
    def page(request):
        rows = int(request.query.get("rows", 0))
        if request.path == "/":
            step = f"?rows={rows}" if rows else ""
            return prose("log") + links(
                f"?rows={rows + 5}", *(f"/rev/{n}{step}" for n in range(30))
            )
        if not request.path.removeprefix("/rev/").isdigit():
            return MISSING
        return prose(request.path) + (f'<link rel=next href="?rows={2 * rows}">' if rows else "")

    site = await serve(otherwise=page)
    report = await audit(site.url)
    assert report.summary.pages == 31 and len(site.visits) < 150


async def test_the_views_of_a_page_that_is_named_like_a_picture_end(serve):
    def log(request):
        rows = int(request.query.get("rows", 1))
        return prose("log") + links(f"?rows={2 * rows}", f"?rows={2 * rows + 1}")

    pages = {"/": links("/log/kiln.jpg")}
    site = await serve(pages, lambda r: log(r) if r.path == "/log/kiln.jpg" else MISSING)
    assert (await audit(site.url, Config(max_pages=200))).complete and len(site.visits) < 60
