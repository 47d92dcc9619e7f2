"""The list of sites that comes in, and the folder of reports that goes out."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path

from crawler import urls
from crawler.errors import UsageError
from crawler.model import Report
from crawler.report import check_output, write_report
from crawler.report.files import write_atomically
from crawler.rules.targets import web_address
from crawler.settings import read_text


def read_site_list(path: Path | str) -> list[str]:
    """The distinct URLs in a file of one URL or host name a line, where `#` starts a comment."""
    try:
        lines = read_text(Path(path)).splitlines()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from None
    sites: dict[str, None] = {}
    for number, line in enumerate(lines, 1):
        # Quotes and trailing separators are what a spreadsheet's column leaves.
        entry = re.split(r"(?:^|\s)#", line.strip().strip('\ufeff\u200b"'))[0].strip(' \t\xa0,;"')
        try:
            if len(entry.split()) > 1 or re.search(r"[,;]\s*https?://", entry.partition("?")[0]):
                raise UsageError("expected one site on each line")
            if entry:
                sites[web_address(entry)] = None
        except UsageError as error:
            raise UsageError(f"{path}, line {number}: {error}") from None
    if not sites:
        raise UsageError(f"{path} lists no site")
    return list(sites)


def file_names(sites: Iterable[str]) -> dict[str, str]:
    """For each distinct site, a name that is safe and unique on every file system."""
    names, taken = {}, {"index"}
    for url in dict.fromkeys(sites):
        public = urls.split_login(url)[0]
        name = re.sub(r"[^a-z0-9.-]+", "_", public.partition("://")[2].lower())[:100].strip("_.")
        while name in taken:
            name += "-" + hashlib.sha256(public.encode()).hexdigest()[:6]
        taken.add(name)
        names[url] = name
    return names


class ReportFolder:
    def __init__(self, path: Path) -> None:
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot make the folder {path}: {error.strerror}") from None
        check_output(path / "index.html")
        self._path = path
        self._reports: dict[str, Report] = {}

    def add(self, name: str, report: Report) -> None:
        for extension in ("json", "html"):
            write_report(report, self._path / f"{name}.{extension}")
        self._reports[name] = report

    def write_index(self) -> None:
        from crawler.report.pages import render_page

        def rank(row: tuple[str, Report]) -> tuple[object, ...]:
            summary = row[1].summary
            return -summary.broken, row[1].complete, -summary.unverified, -summary.warning, row[0]

        rows = sorted(self._reports.items(), key=rank)
        write_atomically(self._path / "index.html", render_page("sites.html", rows=rows))
