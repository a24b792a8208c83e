"""Files in the cache that are made on first use, and made again if they have been changed since."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.base.files import cache_folder, cache_is_writable, fingerprint, replacing

DIGEST_LENGTH = 16


def content_digest(path: Path) -> str:
    """Remembered for as long as the file is unchanged: weights take seconds to hash."""
    memo = cache_folder() / "digests" / fingerprint(path.stat()).replace(":", "-")
    with suppress(OSError, ValueError):
        first, second = memo.read_text().split()
        if first == second:
            return first
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:DIGEST_LENGTH]
    if cache_is_writable():
        with replacing(memo) as partial:
            partial.write_text(f"{digest} {digest}")  # Twice, so that damage shows.
    return digest


def cached_file(name: str, write: Callable[[Path], object]) -> Path:
    path = cache_folder() / name
    seal = path.with_name(f"{path.name}.sha256")
    with suppress(OSError):
        if seal.read_bytes() == content_digest(path).encode():
            return path
    if not cache_is_writable():
        path = Path(_for_this_run().name, name)
        with replacing(path) as partial:
            write(partial)
        return path
    with replacing(path) as partial:
        write(partial)
    with replacing(seal) as partial:
        partial.write_text(content_digest(path))
    return path


@cache
def _for_this_run() -> "TemporaryDirectory[str]":
    return TemporaryDirectory(prefix="stylediff-")


def cached_array(name: str, make: Callable[[], Floats]) -> Floats:
    values: Floats = np.load(cached_file(name, lambda path: np.save(path, make())))
    return values
