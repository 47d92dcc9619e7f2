"""JUnit XML: a test for each finding, and one for the audit being complete."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from crawler.model import Report, Source, Verdict
from crawler.report import wording
from crawler.report.wording import printable

_MOST_SOURCES = 100


def render(report: Report, verbose: bool) -> str:
    root = Element("testsuites", name="crawler")
    suite = SubElement(root, "testsuite", name=printable(" ".join(report.start)))
    whole = SubElement(suite, "testcase", classname="audit", name="the whole site was read")
    if not report.complete:
        SubElement(whole, "error", message=printable("; ".join(report.problems)))
    remarks = (f"{label}: {printable(text)}" for label, text in wording.remarks(report))
    SubElement(whole, "system-out").text = "\n".join(remarks)

    for finding in report.findings:
        kind = str(finding.reason or finding.verdict)
        case = SubElement(suite, "testcase", classname=kind, name=printable(finding.url))
        message = printable(wording.describe(finding))
        if finding.fails(report.fail_on):
            sources = wording.places_to_edit(finding)
            lines = [
                _place(source, report) for source in sources[: None if verbose else _MOST_SOURCES]
            ]
            lines += (
                [f"and {len(sources) - len(lines):,} more"] if len(lines) < len(sources) else []
            )
            # GitLab shows only this text, so it holds the cause too. An origin leads.
            lines.insert(bool(sources and sources[0].origin), wording.describe(finding))
            failure = SubElement(case, "failure", type=kind, message=message)
            failure.text = "\n".join(map(printable, lines))
            if sources and sources[0].origin:
                case.set("file", printable(sources[0].origin.file))
        elif finding.verdict is not Verdict.OK:
            state = "known" if finding.known else finding.verdict
            SubElement(case, "skipped", message=f"{state}: {message}")

    tags = {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}
    counts = {name: str(len(suite.findall(f".//{tag}"))) for name, tag in tags.items()}
    for element in (root, suite):
        element.attrib |= counts | {"time": str(report.seconds)}
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _place(source: Source, report: Report) -> str:
    fix = source.replacement and f"→ {source.replacement}"
    return " ".join(filter(None, (wording.place(source, report), source.written, fix, source.text)))
