"""What the text and Markdown reports show, and what they leave for `-v`."""

from collections.abc import Iterator
from typing import NamedTuple

from crawler.model import Finding, Reason, Report, Source, Verdict
from crawler.report import wording
from crawler.report.causes import Cause, causes_of

_MOST_CAUSES = 50
_MOST_MEMBERS = 5  # a larger group shows only its first few
_TEXT_LENGTH = 50


class Advice(NamedTuple):
    """The address that a report offers in place of a link's."""

    address: str
    is_proved: bool  # and so `--fix` writes it

    @property
    def sign(self) -> str:
        return "→" if self.is_proved else "try"


class Line(NamedTuple):
    """One line of a report, before it is formatted."""

    depth: int
    subject: str  # a URL or a place
    note: str = ""  # in our words
    quote: str = ""  # link text
    advice: Advice | None = None
    written: str = ""  # the link as it stands at that place


class ReportSection(NamedTuple):
    """The lines for one verdict."""

    verdict: Verdict | None
    heading: str
    summary: str
    lines: list[Line]


def outline(report: Report, verbose: bool) -> Iterator[ReportSection]:
    for verdict, heading in wording.HEADINGS.items():
        findings = [f for f in report.findings if f.verdict is verdict and (verbose or not f.known)]
        if not findings:
            continue
        if verdict is Verdict.WARNING and not verbose and report.fail_on != "warning":
            yield ReportSection(
                verdict, heading, f"{wording.by_reason(findings)} (-v lists them)", []
            )
            continue
        causes = causes_of(findings, report)
        asked_for = verbose or not verdict.needs_attention
        shown = causes if asked_for else causes[:_MOST_CAUSES]
        lines = [line for cause in shown for line in _cause(cause, report, verbose)]
        if hidden := sum(len(cause.findings) for cause in causes[len(shown) :]):
            lines.append(Line(0, "", f"and {hidden:,} more (-v lists them)"))
        yield ReportSection(verdict, heading, "", lines)
    if report.fixed:
        yield ReportSection(None, "Fixed", "", _fixed(report, verbose))


def _fixed(report: Report, verbose: bool) -> list[Line]:
    lines = []
    for target, entries in wording.fixed_links(report).items():
        pages = {entry.page for entry in entries}
        where = (
            wording.count(len(pages), "page")
            if len(pages) > 1
            else wording.readable(entries[0].page)
        )
        lines.append(Line(0, wording.readable(target), f"was {entries[0].reason}, on {where}"))
    if not verbose and len(lines) > _MOST_CAUSES:
        lines[_MOST_CAUSES:] = [
            Line(0, "", f"and {len(lines) - _MOST_CAUSES:,} more (-v lists them)")
        ]
    return lines


def _cause(cause: Cause, report: Report, verbose: bool) -> Iterator[Line]:
    findings = cause.findings
    if cause.subject == wording.short(findings[0].url, report):
        yield from _finding(findings[0], cause.summary, 0, report, verbose)
        return
    yield Line(0, cause.subject, cause.summary)
    if not verbose and len(findings) > _MOST_MEMBERS:
        findings = sorted(
            findings, key=lambda f: (not wording.is_new(f, report), not f.suggestion)
        )[:2]
    for finding in findings:
        note = finding.message if verbose else ""
        head, *places = _finding(finding, note, 1, report, verbose)
        if verbose or not places:
            yield from (head, *places)
        elif places[0].written:
            yield places[0]._replace(depth=1, quote="", advice=places[0].advice or head.advice)
        else:
            words = (head.note.strip(), "at", places[0].subject, places[0].note)
            yield head._replace(note=" ".join(filter(None, words)))
    if hidden := len(cause.findings) - len(findings):
        yield Line(1, "", f"and {hidden:,} more (-v lists them)")


def _finding(
    finding: Finding, note: str, depth: int, report: Report, verbose: bool
) -> Iterator[Line]:
    if (
        note
        and finding.redirects
        and finding.verdict is Verdict.BROKEN
        and finding.reason is not Reason.REDIRECT_LOOP
    ):
        note = f"{note}, after a redirect to {wording.short(finding.redirects[-1], report)}"
    if verbose and finding.known is not None:
        note += " (known)" if finding.known else " (new)"
    elif report.recheck and wording.is_new(finding, report):
        note += " (new)"
    sources = [] if finding.is_an_unlinked_address else wording.places_to_edit(finding)
    is_shown_below = bool(sources and sources[0].replacement)
    subject = wording.as_written(finding) or wording.short(finding.url, report) or '""'
    hint = "" if is_shown_below else wording.short(finding.suggestion or "", report)
    yield Line(depth, subject, note, advice=Advice(hint, is_proved=False) if hint else None)
    more = "" if verbose else _the_others(sources)
    for source in sources if verbose else sources[:1]:
        text = source.text or ""
        if len(text) > _TEXT_LENGTH and not verbose:
            text = text[: _TEXT_LENGTH - 1] + "…"
        yield Line(
            depth + 2,
            wording.place(source, report),
            ", ".join(filter(None, (wording.whereabouts(source), more))),
            text,
            Advice(source.replacement, is_proved=True) if source.replacement else None,
            source.written or "",
        )


def _the_others(sources: list[Source]) -> str:
    """Counts pages, as the entry's heading does, unless the places are those to edit."""
    others, pages = sources[1:], {source.page for source in sources}
    if not others:
        return ""
    if len(pages) == 1 or any(source.origin for source in sources):
        return f"and {wording.count(len(others), 'more place')}"
    return f"and on {wording.count(len(pages) - 1, 'more page')}"
