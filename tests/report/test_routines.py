"""The inventory of pages, PDFs, an earlier report as the baseline, and the headline."""

import io
import json
from pathlib import Path

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Link

from crawler import Config, audit, format_pages, format_report, site_pages, write_report
from tests.sites import Reply, found, links, redirect, status


def pdf(*pages, password=None):
    writer, content = PdfWriter(), io.BytesIO()
    for number, url in enumerate(pages):
        writer.add_blank_page(100, 100)
        writer.add_annotation(number, Link(rect=(0, 0, 9, 9), url=url))
    if password:
        writer.encrypt(password, algorithm="RC4-128")
    writer.write(content)
    return Reply(content.getvalue(), type="application/pdf")


async def test_pages_and_redirects(serve):
    site = await serve(
        {
            "/": '<title>A "home"</title>' + links("a?x=1&y=2", "old", "i.png"),
            "/old": redirect("/b", 301),
            "/a?x=1&y=2": "<title>=A</title>Rye, spelt, einkorn and emmer" + links("b"),
            "/b": Reply(links("/"), headers={"X-Robots-Tag": "noindex"}),
        }
    )
    pages = await site_pages(site.url)
    assert [(p.url, p.status, p.depth, p.noindex, p.redirects_to) for p in pages] == [
        (site.url, 200, 0, False, None),
        (site / "a?x=1&y=2", 200, 1, False, None),
        (site / "b", 200, 1, True, None),
        (site / "old", 301, 1, False, site / "b"),
    ]
    assert json.loads(format_pages(pages, "json"))[0]["title"] == 'A "home"'
    assert "'=A" in format_pages(pages, "csv")
    sitemap = format_pages(pages, "sitemap")
    assert sitemap.count("<loc>") == 2 and "x=1&amp;y=2" in sitemap
    assert f'"{site / "old"}" -> "{site / "b"}"' in format_pages(pages, "dot")


async def test_pdfs_are_searched_on_request(serve):
    site = await serve({"/": links("a.pdf", "damaged.pdf", "locked.pdf")})
    site.pages |= {
        "/a.pdf": pdf(site.url, site / "gone"),
        "/damaged.pdf": Reply(b"%PDF-1.7 and no more", type="application/pdf"),
        "/locked.pdf": pdf(site.url, password="secret"),
    }
    assert (await audit(site.url)).not_checked == {"pdf": 3}
    report = await audit(site.url, Config(pdf=True))
    assert found(report) == {
        "/gone": "broken not-found",
        "/damaged.pdf": "unverified unavailable",
        "/locked.pdf": "unverified unavailable",
    }
    assert [(s.page, s.line) for s in report.broken[0].sources] == [(site / "a.pdf", 2)]


async def test_an_earlier_report_is_a_baseline_that_is_never_overwritten(serve, command):
    site = await serve({"/": links("open", "mended")})
    write_report(await audit(site.url), "may.json")
    earlier = Path("may.json").read_bytes()
    site.pages["/"] = links("open", "new")
    write_report(await audit(site.url), "june.json")
    live = await command(site.url, "--baseline", "may.json")
    saved = await command("report", "june.json", "--baseline", "may.json")
    assert all("1 new, 1 known, 1 fixed" in outcome.out for outcome in (live, saved))
    assert (await command(site.url, "--baseline", "may.json", "--update-baseline")).status == 2
    assert Path("may.json").read_bytes() == earlier


@pytest.mark.parametrize(
    ("start", "settings", "headline"),
    [
        ("sound", {"exclude": ["/docs/", "members"]}, "**Passed.** No broken links."),
        ("dead", {}, "**Unreadable.** The site could not be read."),
        ("sound", {"fail_on": "unverified"}, "**Failed.** 1 unverified link."),
        ("sound", {"max_pages": 1}, "**Partly checked.** No broken links on the 1 page that was"),
        ("docs/", {}, "**Partly checked.** No broken links under /docs/."),
        ("faulty", {"baseline": "earlier.json"}, "**Passed.** Nothing new; 1 known broken link."),
    ],
)
async def test_the_headline_gives_the_outcome_and_what_was_covered(
    serve, start, settings, headline
):
    pages = {"/sound": links("docs/", "members"), "/members": status(401), "/docs/": "Docs"}
    site = await serve(pages | {"/faulty": links("gone")})
    write_report(await audit(site / "faulty"), "earlier.json")
    assert headline in format_report(await audit(site / start, Config(**settings)), "markdown")
