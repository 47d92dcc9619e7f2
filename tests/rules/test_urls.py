"""The rules that judge a URL by its text."""

import pytest

from crawler import UsageError
from crawler.rules.actions import url_acts
from crawler.rules.addresses import web_address
from crawler.rules.chains import Hop
from crawler.rules.kinds import contact_is_well_formed
from crawler.rules.results import Reply
from crawler.rules.traps import trap_pattern
from crawler.start.pages import start_folder
from crawler.urls import site_of
from crawler.verdict.responses import judge


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.org", "https://example.org/"),
        (" Example.org/docs#top ", "https://example.org/docs"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
        ("localhost:8000", "http://localhost:8000/"),
        ("[::1]:8000/a", "http://[::1]:8000/a"),
    ],
)
def test_addresses_as_people_type_them(typed, url):
    assert web_address(typed) == url


@pytest.mark.parametrize("typed", ["htp://a.test", "dist", "index.html", "http://me:hunter2@[", ""])
def test_what_is_no_address(typed):
    with pytest.raises(UsageError) as error:
        web_address(typed)
    assert "hunter2" not in str(error.value)


def test_one_site():
    same = ["http://a.test/", "https://www.a.test/", "https://me@a.test./"]
    others = ["http://a.test:81/", "http://b.a.test/", "http://a.test@b.test/"]
    assert len(set(map(site_of, same))) == 1
    assert len(set(map(site_of, same + others))) == 4


@pytest.mark.parametrize(
    ("typed", "landed", "folder"),
    [
        ("/", "/en/home", "/"),
        ("/docs", "/docs/", "/docs/"),
        ("/docs/", "/docs", "/docs/"),
        ("/docs/a.html", "/docs/a.html", "/docs/"),
        ("/docs/", "/v2/start", "/v2/"),
    ],
)
def test_start_folder(typed, landed, folder):
    assert start_folder(f"http://s.test{typed}", f"http://s.test{landed}") == folder


def test_traps():
    assert not trap_pattern("http://s.test/a/b/a/b/a/b/?x=1&x=1&x=1")
    pattern = trap_pattern("http://s.test/a/b/a/a/a")
    assert pattern and pattern == trap_pattern("http://s.test/a/a/a/a/c/")
    assert trap_pattern("http://s.test/?x=1&x=1&x=1&x=1")
    assert trap_pattern("http://s.test/" + "x" * 2000)


def test_links_that_act():
    acting = ["/logout", "/users/sign_out", "/?action=delete&id=1", "/deleteUser/3", "/log-out.php"]
    harmless = ["/blog/how-to-delete-files", "/catalogue", "/deleted", "/signup"]
    assert [path for path in acting + harmless if url_acts(f"http://s.test{path}")] == acting


def test_contacts():
    good = [
        "mailto:a@b.test,c%40d.test",
        "mailto:?subject=x",
        "mailto:Al%20%3Ca@b%3E",
        "tel:+1-555",
    ]
    bad = ["mailto:", "mailto:nobody", "mailto:a@", "mailto:a@b@c", "tel:", "tel:call-us"]
    assert list(filter(contact_is_well_formed, good + bad)) == good


def test_a_host_that_hides_from_robots_is_never_called_broken():
    assert judge([Hop("https://www.linkedin.com/a", Reply(404), False)]).reason == "blocked"
