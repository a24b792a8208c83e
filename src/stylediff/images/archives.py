"""Zip and tar archives, read in place. A member's path is the archive's, then its own: data.zip/cats/1.jpg."""

import gzip
import re
import shutil
import tarfile
import threading
import zipfile
from typing import IO, Any

from stylediff.base.files import scratch_file

SUFFIX = re.compile(r"\.(zip|tar|tar\.gz|tgz)(?=[/\\]|$)", re.IGNORECASE)


class Archive:
    """Regular files only. Nothing is ever written under a member's name."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._file, self._lock = file, threading.Lock()
        self._zip = zipfile.ZipFile(file) if name.lower().endswith(".zip") else None
        if name.lower().endswith("gz"):
            # A compressed stream cannot be read in random order.
            self._file = scratch_file()
            shutil.copyfileobj(gzip.GzipFile(fileobj=file), self._file)
            self._file.seek(0)
        self._members: dict[str, Any]
        if self._zip:
            self._members = {_plain(info.filename): info for info in self._zip.infolist() if not info.is_dir()}
        else:
            with tarfile.open(fileobj=self._file, mode="r:") as tar:
                self._members = {_plain(info.name): (info.offset_data, info.size) for info in tar if info.isfile()}

    @property
    def names(self) -> list[str]:
        return sorted(self._members)

    def read(self, name: str, most: int) -> bytes:
        member = self._members[_plain(name)]
        with self._lock:
            if self._zip:
                with self._zip.open(member) as file:
                    return file.read(most)
            self._file.seek(member[0])
            return self._file.read(min(most, member[1]))


def _plain(name: str) -> str:
    """Without the steps that would lead out of the archive when its path is made absolute."""
    return "/".join("__" if part == ".." else part for part in re.split(r"[/\\]", name) if part not in {"", "."})


def is_archive(path: str) -> bool:
    return any(match.end() == len(path) for match in SUFFIX.finditer(path))
