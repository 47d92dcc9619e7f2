"""The report as Markdown, for a pull request or a job summary."""

import re

from crawler.model import Report
from crawler.report import wording
from crawler.report.headline import headline
from crawler.report.outline import Line, outline

# Beside Markdown's own syntax: what GitHub turns into a mention, a link or a formula.
_SPECIAL = re.compile(r"[\\`*_\[\]<>&|~#@$!]|:(?=//)|(?<=www)\.")


def render(report: Report, verbose: bool) -> str:
    out = [f"# Link audit of {_code(' '.join(report.start))}", ""]
    outcome, _, sentence = headline(report)
    out += [f"**{outcome}.** {_plain(sentence)}", ""]
    out += [f"{wording.totals(report)} ({wording.scale(report)})", ""]
    out += [f"- **Fixed:** {_code(change)}" for change in report.changes]
    out += [f"- **{label}:** {_plain(text)}" for label, text in wording.remarks(report)]
    for _, heading, summary, lines in outline(report, verbose):
        out += ["", f"## {heading}", "", *([_plain(summary)] if summary else _items(lines))]
    return "\n".join(out) + "\n"


def _items(lines: list[Line]) -> list[str]:
    items = []
    for line in lines:
        cells = (
            _code(line.subject),
            _code(line.written),
            f"“{_code(line.quote)}”" if line.quote else "",
            _plain(line.note),
            f"{line.advice.sign} {_code(line.advice.address)}" if line.advice else "",
        )
        items.append("  " * ((line.depth + 1) // 2) + "- " + " ".join(filter(None, cells)))
    return items


def _plain(text: str) -> str:
    return _SPECIAL.sub(lambda match: f"\\{match[0]}", wording.printable(text))


def _code(text: str) -> str:
    """A code span, in which nothing is a mention or a link, unless the text could be markup."""
    if not text or "`" in text or "<" in text:
        return _plain(text).replace("\\<", "&lt;").replace("\\@", "@&#8203;")
    return f"`{wording.printable(text)}`"
