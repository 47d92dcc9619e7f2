"""Words that all reports for people share, and the means to keep a site's text harmless."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import datetime
from urllib.parse import unquote

from crawler.model import Entry, Finding, Reason, Region, Report, Source, Verdict

HEADINGS = {
    Verdict.BROKEN: "Broken",
    Verdict.UNVERIFIED: "Could not verify",
    Verdict.WARNING: "Warnings",
    Verdict.SKIPPED: "Skipped",
    Verdict.OK: "Working",
}
_NOT_CHECKED = {
    "action": "that may change something on the site",
    "build": "that only the site's generator can judge",
    "excluded": "excluded",
    "external": "on other sites",
    "formats": "of the documents, in formats that are not read",
    "fragments": "with a fragment (--no-fragments)",
    "host": "that the site's host serves itself",
    "ignored": "ignored by a comment or --ignore",
    "interrupted": "left waiting",
    "large-sources": "of the source files, being too large",
    "limit": "beyond --max-depth or --max-pages",
    "listed": "listed pages not searched for links (audit their site for that)",
    "old-elsewhere": "old addresses outside the audited site",
    "old-robots": "old addresses that the old site's robots.txt disallows (--no-robots)",
    "old-unverified": "old addresses that were not seen to work on the old site",
    "out-of-scope": "listed in sitemaps but outside the audited pages",
    "pdf": "PDFs not searched for links (--pdf)",
    "placeholder": "under reserved names or with a blank to fill in",
    "private-address": "at private addresses (--allow-private)",
    "robots": "disallowed by robots.txt",
    "routes": "routes of a script app (--render)",
    "rows": "of the list's rows, which hold no address",
    "scheme": "with other schemes",
    "scripts": "with content that scripts make (--render)",
    "selector": "under --ignore-selector",
    "sitemap": "of the sitemaps",
    "skipped-files": "of the files (test data, unpublished ones or --skip)",
    "sparse": "of the files, being outside the sparse checkout",
    "symlinks": "behind symlinks that lead out of the repository",
    "template": "with a template expression",
    "trap": "in traps",
    "unresolved": "cross-references that only the site's generator resolves",
    "unchanged": "on other sites, and no part of the change (--since)",
    "variants": "on or to views such as filters and old revisions (--all-variants)",
}
_ONE_NOT_CHECKED = {
    "listed": "listed page not searched for links (audit its site for that)",
    "old-elsewhere": "old address outside the audited site",
    "old-robots": "old address that the old site's robots.txt disallows (--no-robots)",
    "old-unverified": "old address that was not seen to work on the old site",
    "pdf": "PDF not searched for links (--pdf)",
    "routes": "route of a script app (--render)",
    "unresolved": "cross-reference that only the site's generator resolves",
}
# Most such findings are no fault of the site, so their code would mislead.
_IN_A_COUNT: dict[Reason | None, str] = {Reason.TRAP: "only sampled"}
REGIONS = {
    Region.BODY: "in the text",
    Region.NAV: "in the menu",
    Region.HEADER: "in the header",
    Region.FOOTER: "in the footer",
    Region.ASIDE: "in the sidebar",
}
# Control characters, those that reorder or break lines, and those that XML forbids.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
# An isolate or an embedding that is closed again, and so reorders nothing outside itself.
_CLOSED = re.compile(
    "([\u2066-\u2068][^\u2066-\u2069]*\u2069|[\u202a\u202b][^\u202a-\u202e]*\u202c)"
)
_JOINER = re.compile("(?<=[^ ])[\u200c\u200d]")  # part of the spelling in Persian and in India


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def prose(text: str) -> str:
    """Like `printable`, for a title or a link's text in a browser, which obeys direction marks."""
    return "".join(
        part[0] + printable(part[1:-1]) + part[-1] if index % 2 else printable(part)
        for index, part in enumerate(_CLOSED.split(text))
    )


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def readable(url: str) -> str:
    """With its spaces and letters decoded, but not the escapes that give it its structure."""

    def decoded(match: re.Match[str]) -> str:
        text = unquote(match[0])
        if match.end() == len(url) and text.isspace():
            return match[0]  # it could not be seen
        return text if "\ufffd" not in text and _JOINER.sub("", text).isprintable() else match[0]

    return re.sub(r"(?:%20|%[89A-Fa-f][0-9A-Fa-f])+", decoded, url) if "%" in url else url


def path(url: str, report: Report) -> str:
    """A URL of the audited site as a path."""
    return url.removeprefix(report.site) if url.startswith(f"{report.site}/") else url


def short(url: str, report: Report) -> str:
    """A URL as people see it."""
    return readable(path(url, report))


def as_written(finding: Finding) -> str:
    """For a file that sources lack. Its URL may be a path that nobody wrote, where it would lie."""
    is_missing = finding.reason in (Reason.NOT_FOUND, Reason.NEEDS_BUILD) and not finding.status
    is_in_sources = finding.internal and finding.url.startswith("/")
    hrefs = (source.href for source in finding.sources if source.file and source.href)
    return readable(next(hrefs, "")) if is_missing and is_in_sources else ""


def place(source: Source, report: Report) -> str:
    if origin := source.origin:
        return f"{origin.file}:{origin.line}:{origin.column}"
    name = source.file or short(source.page, report)
    return f"{name}:{source.line}" if source.line else name


def whereabouts(source: Source) -> str:
    """Where to look on a live page, whose editor never sees its lines."""
    if source.file or source.origin or source.region is None:
        return ""
    if source.region is Region.BODY:
        return f"under “{source.heading}”" if source.heading else ""
    is_in_the_head = source.region is Region.HEADER and source.element in ("link", "meta", "script")
    return "in the page's code" if is_in_the_head else REGIONS[source.region]


def describe(finding: Finding, source: Source | None = None) -> str:
    """One sentence that stands on its own. At an origin, it names the link as it is written."""
    link = (source and source.written) or as_written(finding) or readable(finding.url)
    if source and source.replacement:
        return f"{link}: {finding.message}; --fix writes {source.replacement}"
    hint = f"; try {readable(finding.suggestion)}" if finding.suggestion else ""
    return f"{link}: {finding.message}{hint}"


def started(report: Report) -> str:
    return _time(report.started_at)


def _time(iso: str | None) -> str:
    try:
        return f"{datetime.fromisoformat(iso or ''):%Y-%m-%d %H:%M %Z}".strip()
    except ValueError:
        return ""


def scale(report: Report) -> str:
    summary, held = report.summary, report.not_checked.get("action")
    if recheck := report.recheck:
        audit = f"the audit of {_time(recheck.of)}" if _time(recheck.of) else "an audit"
        pages = f"{recheck.pages:,} of {count(summary.pages, 'page')}"
        return f"a recheck of {audit}: {pages} in {report.seconds:.1f} s"
    size = f"{count(summary.pages, 'page')}, {count(summary.links, 'link')}"
    return f"{size} in {report.seconds:.1f} s" + (f", {held:,} held back" if held else "")


def totals(report: Report) -> str:
    """Against a baseline only what is new is counted so, since the rest does not fail."""
    summary, known = report.summary, Counter(f.verdict for f in report.findings if f.known)
    broken, unverified = (
        summary.broken - known[Verdict.BROKEN],
        summary.unverified - known[Verdict.UNVERIFIED],
    )
    warnings = count(summary.warning - known[Verdict.WARNING], "warning")
    counts = f"{broken:,} broken, {unverified:,} unverified, {warnings}"
    return f"{counts} that are new; {known.total():,} known" if known else counts


def by_reason(findings: Iterable[Finding]) -> str:
    reasons = Counter(finding.reason for finding in findings)
    return ", ".join(
        f"{n:,} {_IN_A_COUNT.get(reason, reason)}" for reason, n in reasons.most_common()
    )


def not_checked(report: Report) -> list[str]:
    def phrase(why: str, number: int) -> str:
        plural = _NOT_CHECKED.get(why, why)
        return f"{number:,} {_ONE_NOT_CHECKED.get(why, plural) if number == 1 else plural}"

    return [phrase(why, number) for why, number in report.not_checked.items()]


def is_new(finding: Finding, report: Report) -> bool | None:
    """None unless the report was compared with an earlier one."""
    if finding.known is not None:
        return not finding.known
    is_compared = report.recheck is not None and finding.verdict.needs_attention
    return finding.first_seen == report.started_at if is_compared else None


def fixed_links(report: Report) -> dict[str, list[Entry]]:
    """By target, however many pages had it."""
    by_target = defaultdict(list)
    for entry in report.fixed or ():
        by_target[entry.target].append(entry)
    return by_target


def baseline_counts(report: Report) -> tuple[int, int, int]:
    """How many findings are new, known and fixed."""
    new = Counter(is_new(finding, report) for finding in report.findings)
    return new[True], new[False], len(fixed_links(report))


def against_baseline(report: Report) -> str:
    """Each earlier finding is counted once, as known, as fixed or as not seen again."""
    new, known, fixed = baseline_counts(report)
    counts = f"{new:,} new, {known:,} known, {fixed:,} fixed"
    if report.recheck:
        counts = f"{fixed:,} fixed, {known:,} still there, {new:,} new"
    settled = {path(finding.url, report) for finding in report.findings} | {*fixed_links(report)}
    if unseen := sorted({entry.target for entry in report.carried} - settled):
        named = ", ".join(map(readable, unseen[:3])) + (" and more" if len(unseen) > 3 else "")
        counts += f", {len(unseen):,} not seen again ({named}; gone with a page, or not read)"
    if report.summary.unverified or report.summary.warning:
        counts += "; warnings and unverified links count too"
    return counts


def remarks(report: Report) -> list[tuple[str, str]]:
    """What a report says beside its findings, as labels and texts."""
    lines = []
    if skipped := ", ".join(not_checked(report)) or (report.complete and "nothing was skipped"):
        lines.append(("Not checked", skipped))
    if report.cache is not None:
        uses = [f"{number:,} {use}" for use, number in report.cache.items() if number]
        lines.append(("From the cache", ", ".join(uses) or "nothing"))
    if report.fixed is not None:
        lines.append(("Recheck" if report.recheck else "Baseline", against_baseline(report)))
    lines += [("Note", note) for note in report.notes]
    return lines + [("Incomplete", problem) for problem in report.problems]


def newest_first(finding: Finding) -> list[Source]:
    """A finding's sources, led by those that the baseline lacks."""
    new = set(finding.new_pages)
    return sorted(finding.sources, key=lambda source: source.page not in new)


def places_to_edit(finding: Finding) -> list[Source]:
    """The same with each origin once, since one line of a template is on many pages."""
    places: dict[object, Source] = {}
    for source in sorted(
        newest_first(finding), key=lambda s: not finding.new_pages and not s.origin
    ):
        places.setdefault(source.origin or source, source)
    return list(places.values())


def failing_places(finding: Finding) -> list[Source]:
    new = set(finding.new_pages)
    return [source for source in places_to_edit(finding) if not new or source.page in new]
