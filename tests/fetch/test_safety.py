"""Secrets, proxies and the address guard."""

import contextlib
from base64 import b64encode
from pathlib import Path

import pytest

from crawler import Config, audit, check, format_report
from crawler.config import FORMATS
from crawler.core.jobs import Job, Need, Purpose
from crawler.core.scope import Use
from crawler.fetch import open_client
from crawler.fetch.http.proxies import Proxies
from crawler.parse.pool import ParserPool
from crawler.rules.credentials import Credentials
from tests.sites import PICTURE, Reply, broken, found, links, redirect, status

SECRET = "hunter2-secret"
BASIC = b64encode(f"me:{SECRET}".encode()).decode()


@pytest.mark.parametrize(
    ("login", "settings", "sent"),
    [
        ("", {"header": f"X-Key: {SECRET}"}, SECRET),
        ("", {"cookie": {"id": SECRET}}, f"id={SECRET}"),
        ("", {"login": f"me:{SECRET}"}, f"Basic {BASIC}"),
        (f"me:{SECRET}@", {}, f"Basic {BASIC}"),
    ],
)
async def test_secrets_go_to_their_site_and_nowhere_else(serve, login, settings, sent):
    other = await serve(otherwise="fine")
    home = Reply(
        links(other / "a", "out", f"gone?q={SECRET}"), headers={"Set-Cookie": f"s={SECRET}"}
    )
    pages = {"/": home, "/out": redirect(other / "b")}
    site = await serve(
        otherwise=lambda request: (
            pages.get(request.path, status(404))
            if sent in str(list(request.headers.values()))
            else status(401)
        )
    )
    config = Config(**settings, all=True, cache="cache.db")
    report = await audit(site.url.replace("//", f"//{login}"), config)
    assert broken(report) == {"/gone?q=***"} and len(other.visits) == 2
    result = [other.visits, config, Path("cache.db").read_bytes()]
    result += [format_report(report, name, verbose=True) for name in FORMATS]
    assert SECRET not in str(result) and BASIC not in str(result)


async def test_secrets_stay_behind_when_the_site_moves(serve):
    new = await serve({"/": "Home"})
    old = await serve(otherwise=redirect(new.url, 301))
    await audit(old.url, Config(header={"X-Key": SECRET}))
    assert SECRET in str(old.visits) and new.visits and SECRET not in str(new.visits)


def test_secrets_never_go_from_https_to_http():
    credentials = Credentials(["https://s.test/"], Config(header="K: v"))
    assert credentials.headers_for("https://www.s.test/") == {"K": "v"}
    assert credentials.headers_for("http://s.test/") is None


async def test_an_https_page_is_not_named_to_what_it_embeds_over_http(serve, authority):
    certificate = authority.issue_cert("127.0.0.1")
    secure = await serve(otherwise=PICTURE, certificate=certificate)
    insecure = await serve(otherwise=PICTURE)
    page = f"<img src={secure / 'a.gif'}><img src={insecure / 'a.gif'}>"
    site = await serve({"/": page}, certificate=certificate)
    await audit(site.url, Config(ca_file="ca.pem"))
    assert [visit.headers.get("Referer") for visit in secure.visits] == [site.url]
    assert [visit.headers.get("Referer") for visit in insecure.visits] == [None]


@pytest.mark.parametrize("header", ["Authorization", "Cookie"])
async def test_a_scripts_own_secret_follows_redirects_only_within_its_origin(serve, header):
    other = await serve({"/data": "Data"})
    site = await serve({"/old": redirect("/new"), "/new": redirect(other / "data")})
    request = Job(site / "old", Need.BODY, Purpose.SUPPORT, headers={header: f"id={SECRET}"})
    async with (
        contextlib.aclosing(ParserPool()) as parsers,
        open_client(Config(allow_private=True), parsers, (), ()) as client,
    ):
        await client.follow(request, Use.SUPPORT)
    assert [visit.headers.get(header) for visit in site.visits] == [f"id={SECRET}"] * 2
    assert [visit.headers.get(header) for visit in other.visits] == [None]


async def test_links_that_act_are_skipped_only_when_signed_in(serve):
    page = links("logout", "hop") + "<a href=7 data-method=delete>x</a><a href=bye>Sign out</a>"
    site = await serve({"/": page, "/hop": redirect("/unsubscribe")})
    report = await audit(site.url, Config(cookie="id=1"))
    assert (found(report), report.not_checked) == ({}, {"action": 4})
    assert len((await audit(site.url)).broken) == 4


async def test_a_cookie_that_cannot_be_sent_back_does_not_end_the_audit(serve):
    site = await serve({"/": Reply(links("gone"), headers={"Set-Cookie": 'a="\\001\\012"; b c=d'})})
    assert broken(await audit(site.url)) == {"/gone"}


async def test_the_guard_judges_the_address_however_it_is_spelt(serve, files, dns):
    dns["inside.alt"] = "127.0.0.1"
    service = await serve(otherwise="fine")
    hosts = ["127.0.0.1", "2130706433", "localhost", "inside.alt", "[::ffff:127.0.0.1]"]
    page = links(*(f"http://{host}:{service.port}/{n}" for n, host in enumerate(hosts)))
    report = await audit(files({"index.html": page}))
    assert set(found(report).values()) == {"warning private-address"} and not service.visits
    assert report.not_checked == {"private-address": 5}
    await audit("site", Config(allow_private=True))
    assert len(service.visits) >= 4


async def test_behind_a_proxy_the_guard_judges_every_hop_by_name(serve):
    def relay(request):
        assert request.headers["Proxy-Authorization"] == f"Basic {BASIC}"
        return redirect("http://localhost/admin")

    proxy = await serve(otherwise=relay)
    config = Config(proxy=f"me:{SECRET}@127.0.0.1:{proxy.port}")
    (finding,) = await check(["http://public.alt/"], config)
    assert finding.reason == "private-address" and len(proxy.visits) == 1


async def test_a_dead_proxy_breaks_no_link(serve, monkeypatch):
    proxy = await serve()
    await proxy.stop()
    monkeypatch.setenv("https_proxy", proxy.url)
    (finding,) = await check(["https://public.alt/"])
    assert (finding.verdict, finding.reason) == ("unverified", "network")


def test_no_proxy(monkeypatch):
    monkeypatch.setenv("http_proxy", "proxy.test:3128")
    monkeypatch.setenv("no_proxy", ".a.test, b.test:81,10.0.0.0/8")
    direct = [
        "http://a.test/",
        "http://x.a.test/",
        "http://b.test:81/",
        "http://10.2.3.4/",
        "https://c.test/",
    ]
    relayed = ["http://nota.test/", "http://b.test/"]
    assert list(filter(Proxies(None).for_url, direct + relayed)) == relayed


async def test_we_say_who_we_are_and_ask_as_a_browser_does(serve):
    site = await serve({"/": "Home"})
    await audit(site.url)
    headers = site.asked("/")[0].headers
    assert "link-crawler/" in headers["User-Agent"] and headers["Accept"].startswith("text/html")
