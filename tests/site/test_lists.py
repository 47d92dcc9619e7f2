import gzip
from pathlib import Path

import pytest

from crawler import Config, UsageError, audit
from tests.sites import broken, found, links, urlset

OPEN = Config(allow_private=True)
LISTS = {
    "typed.txt": "# Old pages\r\n  {fine}\r\n\r\n{gone}  # see below\r\n",
    "console.csv": "\ufeffClicks;Top pages\n3,5;{fine}\n1;{gone}\n",
    "export.csv": 'Address,Linked from\n"{fine}",{other}\n{gone},{other}\n',
    "inlinks.csv": "Source;Destination\n{other};{fine}\n{other};{gone}\n",
    "excel.csv": "sep=;\nPage;Clicks\n{fine};3\n{gone};1\n",
    "columns.tsv": "{fine}\t3\n{gone}\t1\n",
    "map.xml": "<urlset><url><loc>{fine}</loc></url><url><loc>{gone}</loc></url></urlset>",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", LISTS)
async def test_a_list_is_checked_and_not_crawled(serve, name, encoding):
    site = await serve({"/a,b": links("unlisted")})
    text = LISTS[name].format(fine=site / "a,b", gone=site / "gone", other=site / "other")
    Path(name).write_bytes(text.encode(encoding))
    report = await audit(name, OPEN)
    assert found(report) == {site / "gone": "broken not-found"}
    assert report.findings[0].sources[0].file == name
    assert {visit.path for visit in site.visits} == {"/a,b", "/gone"}


async def test_a_list_on_stdin_gives_the_line(serve, command):
    site = await serve({"/": "Fine"})
    given = f"{site.url}\n{site / 'gone'}\nhttp://[bad\n".encode()
    status, out, _ = await command("-", "--allow-private", stdin=given)
    assert status == 1
    assert "-:2" in out
    assert "2 broken" in out


async def test_a_sitemap_is_read_at_its_address_or_through_an_index(serve):
    site = await serve({"/a": links("unlisted")})
    site.pages["/pages.xml"] = urlset(site / "a", site / "gone")
    index = f"<sitemapindex><sitemap><loc>{site / 'pages.xml'}</loc></sitemap></sitemapindex>"
    Path("index.xml.gz").write_bytes(gzip.compress(index.encode()))
    assert broken(await audit(site / "pages.xml")) == {"/gone"}
    assert broken(await audit("index.xml.gz", OPEN)) == {site / "gone"}
    assert (await audit(site / "missing.xml")).exit_status == 3


async def test_a_list_of_private_addresses_is_not_requested_and_does_not_pass(serve):
    site = await serve({"/": "Fine"})
    Path("list.txt").write_text(site.url)
    assert (await audit("list.txt")).exit_status == 3
    assert not site.visits


@pytest.mark.parametrize(
    ("text", "settings", "cause"),
    [
        ("Shopping: oil and wicks", {}, "lists no address"),
        ("/about\n", {}, "names no host"),
        ("<urlset><url><loc>https://a.test/</loc></url><url>", {}, "damaged"),
        ("https://a.test/", {"cookie": "id=1"}, "a list has none"),
        ("https://a.test/", {"external": False}, "--no-external"),
    ],
)
async def test_a_list_that_cannot_be_checked_says_why(text, settings, cause):
    Path("list.txt").write_text(text)
    with pytest.raises(UsageError, match=cause):
        await audit("list.txt", Config(**settings))
