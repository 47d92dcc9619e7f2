"""Words that all reports for people share, and the means to keep a site's text harmless."""

import re
from collections import Counter
from collections.abc import Iterable

from crawler.model import Finding, Report, Source, Verdict

HEADINGS = {
    Verdict.BROKEN: "Broken",
    Verdict.UNVERIFIED: "Could not verify",
    Verdict.WARNING: "Warnings",
    Verdict.SKIPPED: "Skipped",
    Verdict.OK: "Working",
}
_NOT_CHECKED = {
    "action": "that may act on the signed-in account",
    "excluded": "excluded",
    "external": "on other sites",
    "fragments": "with a fragment (--no-fragments)",
    "interrupted": "left waiting",
    "limit": "beyond --max-depth or --max-pages",
    "placeholder": "under names reserved for examples",
    "private-address": "at private addresses (--allow-private)",
    "robots": "disallowed by robots.txt",
    "scheme": "with other schemes",
    "scripts": "with content that scripts make (--render)",
    "sitemap": "of the sitemaps",
    "trap": "in traps",
}
# Control characters, those that reorder or break lines, and those that XML forbids.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def short(url: str, report: Report) -> str:
    """A URL of the audited site as a path."""
    return url.removeprefix(report.site) if url.startswith(f"{report.site}/") else url


def place(source: Source, report: Report) -> str:
    name = source.file or short(source.page, report)
    return f"{name}:{source.line}" if source.line else name


def describe(finding: Finding) -> str:
    """One sentence that stands on its own."""
    fix = f"; try {finding.suggestion}" if finding.suggestion else ""
    return f"{finding.url}: {finding.message}{fix}"


def scale(report: Report) -> str:
    summary = report.summary
    return (
        f"{count(summary.pages, 'page')}, {count(summary.links, 'link')} in {report.seconds:.1f} s"
    )


def totals(report: Report) -> str:
    summary = report.summary
    warnings = count(summary.warning, "warning")
    return f"{summary.broken:,} broken, {summary.unverified:,} unverified, {warnings}"


def by_reason(findings: Iterable[Finding]) -> str:
    reasons = Counter(str(finding.reason) for finding in findings)
    return ", ".join(f"{number:,} {reason}" for reason, number in reasons.most_common())


def not_checked(report: Report) -> list[str]:
    return [f"{n:,} {_NOT_CHECKED.get(why, why)}" for why, n in report.not_checked.items()]


def remarks(report: Report) -> list[tuple[str, str]]:
    """What a report says beside its findings, as labels and texts."""
    lines = [("Not checked", ", ".join(not_checked(report)) or "nothing was skipped")]
    if report.cache is not None:
        uses = [f"{number:,} {use}" for use, number in report.cache.items() if number]
        lines.append(("From the cache", ", ".join(uses) or "nothing"))
    if report.fixed is not None:
        known = Counter(finding.known for finding in report.findings)
        fixed = len({(entry.target, entry.reason) for entry in report.fixed})
        lines.append(("Baseline", f"{known[False]:,} new, {known[True]:,} known, {fixed:,} fixed"))
    lines += [("Note", note) for note in report.notes]
    return lines + [("Incomplete", problem) for problem in report.problems]


def newest_first(finding: Finding) -> list[Source]:
    """A finding's sources, led by those that the baseline lacks."""
    new = set(finding.new_pages)
    return sorted(finding.sources, key=lambda source: source.page not in new)
