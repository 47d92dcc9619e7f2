"""What version 0.1.0 wrote still opens whole."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from crawler import Config, audit, format_report, read_report
from tests.data.released_site import PAGES, START
from tests.sites import MISSING, broken

BROKEN = {"/gone", "/guide#usage", "/lost", "/missing"}


@pytest.fixture(autouse=True)
def _stored_files(tmp_path):
    shutil.copytree(Path(__file__).parent / "data/0.1.0", tmp_path, dirs_exist_ok=True)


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


async def test_a_finished_cache_spares_the_unchanged_pages(site):
    config = Config(proxy=site.url, cache="finished.db")
    for _ in range(2):
        report = await audit(START, config)
        assert report.cache["unchanged"] == 3
        assert report.findings == (await audit(START, replace(config, cache=None))).findings


async def test_a_killed_audit_resumes(site):
    config = Config(proxy=site.url, cache="killed.db", resume=True, cache_age="36500d")
    report = await audit(START, config)
    assert broken(report) == BROKEN and report.complete
    assert site.asked(f"{START}last") and not site.asked(f"{START}guide")
