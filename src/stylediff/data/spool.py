"""Parts of files as files, and room on disk for what cannot be read in random order."""

import io
import os
import shutil
import threading
import weakref
from typing import IO, Any

from stylediff.base.files import scratch_file


class Window(io.RawIOBase):
    """`size` bytes of `file`, from `start`. Closing it closes the `owned` files."""

    def __init__(self, file: IO[bytes], start: int, size: int, *owned: IO[bytes], lock: Any = None) -> None:
        self._file, self._start, self._size, self._owned = file, start, size, owned
        self._at, self._lock = 0, lock or threading.Lock()

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if (at := offset + (0, self._at, self._size)[whence]) < 0:
            raise OSError("seek before the start")
        self._at = at
        return at

    def readinto(self, buffer: Any) -> int:
        if (wanted := min(len(buffer), self._size - self._at)) <= 0:
            return 0
        with self._lock:
            self._file.seek(self._start + self._at)
            content = self._file.read(wanted)
        buffer[: len(content)] = content
        self._at += len(content)
        return len(content)

    def close(self) -> None:
        super().close()
        for file in self._owned:
            file.close()

    def buffered(self) -> IO[bytes]:
        return io.BufferedReader(self)


class Spool:
    """One scratch file for any number of contents, since a process may have only so many open."""

    def __init__(self) -> None:
        self._file, self._lock, self._adding = scratch_file(), threading.Lock(), threading.RLock()
        weakref.finalize(self, self._file.close)
        self.size = 0

    def add(self, content: IO[bytes]) -> tuple[int, int]:
        """Its start and size."""
        with self._adding:
            start = self.size
            shutil.copyfileobj(content, self, 2**20)
            return start, self.size - start

    def write(self, block: bytes) -> None:
        with self._lock:
            self._file.seek(self.size)
            self.size += self._file.write(block)

    def open(self, start: int, size: int) -> IO[bytes]:
        return Window(self._file, start, size, lock=self._lock).buffered()
