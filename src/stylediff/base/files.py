"""Atomic writes and the cache folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

PathLike = str | os.PathLike[str]


def cache_folder() -> Path:
    """A folder of our own below STYLEDIFF_CACHE, so that clearing it can touch nothing else."""
    from platformdirs import user_cache_path

    return Path(os.environ.get("STYLEDIFF_CACHE") or user_cache_path("stylediff")).expanduser() / "stylediff-v1"


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path to write to. `target` appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{os.urandom(16).hex()}{target.suffix}")
    try:
        yield partial
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def cache_is_writable() -> bool:
    """One that is not, as in a container's image, is still read."""
    with suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    return os.access(cache_folder(), os.W_OK)


def scratch_folder() -> Path:
    """Beside the cache, because the system's temporary folder is often in memory."""
    import tempfile

    return cache_folder() if cache_is_writable() else Path(tempfile.gettempdir())


def scratch_file() -> IO[bytes]:
    """Gone when closed."""
    import tempfile

    return tempfile.TemporaryFile(dir=scratch_folder())


def fingerprint(status: os.stat_result) -> str:
    """Changes whenever a file's content can have: unlike mtime, a copy tool cannot set ctime back.

    On Windows, ctime is the file's creation, so there a file rewritten in place to the same size and mtime is missed.
    """
    return f"{status.st_dev}:{status.st_ino}:{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"
