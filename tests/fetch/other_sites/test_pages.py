"""Pages of other sites that are not what their status says."""

import asyncio
import itertools
import ssl

import pytest
import trustme

from crawler import Config, audit, check
from tests.sites import MISSING, PICTURE, Reply, after, found, links, prose, redirect, status

APOLOGY = "<title>Page not found</title><h1>Sorry</h1><p>We have no {}.</p>"
ARTICLE = "<title>404 Not Found - HTTP</title><h1>404 Not Found</h1>" + prose(1)
APP = "<title>Shop</title><div id=app></div><script src=/app.js></script>"
FOR_SALE = "<title>pots.alt is for sale</title>"


def apology(request):
    return APOLOGY.format(request.path)


def with_adverts():
    adverts = itertools.cycle(["clay wheels", "kiln gloves", "glaze brushes", "oven mitts"])
    return lambda request: f"{FOR_SALE}<p>Related searches: {next(adverts)}"


async def verdicts(*urls, **options):
    findings = await check(urls, Config(allow_private=True, **options))
    return [f"{each.verdict} {each.reason or ''}".strip() for each in findings]


@pytest.mark.parametrize(
    ("page", "made_up", "verdict"),
    [
        (apology, apology, "broken soft-404"),
        (APOLOGY.format("luck"), Reply(APOLOGY.format("luck"), 404), "broken soft-404"),
        ("<h1>Seite nicht gefunden</h1>", "<h1>Seite nicht gefunden</h1>", "broken soft-404"),
        (*[with_adverts()] * 2, "broken soft-404"),
        (*['<script>window.location.href="/lander"</script>'] * 2, "broken soft-404"),
        (ARTICLE, MISSING, "ok"),
        (ARTICLE, apology, "ok"),
        (ARTICLE, "<title>404 Not Found - HTTP</title><h1>404 Not Found</h1>No such topic", "ok"),
        (*["<title>Boats for sale</title><script>say('not found')</script>"] * 2, "ok"),
        (*["<title>Shop</title><p>Not available in your region. Can't find us?"] * 2, "ok"),
        (
            *["<h1>Shop</h1><h2 hidden>Page not found</h2><script></script>"] * 2,
            "unverified blocked",
        ),
        (apology, status(429, Retry_After="600"), "unverified unavailable"),
        (
            *["<h1>This page doesn't exist or you don't have access</h1>"] * 2,
            "unverified login-required",
        ),
        (Reply("<script>location.replace('/?/docs')</script>", 404), MISSING, "unverified blocked"),
        (Reply(APP, 404), APP, "unverified blocked"),
        (Reply(APP, 404), prose(1), "broken not-found"),
        ("<title>Client Challenge</title>", MISSING, "unverified blocked"),
        ('<meta http-equiv=refresh content="0;url=/new">', MISSING, "broken not-found"),
    ],
)
async def test_a_page_and_a_made_up_path_beside_it(serve, page, made_up, verdict):
    other = await serve({"/docs/page": page}, made_up)
    assert await verdicts(other / "docs/page") == [verdict]


@pytest.mark.parametrize("folder", ["questions/12/", "questions/abc/"])
async def test_a_site_that_ignores_the_slug_has_not_lost_the_page(serve, folder):
    question = "<title>pip: command not found</title>" + prose(1)
    other = await serve({}, lambda request: question if folder in request.path else MISSING)
    assert await verdicts(other / f"{folder}pip-command-not-found") == ["ok"]


async def test_a_plain_page_costs_one_request_and_all_suspects_share_one_control(serve):
    plain, soft = await serve({}, prose(1)), await serve({}, apology)
    await verdicts(*(host / f"{n}/page" for host in (plain, soft) for n in range(10)))
    assert [visit.method for visit in plain.visits] == ["GET"] * 10 and len(soft.visits) == 11


async def test_an_error_page_with_scripts_is_told_from_an_app_by_the_home_page(serve):
    other = await serve({"/": "Welcome"}, "<title>Not found</title><script></script>")
    assert await verdicts(other / "gone") == ["broken soft-404"]


async def test_a_file_on_a_parked_domain(serve):
    assert await verdicts((await serve({}, FOR_SALE)) / "paper.pdf") == ["broken soft-404"]


async def test_a_domain_that_leads_to_its_seller(serve):
    visits = itertools.count()
    seller = await serve({}, lambda request: FOR_SALE if request.path == "/buy" else MISSING)
    parked = await serve({}, lambda request: redirect(seller / f"buy?visit={next(visits)}"))
    shortener = await serve({"/a": redirect(seller / "buy")})
    assert await verdicts(parked / "blog/7", shortener / "a") == ["broken soft-404", "ok"]


@pytest.mark.parametrize(
    ("lands_on", "made_up", "verdict"),
    [
        ("/docs/", redirect("/docs/"), "warning redirects-to-home"),
        ("/docs/", MISSING, "ok"),
        ("/docs/", status(429, Retry_After="600"), "unverified unavailable"),
        ("/zh-hans/", MISSING, "warning redirects-to-home"),
        ("/us/en/index.html", MISSING, "warning redirects-to-home"),
        ("/js/", MISSING, "ok"),
        ("/?lang=en", redirect("/?lang=en"), "warning redirects-to-home"),
    ],
)
async def test_a_deep_link_that_is_sent_up(serve, lands_on, made_up, verdict):
    other = await serve({"/docs/v1/page": redirect(lands_on), lands_on: "Welcome"}, made_up)
    assert await verdicts(other / "docs/v1/page") == [verdict]
    assert len(other.asked("/docs/v1/page")) == 1


async def test_forges_send_a_missing_page_up(internet):
    wiki, tree = "/a/b/wiki", "/a/b/-/tree/main"
    net = await internet({
        "github.com": {f"{wiki}/Gone": redirect(wiki), f"{wiki}/Home": redirect(wiki), wiki: "Hi"},
        "git.alt": {"/a/b/-/blob/main/gone.md": redirect(tree), tree: "Files"},
    })  # fmt: skip
    gone = f"https://github.com{wiki}/Gone", "https://git.alt/a/b/-/blob/main/gone.md"
    report = await net.audit(*gone, f"https://github.com{wiki}/Home")
    assert found(report) == dict.fromkeys(gone, "warning redirects-to-home")


async def test_an_image_is_asked_for_as_one_even_if_a_hyperlink_came_first(serve):
    was_asked = asyncio.Event()

    def by_accept(request):
        was_asked.set()
        return redirect("/page") if request.headers["Accept"].startswith("text/html") else PICTURE

    other = await serve({"/page": "<!doctype html>A page"}, by_accept)
    embeds = f"<img src={other / 'linked'}><img src={other / 'embedded'}>"
    site = await serve({"/": links(other / "linked", "later"), "/later": after(was_asked, embeds)})
    assert found(await audit(site.url)) == {}
    assert [visit.method for visit in other.asked("/embedded")] == ["HEAD"]


async def test_a_sign_in_page_is_asked_for_once(serve):
    def forge(request):
        return "Who?" if request.path == "/login" else redirect(f"/login?to={request.path}")

    other = await serve({}, forge)
    edits = [other / f"edit/{n}" for n in range(20)]
    assert set(await verdicts(*edits)) == {"unverified login-required"}
    assert len(other.visits) == 21


async def test_a_blank_matters_only_in_an_address_that_fails(internet, files):
    net = await internet({"pots.alt": {"/%7Bid%7D": "Fine"}})
    blanks = "{version}/a", "$VERSION/b", "api/<id>/c", "api/<id>", "YOUR_NAME/d", "your-org/e"
    dead = "your-first-pot", "Outer$Inner", "items?$filter=1", "gone/<br>", "docs/your-account"
    lines = [f"http://pots.alt/{path}" for path in (*blanks, *dead, "{id}")]
    lines += ["http://localhost:<port>/", "http://myserver/", "http://a.test/", "http://nas.local/"]
    report = await audit(files({"README.md": "\n\n".join(lines)}), net.config())
    assert set(found(report)) == {f"http://pots.alt/{p.removesuffix('<br>')}" for p in dead}
    assert report.not_checked == {"placeholder": 10} and not net.visits("nas.local")


@pytest.mark.parametrize("sends_its_root", [True, False])
async def test_one_unknown_root_on_unrelated_hosts_is_the_network(serve, dns, sends_its_root):
    class Chain:
        def __init__(self, name, authority):
            self.leaf, self.root = authority.issue_cert(name), authority.cert_pem

        def configure_cert(self, context: ssl.SSLContext):
            pem = self.leaf.private_key_and_cert_chain_pem.bytes()
            with trustme.Blob(pem + self.root.bytes() * sends_its_root).tempfile() as path:
                context.load_cert_chain(path)

    company, stranger, urls = trustme.CA(), trustme.CA(), []
    for name, authority in ("a.alt", company), ("b.alt", company), ("c.alt", stranger):
        dns[name] = "127.0.0.1"
        urls.append(f"https://{name}:{(await serve({}, 'Fine', Chain(name, authority))).port}/")
    trustme.CA().cert_pem.write_to_path("ca.pem")
    site = await serve({"/": links(*urls)})
    report = await audit(site.url, Config(ca_file="ca.pem"))
    alone = "broken bad-certificate" if sends_its_root else "unverified network"
    assert list(found(report).values()).count("unverified network") == 3 - sends_its_root
    assert found(report)[urls[2]] == alone and ["--ca-file" in n for n in report.notes] == [True]
    site.pages["/"] = links(*urls[1:])
    assert not (await audit(site.url, Config(ca_file="ca.pem"))).notes
