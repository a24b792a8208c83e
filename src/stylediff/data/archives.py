"""Zip and tar archives, read in place. A member's path is the archive's, then its own: data.zip/cats/1.jpg."""

import gzip
import re
import shutil
import tarfile
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import IO

from stylediff.base.files import scratch_file

SUFFIX = re.compile(r"\.(zip|tar|tar\.gz|tgz)(?=[/\\]|$)", re.IGNORECASE)

Opener = Callable[[bool], AbstractContextManager[IO[bytes]]]
"""Opens the archive's file. Its argument says whether it will be read from start to end."""


class Zip:
    def __init__(self, file: IO[bytes]) -> None:
        self._zip, self._lock = zipfile.ZipFile(file), threading.Lock()
        self.members = {_plain(info.filename): info for info in self._zip.infolist() if not info.is_dir()}

    def read(self, name: str, most: int) -> bytes:
        with self._lock, self._zip.open(self.members[_plain(name)]) as file:
            return file.read(most)


class Tar:
    """Only its index is kept, because a set may have more shards than a process may have open files."""

    def __init__(self, opener: Opener) -> None:
        self._open = opener
        with opener(True) as file, tarfile.open(fileobj=file, mode="r:") as tar:
            self.members = {_plain(info.name): (info.offset_data, info.size) for info in tar if info.isfile()}

    def read(self, name: str, most: int) -> bytes:
        offset, size = self.members[_plain(name)]
        with self._open(False) as file:
            file.seek(offset)
            return file.read(min(most, size))


def index_archive(path: str, opener: Callable[[bool], IO[bytes]]) -> Zip | Tar:
    """Regular files only. Nothing is ever written under a member's name."""
    if path.lower().endswith(".zip"):
        return Zip(opener(False))
    if path.lower().endswith(".tar"):
        return Tar(opener)
    # A compressed stream cannot be read in random order.
    plain, lock = scratch_file(), threading.Lock()
    with opener(True) as file:
        shutil.copyfileobj(gzip.GzipFile(fileobj=file), plain)

    @contextmanager
    def borrowed(_: bool) -> Iterator[IO[bytes]]:
        with lock:
            plain.seek(0)
            yield plain

    return Tar(borrowed)


def is_archive(path: str) -> bool:
    return any(match.end() == len(path) for match in SUFFIX.finditer(path))


def _plain(name: str) -> str:
    """Without the steps that would lead out of the archive when its path is made absolute."""
    return "/".join("__" if part == ".." else part for part in re.split(r"[/\\]", name) if part not in {"", "."})
