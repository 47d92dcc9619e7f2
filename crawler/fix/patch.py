"""A change to a file as a unified diff."""

import os
import re
from pathlib import Path

from crawler.fix.edits import Change
from crawler.system import git

_CONTEXT = 3


def folder_for(changes: list[Change]) -> Path:
    """Where a patch's paths start. git takes them from the root, and none that climbs out."""
    here, files = Path.cwd(), [change.path.resolve() for change in changes]
    if all(file.is_relative_to(here) for file in files):
        return git.root_of(here) or here
    shared = Path(os.path.commonpath([file.parent for file in files]))
    return git.root_of(shared) or Path(os.path.commonpath([shared, here]))


def patch_of(change: Change, folder: Path) -> bytes:
    """A fix adds and removes no line, so the two versions can be compared line by line."""
    before, after = (
        re.findall(rb"[^\n]*\n|[^\n]+", text) for text in (change.before, change.after)
    )
    if len(before) != len(after):  # a link was written across lines
        hunks = [b"@@ -1,%d +1,%d @@\n" % (len(before), len(after))]
        hunks += [*(_line(b"-", old) for old in before), *(_line(b"+", new) for new in after)]
    else:
        hunks = [
            piece
            for start, end in _ranges(before, after)
            for piece in _hunk(before, after, start, end)
        ]
    name = os.fsencode(change.path.resolve().relative_to(folder).as_posix())
    old, new = _quoted(b"a/" + name), _quoted(b"b/" + name)
    header = b"diff --git %b %b\n" % (old.rstrip(b"\t"), new.rstrip(b"\t"))
    return b"%b--- %b\n+++ %b\n%b" % (header, old, new, b"".join(hunks))


def _ranges(before: list[bytes], after: list[bytes]) -> list[list[int]]:
    ranges: list[list[int]] = []
    for number in (n for n, (old, new) in enumerate(zip(before, after, strict=True)) if old != new):
        start, end = max(0, number - _CONTEXT), min(len(before), number + _CONTEXT + 1)
        if ranges and start <= ranges[-1][1]:
            ranges[-1][1] = end
        else:
            ranges.append([start, end])
    return ranges


def _hunk(before: list[bytes], after: list[bytes], start: int, end: int) -> list[bytes]:
    lines = [b"@@ -%d,%d +%d,%d @@\n" % (start + 1, end - start, start + 1, end - start)]
    for old, new in zip(before[start:end], after[start:end], strict=True):
        lines += [_line(b" ", old)] if old == new else [_line(b"-", old), _line(b"+", new)]
    return lines


def _line(sign: bytes, line: bytes) -> bytes:
    return sign + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


def _quoted(name: bytes) -> bytes:
    """As git writes a name."""
    escaped = re.sub(rb'[\x00-\x1f"\\]', lambda match: b"\\%03o" % match[0][0], name)
    return b'"%b"' % escaped if escaped != name else name + b"\t" * (b" " in name)
