"""Workflow commands that GitHub Actions shows as annotations, one for each cause."""

from crawler.model import Report
from crawler.report import wording
from crawler.report.causes import causes_of


def render(report: Report, verbose: bool) -> str:
    findings = [f for f in report.findings if f.verdict.needs_attention and not f.known]
    out = [_command("error", problem, title="Incomplete audit") for problem in report.problems]
    for cause in causes_of(findings, report):
        first = cause.findings[0]
        message = f"{cause.subject}: {cause.summary}"
        if first.suggestion and len(cause.findings) == 1:
            message += f"; try {wording.short(first.suggestion, report)}"
        where = {}
        for source in wording.newest_first(first)[:1]:
            message += f" (at {wording.place(source, report)})"
            if source.file:
                where = {"file": source.file, "line": str(source.line or 1)}
        level = "error" if first.fails(report.fail_on) else "warning"
        out.append(_command(level, message, **where, title=str(first.reason)))
    remarks = (
        f"{label}: {text}" for label, text in wording.remarks(report) if label != "Incomplete"
    )
    out.append(
        _command("notice", ". ".join([wording.totals(report), *remarks]), title="Link audit")
    )
    return "\n".join(out) + "\n"


def _command(level: str, message: str, **properties: str) -> str:
    listed = ",".join(
        f"{name}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in properties.items()
    )
    return f"::{level} {listed}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return wording.printable(text).replace("%", "%25")
