"""SARIF 2.1.0, for code scanning."""

import hashlib
import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from crawler.model import Finding, Report, Source, Verdict
from crawler.report import wording
from crawler.version import __version__

_LEVELS = {Verdict.BROKEN: "error", Verdict.UNVERIFIED: "warning", Verdict.WARNING: "note"}
_MOST_RELATED = 99


def render(report: Report, verbose: bool) -> str:
    findings = [finding for finding in report.findings if finding.verdict in _LEVELS]
    rules = [{"id": reason} for reason in sorted({str(finding.reason) for finding in findings})]
    notifications = [
        {
            "level": "error" if label == "Incomplete" else "note",
            "message": _text(f"{label}: {text}"),
        }
        for label, text in wording.remarks(report)
    ]
    run = {
        "tool": {"driver": {"name": "crawler", "version": __version__, "rules": rules}},
        "invocations": [
            {"executionSuccessful": report.complete, "toolExecutionNotifications": notifications}
        ],
        "results": [_result(finding, report) for finding in findings],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _result(finding: Finding, report: Report) -> dict[str, Any]:
    places = [_location(source) for source in wording.newest_first(finding)[: _MOST_RELATED + 1]]
    identity = f"{finding.reason} {wording.short(finding.url, report)}".encode(errors="replace")
    result = {
        "ruleId": finding.reason,
        "level": _LEVELS[finding.verdict],
        "message": _text(wording.describe(finding)),
        "locations": places[:1],
        "relatedLocations": [place | {"id": n} for n, place in enumerate(places[1:])],
        "partialFingerprints": {"link/v1": hashlib.sha256(identity).hexdigest()},
    }
    if finding.known is not None:
        result["baselineState"] = "unchanged" if finding.known else "new"
    return result


def _location(source: Source) -> dict[str, Any]:
    uri = quote(source.page, safe="%/:?&=@+,;!$'()*")
    if source.file:
        path = Path(source.file)
        uri = path.as_uri() if path.is_absolute() else quote(path.as_posix())
    region = {"region": {"startLine": source.line}} if source.line else {}
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, **region}}


def _text(text: str) -> dict[str, str]:
    """In a SARIF message, brackets make links and braces make placeholders."""
    escapes = {"[": "\\[", "]": "\\]", "{": "{{", "}": "}}", "\\": "\\\\"}
    return {"text": wording.printable(text).translate(str.maketrans(escapes))}
