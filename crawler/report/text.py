"""The report for a terminal."""

from crawler.model import Report, Verdict
from crawler.report import wording
from crawler.report.outline import Line, outline

_COLOURS = {Verdict.BROKEN: "1;31", Verdict.UNVERIFIED: "1;35", Verdict.WARNING: "1;33"}
_BOLD, _DIM, _GREEN = "1", "2", "32"
_LONGEST_URL = 200


def render(report: Report, verbose: bool, *, colour: bool = False, quiet: bool = False) -> str:
    def paint(style: str, text: str) -> str:
        text = wording.printable(text)
        return f"\x1b[{style}m{text}\x1b[0m" if colour and style and text else text

    def show(line: Line) -> str:
        subject = line.subject
        if len(subject) > _LONGEST_URL and not verbose:
            subject = subject[:_LONGEST_URL] + "…"
        fix = ""
        if advice := line.advice:
            fix = paint(_GREEN if advice.is_proved else "", f"{advice.sign} {advice.address}")
        cells = (
            paint("" if line.depth else _BOLD, subject),
            paint("", line.written if verbose else line.written[:_LONGEST_URL]),
            fix if line.written else "",
            paint(_DIM, f'"{line.quote}"' if line.quote else ""),
            paint(_DIM if line.depth else "", line.note),
            "" if line.written else fix,
        )
        return "  " * (line.depth + 1) + "  ".join(filter(None, cells))

    mended = [paint(_GREEN, "Fixed  ") + wording.printable(change) for change in report.changes]
    if quiet and report.exit_status == 0:
        return "".join(f"{line}\n" for line in mended)
    failing = {finding.verdict for finding in report.findings if finding.fails(report.fail_on)}
    out = [f"{paint(_BOLD, ' '.join(report.start))}  {wording.scale(report)}", ""]
    out += [*mended, ""] if mended else []
    for verdict, heading, summary, lines in outline(report, verbose):
        if not quiet or verdict in failing:
            style = _COLOURS.get(verdict, _BOLD) if verdict else _GREEN
            out.append(f"{paint(style, heading)}  {summary}".rstrip())
            out += [*map(show, lines), ""] if lines else []
    if fixable := sum(
        any(s.replacement for s in f.sources) for f in report.findings if f.fails(report.fail_on)
    ):
        out.append(
            f"{paint(_BOLD, 'Fixable')}  {fixable:,} (--diff shows the changes, --fix makes them)"
        )
    for label, text in wording.remarks(report):
        style = _COLOURS[Verdict.BROKEN] if label == "Incomplete" else _BOLD
        out.append(f"{paint(style, label)}  {wording.printable(text)}")
    out.append(paint(_BOLD if report.exit_status else _GREEN, wording.totals(report)))
    return "\n".join(out) + "\n"
