"""Which of the files that a commit removed it added again under another name."""

import contextlib
import os
import posixpath
import shutil
from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path

from crawler import limits
from crawler.system import git

_RENAMES = ("-z", "--name-status", "--find-renames", "--diff-filter=R", "--no-ext-diff")

Blobs = Mapping[str, str]  # their ids, by path


def unchanged(removed: Blobs, added: Blobs) -> dict[str, str]:
    """Those whose content stayed the same.

    Where several files have one content, git pairs them by chance, so their paths decide here.
    """
    by_content, twins = defaultdict(list), Counter(removed.values())
    for path, blob in added.items():
        for ending in _endings(path):
            by_content[blob, ending].append(path)
    found = {}
    for path, blob in removed.items():
        endings = _endings(path)[: -1 if twins[blob] > 1 or _is_empty(blob) else None]
        alike = next(filter(None, (by_content.get((blob, ending)) for ending in endings)), [])
        if len(alike) == 1:
            found[path] = alike[0]
    return found


def in_commit(root: Path, commit: str) -> dict[str, str]:
    """Those that git finds to be mostly the same."""
    return _pairs(root, "diff-tree", "-r", "--no-commit-id", *_RENAMES, commit)


def in_working_tree(root: Path, removed: Blobs, added: Blobs) -> dict[str, str]:
    """The same for what is not committed, or not even added.

    git compares copies, since in the checkout it would run the repository's filters on them.
    """
    import tempfile  # most audits do without it

    names, contents = [*removed, *added], git.read_blobs(root, list(removed.values()))
    with contextlib.suppress(OSError), tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        old.mkdir()
        new.mkdir()
        for number, name in enumerate(names):
            if name in removed:
                (old / str(number)).write_bytes(contents.get(removed[name], b""))
            else:
                shutil.copyfile(root / name, new / str(number))
        pairs = _pairs(Path(folder), "diff", "--no-index", *_RENAMES, "old", "new")
        return {names[int(Path(a).name)]: names[int(Path(b).name)] for a, b in pairs.items()}
    return {}


def with_their_folders(renamed: Mapping[str, str], removed: Blobs, added: Blobs) -> dict[str, str]:
    """Those that kept their names and went where their neighbours did, however they changed."""
    went_to = defaultdict(set)
    for old, new in renamed.items():
        went_to[posixpath.dirname(old)].add(posixpath.dirname(new))
    found, taken = {}, set(renamed.values())
    for path in removed.keys() - renamed.keys():
        folder, name = posixpath.split(path)
        if len(went_to[folder]) == 1:
            new = posixpath.join(*went_to[folder], name)
            if new in added and new not in taken:
                found[path] = new
    return found


def blob_id(file: Path, like: str) -> str:
    """The id that git would give a file, in the hash of the id `like`. Empty if it is not read."""
    import hashlib

    with contextlib.suppress(OSError):
        if not file.is_symlink() and file.is_file() and os.path.getsize(file) <= limits.PAGE_BYTES:
            content = file.read_bytes()
            header = b"blob %d\0" % len(content)
            return hashlib.new(
                "sha1" if len(like) == 40 else "sha256", header + content
            ).hexdigest()
    return ""


def _pairs(folder: Path, *command: str) -> dict[str, str]:
    try:
        fields = git.fields(folder, *command)
    except git.GitError:  # a partial clone lacks the old contents
        return {}
    return dict(zip(fields[1::3], fields[2::3], strict=False))


def _endings(path: str) -> list[tuple[str, ...]]:
    """From the whole path down to its name, and then to nothing."""
    parts = tuple(path.split("/"))
    return [parts[start:] for start in range(len(parts) + 1)]


def _is_empty(blob: str) -> bool:
    return blob.startswith(("e69de29bb2d1d643", "473a0f4c3be8a936"))  # in SHA-1 and SHA-256
