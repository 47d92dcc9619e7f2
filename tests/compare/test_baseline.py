import json
from pathlib import Path

import pytest

from crawler import Config, UsageError, audit, format_report
from tests.sites import links, status

PAGES = {"/": links("a", "b"), "/a": links("gone", "b#x"), "/b": "Fine"}
KNOWN = Path("known.json")


@pytest.fixture
def run(serve):
    """Audit the site with some pages changed, each time on another port."""

    async def run(changes=(), **settings):
        site = await serve(PAGES | dict(changes))
        return await audit(site.url, Config(baseline=KNOWN, **settings))

    return run


async def test_the_file_is_sorted_and_names_no_host_or_line(run):
    assert (await run(update_baseline=True)).exit_status == 0
    assert json.loads(KNOWN.read_text()) == {
        "version": 1,
        "known": [
            {"page": "/a", "target": "/b#x", "reason": "missing-anchor"},
            {"page": "/a", "target": "/gone", "reason": "not-found"},
        ],
    }


async def test_only_new_breakage_fails(run):
    await run(update_baseline=True)
    assert (await run({"/a": "\n\n" + PAGES["/a"]})).exit_status == 0
    assert (await run({"/b": links("new")})).exit_status == 1
    report = await run({"/b": links("gone") + "<p id=x>"})
    assert report.exit_status == 1 and "/b:1" in format_report(report)
    assert "1 new, 0 known, 1 fixed" in format_report(report)


async def test_a_template_link_is_known_on_new_pages_too(run):
    pages = {f"/{n}": links("gone") for n in range(10)}
    await run({"/": links(*pages), **pages}, update_baseline=True)
    assert (await run({"/": links("gone")})).exit_status == 0


@pytest.mark.parametrize(
    ("changes", "settings", "fixed"),
    [
        ({"/a": "Mended"}, {}, 2),
        ({"/gone": "Back"}, {}, 1),
        ({"/gone": status(500)}, {}, 0),
        ({"/gone": status(401)}, {}, 0),
        ({"/a": status(401)}, {}, 0),
        ({}, {"exclude": "gone", "fragments": False}, 0),
        ({}, {"max_depth": 0}, 0),
        ({"/a": f"<nav>{PAGES['/a']}</nav>"}, {"ignore_selector": "nav"}, 0),
    ],
)
async def test_what_was_not_rechecked_is_not_fixed(run, changes, settings, fixed):
    await run(update_baseline=True)
    assert len((await run(changes, **settings)).fixed) == fixed


async def test_an_update_keeps_what_was_not_rechecked_and_drops_pages_that_left(run):
    await run(update_baseline=True)
    before = KNOWN.read_text()
    await run(update_baseline=True, exclude="/a$")
    assert KNOWN.read_text() == before
    await run({"/": links("b")}, update_baseline=True)
    assert json.loads(KNOWN.read_text())["known"] == []


async def test_an_incomplete_audit_never_rewrites_it(run):
    await run(update_baseline=True)
    before = KNOWN.read_text()
    assert (await run({"/a": "Mended", "/b": status(503)}, update_baseline=True)).exit_status == 3
    assert KNOWN.read_text() == before


@pytest.mark.parametrize("content", ["{", '{"version": 9}', '{"version": 1, "known": [1]}'])
async def test_a_damaged_or_newer_file_is_left_alone(run, content):
    KNOWN.write_text(content)
    with pytest.raises(UsageError, match=r"known\.json"):
        await run(update_baseline=True)
    assert KNOWN.read_text() == content
