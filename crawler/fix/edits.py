"""A fix is an edit with a range. Applying it and printing it both start from here."""

import os
import re
import stat
import time
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, read_bom

from crawler.model import Origin, Report, Source
from crawler.parse.decode import UTF8
from crawler.rules.media import media_of_name


class Edit(NamedTuple):
    """One address to replace, at one place in a file."""

    origin: Origin
    old: str
    new: str

    @classmethod
    def of(cls, source: Source) -> Self | None:
        if source.origin and source.written and source.replacement:
            return cls(source.origin, source.written, source.replacement)
        return None

    def __str__(self) -> str:
        return (
            f"{self.origin.file}:{self.origin.line}:{self.origin.column}  {self.old} → {self.new}"
        )


class Change(NamedTuple):
    """A file's bytes before and after its edits."""

    path: Path
    before: bytes
    after: bytes
    edits: list[Edit]


class _LeftAsItIs(Exception):
    """The message says why."""


def plan_edits(report: Report) -> tuple[list[Change], list[str]]:
    """The change to each file, and a line for each file that must be left as it is."""
    by_origin: defaultdict[Origin, set[Edit | None]] = defaultdict(set)
    for finding in report.findings:
        for source in finding.sources if finding.fails(report.fail_on) else ():
            if source.origin:
                by_origin[source.origin].add(Edit.of(source))
    by_file = defaultdict(list)
    for origin, edits in by_origin.items():
        # One line of a template makes links on many pages, which must all want the same.
        if len(edits) == 1 and (edit := edits.pop()) and edit.old != edit.new:
            by_file[origin.file].append(edit)
    read_at = datetime.fromisoformat(report.started_at).timestamp() if report.started_at else 0
    changes, notes = [], []
    for file, group in sorted(by_file.items()):
        try:
            group.sort(key=lambda edit: (edit.origin.line, edit.origin.column))
            changes.append(_change(Path(file), group, read_at))
        except (_LeftAsItIs, OSError) as error:
            why = error.strerror if isinstance(error, OSError) else error
            notes.append(f"{file} was left as it is: {why}")
    return changes, notes


def _change(path: Path, edits: list[Edit], read_at: float) -> Change:
    before, status = path.read_bytes(), path.lstat()
    # A date in the future says nothing, and only the system can set `st_ctime`.
    if any(read_at < moment <= time.time() for moment in (status.st_mtime, status.st_ctime)):
        raise _LeftAsItIs("it changed during the audit")
    if not stat.S_ISREG(status.st_mode):
        raise _LeftAsItIs("it is a symlink")
    if not (status.st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise _LeftAsItIs("it is read-only")
    encoding, text = html_to_unicode(UTF8 if media_of_name(path.name).is_source else "", before)
    mark = read_bom(before)[1] or b""
    is_guess = not (
        mark or encoding == "utf-8" or before.isascii() or html_body_declared_encoding(before)
    )
    if is_guess or mark + text.encode(encoding, "replace") != before:
        raise _LeftAsItIs("it is not valid text in UTF-8 or in an encoding that it declares")
    try:
        return Change(path, before, mark + _edited(text, edits).encode(encoding), edits)
    except UnicodeError:
        raise _LeftAsItIs(f"its encoding, {encoding}, cannot spell the new link") from None


def _edited(text: str, edits: list[Edit]) -> str:
    line_starts = [0, *(end.end() for end in re.finditer(r"\r\n?|\n", text))]
    pieces, position = list[str](), 0
    for origin, old, new in edits:
        has_line = 0 < origin.line <= len(line_starts)
        start = line_starts[origin.line - 1] + origin.column - 1 if has_line else -1
        if start < position or not text.startswith(old, start):
            raise _LeftAsItIs("it changed during the audit")
        pieces += text[position:start], new
        position = start + len(old)
    return "".join((*pieces, text[position:]))
