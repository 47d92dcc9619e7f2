import pytest

from crawler.findings import similar


@pytest.mark.parametrize(
    ("missing", "working", "expected"),
    [
        ("/Guide/", ["/guide/"], ["/guide/"]),
        ("/getting_started.md", ["/getting-started.html"], ["/getting-started.html"]),
        ("/instal", ["/install"], ["/install"]),
        ("/isntall", ["/install"], ["/install"]),
        ("/installl", ["/install"], ["/install"]),
        ("/old/setup.html", ["/new/setup.html"], ["/new/setup.html"]),
        ("/config.js", ["/config-js.md"], []),
        ("/c++.md", ["/c.md"], []),
        ("/release-1.23", ["/release-12.3", "/release-1.24"], []),
        ("/git-am", ["/git-rm"], []),
        ("/old/index.html", ["/new/index.html"], []),
        ("/list?page=2", ["/List?page=3"], []),
    ],
)
def test_pages(missing, working, expected):
    site = "http://s.test"
    found = similar.similar_urls([site + missing], [site + path for path in working])
    assert [match.name for match in found.values()] == [site + path for path in expected]


@pytest.mark.parametrize(
    ("name", "anchor", "alike"),
    [
        ("2022-05-06", "2022_05_06", True),
        ("Set-Up", "setup", True),
        ("configuraton", "configuration", True),
        ("hexFunc", "hexint", False),
        ("getName", "setName", False),
        ("javax.net", "java.net", False),
        ("async", "sync", False),
        ("step-1", "step-2", False),
    ],
)
def test_anchors(name, anchor, alike):
    found = similar.AnchorIndex([anchor]).similar(name)
    assert [match.name for match in found] == [anchor] * alike


@pytest.mark.parametrize(
    ("name", "may"), [("zeroblob", True), ("varint_format", False), ("id12", False), ("toc", False)]
)
def test_when_an_anchor_may_have_moved_to_another_page(name, may):
    assert similar.AnchorIndex(["varint"]).may_have_left(name) is may


@pytest.mark.parametrize(
    ("href", "expected"),
    [
        ("www.site.test/a", "https://www.site.test/a"),
        ("python.org", "https://python.org/"),
        ("me@site.test", "mailto:me@site.test"),
        ("logo@2x.png", None),
        ("setup.py", None),
    ],
)
def test_missing_schemes(href, expected):
    assert similar.with_missing_scheme(href) == expected
