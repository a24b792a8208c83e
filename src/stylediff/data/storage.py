"""The bytes behind a path: on disk, at an fsspec URL, or inside an archive at either."""

import os
import re
import stat
import threading
import time
from functools import lru_cache, partial
from typing import IO, Any

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import fingerprint
from stylediff.data.archives import SUFFIX, Tar, Zip, index_archive
from stylediff.data.media import UnreadableImage

MOST_BYTES = 2**30
_URL = re.compile(r"[a-z][a-z0-9+]+://")
# A file this fresh could change again within one tick of a coarse file-system clock.
_SETTLED_AFTER_SECONDS = 2
_opening = threading.Lock()


def is_remote(path: str) -> bool:
    return bool(_URL.match(path))


def absolute(path: str) -> str:
    return path if is_remote(path) else os.path.abspath(path)


def file_system(path: str) -> Any:
    import fsspec

    try:
        return fsspec.filesystem(path.partition("://")[0] if is_remote(path) else "file")
    except (ImportError, ValueError) as error:
        raise StyleDiffError(f"Cannot open {path}: {error}.") from None


def open_file(path: str, in_order: bool = True) -> IO[bytes]:
    if is_remote(path):
        remote: IO[bytes] = file_system(path).open(path, cache_type="readahead" if in_order else "none")
        return remote
    if not stat.S_ISREG(os.stat(path).st_mode):
        raise OSError("not a regular file")
    return open(path, "rb")


def open_archive(path: str) -> Zip | Tar:
    with _opening:
        return _archive(path, _version(path))


@lru_cache(maxsize=2**16)
def _archive(path: str, version: str | None) -> Zip | Tar:
    return index_archive(path, partial(open_file, path))


def read_file(path: str) -> bytes:
    content: bytes | None
    try:
        container, member = _split(path)
        if member:
            content = open_archive(container).read(member, MOST_BYTES + 1)
        elif is_remote(path):
            content = file_system(path).cat_file(path)
        else:
            with open_file(path) as file:
                size = os.fstat(file.fileno()).st_size
                content = file.read() if size <= MOST_BYTES else None
    except StyleDiffError:
        raise
    except KeyError:
        raise UnreadableImage("not in the archive") from None
    except Exception as error:  # Every store and archive has errors of its own.
        reason = getattr(error, "strerror", None) or ("not found" if isinstance(error, FileNotFoundError) else error)
        raise UnreadableImage(str(reason).lower() or type(error).__name__) from None
    if content is None or len(content) > MOST_BYTES:
        raise UnreadableImage(f"larger than the limit of {MOST_BYTES >> 30} GiB")
    return content


def is_file(path: str) -> bool:
    container, member = _split(path)
    if member:
        return member in open_archive(container).members
    if is_remote(path):
        # A web server is not sent what follows a "#", so it would answer for another file.
        return not (path.startswith("http") and "#" in path) and bool(file_system(path).isfile(path))
    return os.path.lexists(path)


def stamp(path: str) -> str | None:
    """Changes whenever the content can have. None if that cannot be told without reading it."""
    try:
        container = _split(path)[0]
        if is_remote(path) or abs(time.time() - os.stat(container).st_ctime) > _SETTLED_AFTER_SECONDS:
            return _version(container)
    except Exception:  # Reading the file will give the reason.
        pass
    return None


def _version(path: str) -> str | None:
    if not is_remote(path):
        return fingerprint(os.stat(path))
    info = {key.lower(): value for key, value in file_system(path).info(path).items()}
    tag: str | None = info.get("etag")
    return tag


def _split(path: str) -> tuple[str, str]:
    """The file that holds the bytes, and the member of it if that is an archive."""
    for match in SUFFIX.finditer(path):
        container, member = path[: match.end()], path[match.end() + 1 :]
        if member and (file_system(path).isfile if is_remote(path) else os.path.isfile)(container):
            return container, member
    return path, ""
