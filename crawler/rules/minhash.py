"""A few hashes by which a page's text is known again, under another address and another theme.

They are the least hashes of its runs of three words. Two texts that share most of their runs
share most of these, however long they are. Reports hold them, so the method may not change.
"""

import struct
from zlib import crc32

SIZE = 16
_MOST_WORDS = 250


def minhash_of(text: str) -> str:
    words = text.encode().split(maxsplit=_MOST_WORDS)[:_MOST_WORDS]
    runs = map(crc32, words[2:], map(crc32, words[1:], map(crc32, words)))
    least = sorted(set(runs))[:SIZE]
    return struct.pack(f">{len(least)}I", *least).hex()


def hashes_in(minhash: str) -> set[str]:
    """The single hashes of a signature. They are of one length, so they sort as numbers do."""
    return {minhash[start : start + 8] for start in range(0, len(minhash), 8)}


def has_most_of(old: str, new: str, common: set[str] | None = None) -> bool:
    """Whether `new` has most of the text of `old`, leaving out hashes that many pages have."""
    wanted, there = hashes_in(old) - (common or set()), hashes_in(new)
    if len(there) == SIZE:  # above its last hash, it cannot tell what it has
        wanted = {value for value in wanted if value <= new[-8:]}
    shared = len(wanted & there)
    return 2 * shared > len(wanted) and shared >= min(3, len(there))
