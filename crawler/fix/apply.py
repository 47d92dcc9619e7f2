"""Writing a report's proved replacements into the files that people edit."""

from collections import Counter
from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from crawler.errors import CrawlerError
from crawler.fix.edits import Edit, plan_edits
from crawler.fix.patch import folder_for, patch_of
from crawler.model import Finding, Report, Verdict
from crawler.system.files import write_atomically


def apply_fixes(report: Report) -> Report:
    """Mend the links that fail, and return the report of what remains.

    Its `changes` say what was written, and its `notes` which files were left as they are and why.
    """
    changes, notes = plan_edits(report)
    applied: dict[Edit, None] = {}
    for change in changes:
        try:
            write_atomically(change.path, change.after)
        except CrawlerError as error:
            notes.append(str(error))
            continue
        applied.update(dict.fromkeys(change.edits))
    remaining = [_without(applied, finding) for finding in report.findings]
    mended = Counter(
        f.verdict.value for f, rest in zip(report.findings, remaining, strict=True) if not rest
    )
    counts = {
        verdict: getattr(report.summary, verdict) - number for verdict, number in mended.items()
    }
    counts[Verdict.OK] = report.summary.ok + mended.total()
    return replace(
        report,
        findings=tuple(filter(None, remaining)),
        summary=replace(report.summary, **counts),
        notes=(*report.notes, *notes),
        changes=tuple(map(str, applied)),
    )


def format_patch(report: Report) -> bytes:
    """What `apply_fixes` would change, as a patch for `git apply`. Nothing is written."""
    return patch_with_notes(report)[0]


def patch_with_notes(report: Report) -> tuple[bytes, list[str]]:
    changes, notes = plan_edits(report)
    folder = folder_for(changes)
    if not all(change.path.resolve().is_relative_to(Path.cwd()) for change in changes):
        notes.append(f"the patch names files outside this folder, so apply it in {folder}")
    return b"".join(patch_of(change, folder) for change in changes), notes


def _without(applied: Container[Edit], finding: Finding) -> Finding | None:
    left = tuple(source for source in finding.sources if Edit.of(source) not in applied)
    if len(left) == len(finding.sources):
        return finding
    if not left:
        return None
    pages = {source.page for source in left}
    new_pages = tuple(page for page in finding.new_pages if page in pages)
    known = None if finding.known is None else not new_pages
    return replace(finding, sources=left, new_pages=new_pages, known=known)
