import gzip

import pytest

from crawler import limits
from crawler.parse.sitemap import read_sitemap

XML = """<?xml version="1.0"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="i">
<url><loc> http://s.test/a?b=1&amp;c=2 </loc>
<image:image><image:loc>/no</image:loc></image:image></url>
<!-- <url><loc>http://s.test/no</loc></url> --><url><loc><![CDATA[http://s.test/d]]></loc></url>
</urlset>"""


def pages(body):
    return [place.url for place in read_sitemap("http://s.test/sitemap.xml", body).pages]


@pytest.mark.parametrize(
    "body",
    [
        XML.encode(),
        XML.encode("utf-8-sig"),
        XML.encode("utf-16"),
        f"\n\n{XML}".encode(),
        gzip.compress(XML.encode()),
        b"http://s.test/a?b=1&c=2\r\n\r\nhttp://s.test/d\r\n",
    ],
    ids=["clean", "bom", "utf-16", "blank lines", "gzip", "plain text"],
)
def test_however_it_is_saved(body):
    assert pages(body) == ["http://s.test/a?b=1&c=2", "http://s.test/d"]


def test_entities_are_not_expanded():
    body = b"""<!DOCTYPE urlset [<!ENTITY x "http://s.test/expanded">
    <!ENTITY f SYSTEM "/etc/hosts">]>
    <urlset><url><loc>&x;</loc></url><url><loc>/&f;</loc></url><url><loc>/a</loc></url></urlset>"""
    assert pages(body) == ["http://s.test/a"]


def test_damage_keeps_what_came_before_it():
    sitemap = read_sitemap("http://s.test/", b"<urlset><url><loc>/a</loc></url><url><loc>/b&c")
    assert len(sitemap.pages) == 1 and sitemap.damage


def test_unpacking_stops_at_the_limit(monkeypatch):
    monkeypatch.setattr(limits, "SITEMAP_BYTES", 1000)
    assert read_sitemap("http://s.test/", gzip.compress(b" " * 1001)) is None
