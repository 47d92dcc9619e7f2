"""CSV that a spreadsheet opens cleanly: one row for each place of each finding."""

import csv
import io
from collections.abc import Iterable, Sequence

from crawler.model import Report, Source
from crawler.report import wording

_COLUMNS = (
    *("verdict", "reason", "url", "status", "message", "suggestion"),
    *("page", "file", "line", "element", "href", "text", "baseline"),
    *("title", "origin", "written", "replacement", "region", "heading"),
)
_STATES = {None: "", True: "new", False: "known"}
_CELL_LENGTH = 32_000  # Excel's limit is 32,767


def render(report: Report, verbose: bool) -> str:
    rows: list[Sequence[object]] = [_COLUMNS]
    for f in report.findings:
        new = set(f.new_pages)
        for s in [Source("")] if f.is_an_unlinked_address or not f.sources else f.sources:
            state = _STATES[s.page in new if new and s.page else wording.is_new(f, report)]
            about = (f.verdict, f.reason, f.url, f.status, f.message, f.suggestion)
            origin = wording.place(s, report) if s.origin else ""
            file, line = (s.origin.file, s.origin.line) if s.origin else (s.file, s.line)
            link = (s.page, file, line, s.element, s.href, s.text, state)
            rows.append(
                (*about, *link, s.title, origin, s.written, s.replacement, s.region, s.heading)
            )
    extra = [
        (
            "fixed",
            first.reason,
            _in_full(target, report),
            f"on {len(others) + 1:,} pages" if others else "",
            _in_full(first.page, report),
        )
        for target, (first, *others) in wording.fixed_links(report).items()
    ]
    for why, text in zip(report.not_checked, wording.not_checked(report), strict=True):
        extra.append(("not-checked", why, "", text, ""))
    extra += [("incomplete", "", "", problem, "") for problem in report.problems]
    for kind, reason, url, message, page in extra:
        row = (kind, reason, url, "", message, "", page)
        rows.append(row + ("",) * (len(_COLUMNS) - len(row)))
    return table(rows)


def _in_full(address: str, report: Report) -> str:
    """An earlier finding has the site's addresses as paths, and the other rows do not."""
    return report.site + address if address.startswith("/") else address


def table(rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    out.write("\ufeff")  # without it, Excel does not take the file for UTF-8
    csv.writer(out).writerows([_cell(value) for value in row] for row in rows)
    return out.getvalue()


def _cell(value: object) -> str:
    text = wording.printable("" if value is None else str(value))[:_CELL_LENGTH]
    # Where the list separator is a semicolon, Excel starts a new cell after one.
    for sign in "=+-@":
        text = text.replace(f";{sign}", f";'{sign}")
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
