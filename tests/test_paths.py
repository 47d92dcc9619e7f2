"""Names for paths on Windows, where no relative path leads from one drive to another."""

import ntpath
import os
from types import SimpleNamespace

import pytest

from crawler import Config, audit, format_report
from crawler.system import paths


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath, sep="\\", curdir="."))
    monkeypatch.setattr(os, "getcwd", lambda: r"D:\a\site")


@pytest.mark.parametrize(
    ("path", "start", "native", "name"),
    [
        (r"D:\a\site\docs\a.md", ".", r"docs\a.md", "docs/a.md"),
        (r"d:\A\other\b.md", r"D:\a\site", r"..\other\b.md", "../other/b.md"),
        (r"C:\Temp\copy\a.md", ".", r"C:\Temp\copy\a.md", "C:/Temp/copy/a.md"),
        (r"docs\a.md", r"C:\Temp", r"D:\a\site\docs\a.md", "D:/a/site/docs/a.md"),
        (r"\\server\share\a.md", ".", r"\\server\share\a.md", "//server/share/a.md"),
    ],
)
def test_a_path_on_another_drive_stays_whole(windows, path, start, native, name):
    assert (paths.relative(path, start), paths.name(path, start)) == (native, name)


def test_two_drives_have_no_folder_in_common(windows):
    assert paths.common_folder([r"D:\a\b", r"D:\a\c"]) == r"D:\a"
    assert paths.common_folder([r"D:\a\b", r"C:\a\b"]) is None


@pytest.mark.parametrize("since", [None, "HEAD"])
async def test_an_audit_from_another_drive(repository, git, tmp_path, monkeypatch, since):
    repository({"a.md": "[a](old.md)", "old.md": "Text", "skip.md": "[b](b.md)", "vercel.json": ""})
    git("mv", "old.md", "new.md")

    def relpath(path, start="."):
        raise ValueError("path is on mount 'C:', start on mount 'D:'")

    nowhere_near = SimpleNamespace(**vars(os.path) | {"relpath": relpath})
    monkeypatch.setattr(paths, "os", SimpleNamespace(**vars(os) | {"path": nowhere_near}))
    report = await audit(".", Config(since=since, skip=["skip.md"]))
    assert [source.href for f in report.broken for source in f.sources] == ["old.md"]
    assert "a.md" in format_report(report, "sarif")
