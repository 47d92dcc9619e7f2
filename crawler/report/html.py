"""The report as one HTML file that needs nothing else."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from crawler import urls
from crawler.model import Finding, Reason, Region, Report, Verdict
from crawler.reasons import label_of
from crawler.report import wording
from crawler.report.causes import causes_of
from crawler.report.formats import format_report
from crawler.report.pages import render_page
from crawler.report.wording import printable, prose
from crawler.rules.parameters import TRACKING

_MOST_SECTIONS = 8
_MAPS = {"nginx": "nginx", "apache": "Apache", "redirects": "Netlify or Cloudflare"}
_GONE = {Reason.NOT_FOUND, Reason.NO_SUCH_HOST, Reason.CONNECTION_REFUSED, Reason.BAD_CERTIFICATE}


def render(
    report: Report,
    verbose: bool = False,
    *,
    index: str = "",
    options: Sequence[str] = (),
    reword: Callable[[str], str] = str,
) -> str:
    """`index` is a page to link back to, and `options` are named in the headline.

    `reword` is given each of our phrases that may need a terminal to make sense.
    """
    lost = [finding for finding in report.findings if finding.needs_a_redirect]
    is_a_relaunch = any(f.reason is Reason.VANISHED or f.is_an_unlinked_address for f in lost)
    data = _data(report, reword) | (_relaunch(report, lost) if is_a_relaunch else {})
    return render_page(
        "report.html",
        scripts=("search.js", "filters.js", "ticks.js", "entries.js", "changes.js", "report.js"),
        report=report,
        index=index,
        options=options,
        reword=reword,
        shares=[(v, wording.HEADINGS[v], getattr(report.summary, v)) for v in Verdict],
        regions=_regions(report),
        sections=_sections(report),
        most_sections=_MOST_SECTIONS,
        data=data,
    )


def _data(report: Report, reword: Callable[[str], str]) -> dict[str, Any]:
    """What the script draws from. It makes only the rows on view, so size costs little."""
    pages: dict[tuple[str, str | None, str], int] = {}

    def finding_data(finding: Finding) -> dict[str, Any]:
        new, is_new = set(finding.new_pages), wording.is_new(finding, report)
        known, repeats = None if is_new is None else not is_new, finding.repeats
        places = [
            (
                pages.setdefault((s.page, s.file, prose(s.title or "")), len(pages)),
                s.line,
                prose(s.text or ""),
                printable(s.written or s.href or ""),
                wording.place(s, report) if s.origin else "",
                s.replacement or "",
                s.page not in new if new else known,
                s.region,
                prose(s.heading or ""),
                s in repeats,
            )
            for s in ([] if finding.is_an_unlinked_address else wording.newest_first(finding))
        ]
        is_gone = (
            finding.reason in _GONE and not finding.internal and finding.verdict is Verdict.BROKEN
        )
        end = finding.redirects[-1] if finding.redirects else ""
        return {
            "url": printable(finding.url),
            "verdict": finding.verdict,
            "reason": finding.reason,
            "message": printable(reword(finding.message)),
            "fix": finding.suggestion,
            "end": printable(end) if end not in (finding.url, finding.suggestion) else "",
            "known": known,
            "isLost": finding.needs_a_redirect,
            "since": (finding.first_seen or "")[:10] if known else "",
            "archived": is_gone,
            "places": places,
        }

    causes = [
        {
            "subject": printable(cause.subject),
            "summary": printable(reword(cause.summary)),
            "findings": [
                finding_data(f) for f in sorted(cause.findings, key=lambda f: bool(f.known))
            ],
        }
        for cause in sorted(
            causes_of(report.findings, report), key=lambda c: all(f.known for f in c.findings)
        )
    ]
    fixed = [
        (printable(target), sorted({printable(entry.page) for entry in entries}))
        for target, entries in wording.fixed_links(report).items()
    ]
    no_pages = set(report.coverage.files if report.coverage else ())
    reasons = sorted({finding.reason for finding in report.findings if finding.reason})
    return {
        "site": report.site,
        "started": report.started_at,
        "tracking": TRACKING,
        "pages": [(*page, page[0] in no_pages) for page in pages],
        "causes": causes,
        "fixed": fixed,
        "labels": {reason: label_of(reason) for reason in reasons},
        "regions": wording.REGIONS,
    }


def _relaunch(report: Report, lost: list[Finding]) -> dict[str, Any]:
    """The lost addresses, with and without a successor, and the map for each server."""
    moves = [(printable(f.url), printable(f.suggestion)) for f in lost if f.suggestion]
    return {
        "moves": moves,
        "undecided": [printable(finding.url) for finding in lost if not finding.suggestion],
        "maps": {label: format_report(report, name) for name, label in _MAPS.items() if moves},
    }


def _regions(report: Report) -> list[Region]:
    """Those that hold a finding, if that is more than one."""
    found = {source.region for finding in report.findings for source in finding.sources} - {None}
    return [region for region in Region if region in found and len(found) > 1]


def _sections(report: Report) -> list[tuple[str, int]]:
    """The folders, or in a flat site the pages, with their distinct broken links, most first."""
    by_page = defaultdict(set)
    for finding in report.broken:
        places = () if finding.is_an_unlinked_address else {*finding.sources} - finding.repeats
        for place in places:
            by_page[wording.short(place.page, report)].add(finding.url)
    shared = urls.folder_of(os.path.commonprefix(list(by_page)))  # noqa: RUF071
    sections: defaultdict[str, set[str]] = defaultdict(set)
    for page, links in by_page.items():
        start = len(urls.origin_of(page)) + 1 if urls.is_web(page) else 1
        end = page.partition("?")[0].find("/", max(start, len(shared)))
        sections[page[: end + 1] if end > 0 else page] |= links
    # A bar is also a filter, which for a folder takes in all that is under it.
    for name in (name for name in sections if name.endswith("/") and name == shared != "/"):
        sections[name] = set().union(*by_page.values())
    counts = ((name, len(links)) for name, links in sections.items())
    return sorted(counts, key=lambda pair: (-pair[1], pair[0]))
