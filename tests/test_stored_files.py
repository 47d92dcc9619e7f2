"""What earlier versions wrote still opens whole."""

import contextlib
import json
import shutil
import sqlite3
from dataclasses import replace
from pathlib import Path

import pytest

from crawler import Config, audit, check, format_report, read_report
from tests.data.released_site import PAGES, START
from tests.sites import MISSING, broken

CACHES = ["finished.db", "format-2.db", "format-3.db"]
BROKEN = {"/gone", "/guide#usage", "/lost", "/missing"}


@pytest.fixture(autouse=True)
def _stored_files(tmp_path):
    data = Path(__file__).parent / "data"
    shutil.copytree(data / "0.1.0", tmp_path, dirs_exist_ok=True)
    shutil.copy(data / "0.2.0/finished.db", tmp_path / "format-2.db")
    shutil.copy(data / "0.3.0/finished.db", tmp_path / "format-3.db")
    shutil.copy(data / "0.3.0/report.json", tmp_path / "report-0.3.json")


@pytest.fixture
async def site(serve):
    return await serve(otherwise=lambda request: PAGES.get(request.url.raw_path_qs, MISSING))


def is_part_of(old, new):
    if isinstance(old, dict):
        return all(key in new and is_part_of(value, new[key]) for key, value in old.items())
    if isinstance(old, list):
        return len(old) == len(new) and all(map(is_part_of, old, new))
    return old == new


def test_a_report_keeps_every_value():
    report = read_report("report.json")
    stored = json.loads(Path("report.json").read_text())
    assert is_part_of(stored, json.loads(format_report(report, "json")))
    for name in ("text", "html", "csv", "markdown", "junit", "sarif", "github"):
        assert "lost" in format_report(report, name)


@pytest.mark.parametrize("file", ["baseline.json", "report.json"])
async def test_a_baseline_knows_its_entries_though_urls_have_lost_their_tracking(site, file):
    report = await audit(START, Config(proxy=site.url, baseline=file))
    assert broken(report) == BROKEN and (report.exit_status, report.fixed) == (0, ())


@pytest.mark.parametrize("file", CACHES)
async def test_the_pages_of_a_finished_cache_are_read_afresh_once(site, file):
    config = Config(proxy=site.url, cache=file)
    uncached = await audit(START, replace(config, cache=None))
    for unchanged in (0, 3):
        report = await audit(START, config)
        assert report.cache["unchanged"] == unchanged
        assert report.findings == uncached.findings


@pytest.mark.parametrize("file", CACHES)
async def test_what_a_cache_holds_of_a_site_serves_while_that_is_another_site(site, file):
    config = Config(proxy=site.url, cache=file, cache_age="36500d", host={"site.test": {}})
    (finding,) = await check([f"{START}guide"], config)
    assert finding.verdict == "ok"
    assert not site.visits


@pytest.mark.parametrize("file", CACHES)
async def test_a_cache_is_marked_as_format_4_once_it_may_hold_such_rows(site, file):
    await audit(START, Config(proxy=site.url, cache=file))
    with contextlib.closing(sqlite3.connect(file)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (4,)


async def test_a_killed_audit_resumes(site):
    config = Config(proxy=site.url, cache="killed.db", resume=True, cache_age="36500d")
    report = await audit(START, config)
    assert broken(report) == BROKEN
    assert report.complete


@pytest.mark.parametrize("file", ["report.json", "report-0.3.json"])
async def test_a_report_can_be_rechecked(site, file, monkeypatch):
    monkeypatch.setitem(PAGES, "/lost", "Found again")
    report = await audit(file, Config(proxy=site.url))
    assert broken(report) == BROKEN - {"/lost"}
    assert [entry.target for entry in report.fixed] == ["/lost"]
