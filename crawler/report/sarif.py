"""SARIF 2.1.0, for code scanning."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from crawler.model import Finding, Reason, Report, Source, Verdict
from crawler.reasons import EXPLANATIONS
from crawler.report import wording
from crawler.version import __version__

_LEVELS = {Verdict.BROKEN: "error", Verdict.UNVERIFIED: "warning", Verdict.WARNING: "note"}
_MOST_RELATED = 99


def render(report: Report, verbose: bool) -> str:
    findings = [finding for finding in report.findings if finding.verdict in _LEVELS]
    rules = [_rule(reason) for reason in sorted({f.reason for f in findings if f.reason})]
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


def _rule(reason: Reason) -> dict[str, Any]:
    meaning, advice = EXPLANATIONS.get(reason, (reason.value, "Try the link in a browser."))
    return {
        "id": reason,
        "shortDescription": {"text": meaning},
        "fullDescription": {"text": f"{meaning} {advice}"},
        "help": {"text": advice},
    }


def _result(finding: Finding, report: Report) -> dict[str, Any]:
    sources = wording.places_to_edit(finding)[: _MOST_RELATED + 1] or [Source(finding.url)]
    places = [_location(source, report) for source in sources]
    identity = f"{finding.reason} {wording.path(finding.url, report)}".encode(errors="replace")
    result = {
        "ruleId": finding.reason,
        "level": _LEVELS[finding.verdict],
        "message": _text(wording.describe(finding, sources[0])),
        "locations": places[:1],
        "relatedLocations": [place | {"id": n} for n, place in enumerate(places[1:])],
        "partialFingerprints": {"link/v1": hashlib.sha256(identity).hexdigest()},
    }
    if finding.known is not None:
        result["baselineState"] = "unchanged" if finding.known else "new"
    return result


def _location(source: Source, report: Report) -> dict[str, Any]:
    """GitHub takes only relative locations, so a page of a live site is given by its path."""
    region = {"startLine": source.line or 1}
    if source.origin:
        name = source.origin.file
        region = {"startLine": source.origin.line, "startColumn": source.origin.column}
    elif source.file:
        name = os.path.relpath(source.file)
    else:
        name = unquote(wording.path(source.page, report).split("://")[-1]).lstrip("/")
        name += "index.html" if not name or name.endswith("/") else ""
    uri = quote(Path(name).as_posix(), errors="replace")
    return {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}}


def _text(text: str) -> dict[str, str]:
    """In a SARIF message, brackets make links and braces make placeholders."""
    escapes = {"[": "\\[", "]": "\\]", "{": "{{", "}": "}}", "\\": "\\\\"}
    return {"text": wording.printable(text).translate(str.maketrans(escapes))}
