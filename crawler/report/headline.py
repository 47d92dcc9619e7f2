"""The outcome of an audit in one sentence, with what it covered."""

from collections import Counter
from typing import NamedTuple

from crawler.model import Reason, Report, Verdict
from crawler.report.wording import count, fixed_links, is_new, readable

_NOUNS = {
    Verdict.BROKEN: "broken link",
    Verdict.UNVERIFIED: "unverified link",
    Verdict.WARNING: "warning",
}
# What a reader must know beside the outcome, by its reason: for one link, and for more.
_REMARKS: dict[str, tuple[str, str]] = {
    Reason.VANISHED: (
        "The findings include 1 old address that vanished.",
        "The findings include {} old addresses that vanished.",
    ),
    Reason.NEEDS_BUILD: (
        "1 link can be judged only in the built site.",
        "{} links can be judged only in the built site.",
    ),
    Reason.ACTION: ("1 link that may act was held back.", "{} links that may act were held back."),
    Reason.EXTERNAL: (
        "1 link to another site was not checked.",
        "{} links to other sites were not checked.",
    ),
    "sparse": (
        "1 file outside the sparse checkout was not read.",
        "{} files outside the sparse checkout were not read.",
    ),
}


class Headline(NamedTuple):
    """The first line of a report."""

    outcome: str  # one word
    tone: Verdict  # whose colour it has
    sentence: str


def headline(report: Report) -> Headline:
    outcome, tone, sentence = _outcome(report)
    if fixed := len(fixed_links(report)):
        sentence = f"{count(fixed, 'link')} {'was' if fixed == 1 else 'were'} fixed. {sentence}"
    found = Counter(str(finding.reason) for finding in report.findings)
    for reason, (one, more) in _REMARKS.items():
        if links := report.not_checked.get(reason, found[reason]):
            sentence += " " + (one if links == 1 else more.format(f"{links:,}"))
    return Headline(outcome, tone, sentence)


def for_readers(outcome: str) -> str:
    """Where there is no exit status, "Failed" would read as if the audit had gone wrong."""
    return "Needs fixing" if outcome == "Failed" else outcome


def shortfall(report: Report) -> str:
    """How the audit fell short of the whole site, which "Failed" does not say. Empty if not."""
    if not report.complete:
        return "Stopped" if report.interrupted else "Incomplete"
    return "Partly checked" if _covered(report) else ""


def _outcome(report: Report) -> Headline:
    failing = Counter(f.verdict for f in report.findings if f.fails(report.fail_on))
    has_a_baseline = any(finding.known is not None for finding in report.findings)
    new, broken = "new " if has_a_baseline else "", report.summary.broken
    if not (report.summary.pages or report.summary.links) and report.problems:
        if report.interrupted:
            return Headline("Stopped", Verdict.UNVERIFIED, "No page was read.")
        return Headline("Unreadable", Verdict.BROKEN, "The site could not be read.")
    where = _covered(report)
    if failing:
        found = " and ".join(count(failing[v], new + _NOUNS[v]) for v in _NOUNS if failing[v])
        left = " left" if report.recheck else ""
        if report.recheck and (wrong_mends := sum(bool(is_new(f, report)) for f in report.broken)):
            left += f", {wrong_mends:,} of them new"
        return Headline("Failed", Verdict.BROKEN, f"{found}{left}{where}{_known(report)}.")
    fresh = Counter(f.verdict for f in report.findings if f.known is False)
    if fresh:
        found = " and ".join(count(fresh[v], new + _NOUNS[v]) for v in _NOUNS if fresh[v])
        found += f"{where}{_known(report)}."
    elif broken and has_a_baseline:
        found = f"Nothing new{where}{_known(report)}."
    else:
        found = f"{count(broken, 'broken link') if broken else 'No broken links'}{where}."
    if not report.complete:
        return Headline(shortfall(report), Verdict.UNVERIFIED, found)
    if where or fresh or (broken and not has_a_baseline):
        return Headline(shortfall(report) or "Passed", Verdict.WARNING, found)
    return Headline("Passed", Verdict.OK, found)


def _known(report: Report) -> str:
    known = sum(bool(finding.known) for finding in report.broken)
    return f"; {count(known, 'known broken link')}" if known else ""


def _covered(report: Report) -> str:
    """Empty if that is the whole site."""
    under = f" under {readable(report.section)}" if report.section else ""
    if report.recheck and not report.complete:
        return f"{under}, as far as they could be rechecked"
    if not report.complete or "limit" in report.not_checked or "routes" in report.not_checked:
        pages = report.summary.pages
        return f" on the {count(pages, 'page')}{under} that {'was' if pages == 1 else 'were'} read"
    return under
