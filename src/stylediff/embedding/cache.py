"""Vectors and properties by encoder and file content, in SQLite."""

import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from stylediff.base.errors import StyleDiffError
from stylediff.base.files import cache_folder, fingerprint

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, fingerprint TEXT, digest BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS vectors (
    encoder TEXT, digest BLOB, vector BLOB, properties BLOB, PRIMARY KEY (encoder, digest)
);
"""
# A file this fresh could change again within one tick of a coarse file-system clock.
_SETTLED_AFTER_SECONDS = 2


class Entry(NamedTuple):
    vector: bytes
    properties: bytes


class VectorCache:
    """One encoder's entries. Content is the key, so a renamed file is found and a replaced one is not."""

    def __init__(self, database: sqlite3.Connection, encoder: str) -> None:
        self._database = database
        self._encoder = encoder
        self._lock = threading.Lock()

    def by_path(self, path: str, status: os.stat_result) -> Entry | None:
        """The entry of a file that has not changed since it was last read."""
        return self._find(
            "SELECT vector, properties FROM files CROSS JOIN vectors USING (digest) "
            "WHERE path = ? AND fingerprint = ? AND encoder = ?",
            _path_key(path),
            fingerprint(status),
        )

    def by_content(self, digest: bytes) -> Entry | None:
        return self._find("SELECT vector, properties FROM vectors WHERE digest = ? AND encoder = ?", digest)

    def add(self, digest: bytes, entry: Entry) -> None:
        self._write("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", self._encoder, digest, *entry)

    def note_content(self, path: str, status: os.stat_result, digest: bytes) -> None:
        if abs(time.time() - status.st_ctime) > _SETTLED_AFTER_SECONDS:
            self._write("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", _path_key(path), fingerprint(status), digest)

    def _find(self, query: str, *values: object) -> Entry | None:
        with self._lock:
            row = self._database.execute(query, (*values, self._encoder)).fetchone()
        return Entry(*row) if row else None

    def _write(self, statement: str, *values: object) -> None:
        with self._lock:
            self._database.execute(statement, values)


def _path_key(path: str) -> bytes:
    return os.fsencode(os.path.abspath(path))


@contextmanager
def _connect() -> Iterator[sqlite3.Connection]:
    path = cache_folder() / "vectors.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None, check_same_thread=False)) as database:
            database.executescript(_SCHEMA)
            yield database
    except sqlite3.Error as error:
        raise StyleDiffError(
            f"Cannot use the cache at {path}: {error}. Run 'stylediff cache clear', or move it with STYLEDIFF_CACHE."
        ) from error


@contextmanager
def open_cache(encoder: str) -> Iterator[VectorCache]:
    with _connect() as database:
        yield VectorCache(database, encoder)


@dataclass(frozen=True)
class CacheInfo:
    folder: Path
    size_in_bytes: int
    vectors_by_encoder: dict[str, int]


def cache_info() -> CacheInfo:
    with _connect() as database:
        counts = dict(database.execute("SELECT encoder, COUNT(*) FROM vectors GROUP BY encoder"))
    folder = cache_folder()
    return CacheInfo(folder, sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()), counts)


def clear_cache() -> None:
    if cache_folder().exists():
        shutil.rmtree(cache_folder())
