"""A temporary file that one process appends to and its children read.

A page is written here once. The parsers are told where it is, and find it there again if it
turns out to hold a finding.
"""

import contextlib
import os
import sys
from functools import cache
from typing import IO, NamedTuple

from crawler import limits
from crawler.errors import StorageError
from crawler.system.compression import pack, unpack

_BUFFER_BYTES = 1 << 19  # the system takes a few large writes far better than many small ones
_UNPACKED_BYTES = 300 * limits.MB  # up to here, disk is cheaper than the time to compress


class InSpool(NamedTuple):
    """Content that lies in the spool, which a child process reads itself."""

    file: int | str  # a descriptor that children inherit, or on Windows a name
    start: int
    size: int
    packed: bool

    def read(self) -> bytes:
        if sys.platform == "win32":
            os.lseek(descriptor := _opened(self.file), self.start, os.SEEK_SET)
            data = os.read(descriptor, self.size)
        else:
            data = os.pread(int(self.file), self.size, self.start)
        return unpack(data) if self.packed else data


class Spool:
    """The writer's side of that file."""

    def __init__(self) -> None:
        self._file = temporary_file(_BUFFER_BYTES)
        self.descriptor = self._file.fileno()
        self._end = 0

    def append(self, content: bytes) -> InSpool:
        """It can be read after `flush`."""
        start = self._end
        packed = start > _UNPACKED_BYTES
        try:
            self._end += self._file.write(pack(content) if packed else content)
        except OSError as error:
            raise unwritable(error) from None
        return InSpool(self._file.name, start, self._end - start, packed)

    def flush(self) -> None:
        try:
            self._file.flush()
        except OSError as error:
            raise unwritable(error) from None

    def close(self) -> None:
        with contextlib.suppress(OSError):  # what is still buffered is not needed
            self._file.close()


def temporary_file(buffer_bytes: int) -> IO[bytes]:
    """The system removes it once it is closed, so not even a kill leaves it behind."""
    import tempfile  # the parsers do without it

    try:
        return tempfile.TemporaryFile(buffering=buffer_bytes)
    except OSError:
        raise StorageError("there is no writable temporary folder; set TMPDIR to one") from None


def unwritable(error: OSError) -> StorageError:
    return StorageError(f"cannot write a temporary file: {error.strerror}")


if sys.platform == "win32":

    @cache
    def _opened(name: str) -> int:
        return os.open(name, os.O_RDONLY | os.O_BINARY | os.O_TEMPORARY)
