"""The JSON report, which holds everything and can be read back."""

import json
import types
from pathlib import Path
from typing import Any, get_args, get_origin, get_type_hints

from crawler.errors import UsageError
from crawler.model import Entry, Finding, Origin, Report, Source, Summary
from crawler.system.files import read_versioned

FORMAT_VERSION = 1


def render(report: Report, verbose: bool = False) -> str:
    """One finding a line, so that two reports can be compared with diff."""
    head = {"version": FORMAT_VERSION, "complete": report.complete} | _fields(report)
    head["summary"] = _fields(report.summary)
    head["fixed"] = report.fixed and [entry._asdict() for entry in report.fixed]
    del head["findings"]
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    findings = ",".join(f"\n  {json.dumps(finding_data(f))}" for f in report.findings)
    return "{\n" + "\n".join(lines) + f'\n "findings": [{findings}]\n}}\n'


def finding_data(finding: Finding) -> dict[str, Any]:
    data = _fields(finding)
    del data["sources"]
    return data | {"page_count": finding.page_count, "sources": list(map(_source, finding.sources))}


def read_report(path: Path | str) -> Report:
    """Read a report that was saved as JSON."""
    data = read_versioned(Path(path), "report", {"findings"}, FORMAT_VERSION)
    if data.get("complete") is False and not data.get("problems"):
        data["problems"] = ["not all of the site was read"]
    try:
        report: Report = _build(Report, data)
    except (TypeError, ValueError) as error:
        raise UsageError(f"the report {path} is damaged: {error}") from None
    return report


def _fields(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in value.__slots__}


def _source(source: Source) -> dict[str, Any]:
    data = _fields(source)
    data["origin"] = source.origin and _fields(source.origin)
    optional = ("file", "written", "replacement")
    return {key: value for key, value in data.items() if value is not None or key not in optional}


_HINTS: dict[Any, dict[str, Any]] = {
    kind: get_type_hints(kind) for kind in (Report, Summary, Finding, Source, Origin, Entry)
}


def _build(kind: Any, value: Any) -> Any:
    """`value` as the annotated type `kind`, checked all the way down."""
    origin, arguments = get_origin(kind), get_args(kind)
    if origin is types.UnionType:  # always `X | None`
        return None if value is None else _build(arguments[0], value)
    if origin is tuple:
        return tuple(_build(arguments[0], item) for item in _expect(list, value))
    if origin is dict:
        return {key: _build(arguments[1], item) for key, item in _expect(dict, value).items()}
    if hints := _HINTS.get(kind):
        known = _expect(dict, value).keys() & hints.keys()
        return kind(**{name: _build(hints[name], value[name]) for name in known})
    if kind is float:
        return float(value)
    return kind(_expect(str if issubclass(kind, str) else kind, value))


def _expect(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"expected {kind.__name__}, found {str(value)[:40]!r}")
    return value
