import csv
import json
import os
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest

from crawler import (
    Finding,
    Reason,
    Report,
    Source,
    StorageError,
    UsageError,
    Verdict,
    audit,
    format_report,
    read_report,
    write_report,
)
from crawler.config import FORMATS, REDIRECT_FORMATS
from crawler.model import Entry
from tests.sites import links, redirect

HOSTILE = "=1+1;@a <img src=x onerror=alert(1)></script> [a](b) `\x1b[2J\x01\u202e\n::error::x"
REPORT = Report(
    start=("site",),
    problems=(HOSTILE,),
    not_checked={"external": 460},
    findings=(
        Finding(
            url=HOSTILE,
            verdict=Verdict.BROKEN,
            reason=Reason.INVALID_URL,
            message="not a valid URL",
            sources=(Source("/a,b", 7, "a", HOSTILE, HOSTILE, "site/a,b.html"),),
        ),
    ),
)


@pytest.mark.parametrize("name", [name for name in FORMATS if name not in REDIRECT_FORMATS])
def test_every_format_says_what_was_not_checked_and_keeps_text_harmless(name):
    text = format_report(REPORT, name)
    assert "460" in text and "not a valid URL" in text
    assert not any(harm in text for harm in ("\x1b", "\x01", "\n::error::x"))
    if name in ("html", "markdown", "junit"):
        assert "<img" not in text.replace("\\<", "")


def test_csv_holds_no_formula():
    text = format_report(REPORT, "csv")
    rows = list(csv.DictReader(text.removeprefix("\ufeff").splitlines()))
    assert text[0] == "\ufeff" and rows[0]["line"] == "7"
    assert rows[0]["text"].startswith("'=1+1;'@a")


def test_junit():
    suite = ElementTree.fromstring(format_report(REPORT, "junit"))[0]
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["2", "1", "1"]


def test_sarif():
    (run,) = json.loads(format_report(REPORT, "sarif"))["runs"]
    assert not run["invocations"][0]["executionSuccessful"]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "site/a%2Cb.html"},
        "region": {"startLine": 7},
    }


async def test_each_place_is_a_result_with_its_path_from_the_root(repository, monkeypatch):
    repository({"docs/a.md": "[a](x.md)\n[b](x.md)", "docs/b.md": "[c](x.md)"})
    monkeypatch.chdir("docs")
    report = await audit(".")
    (run,) = json.loads(format_report(report, "sarif"))["runs"]
    files = [r["locations"][0]["physicalLocation"]["artifactLocation"] for r in run["results"]]
    assert [file["uri"] for file in files] == ["docs/a.md", "docs/a.md", "docs/b.md"]
    assert (
        len({result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]})
        == 3
    )
    assert "file=docs/b.md," in format_report(report, "github")
    monkeypatch.setattr("crawler.report.sarif._MOST_RESULTS", 2)
    assert "1 further place" in format_report(report, "sarif")


def test_github():
    lines = format_report(REPORT, "github").splitlines()
    assert len(lines) == 3
    assert lines[1].startswith("::error file=site/a%2Cb.html,line=7,title=invalid-url::")


async def test_one_cause_is_one_entry(serve):
    pages = {f"/p{n}": links("footer") for n in range(30)}
    pages["/p1"] += links(*(f"lost/{n % 3}/{n}" for n in range(50)), *(f"#a{n}" for n in range(9)))
    pages["/p2"] += links(*(f"http://dead.alt/{n}" for n in range(20)), "old")
    site = await serve({"/": links(*pages), "/old": redirect("/p1", 301), **pages})
    report = await audit(site.url)
    text = format_report(report)
    assert [line.strip() for line in text.splitlines() if line[:3].strip() and line[0] == " "] == [
        "/lost/…  50 missing pages, all linked from /p1",
        "/footer  404 Not Found, on 30 pages, probably one template",
        "dead.alt  20 links: the host name does not exist, all linked from /p2",
        "/p1#…  9 missing anchors, all linked from /p1",
    ]
    assert "1 moved" in text and "/old" not in text
    everything = format_report(report, verbose=True)
    assert all(f.url.removeprefix(site.origin) in everything for f in report.findings)


async def test_an_anchor_that_a_theme_names_on_every_page_is_one_entry(serve):
    pages = {f"/p{n}": links("#search", "#menu", "#foot") for n in range(10)}
    text = format_report(await audit((await serve({"/": links(*pages), **pages})).url))
    assert text.count("10 links: the page has no such anchor") == 3 and "…#search" in text


def test_json_reads_back_whole():
    write_report(REPORT, "r.json")
    assert read_report("r.json") == REPORT


def test_what_was_fixed_reads_back_too():
    report = replace(REPORT, fixed=(Entry("/", "/gone\ud800", "not-found"),))
    write_report(report, "r.json")
    assert read_report("r.json") == report


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"version": 1, "findi', "damaged"),
        ('{"version": 2, "findings": []}', "newer"),
        ('{"version": 1, "start": [], "findings": [{"url": 5}]}', "damaged"),
        ('{"version": 1, "start": [], "findings": [], "fixed": [{"page": 1}]}', r"fixed\[0\]"),
        ("[]", "not a crawler report"),
    ],
)
def test_a_bad_report_gets_a_clear_error(content, message):
    Path("r.json").write_text(content)
    with pytest.raises(UsageError, match=message):
        read_report("r.json")


def test_a_failed_write_leaves_the_old_file(monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    Path("r.md").write_text("old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(StorageError, match="No space"):
        write_report(REPORT, "r.md")
    assert os.listdir() == ["r.md"] and Path("r.md").read_text() == "old"


async def test_a_folders_missing_files_are_one_entry_too(files):
    folder = files({"index.html": "".join(f"<img src=/img/{n}.png>" for n in range(3))})
    assert "/img/…  3 missing files" in format_report(await audit(folder), "text")
