"""Zip and tar archives, read in place. A member's path is the archive's, then its own: data.zip/cats/1.jpg.

Only an archive's index is kept, because a set may have more shards than a process may have open files.
"""

import copy
import gzip
import posixpath
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import cache, partial
from itertools import count
from typing import IO, TypeVar

from stylediff.data.decoded import UnreadableImage
from stylediff.data.kinds import kind_by_name, suffix_of
from stylediff.data.spool import Spool, Window

SUFFIX = re.compile(r"\.(zip|tar|tar\.gz|tgz)(?=[/\\]|$)", re.IGNORECASE)

Member = TypeVar("Member")
Opener = Callable[[bool], IO[bytes]]
"""Opens the archive's file. Its argument says whether it will be read from start to end."""


class Zip:
    links = 0

    def __init__(self, opener: Opener) -> None:
        self._open = opener
        with opener(False) as file:
            self._zip = zipfile.ZipFile(file)
        self.members = _named((info.filename, info) for info in self._zip.infolist() if not info.is_dir())

    def open(self, name: str, in_order: bool) -> IO[bytes]:
        info, archive = self.members[_plain(name)], copy.copy(self._zip)
        if info.flag_bits & 1:
            raise UnreadableImage("encrypted; unpack the archive with its password")
        with ExitStack() as on_failure:
            archive.fp = file = on_failure.enter_context(self._open(in_order))
            member = archive.open(info)
            on_failure.pop_all()
        return Window(member, 0, info.file_size, member, file).buffered()


class Tar:
    """`links` counts the further names of its files, which are left out."""

    def __init__(self, opener: Opener) -> None:
        self._open = opener
        with opener(True) as file, tarfile.open(fileobj=file, mode="r:") as tar:
            infos = [info for info in tar if info.isfile() or info.issym() or info.islnk()]
        files = {posixpath.normpath(info.name): info for info in infos if info.isfile()}
        kept, taken = [], set[int]()
        # A file goes by the name that says what it is, which may be a link's.
        for info in sorted(infos, key=lambda info: (not kind_by_name(info.name), not info.isfile())):
            folder = posixpath.dirname(info.name) if info.issym() else ""
            target = info if info.isfile() else files.get(posixpath.normpath(posixpath.join(folder, info.linkname)))
            if target is None or target.offset_data not in taken:
                kept.append((info.name, None if target is None else (target.offset_data, target.size)))
                taken.update([target.offset_data] if target else [])
        self.members, self.links = _named(kept), len(infos) - len(kept)

    def open(self, name: str, in_order: bool) -> IO[bytes]:
        if (place := self.members[_plain(name)]) is None:
            raise UnreadableImage("a link to a file that is not in the archive")
        file = self._open(in_order)
        return Window(file, place[0], place[1], file).buffered()


def index_archive(path: str, opener: Opener) -> Zip | Tar:
    """Nothing is ever written under a member's name."""
    if (suffix := suffix_of(path)) in {".zip", ".tar"}:
        return Zip(opener) if suffix == ".zip" else Tar(opener)
    with opener(True) as file:
        return Tar(spooled(gzip.GzipFile(fileobj=file)))  # type: ignore[arg-type]


def spooled(stream: IO[bytes]) -> Opener:
    """For a stream that cannot be read in random order."""
    reopen = partial(_spool().open, *_spool().add(stream))
    return lambda _: reopen()


_spool = cache(Spool)


def _named(members: Iterable[tuple[str, Member]]) -> dict[str, Member]:
    """A second member of one name becomes "name (2).jpg"."""
    named: dict[str, Member] = {}
    for stored, member in members:
        if (name := _plain(stored)) in named:
            stem, suffix = posixpath.splitext(name)
            name = next(other for number in count(2) if (other := f"{stem} ({number}){suffix}") not in named)
        named[name] = member
    return named


def _plain(name: str) -> str:
    """Without the steps that would lead out of the archive when its path is made absolute."""
    return "/".join("__" if part == ".." else part for part in re.split(r"[/\\]", name) if part not in {"", "."})
