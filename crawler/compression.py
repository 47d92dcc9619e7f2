"""Zstandard, which joined the standard library in Python 3.14."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# One context for all calls: making one costs as much as packing a small page.
_packer = zstd.ZstdCompressor(level=-5)


def pack(data: bytes) -> bytes:
    return _packer.compress(data, _packer.FLUSH_FRAME)


def unpack(data: bytes) -> bytes:
    return zstd.decompress(data)
