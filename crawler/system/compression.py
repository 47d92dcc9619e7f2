"""Zstandard, which joined the standard library in Python 3.14."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["pack", "unpack", "zstd"]


def pack(data: bytes) -> bytes:
    return zstd.compress(data, 1)


def unpack(data: bytes) -> bytes:
    return zstd.decompress(data)
