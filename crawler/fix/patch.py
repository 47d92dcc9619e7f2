"""A change to a file as a unified diff."""

import difflib
import os
import re
from pathlib import Path

from crawler.errors import UsageError
from crawler.fix.edits import Change
from crawler.system import git, paths

_NO_NEWLINE = b"\n\\ No newline at end of file\n"


def folder_for(changes: list[Change]) -> Path:
    """Where a patch's paths start. git takes them from the root, and none that climbs out."""
    here, files = Path.cwd(), [change.path.resolve() for change in changes]
    if all(file.is_relative_to(here) for file in files):
        return git.root_of(here) or here
    shared = paths.common_folder(file.parent for file in files)
    if shared is None:
        raise UsageError("one patch cannot hold the files of several drives; audit each by itself")
    return git.root_of(shared) or Path(paths.common_folder([shared, here]) or shared)


def patch_of(change: Change, folder: Path) -> bytes:
    before, after = (
        re.findall(rb"[^\n]*\n|[^\n]+", text) for text in (change.before, change.after)
    )
    _, _, *lines = difflib.diff_bytes(difflib.unified_diff, before, after)  # without its header
    hunks = (line if line.endswith(b"\n") else line + _NO_NEWLINE for line in lines)
    name = os.fsencode(change.path.resolve().relative_to(folder).as_posix())
    old, new = _quoted(b"a/" + name), _quoted(b"b/" + name)
    header = b"diff --git %b %b\n" % (old.rstrip(b"\t"), new.rstrip(b"\t"))
    return b"%b--- %b\n+++ %b\n%b" % (header, old, new, b"".join(hunks))


def _quoted(name: bytes) -> bytes:
    """As git writes a name."""
    escaped = re.sub(rb'[\x00-\x1f"\\]', lambda match: b"\\%03o" % match[0][0], name)
    if escaped != name:
        return b'"%b"' % escaped
    return name + b"\t" if b" " in name else name
