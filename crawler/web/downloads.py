"""A finished audit's report in each format, in the page's terms."""

from dataclasses import replace

from crawler.config import EXTENSIONS
from crawler.model import Report
from crawler.report import format_report, html, wording
from crawler.web.form import Form
from crawler.web.words import reworded

# The format of each file, by how its name ends.
MAPS = {".nginx.conf": "nginx", ".apache.conf": "apache", ".redirects.txt": "redirects"}
FILES = EXTENSIONS | MAPS


def download(report: Report, form: Form, format: str) -> str:
    if format == "json":  # programs read it, and the command may take it up
        return format_report(report, format)
    options = form.changed_options()
    notes = list(map(reworded, report.notes))
    if form.config.exclude and "excluded" not in report.not_checked:
        notes.append("no link was skipped for its address; put commas between several texts")
    if format == "html":
        return html.render(replace(report, notes=tuple(notes)), options=options, reword=reworded)
    report = replace(
        report,
        notes=(*notes, *options),
        problems=tuple(map(reworded, report.problems)),
        findings=tuple(replace(f, message=reworded(f.message)) for f in report.findings),
    )
    text = format_report(report, format, verbose=True)
    for phrase in wording.not_checked(report):  # whole, since a URL too may hold "--pdf"
        text = text.replace(phrase, reworded(phrase))
    return text
