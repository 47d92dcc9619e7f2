"""Every content page is read, and views are only sampled."""

import random
from itertools import product
from urllib.parse import urlencode

import pytest

from crawler import Config, audit, site_links
from tests.sites import MISSING, Reply, broken, found, links, pages_of, prose, redirect, status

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


async def test_a_link_that_stands_only_on_an_old_revision_is_no_finding(serve):
    old = '<meta name=robots content="noindex,nofollow">' + prose("old") + links("/long-gone")
    page = prose("bread") + '<a rel=nofollow href="?title=Bread&oldid=1">Earlier</a>'
    pages = {"/?title=Bread": page, "/?title=Bread&oldid=1": old}
    site = await serve({"/": links("?title=Bread"), **pages})
    report = await audit(site.url)
    assert not report.broken and report.summary.pages == 2


async def test_a_diff_and_a_copy_that_echoes_its_query_are_views(serve):
    text = prose("bread") + links("/gone")
    pages = {"/a?action=diff": prose("source") + links("/a?version=0"), "/a?skin=brass": text}
    site = await serve({"/": links("a"), "/a": text + links(*pages), **pages})
    report = await audit(site.url)
    assert broken(report) == {"/gone"} and pages_of(report, "/gone") == ["/a"]


async def test_tools_are_not_the_owners_to_mend_but_content_and_menus_are(serve):
    tool = '<meta name=robots content="noindex,nofollow">A list'
    menu = f"<nav>{links('/Special:Links/A', '/Special:Links/B', '/contact')}</nav>"
    body = '<link rel=shortlink href="/?p=1"><a rel=nofollow href="/dead">A source</a>'
    site = await serve(
        {
            "/": menu + body,
            "/?p=1": redirect("/", 301),
            "/Special:Links/A": tool,
            "/Special:Links/B": Reply(tool, 404),
        }
    )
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
