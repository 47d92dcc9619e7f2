"""Which scanner this is, so that a cache never passes off an older one's reading as today's."""

import hashlib
from functools import cache
from pathlib import Path


@cache
def scanner_version() -> str:
    """A hash of its code, which unlike a number cannot be forgotten when that changes."""
    package, digest = Path(__file__).parent.parent, hashlib.sha256()
    for file in sorted([*package.glob("parse/**/*.py"), *package.glob("rules/*.py")]):
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
