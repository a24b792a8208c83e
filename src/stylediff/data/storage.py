"""The bytes behind a path: on disk, at an fsspec URL, or inside an archive at either."""

import io
import os
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from typing import IO, Any

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import fingerprint
from stylediff.data.archives import SUFFIX, Opener, Tar, Zip, index_archive, spooled
from stylediff.data.decoded import UnreadableImage
from stylediff.data.kinds import HEAD_BYTES, impostor, split_query
from stylediff.data.remote import file_system, is_web
from stylediff.data.remote import is_remote as is_remote

MOST_BYTES = 2**30
# A file this fresh could change again within one tick of a coarse file-system clock.
_SETTLED_AFTER_SECONDS = 2
_opening = threading.RLock()


def absolute(path: str) -> str:
    return path if is_remote(path) else os.path.abspath(path)


def member_path(archive: str, member: str) -> str:
    name, query = split_query(archive)
    return f"{name}/{member}{query}"


def open_file(path: str, in_order: bool = True) -> IO[bytes]:
    """It can seek."""
    container, member = _split(path)
    if member:
        return open_archive(container).open(member, in_order)
    if is_remote(path):
        version = _version(path) if is_web(path) else ""
        with _opening:
            opener = _remote_opener(path, version)
        return opener(in_order)
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError("not a regular file")
    return open(path, "rb")


@lru_cache(maxsize=2**16)
def _remote_opener(url: str, version: str) -> Opener:
    def in_place(in_order: bool) -> IO[bytes]:
        file: IO[bytes] = file_system(url).open(url, cache_type="readahead" if in_order else "none")
        return file

    if not is_web(url):
        return in_place
    with suppress(ValueError), in_place(False) as file:
        file.seek(-1, os.SEEK_END)
        file.read(1)
        return in_place
    # The server gives no ranges.
    with file_system(url).open(url, block_size=0) as stream:
        return spooled(stream)


def open_archive(path: str) -> Zip | Tar:
    version = _version(path)
    with _opening:
        return _archive(path, version)


@lru_cache(maxsize=2**16)
def _archive(path: str, version: str) -> Zip | Tar:
    container, member = _split(path)
    if member and isinstance(open_archive(container), Zip):
        with open_file(path) as compressed:
            return index_archive(path, spooled(compressed))
    return index_archive(path, partial(open_file, path))


@contextmanager
def reading_storage() -> Iterator[None]:
    try:
        yield
    except (StyleDiffError, UnreadableImage):
        raise
    except KeyError:
        raise UnreadableImage("not in the archive") from None
    except Exception as error:  # Every store and archive has errors of its own.
        reason = getattr(error, "strerror", None) or ("not found" if isinstance(error, FileNotFoundError) else error)
        raise UnreadableImage(str(reason).lower() or type(error).__name__) from None


def read_file(path: str) -> bytes:
    with reading_storage():
        whole = is_remote(path) and not _split(path)[1]
        with io.BytesIO(file_system(path).cat_file(path)) if whole else open_file(path, False) as file:
            if (size := file.seek(0, os.SEEK_END)) > MOST_BYTES:
                raise UnreadableImage(f"larger than the limit of {MOST_BYTES >> 30} GiB")
            file.seek(0)
            return file.read(size)


def read_head(path: str) -> bytes:
    with reading_storage(), open_file(path, False) as file:
        return file.read(HEAD_BYTES)


def true_reason(path: str, reason: object) -> str:
    """Why a file could not be used: `reason`, unless it is missing or is not what its name says."""
    try:
        return impostor(read_head(path)) or str(reason)
    except UnreadableImage as missing:
        return str(missing)


def is_file(path: str) -> bool:
    container, member = _split(path)
    if member:
        return member in open_archive(container).members
    if is_remote(path):
        # A web server is not sent what follows a "#", so it would answer for another file.
        return not (is_web(path) and "#" in path) and bool(file_system(path).isfile(path))
    return os.path.lexists(path)


def stamp(path: str) -> str | None:
    """Changes whenever the content can have. None if that cannot be told without reading it."""
    try:
        while (outer := _split(path))[1]:
            path = outer[0]
        if is_remote(path):
            return _info(path).get("etag")
        status = os.stat(path)
        # On Windows, st_ctime is when the file was created.
        if min(abs(time.time() - at) for at in (status.st_ctime, status.st_mtime)) > _SETTLED_AFTER_SECONDS:
            return fingerprint(status)
    except Exception:  # Reading the file will give the reason.
        pass
    return None


def _version(path: str) -> str:
    """Good enough for what one process keeps of a file."""
    container, member = _split(path)
    if member:
        return _version(container)
    if not is_remote(path):
        return fingerprint(os.stat(path))
    return str(list(map(_info(path).get, ("etag", "size", "last-modified", "mtime"))))


def _info(url: str) -> dict[str, Any]:
    return {key.lower(): value for key, value in file_system(url).info(url).items()}


def _split(path: str) -> tuple[str, str]:
    """The innermost archive that holds the bytes, and their member of it; or else the path alone."""
    name, query = split_query(path)
    found = path, ""
    for match in SUFFIX.finditer(name):
        container, member = name[: match.end()] + query, name[match.end() + 1 :]
        if member and (is_file(container) if found[1] or is_remote(path) else os.path.isfile(container)):
            found = container, member
    return found
