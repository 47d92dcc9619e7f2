"""Workflow commands that GitHub Actions shows as annotations, for the findings that fail."""

from collections.abc import Iterator

from crawler.model import Report
from crawler.report import wording
from crawler.report.causes import Cause, causes_of
from crawler.system import git

_SHOWN = 10  # GitHub shows no more errors than this for one step
_MOST = 200


def render(report: Report, verbose: bool) -> str:
    failing = [finding for finding in report.findings if finding.fails(report.fail_on)]
    causes = [list(_annotations(cause, report)) for cause in causes_of(failing, report)]
    out = [_command("error", problem, title="Incomplete audit") for problem in report.problems]
    # Every cause gets its first annotation before any gets a second.
    out += [first for first, *_ in causes] + [other for _, *others in causes for other in others]
    summary = [wording.totals(report)]
    if len(out) > _SHOWN:
        summary.append(f"GitHub shows the first {_SHOWN} of {len(out):,} places")
    summary += [
        f"{label}: {text}" for label, text in wording.remarks(report) if label != "Incomplete"
    ]
    notice = _command("notice", ". ".join(summary), title="Link audit")
    return "\n".join([*out[: None if verbose else _MOST], notice]) + "\n"


def _annotations(cause: Cause, report: Report) -> Iterator[str]:
    """One for each line that a person edits, or else one for the whole cause."""
    first = cause.findings[0]
    edits = [
        (f, s, s.origin) for f in cause.findings for s in wording.failing_places(f) if s.origin
    ]
    for finding, source, origin in edits:
        where = {
            "file": git.from_root(origin.file),
            "line": str(origin.line),
            "col": str(origin.column),
        }
        yield _command(
            "error", wording.describe(finding, source), **where, title=str(finding.reason)
        )
    if edits:
        return
    message, where = f"{cause.subject}: {cause.summary}", {}
    if first.suggestion and len(cause.findings) == 1:
        message += f"; try {wording.short(first.suggestion, report)}"
    for source in wording.failing_places(first)[:1]:
        message += f" (at {wording.place(source, report)})"
        if source.file:
            where = {"file": git.from_root(source.file), "line": str(source.line or 1)}
    yield _command("error", message, **where, title=str(first.reason))


def _command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {listed}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return wording.printable(text).replace("%", "%25")
