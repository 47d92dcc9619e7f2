"""Values by number, kept in a temporary file so that they take no memory."""

import contextlib
import pickle
import threading
from array import array
from collections.abc import Iterator
from typing import Generic, TypeVar

from crawler.system.parent import framed
from crawler.system.spool import temporary_file, unwritable

T = TypeVar("T")

_BUFFER_BYTES = 1 << 14
_ABSENT = -1


class FileTable(Generic[T]):
    """It stands in for a `dict[int, T]`."""

    def __init__(self) -> None:
        self._file = temporary_file(_BUFFER_BYTES)
        self._starts = array("q")  # by number
        self._end = 0
        self._is_at_end = True  # asking the file would cost a system call
        self._reading = threading.Lock()  # once the crawl is over, several threads may read

    def __setitem__(self, number: int, value: T) -> None:
        if (more := number + 1 - len(self._starts)) > 0:
            self._starts.extend([_ABSENT] * more)
        self._starts[number] = self._end
        try:
            if not self._is_at_end:
                self._file.seek(self._end)
                self._is_at_end = True
            self._end += self._file.write(framed(value))
        except OSError as error:
            raise unwritable(error) from None

    def get(self, number: int) -> T | None:
        if not 0 <= number < len(self._starts) or self._starts[number] == _ABSENT:
            return None
        with self._reading:
            self._is_at_end = False
            try:
                self._file.seek(self._starts[number])  # which writes what is buffered
            except OSError as error:
                raise unwritable(error) from None
            pickled = self._file.read(int.from_bytes(self._file.read(4)))
        value: T = pickle.loads(pickled)
        return value

    def items(self) -> Iterator[tuple[int, T]]:
        for number in range(len(self._starts)):
            if (value := self.get(number)) is not None:
                yield number, value

    def close(self) -> None:
        with contextlib.suppress(OSError):  # what is still buffered is not needed
            self._file.close()
