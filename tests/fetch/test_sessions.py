"""A session that never began, or that ends midway, is noticed however the site shows it."""

from itertools import count

import pytest

from crawler import Config, audit, format_report
from tests.sites import MISSING, broken, found, links, prose, redirect, status, urlset

FORM = "<form method=post action=/login><input name=u><input type=password name=p></form>"
COOKIE = Config(cookie="s=session-number-0")
PAGES = [f"/p{n}" for n in range(40)]
SIGNED_OUT = {
    "form": FORM,
    "teaser": "Subscribe to read on" + links("/"),
    "home": redirect("/"),
    "404": MISSING,
}


def members_site(signed_out, lasts=30, sign_out="/logout"):
    """Each session lasts so many requests. Only the last page has a dead link."""
    numbers = count()
    session = {"cookie": f"session-number-{next(numbers)}", "left": lasts}

    def answer(request):
        if request.path == "/login" and request.method == "POST":
            session.update(cookie=f"session-number-{next(numbers)}", left=lasts)
            return redirect("/", headers={"Set-Cookie": f"s={session['cookie']}"})
        if request.path not in ("/", *PAGES):
            return FORM if request.path == "/login" else MISSING
        session["left"] -= 1
        if session["left"] < 0 or request.cookies.get("s") != session["cookie"]:
            return "Welcome" + links("/login") if request.path == "/" else signed_out
        if request.path == "/":
            return "Your pages" + links(sign_out, *PAGES)
        return prose(request.path) + links(sign_out, *["/gone"] * (request.path == PAGES[-1]))

    return answer


@pytest.mark.parametrize("way", SIGNED_OUT)
async def test_a_cookie_that_ends_is_no_pass_and_breaks_no_link(serve, way):
    site = await serve(otherwise=members_site(SIGNED_OUT[way]))
    report = await audit(site.url, COOKIE)
    assert "the session ended" in report.problems[0]
    assert not report.broken


@pytest.mark.parametrize("sign_out", ["/logout", "/"])
@pytest.mark.parametrize("way", SIGNED_OUT)
async def test_a_session_is_renewed_and_what_it_missed_is_read_again(serve, way, sign_out):
    site = await serve(otherwise=members_site(SIGNED_OUT[way], sign_out=sign_out))
    report = await audit(site.url, Config(login="a:dummy-word", login_page="/login", concurrency=8))
    assert found(report) == {"/gone": "broken not-found"}
    assert report.complete


async def test_a_session_is_watched_where_the_start_page_is_public(serve):
    site = await serve({"/": "Club" + links(*PAGES)}, otherwise=members_site(MISSING, lasts=20))
    report = await audit(site.url, Config(cookie=COOKIE.cookie, concurrency=2))
    assert "the session ended" in report.problems[0]
    assert not report.broken


async def test_a_cookie_that_had_expired_gets_a_note(serve):
    stamps = (f"Welcome {prose(n)} {'x' * n}" for n in count(1))
    site = await serve({"/": lambda _: next(stamps)})
    assert "may have no effect" in (await audit(site.url, COOKIE)).notes[0]


async def test_a_session_that_lasts_is_not_asked_about_for_every_page(serve):
    site = await serve(otherwise=members_site(FORM, lasts=1000))
    assert not (await audit(site.url, COOKIE)).notes
    assert len(site.asked("/")) < 9


async def test_a_listed_page_whose_words_may_act_is_read_without_the_login(serve):
    site = await serve({"/": links("/remove-stains/"), "/remove-stains/": links("/gone")})
    site.pages["/sitemap.xml"] = urlset(site / "remove-stains/")
    assert broken(await audit(site.url, COOKIE)) == {"/gone"}
    assert not any("Cookie" in visit.headers for visit in site.asked("/remove-stains/"))


async def test_a_start_page_whose_links_are_all_held_back_is_no_pass(serve):
    site = await serve({"/": links("?controller=Task", "?controller=Board", "/logout")})
    report = await audit(site.url, COOKIE)
    assert report.exit_status == 3
    assert "3 links that may act were held back" in format_report(report, "markdown")


async def test_a_page_that_any_cookie_changes_does_not_prove_the_login(serve):
    def product(request):
        return "Lamp" + " Recently viewed" * ("Cookie" in request.headers)

    site = await serve({"/": links("shop/lamp"), "/shop/lamp": product})
    assert "may have no effect" in (await audit(site.url, COOKIE)).notes[0]


async def test_an_anchor_is_not_called_missing_while_the_pages_script_is_unread(serve):
    site = await serve({"/": links("#voucher") + "<script src=ui.js></script>"})
    site.pages["/ui.js"] = status(401)
    assert found(await audit(site.url))["/#voucher"] == "warning missing-anchor"
