"""A fix changes the link and no other byte."""

import os
import random
from pathlib import Path

import pytest

from crawler import Config, apply_fixes, audit, format_patch

TARGET = {"installation.md": "# Install\n\n## First steps\n"}
MENDED = {
    "instalation.md": "installation.md",
    "./Installation.md?plain=1": "./installation.md?plain=1",
    "/instalation.md#first-steps": "/installation.md#first-steps",
    "installation.md#first_steps": "installation.md#first-steps",
}
LINKS = ["[é]({})", '[a](<{}> "instalation.md")', "[b][r]\n\n[r]: {}\n", '<a href="{}">c</a>']
FILLERS = [
    "`[a](instalation.md)`",
    "日本語 🙂",
    "<!-- instalation.md -->",
    "> instalation.md\t ",
    "# instalation.md",
]


@pytest.mark.parametrize("seed", range(12))
async def test_a_fix_changes_only_links_and_a_second_changes_nothing(repository, seed):
    rng = random.Random(seed)
    encoding, line_end = rng.choice(["utf-8", "utf-8-sig", "utf-16"]), rng.choice(["\n", "\r\n"])
    before, expected = [], []
    for n in range(15):
        link, wrong = rng.choice(LINKS).replace("[r]", f"[r{n}]"), rng.choice(list(MENDED))
        filler = rng.choice(FILLERS)
        before += filler, link.format(wrong)
        expected += filler, link.format(MENDED[wrong])

    def saved(parts):
        return "\n\n".join(parts).replace("\n", line_end).encode(encoding)

    repository(TARGET | {"a.md": saved(before)})
    Path("a.md").chmod(0o750)
    remaining = apply_fixes(await audit("."))
    assert (remaining.exit_status, len(remaining.changes)) == (0, 15)
    assert Path("a.md").read_bytes() == saved(expected)
    assert Path("a.md").stat().st_mode & 0o777 == 0o750
    assert not apply_fixes(await audit(".")).changes


async def test_the_patch_is_the_fix(repository, git, command):
    repository(TARGET | {"a b.md": "[a](instalation.md)\r\n[b](gone.md)"})
    patch = format_patch(await audit("."))
    shown = await command(".", "--diff")
    assert (shown.status, shown.out.encode()) == (1, patch) and not git("status", "--short")
    git("apply", given=patch)
    assert Path("a b.md").read_bytes() == b"[a](installation.md)\r\n[b](gone.md)"


async def test_the_command_says_what_changed_and_what_remains(repository, command):
    repository(TARGET | {"a.md": "[a](instalation.md) [b](gone.md)"})
    outcome = await command(".", "--fix")
    assert outcome.status == 1 and "a.md:1:5  instalation.md → installation.md" in outcome.out
    assert "gone.md" in outcome.out and "1 broken" in outcome.out


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda path: path.write_text("[a](instalation.md) and more"), "changed during the audit"),
        (lambda path: path.chmod(0o444), "read-only"),
        (lambda path: path.write_bytes(b"[a](instalation.md) caf\xe9"), "not valid text"),
    ],
)
async def test_a_file_that_is_unsafe_to_write_is_named_and_left(repository, mishap, cause):
    repository(TARGET | dict.fromkeys(("a.md", "b.md"), "[a](instalation.md)"))
    if "during" not in cause:
        mishap(Path("a.md"))
    report = await audit(".")
    if "during" in cause:
        mishap(Path("a.md"))
    before, report = Path("a.md").read_bytes(), apply_fixes(report)
    assert (
        Path("a.md").read_bytes() == before and Path("b.md").read_text() == "[a](installation.md)"
    )
    assert report.exit_status == 1 and "a.md" in report.notes[-1] and cause in report.notes[-1]


async def test_nothing_is_written_into_built_output_or_outside_the_sources(repository, files):
    page = '<a href="instalation.html">Install</a>'
    repository({".gitignore": "site/"})
    folder = files({"index.html": page, "installation.html": "Install"})
    assert not apply_fixes(await audit(folder)).changes

    files(TARGET | {"a.md": "[a](instalation.md)"}, folder="elsewhere")
    files(TARGET, folder="docs")
    os.symlink("../elsewhere/a.md", "docs/a.md")
    report = apply_fixes(await audit("docs"))
    assert report.broken[0].suggestion and not report.changes


async def test_committed_html_gets_the_address_of_a_page_and_not_of_its_source(repository):
    page = '<a href="{}">Setup</a> <a href="installation/">Install</a>'.format
    built = {"site/index.html": page("instalation.md"), "site/installation/index.html": "Install"}
    repository(built | {"docs/installation.md": "# Install"})
    apply_fixes(await audit("site"))
    assert Path("site/index.html").read_text() == page("installation/")
    assert not (await audit("site")).broken


async def test_only_failing_findings_are_fixed(repository):
    repository(TARGET | {"a.md": "[a](instalation.md)"})
    assert not apply_fixes(await audit(".", Config(fail_on="never"))).changes


async def test_a_file_keeps_its_owner_and_its_hard_links(files):
    files(TARGET | dict.fromkeys(("a.md", "b.md"), "[a](instalation.md)"))
    os.link("site/a.md", "twin")
    owner = 1234 if os.geteuid() == 0 else os.geteuid()
    os.chown("site/b.md", owner, -1)
    apply_fixes(await audit("site"))
    assert Path("twin").read_text() == Path("site/b.md").read_text() == "[a](installation.md)"
    assert Path("site/b.md").stat().st_uid == owner


async def test_a_numeric_entity_and_the_longest_file_name(files):
    name = "n" * 252 + ".md"
    files(TARGET | {name: "[a](inst&#97;lation.md#first-steps)"})
    apply_fixes(await audit("site"))
    assert Path("site", name).read_text() == "[a](installation.md#first-steps)"


@pytest.mark.parametrize(("target", "applied_in"), [("../docs", ".."), (".", ".."), (".", ".")])
async def test_a_patch_from_a_subfolder_applies(repository, git, monkeypatch, target, applied_in):
    pages = TARGET | {"a.md": "[a](instalation.md)"}
    repository({f"{top}/{name}": text for top in ("docs", "src") for name, text in pages.items()})
    monkeypatch.chdir("src")
    git("-C", applied_in, "apply", given=format_patch(await audit(target)))
    assert Path(target, "a.md").read_text() == "[a](installation.md)"


async def test_nothing_is_written_where_git_will_not_say_what_it_ignores(repository, monkeypatch):
    repository(TARGET | {"a.md": "[a](instalation.md)"})
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    report = apply_fixes(await audit("."))
    assert not report.changes
    assert "safe.directory" in report.notes[0]
