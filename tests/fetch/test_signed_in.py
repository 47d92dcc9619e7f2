"""A signed-in audit changes nothing, and its secrets stay where they were given."""

import asyncio
import contextlib
import json
import sqlite3
from pathlib import Path
from urllib.parse import quote, quote_plus

import pytest

from crawler import Config, UnreadableError, UsageError, audit, format_report, page_links
from crawler.fetch.http.dns import NameResolver
from crawler.system.compression import unpack
from tests.sites import PICTURE, SILENCE, Reply, after, broken, found, links, redirect, status

SESSION = Config(cookie="session=8f3a9c1d7e")


def all_that_is_stored(path):
    with contextlib.closing(sqlite3.connect(path)) as db:
        packed = db.execute("SELECT answer FROM answers UNION SELECT occurrences FROM places")
        return Path(path).read_bytes() + b"".join(unpack(row[0]) for row in packed)


@pytest.mark.parametrize(
    "href",
    [
        "/w?title=Home&action=rollback",
        "/liste?supprimer=5",
        "/?id=3&_wpnonce=0a1b2c3d4e",
        "/posts?delete_id=3",
        "/posts/3/publish",
        "/orders/3/cancel",
        "/wp-admin/post-new.php",
    ],
)
async def test_a_link_that_may_act_is_not_requested_even_through_a_redirect(serve, href):
    site = await serve({"/": links(href, "hop"), "/hop": redirect(href)})
    assert (await audit(site.url, SESSION)).not_checked == {"action": 2}
    assert not site.asked(href)


async def test_a_command_is_told_from_a_title_by_its_path(serve):
    commands = {"/lists/s6/add/7/": "Add to my list", "/addresses/2/default": "Set as default"}
    titles = {"/issues/12": "Add a dark theme", "/2026/05/make-bread/": "Make bread"}
    page = "".join(f'<a href="{href}">{text}</a>' for href, text in (commands | titles).items())
    assert broken(await audit((await serve({"/": page})).url, SESSION)) == set(titles)


async def test_a_list_that_shrinks_as_it_is_read_has_no_broken_page(serve):
    def unread(request):
        return links(*["?page=2"] * (not site.asked("/unread?page=2")))

    site = await serve({"/": links("unread", "all"), "/unread": unread, "/all": links("?page=2")})
    assert broken(await audit(site.url, SESSION)) == {"/all?page=2"}


async def test_what_plainly_reads_is_requested(serve):
    options = ["/?p=7", "/list?page=2&sort=name", "/how-to-delete-files", "/admin-guide"]
    page = links(*options) + '<img src="/i.png?signature=ab12">'
    site = await serve({"/": page})
    assert broken(await audit(site.url, SESSION)) == {*options, "/i.png?signature=ab12"}


async def test_safe_parameters_are_named_and_can_be_added_but_never_a_token(serve):
    site = await serve({"/": links("a?rubrik=2", "a?rubrik=2&csrf_token=a1b2c3")})
    note = (await audit(site.url, SESSION)).notes[0]
    assert "rubrik" in note
    assert "--safe-param" in note
    allowed = Config(cookie=SESSION.cookie, safe_param=["*"])
    assert broken(await audit(site.url, allowed)) == {"/a?rubrik=2"}


async def test_a_public_header_is_no_login(serve):
    site = await serve({"/": links("a?rubrik=2")})
    assert broken(await audit(site.url, Config(header="Accept-Language: de"))) == {"/a?rubrik=2"}


async def test_administration_is_entered_from_inside(serve):
    site = await serve({"/admin/": links("users/"), "/admin/users/": links("../gone")})
    assert broken(await audit(site / "admin/", SESSION)) == {"/admin/gone"}


@pytest.mark.parametrize("target", ["/logout", "/private"])
async def test_a_start_page_does_not_lead_where_links_may_not(serve, target):
    site = await serve({"/": redirect(target), target: links("a")})
    config = Config(cookie=SESSION.cookie, exclude=["private"])
    assert (await audit(site.url, config)).exit_status == 3
    with pytest.raises(UnreadableError):
        await page_links(site.url, config)
    assert not site.asked(target)


@pytest.mark.parametrize("first", ["list", "table"])
async def test_a_delete_button_does_not_hide_the_page_that_show_leads_to(serve, first):
    answered = asyncio.Event()
    pages = {"list": '<a href="/7">Show</a>', "table": "<a href=/7 data-method=delete>x</a>"}
    site = await serve(
        {"/": links(*pages), "/7": links("gone"), "/seen": lambda _: answered.set() or PICTURE}
    )
    for name, page in pages.items():
        site.pages[f"/{name}"] = page + "<img src=seen>" if name == first else after(answered, page)
    assert broken(await audit(site.url, SESSION)) == {"/gone"}


@pytest.mark.parametrize(
    "spell",
    [
        quote,
        quote_plus,
        lambda secret: quote(secret, safe="").lower(),
        lambda secret: quote(quote(secret)),
        lambda secret: quote(json.dumps(secret)),
        lambda secret: quote(secret[:16]),
    ],
)
async def test_a_secret_is_hidden_however_the_site_spells_it_back(serve, spell):
    password = "zebra quartz\\/é&mango+77"
    page = f'<title>{spell(password)}</title><a href="gone?p={spell(password)}">{password}</a>'
    site = await serve({"/": page})
    report = await audit(site.url, Config(login=f"me:{password}", cache="c.db"))
    assert len(report.broken) == 1
    for kept in format_report(report, "json").encode(), all_that_is_stored("c.db"):
        assert b"zebra" not in kept and b"quartz" not in kept


async def test_a_long_token_is_hidden_before_the_text_is_cut(serve):
    token = "".join(f"k{n}x" for n in range(100))
    site = await serve({"/": f'<a href="gone">{"word " * 39}{token}</a>'})
    report = await audit(site.url, Config(header=f"Authorization: Bearer {token}"))
    assert report.broken[0].sources[0].text.endswith("word ***")


async def test_a_plain_word_is_a_setting(serve):
    site = await serve({"/": links("english/gone")})
    assert broken(await audit(site.url, Config(cookie="lang=english"))) == {"/english/gone"}


async def test_the_token_of_a_held_link_is_in_no_report_and_no_cache(serve):
    site = await serve({"/": links("c.php?c=7&_wpnonce=0a1b2c3d4e")})
    report = await audit(site.url, Config(cookie=SESSION.cookie, all=True, cache="c.db"))
    assert found(report)["/c.php?c=7&_wpnonce=***"] == "skipped action"
    assert b"0a1b2c3d4e" not in format_report(report, "json").encode() + all_that_is_stored("c.db")


async def test_a_password_in_a_scope_url_is_not_stored_or_printed(serve):
    site = await serve({"/": links("late"), "/late": SILENCE})
    scope = [site.url.replace("//", "//me:hunter22@") + "docs/"]
    running = asyncio.create_task(audit(site.url, Config(scope=scope, cache="c.db")))
    await site.until_asked("/late")
    running.cancel()
    await asyncio.wait([running])
    with pytest.raises(UsageError, match="--scope") as refusal:
        await audit(site.url, Config(cache="c.db", resume=True))
    assert b"hunter22" not in str(refusal.value).encode() + all_that_is_stored("c.db")


async def test_once_the_site_has_moved_to_https_no_secret_goes_over_http(serve, authority):
    """The site is typed as http, so only the redirect tells that it speaks https."""
    secure = await serve(
        {"/": links("http://site.test/plain")}, certificate=authority.issue_cert("site.test")
    )
    plain = await serve({"/": redirect("https://site.test/", 301), "/plain": "Hello"})
    with pytest.MonkeyPatch.context() as patch:
        _send_ports_to(patch, {80: plain.port, 443: secure.port})
        await audit("http://site.test/", Config(cookie=SESSION.cookie, ca_file="ca.pem"))
    assert "session" in secure.asked("/")[0].headers["Cookie"]
    assert {visit.headers.get("Cookie") for visit in plain.asked("/plain")} == {None}


def _send_ports_to(patch, ports):
    real = NameResolver.resolve

    async def look_up(self, host):
        return ["127.0.0.1"]

    patch.setattr(NameResolver, "look_up", look_up)
    patch.setattr(NameResolver, "resolve", lambda self, h, p, family: real(self, h, ports[p]))


class Members:
    """A site whose pages need a session, which its form opens."""

    FORM = """<form method=post action="{}"><input type=hidden name=csrf value=t0k3n>
        <input name=user><input type=password name=pw></form>"""

    def __init__(self, visits_a_session=100, sessions=100):
        self.posts, self.left = [], 0
        self.visits_a_session, self.sessions = visits_a_session, sessions
        chain = {f"/{n}": self.guarded(links(f"{n + 1}", "logout")) for n in range(8)}
        self.pages = {"/": self.guarded(links("0", "logout")), "/login": self.login, **chain}

    def guarded(self, page):
        def answer(request):
            self.left -= 1
            is_open = request.cookies.get("sid") == f"s3ss10n{len(self.posts)}" and self.left >= 0
            return page if is_open else redirect("/login")

        return answer

    async def login(self, request):
        if request.method != "POST":
            return self.FORM.format("/login")
        self.posts.append(dict(await request.post()))
        expected = {"csrf": "t0k3n", "user": "me", "pw": "open sesame"}
        if self.posts[-1] != expected or len(self.posts) > self.sessions:
            return self.FORM.format("/login")
        self.left = self.visits_a_session
        return redirect("/", headers={"Set-Cookie": f"sid=s3ss10n{len(self.posts)}"})


async def sign_in_to(site, login="me:open sesame"):
    return await audit(site.url, Config(login=login, login_page=site / "login"))


@pytest.mark.parametrize("visits_a_session", [100, 8])
async def test_the_form_is_filled_in_and_again_when_the_session_ends(serve, visits_a_session):
    members = Members(visits_a_session)
    site = await serve(members.pages)
    report = await sign_in_to(site)
    assert broken(report) == {"/8"} and report.complete and not site.asked("/logout")
    assert (len(members.posts) > 1) == (visits_a_session == 8)
    assert not any("Authorization" in visit.headers for visit in site.visits)


async def test_a_wrong_password_is_tried_once(serve):
    members = Members()
    report = await sign_in_to(await serve(members.pages), "me:wrong")
    assert report.exit_status == 3 and "refused" in report.problems[0] and len(members.posts) == 1


async def test_a_session_that_cannot_be_renewed_is_no_pass(serve):
    report = await sign_in_to(await serve(Members(visits_a_session=6, sessions=1).pages))
    assert report.exit_status == 3 and "session ended" in report.problems[0]


async def test_a_login_page_that_will_not_do_gets_one_line(serve):
    other = await serve()
    for page, cause in [
        ("<form><input name=q></form>", "no password field"),
        (Members.FORM.format(other.url), "another site"),
        (status(404), "could not read"),
    ]:
        report = await sign_in_to(await serve({"/": Reply("Home"), "/login": page}))
        (problem,) = report.problems
        assert report.exit_status == 3 and cause in problem
    assert not other.visits


async def test_a_typed_parameter_reads_only_with_its_value_or_another_id(serve):
    read, held = "?ctl=Board&nr=2", ("?ctl=Collapse&nr=1", "?ctl=Board&nr=all")
    site = await serve({"/?ctl=Board&nr=1": links(read, *held)}, otherwise="Done")
    await audit(site / "?ctl=Board&nr=1", Config(cookie="session=Zx81kQ0pLm42"))
    assert site.asked(f"/{read}")
    assert not any(site.asked(f"/{query}") for query in held)


@pytest.mark.parametrize(
    "link",
    [
        '<a href="feed?key={}">Feed</a>',
        '<img src="a.png?s={}">',
        '<a href="a?id={}">A</a>',
        '<a href="a?{}x">A</a>',
        '<a href="a#key={}">A</a>',
    ],
)
async def test_a_long_random_value_is_in_no_report_and_no_cache(serve, link):
    key, slug = "7c1e09b4a6d35f82e0c94b17d6a3f5082be41c9d", "?title=Release_notes_for_2024-05-06"
    site = await serve({"/": link.format(key) + links(slug)})
    config = Config(cookie="session=Zx81kQ0pLm42", all=True, cache="site.db")
    text = format_report(await audit(site.url, config), "json")
    assert key not in text
    assert slug in text
    assert key.encode() not in all_that_is_stored("site.db")
