"""The report as one HTML file that needs nothing else."""

import os
from collections import Counter
from typing import Any

from crawler import urls
from crawler.model import Report, Verdict
from crawler.report import wording
from crawler.report.causes import causes_of
from crawler.report.pages import render_page

_MOST_SECTIONS = 8


def render(report: Report, verbose: bool) -> str:
    return render_page(
        "report.html",
        script="report.js",
        report=report,
        shares=[(v, wording.HEADINGS[v], getattr(report.summary, v)) for v in Verdict],
        sections=_sections(report),
        data=_data(report),
    )


def _data(report: Report) -> dict[str, Any]:
    """What the script draws from. It makes only the rows on view, so size costs little."""
    pages: dict[tuple[str, str | None], int] = {}
    causes = []
    for cause in causes_of(report.findings, report):
        findings = []
        for f in cause.findings:
            sources = [
                (pages.setdefault((s.page, s.file), len(pages)), s.line, s.text, s.href)
                for s in wording.newest_first(f)
            ]
            about = {"url": f.url, "verdict": f.verdict, "reason": f.reason, "message": f.message}
            findings.append(about | {"fix": f.suggestion, "known": f.known, "sources": sources})
        causes.append({"subject": cause.subject, "summary": cause.summary, "findings": findings})
    return {"site": report.site, "pages": list(pages), "causes": causes}


def _sections(report: Report) -> list[tuple[str, int]]:
    """The folders, or in a flat site the pages, that hold the most broken links."""
    by_page = Counter(wording.short(page, report) for f in report.broken for page in f.pages)
    shared = urls.folder_of(os.path.commonprefix(list(by_page)))  # noqa: RUF071
    sections: Counter[str] = Counter()
    for page, number in by_page.items():
        start = len(urls.origin_of(page)) + 1 if urls.is_web(page) else 1
        end = page.partition("?")[0].find("/", max(start, len(shared)))
        sections[page[: end + 1] if end > 0 else page] += number
    return sections.most_common(_MOST_SECTIONS)
