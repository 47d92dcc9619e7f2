"""Every reason of the verdict table, from real sockets."""

import asyncio
import datetime
import gzip
import itertools
import socket
import time
from email.utils import formatdate

import pytest

from crawler import Config, audit, limits
from crawler.fetch.http.dns import PROBE_NAME
from crawler.fetch.throttle import backoff as pace
from tests.sites import (
    PICTURE,
    SILENCE,
    Raw,
    Reply,
    broken,
    first_then,
    found,
    links,
    redirect,
    status,
)

CUT_OFF = Raw(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 99\r\n\r\n<p>")


@pytest.mark.parametrize(
    ("answer", "own", "other"),
    [
        (status(404), "broken not-found", "broken not-found"),
        (status(410), "broken not-found", "broken not-found"),
        (status(403), "broken http-error", "unverified blocked"),
        (status(500), "broken http-error", "unverified unavailable"),
        (status(302), "broken bad-redirect", "broken bad-redirect"),
        (redirect("http://[/"), "broken bad-redirect", "broken bad-redirect"),
        (redirect("/x"), "broken redirect-loop", "broken redirect-loop"),
        (status(401), "unverified login-required", "unverified login-required"),
        (redirect("/login"), "unverified login-required", "unverified login-required"),
        (status(429), "unverified rate-limited", "unverified rate-limited"),
        (status(503), "unverified unavailable", "unverified unavailable"),
        (status(999), "unverified blocked", "unverified blocked"),
        (status(404, cf_mitigated="challenge"), "unverified blocked", "unverified blocked"),
        (status(202, x_amzn_waf_action="captcha"), "unverified blocked", "unverified blocked"),
        (Raw(), "unverified network", "unverified network"),
        (Raw(b"not HTTP\r\n\r\n"), "unverified network", "unverified network"),
        (SILENCE, "unverified timeout", "unverified timeout"),
        (redirect("/new", 301), "warning moved", "warning moved"),
        (redirect("/"), "warning redirects-to-home", "warning redirects-to-home"),
        (redirect("/new"), None, None),
        (redirect("zoommtg://join"), None, None),
    ],
)
async def test_an_answer_on_the_audited_site_and_on_another(serve, answer, own, other):
    pages = {"/": "Home", "/x": answer, "/new": "New", "/login": "Who are you?"}
    elsewhere = await serve(pages)
    site = await serve(pages | {"/": links("x", elsewhere / "x")})
    config = Config(timeout=1, retries=0) if answer is SILENCE else Config()
    verdicts = found(await audit(site.url, config))
    assert (verdicts.get("/x"), verdicts.get(elsewhere / "x")) == (own, other)


async def test_a_sign_in_page_of_any_name_is_known_by_the_way_back_that_it_is_given(serve):
    accounts = await serve(otherwise="Who are you?")
    other = await serve(otherwise="Wer sind Sie?")
    other.pages |= {
        "/private": redirect(accounts / f"ServiceLogin?continue={other / 'private'}"),
        "/intern": redirect("/anmelden?weiter=%2Fintern"),
        "/public": redirect("/elsewhere?tab=/more"),
    }
    site = await serve({"/": links(other / "private", other / "intern", other / "public")})
    assert found(await audit(site.url)) == {
        other / "private": "unverified login-required",
        other / "intern": "unverified login-required",
    }


async def test_what_is_skipped_is_counted(serve):
    other = await serve()
    site = await serve({"/": links(other.url, "ftp://a/", "/cdn-cgi/l/email", "tel:1")})
    report = await audit(site.url, Config(external=False, all=True))
    assert report.not_checked == {"excluded": 1, "external": 1, "scheme": 1}
    assert found(report)["tel:1"] == "ok" and not other.visits
    site.pages["/"] = links("https://docs.example.com/")
    assert (await audit(site.url)).not_checked == {"placeholder": 1}


async def test_accepted_statuses(serve):
    site = await serve({"/": links("a", "b", "c"), "/a": status(403), "/b": status(502)})
    assert broken(await audit(site.url, Config(accept="403,500-599"))) == {"/c"}


async def test_only_an_unread_page_makes_the_audit_incomplete(serve):
    site = await serve({"/": "<img src=a.png>" + links("private"), "/a.png": Raw()}, status(401))
    assert (await audit(site.url)).exit_status == 0
    assert (await audit(site.url, Config(fail_on="unverified"))).exit_status == 1
    assert (await audit(site.url, Config(cookie="id=1"))).exit_status == 3
    site.pages |= {"/": links("cut#end"), "/cut": CUT_OFF}
    report = await audit(site.url)
    assert (found(report), report.exit_status) == ({"/cut": "unverified network"}, 3)


async def test_names(serve, dns):
    dns["flaky.alt"] = socket.EAI_AGAIN
    closed = await serve()
    await closed.stop()
    by_name = f"http://localhost:{closed.port}/"
    site = await serve({"/": links("http://dead.alt/", "http://flaky.alt/", closed.url, by_name)})
    assert found(await audit(site.url)) == {
        "http://dead.alt/": "broken no-such-host",
        "http://flaky.alt/": "unverified network",
        closed.url: "broken connection-refused",
        by_name: "broken connection-refused",
    }


async def test_with_no_network_no_name_is_called_dead(serve, dns):
    del dns[PROBE_NAME]
    report = await audit((await serve({"/": links("http://a.alt/", "http://b.alt/")})).url)
    assert set(found(report).values()) == {"unverified network"}
    assert len(report.notes) == 1 and "no network" in report.notes[0]


async def test_certificates(serve, authority):
    past = datetime.datetime(2001, 1, 1)
    good, misnamed, expired = [
        await serve(otherwise="fine", certificate=certificate)
        for certificate in (
            authority.issue_cert("127.0.0.1"),
            authority.issue_cert("other.test"),
            authority.issue_cert("127.0.0.1", not_before=past.replace(2000), not_after=past),
        )
    ]
    site = await serve({"/": links(good.url, misnamed.url, expired.url)})
    assert found(await audit(site.url, Config(ca_file="ca.pem"))) == {
        misnamed.url: "broken bad-certificate",
        expired.url: "broken bad-certificate",
    }
    assert found(await audit(site.url))[good.url] == "unverified network"


async def test_insecure_covers_the_audited_site_only(serve, authority):
    other = await serve(otherwise="fine", certificate=authority.issue_cert("other.test"))
    site = await serve({"/": links(other.url)}, certificate=authority.issue_cert("other.test"))
    assert "--insecure" in (await audit(site.url, Config(ca_file="ca.pem"))).problems[0]
    assert broken(await audit(site.url, Config(ca_file="ca.pem", insecure=True))) == {other.url}


async def test_mixed_content(serve, authority):
    other = await serve(otherwise=PICTURE)
    page = f"<img src={other / 'embedded'}>" + links(other / "linked")
    site = await serve({"/": page}, certificate=authority.issue_cert("127.0.0.1"))
    report = await audit(site.url, Config(ca_file="ca.pem"))
    assert found(report) == {other / "embedded": "warning mixed-content"}


@pytest.mark.parametrize("to_head", [status(405), status(404), Raw(), SILENCE, redirect("/error")])
async def test_head_is_not_believed_when_it_fails(serve, to_head):
    other = await serve({"/a": lambda request: to_head if request.method == "HEAD" else PICTURE})
    site = await serve({"/": f"<img src={other / 'a'}>"})
    assert found(await audit(site.url, Config(timeout=1, retries=0))) == {}
    assert other.visits[0].method == "HEAD" and len(other.asked("/a", "GET")) == 1


async def test_a_host_that_ignores_head_is_soon_asked_with_get(serve):
    other = await serve(otherwise=lambda request: Raw() if request.method == "HEAD" else PICTURE)
    site = await serve({"/": links(*(other / f"{n}.gif" for n in range(30)))})
    assert found(await audit(site.url)) == {}
    assert len({visit.path for visit in other.visits if visit.method == "HEAD"}) <= 4


async def test_passing_faults_are_retried(serve):
    site = await serve({"/": links("a"), "/a": first_then(status(502), CUT_OFF, links("gone"))})
    assert found(await audit(site.url)) == {"/gone": "broken not-found"}


async def test_our_own_load_breaks_nothing(serve):
    async def fragile(request):
        await asyncio.sleep(0.01)
        return status(500) if site.busy > 1 else PICTURE

    paths = [f"/{n}.png" for n in range(20)]
    site = await serve({"/": links(*paths)} | dict.fromkeys(paths, fragile))
    assert found(await audit(site.url)) == {}


async def test_a_cookie_gate_shared_by_several_links(serve):
    def guarded(page):
        return lambda request: page if request.cookies.get("ok") == "a/b==" else redirect("/gate")

    gate = redirect("/a", headers={"Set-Cookie": "ok=a/b==; Path=/"})
    other = await serve({"/a": guarded("fine"), "/gone": guarded(status(404)), "/gate": gate})
    site = await serve({"/": links(other / "a", other / "gone")})
    assert found(await audit(site.url)) == {other / "gone": "broken not-found"}


async def test_twenty_redirects_are_followed_and_no_more(serve):
    hops = {f"/{n}": redirect(f"/{n + 1}") for n in range(21)}
    site = await serve({"/": links("0", "1"), "/21": "The end", **hops})
    assert found(await audit(site.url)) == {"/0": "broken redirect-loop"}


@pytest.mark.parametrize("as_date", [False, True])
async def test_retry_after_pauses_the_whole_host(serve, as_date):
    def busy(request):
        return status(429, Retry_After=formatdate(time.time() + 2, usegmt=True) if as_date else "1")

    other = await serve(otherwise=first_then(busy, "fine"))
    site = await serve({"/": links(other / "a", other / "b")})
    assert found(await audit(site.url, Config(host_concurrency=1))) == {}
    assert other.visits[1].at - other.visits[0].at > 0.95


async def test_a_rate_limited_host_ends_verified(serve):
    served = []

    def five_in_50_ms(request):
        if sum(at > time.monotonic() - 0.05 for at in served) >= 5:
            return status(429)
        served.append(time.monotonic())
        return "fine"

    other = await serve(otherwise=five_in_50_ms)
    site = await serve({"/": links(*(other / str(n) for n in range(60)))})
    assert found(await audit(site.url)) == {}
    assert other.busiest <= 4 and len(other.visits) < 120


async def test_rate(serve):
    site = await serve({"/": links("a", "b", "c")})
    await audit(site.url, Config(rate=10))
    assert site.visits[-1].at - site.visits[0].at > (len(site.visits) - 2) / 10


@pytest.mark.parametrize("answer", [SILENCE, status(429), status(429, Retry_After="86400")])
async def test_a_hopeless_host_is_given_up_and_holds_up_no_other(serve, answer):
    async def once_the_other_is_done(request):
        await quick.until_asked("/")
        return answer

    hopeless, quick = await serve(otherwise=once_the_other_is_done), await serve(otherwise="fine")
    site = await serve({"/": links(*(hopeless / str(n) for n in range(200)), quick.url)})
    report = await audit(site.url, Config(timeout=0.5))
    assert len(report.unverified) == 200 and len(hopeless.visits) < 20
    assert all(quick.visits[0].at < visit.at for visit in hopeless.visits[4:])


async def test_one_section_in_maintenance_does_not_cost_the_rest(serve):
    down = {f"/shop/{n}": status(503) for n in range(25)}
    site = await serve({"/": links(*down, "a"), "/a": links("gone"), **down})
    report = await audit(site.url)
    assert (broken(report), len(report.unverified)) == ({"/gone"}, 25)


@pytest.mark.parametrize(("code", "reason"), [(403, "blocked"), (502, "network")])
async def test_a_failure_that_the_start_page_shares_is_not_breakage(serve, code, reason):
    home = links(*map(str, range(200)))
    site = await serve(
        {"/": first_then(home, status(code)), "/robots.txt": status(404)}, status(code)
    )
    report = await audit(site.url)
    assert set(found(report).values()) == {f"unverified {reason}"} and report.exit_status == 3


async def test_a_403_that_the_site_also_gives_for_our_pace_is_not_breakage(serve):
    pages = {"/": links("a"), "/a": first_then(status(403), links("b")), "/b": status(403)}
    assert found(await audit((await serve(pages)).url)) == {"/b": "unverified rate-limited"}


async def test_a_ban_that_each_request_renews_is_sat_out(serve):
    numbers, banned_until = itertools.count(), 0

    def page(request):
        nonlocal banned_until
        if next(numbers) == 30 or time.monotonic() < banned_until:
            banned_until = time.monotonic() + 10 * pace.FIRST_PAUSE
            return status(403)
        return "Lamps"

    paths = [f"/{number}" for number in range(100)]
    pages = {"/": links("first"), "/first": first_then(status(403), links(*paths))}
    report = await audit((await serve(pages | dict.fromkeys(paths, page))).url)
    assert (found(report), report.summary.pages) == ({}, 102)


async def test_the_site_going_down_midway_is_not_breakage(serve):
    site = await serve(
        {"/": links(*map(str, range(100)))}, Reply(PICTURE.body, type="image/gif", delay=0.05)
    )
    running = asyncio.create_task(audit(site.url))
    await site.until_asked("/20")
    await site.stop()
    report = await running
    assert not report.broken and report.exit_status == 3


async def test_soft_404(serve):
    def page(text):
        return (
            "<title>Shop</title>" + "<p>Lamps and more lamps. " * 50 + links("about", "gone") + text
        )

    def apology(request):
        return page(f"We looked for {request.path} at {time.time()}" + links("junk/"))

    site = await serve({"/": page("Welcome"), "/about": page("We looked for lamps")}, apology)
    assert found(await audit(site.url)) == {"/gone": "broken soft-404"}


@pytest.mark.parametrize("anything", ["<script></script>", redirect("/")])
async def test_a_catch_all_that_is_no_not_found_page(serve, anything):
    assert not (await audit((await serve({"/": links("a")}, anything)).url)).broken


async def test_a_page_that_inflates_past_the_limit(serve):
    bomb = Reply(
        gzip.compress(bytes(limits.PAGE_BYTES + 1), 1), headers={"Content-Encoding": "gzip"}
    )
    site = await serve({"/": links("bomb", "gone"), "/bomb": bomb})
    assert found(await audit(site.url)) == {
        "/gone": "broken not-found",
        "/bomb": "unverified too-large",
    }


@pytest.mark.parametrize(
    "page",
    ["<div>" * 300_000, "<p>" + "".join(f"<b id={n}>" for n in range(4000)) + "<p>x" * 4000],
    ids=["time", "memory"],
)
@pytest.mark.with_processes
async def test_a_page_that_overwhelms_its_parser_costs_only_itself(serve, monkeypatch, page):
    monkeypatch.setattr(limits, "PARSE_SECONDS", 1.5)
    others = {f"/{n}": links("gone") for n in range(30)}
    site = await serve({"/": links("hard", *others), "/hard": page, **others})
    report = await audit(site.url)
    assert found(report) == {"/gone": "broken not-found", "/hard": "unverified too-complex"}
    assert report.broken[0].page_count == 30


async def test_an_article_about_404_is_not_taken_for_the_not_found_page(serve):
    site = await serve({"/": links("status/404"), "/status/404": links("/errors/404")})
    assert found(await audit(site.url)) == {"/errors/404": "broken not-found"}


async def test_a_page_with_the_words_of_the_not_found_page_in_another_order_works(serve):
    pages = {"/": "<h1>Lamps</h1>" + links("story"), "/story": "<p>Dog bites man</p>"}
    site = await serve(pages, otherwise="<p>Man bites dog</p>")
    assert found(await audit(site.url)) == {}


async def test_a_script_element_may_load_a_template(serve):
    scripts = "<script src=/a></script><script type=text/html src=/b></script>"
    site = await serve({"/": scripts, "/a": "<html>A page", "/b": "<html>A template"})
    assert list(found(await audit(site.url))) == ["/a"]


async def test_an_anchor_that_the_site_shows_only_to_browsers(serve):
    def diary(request):
        form = "" if "crawler" in request.headers["User-Agent"] else "<form id=comment>"
        return Reply(f"<h1>Monday</h1>{form}", headers={"Vary": "Accept, User-Agent"})

    site = await serve({"/": links("day#comment", "day#gone"), "/day": diary})
    report = await audit(site.url)
    assert found(report) == {"/day#gone": "broken missing-anchor"}
    assert "--user-agent" in report.notes[0]


async def test_a_site_that_refuses_a_browsers_name_is_judged_by_our_own(serve):
    def page(request):
        is_ours = "crawler" in request.headers["User-Agent"]
        return Reply("<h1>Monday</h1>", 200 if is_ours else 403, headers={"Vary": "User-Agent"})

    site = await serve({"/": links("day#gone"), "/day": page})
    report = await audit(site.url)
    assert found(report) == {"/day#gone": "broken missing-anchor"} and not report.notes
