"""Undoing a `Content-Encoding`, within a limit, and knowing whether the stream was whole."""

import io
import zlib
from collections.abc import Callable

import brotli

from crawler.system.compression import zstd

ERRORS = (zlib.error, brotli.error, zstd.ZstdError)

_Decoder = Callable[[bytes, int], tuple[bytes, bool]]


def decoded(data: bytes, encodings: str, most: int) -> tuple[bytes, bool]:
    """The content, cut a little past `most` bytes, and whether each stream came to its end."""
    whole = True
    for name in reversed(encodings.lower().replace(",", " ").split()):
        # Browsers pass over a name that they do not know, such as "utf-8".
        if data and (decoder := _DECODERS.get(name)):
            data, ended = decoder(data, most + 1)
            whole &= ended
    return data, whole


def _gzip(data: bytes, most: int) -> tuple[bytes, bool]:
    parts, size = [], 0
    while True:
        stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
        parts.append(stream.decompress(data, most - size))
        size, data = size + len(parts[-1]), stream.unused_data
        if size >= most or not data.startswith(b"\x1f\x8b") or len(parts) > 100:
            return b"".join(parts), stream.eof and not data.startswith(b"\x1f\x8b")


def _deflate(data: bytes, most: int) -> tuple[bytes, bool]:
    has_header = data[0] & 0x0F == 8  # some servers leave it out
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    return stream.decompress(data, most), stream.eof


def _brotli(data: bytes, most: int) -> tuple[bytes, bool]:
    stream = brotli.Decompressor()
    return stream.process(data, output_buffer_limit=most), stream.is_finished()


def _zstd(data: bytes, most: int) -> tuple[bytes, bool]:
    """A response may have several frames, and only the file class reads on past the first."""
    parts, size = [], 0
    with zstd.ZstdFile(io.BytesIO(data)) as stream:
        try:
            while size < most and (part := stream.read1(most - size)):
                parts.append(part)
                size += len(part)
        except EOFError:
            return b"".join(parts), False
    return b"".join(parts), size < most


def _unsupported(data: bytes, most: int) -> tuple[bytes, bool]:
    return b"", False


_DECODERS: dict[str, _Decoder] = {
    "gzip": _gzip,
    "x-gzip": _gzip,
    "deflate": _deflate,
    "br": _brotli,
    "zstd": _zstd,
    **dict.fromkeys(("compress", "x-compress", "dcb", "dcz", "xz", "bzip2"), _unsupported),
}
