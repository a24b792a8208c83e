"""Vectors and properties by encoder and file content, in SQLite."""

import io
import os
import platform
import shutil
import sqlite3
import threading
import time
import warnings
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from stylediff.base.arrays import Floats
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import cache_folder, cache_is_writable
from stylediff.data.properties import PROPERTIES
from stylediff.data.storage import absolute
from stylediff.encoders.probe import probes_agree

_SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS files (path BLOB PRIMARY KEY, fingerprint TEXT, digest BLOB) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS vectors (
    encoder TEXT, digest BLOB, vector BLOB, properties BLOB, PRIMARY KEY (encoder, digest)
);
CREATE TABLE IF NOT EXISTS probes (encoder TEXT PRIMARY KEY, array BLOB, checksum INTEGER);
"""
_PATIENCE_SECONDS = 60
_ENTRY = "SELECT CAST(vector AS BLOB), CAST(properties AS BLOB), CAST(digest AS BLOB) FROM"
# A record ends in the levels of wide pixels, and then the digest. The first is stored if it is there, the last never.
_LEVELS_AT, _DIGEST_AT = (PROPERTIES[[name]].fields[name][1] for name in ("bits", "digest"))  # type: ignore[index]
_DAMAGED = {sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}
_OUT_OF_ROOM = {sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR}


class DamagedCache(StyleDiffError):
    """The database has been deleted, so trying again will work."""


class ForeignCache(StyleDiffError):
    """Entries from a machine that computes differently were read. They have been deleted, so trying again will work."""


class Entry(NamedTuple):
    vector: bytes
    properties: bytes

    def checksum(self) -> bytes:
        return zlib.crc32(self.properties, zlib.crc32(self.vector)).to_bytes(4)

    @property
    def digest(self) -> bytes:
        return self.properties[_DIGEST_AT:]

    def of(self, digest: bytes) -> "Entry":
        """With a whole record, which names this content."""
        record = self.properties[:_DIGEST_AT].ljust(_DIGEST_AT, b"\0") + digest
        return Entry(self.vector, record[: PROPERTIES.itemsize])


class VectorCache:
    """One encoder's entries. Content is the key, so a renamed file is found and a replaced one is not.

    `probe` is that of the machine that made the entries. `dropped` says that this run has deleted another machine's.
    """

    def __init__(self, database: sqlite3.Connection, encoder: str) -> None:
        self._database = database
        self._encoder = encoder
        self._lock, self._writable = threading.Lock(), _is_writable()
        self.probe = self._stored_probe()
        self.dropped = self._confirmed = False

    def by_path(self, path: str, stamp: str | None) -> Entry | None:
        """The entry of a file that has not changed since it was last read."""
        query = f"{_ENTRY} files CROSS JOIN vectors USING (digest) WHERE path = ? AND fingerprint = ? AND encoder = ?"
        return self._find(query, _path_key(path), stamp)

    def by_content(self, digest: bytes) -> Entry | None:
        return self._find(f"{_ENTRY} vectors WHERE digest = ? AND encoder = ?", digest)

    def add(self, digest: bytes, entry: Entry) -> Entry:
        """Returns the entry as it will be found."""
        short = Entry(entry.vector, entry.properties[: _DIGEST_AT if entry.properties[_LEVELS_AT] else _LEVELS_AT])
        stored = short.vector, short.properties + short.checksum()
        self._write("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?, ?)", self._encoder, digest, *stored)
        return entry.of(digest)

    def note_content(self, path: str, stamp: str | None, digest: bytes) -> None:
        if stamp:
            self._write("INSERT OR REPLACE INTO files VALUES (?, ?, ?)", _path_key(path), stamp, digest)

    def adopt_probe(self, probe: Floats) -> None:
        """Call it before adding the entries of the machine that gave this probe."""
        with self._lock:
            agrees = probes_agree(self.probe, probe)
            if self._confirmed and not agrees:
                raise StyleDiffError(
                    "The cluster's workers compute the encoder differently, which would show as a false difference. "
                    "Use workers with one kind of processor and one version of ONNX Runtime."
                )
            if not self._writable:
                if not agrees:
                    raise StyleDiffError(
                        "The cache is read-only, and is from a machine that computes the encoder differently. "
                        "Set STYLEDIFF_CACHE to another folder."
                    )
                self.probe = probe if self.probe is None else self.probe
            # On Arm, entries without a probe may have been made with KleidiAI.
            elif not agrees or (self.probe is None and platform.machine().lower() in {"arm64", "aarch64"}):
                deleted = self._database.execute("DELETE FROM vectors WHERE encoder = ?", (self._encoder,))
                self.probe, self.dropped = None, deleted.rowcount > 0
            if self.probe is None:
                np.save(stored := io.BytesIO(), probe)
                row = self._encoder, stored.getvalue(), zlib.crc32(stored.getvalue())
                self._database.execute("INSERT OR REPLACE INTO probes VALUES (?, ?, ?)", row)
                self.probe = probe
            self._confirmed = True

    def _stored_probe(self) -> Floats | None:
        query = "SELECT CAST(array AS BLOB), checksum FROM probes WHERE encoder = ?"
        row = self._database.execute(query, (self._encoder,)).fetchone()
        return np.load(io.BytesIO(row[0])) if row and row[0] and zlib.crc32(row[0]) == row[1] else None

    def _find(self, query: str, *values: object) -> Entry | None:
        """A damaged entry counts as missing, and is then written anew."""
        with self._lock:
            row = self._database.execute(query, (*values, self._encoder)).fetchone()
        if not row or not all(row) or len(row[1]) - 4 not in {_LEVELS_AT, _DIGEST_AT}:
            return None
        entry = Entry(row[0], row[1][:-4])
        return entry.of(row[2]) if row[1][-4:] == entry.checksum() else None

    def _write(self, statement: str, *values: object) -> None:
        if self._writable:
            with self._lock:
                self._database.execute(statement, values)


def _path_key(path: str) -> bytes:
    return os.fsencode(absolute(path))


def _database_path() -> Path:
    return cache_folder() / "vectors.sqlite"


def _is_writable() -> bool:
    return cache_is_writable() and (os.access(_database_path(), os.W_OK) or not _database_path().exists())


@contextmanager
def _connect() -> Iterator[sqlite3.Connection]:
    path, writable = _database_path(), _is_writable()
    address = path.absolute().as_uri()
    if not writable:
        # Unless its log is there, SQLite would have to make one.
        reading = "?mode=ro" if path.with_name(f"{path.name}-wal").exists() else "?immutable=1"
        address = address + reading if path.exists() else ":memory:"
    try:
        with closing(
            sqlite3.connect(address, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False, uri=True)
        ) as database:
            if writable or not path.exists():
                _prepare(database)
            yield database
    except sqlite3.Error as error:
        kind = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if kind not in _DAMAGED or not writable:
            advice = "Make room" if kind in _OUT_OF_ROOM else "Try again"
            raise StyleDiffError(
                f"Cannot use the cache at {path}: {error}. What is stored so far is kept. "
                f"{advice}, or move the cache with STYLEDIFF_CACHE."
            ) from error
        for part in path.parent.glob(f"{path.name}*"):
            part.unlink(missing_ok=True)
        warnings.warn(message := f"The cache at {path} was damaged, and starts again empty.", stacklevel=1)
        raise DamagedCache(message) from error


def _prepare(database: sqlite3.Connection) -> None:
    """SQLite does not wait for its lock when two runs set up a new database together."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            database.executescript(_SCHEMA)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.05)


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
