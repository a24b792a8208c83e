"""Gathers one set's vectors, in any order, in a file: memory does not grow with the set."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, Indices, Mask, random_order
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import scratch_file
from stylediff.base.progress import tell
from stylediff.data.items import Table
from stylediff.data.properties import PROPERTIES
from stylediff.embedding.batch import Outcome
from stylediff.embedding.embedded import Embedding, Skipped
from stylediff.encoders.spec import EncoderSpec

# A map holds a file open, and a program may keep thousands of small sets.
_LEAST_MAPPED = 2**23

_Read = Callable[[IO[bytes], int, Indices], NDArray[np.uint8]]


class Collector:
    """Rows are the sampled images in the source's order. `order` lists them in the order of their turns."""

    def __init__(self, table: Table, sample: int | None, files: tuple[IO[bytes], IO[bytes]]) -> None:
        chosen = random_order(len(table))[:sample]
        self.table, self._files = table.take(np.sort(chosen)), files
        self.order = np.searchsorted(np.sort(chosen), chosen)
        self._settled = np.zeros(len(chosen), bool)
        self._reasons: dict[int, str] = {}
        self._sizes, self._source_size = (0, 0), len(table)
        for row, reason in self.table.excluded.items():
            self.put(row, reason)

    @classmethod
    @contextmanager
    def open(cls, table: Table, sample: int | None) -> Iterator["Collector"]:
        with scratch_file() as vectors, scratch_file() as properties:
            yield cls(table, sample, (vectors, properties))

    def __len__(self) -> int:
        return len(self.table)

    def lacks(self, row: int) -> bool:
        return not self._settled[row]

    def missing_turns(self, end: int) -> Indices:
        return np.flatnonzero(~self._settled[self.order[:end]])

    def put(self, row: int, outcome: Outcome) -> None:
        self._settled[row] = True
        if isinstance(outcome, str):
            self._reasons[row] = outcome
            return
        self._sizes = len(outcome.vector), len(outcome.properties)
        for file, record in zip(self._files, outcome, strict=True):
            file.seek(row * len(record))
            file.write(record)

    def so_far(self, at_most: int, encoder: EncoderSpec, probe: Floats | None) -> Embedding | None:
        """A copy of the first turns, if any of their images could be read."""
        reached = self._reached(at_most)
        return None if self._failed(reached).all() else self._embedding(reached, _copied, encoder, probe)

    def result(self, encoder: EncoderSpec, probe: Floats | None) -> Embedding:
        """Nothing can be put after this."""
        reached = self._reached(len(self))
        if len(reached) < len(self):
            tell(f"Time is up: using {len(reached):,} random images of the {len(self):,} in {self.table.name}.")
        if self._failed(reached).all():
            first, reason = self.table.name_of(reached[0]), self._reasons[reached[0]]
            raise StyleDiffError(f"No image in {self.table.name} can be read. The first is {first}: {reason}.")
        return self._embedding(reached, _packed, encoder, probe)

    def _reached(self, end: int) -> Indices:
        """The rows up to the first missing turn: what the cache held beyond it need not be a random sample."""
        return np.sort(self.order[: self.missing_turns(end).min(initial=end)])

    def _failed(self, rows: Indices) -> Mask:
        return np.isin(rows, list(self._reasons))

    def _embedding(self, reached: Indices, read: _Read, encoder: EncoderSpec, probe: Floats | None) -> Embedding:
        failed = self._failed(reached)
        skipped = tuple(Skipped(self.table.name_of(row), self._reasons[row]) for row in reached[failed].tolist())
        rows = reached[~failed]
        vectors, properties = (read(*pair, rows) for pair in zip(self._files, self._sizes, strict=True))
        return Embedding(
            self.table.take(rows),
            vectors.view(np.float32),
            properties.view(PROPERTIES)[:, 0],
            skipped,
            encoder,
            probe,
            sampled_from=self._source_size if len(reached) < self._source_size else None,
        )


def _copied(file: IO[bytes], size: int, rows: Indices) -> NDArray[np.uint8]:
    records = np.empty((len(rows), size), np.uint8)
    for record, row in zip(records, rows.tolist(), strict=True):
        file.seek(row * size)
        record[:] = np.frombuffer(file.read(size), np.uint8)
    return records


def _packed(file: IO[bytes], size: int, rows: Indices) -> NDArray[np.uint8]:
    """Those records of the file, moved together and mapped."""
    for place in np.flatnonzero(rows != np.arange(len(rows))).tolist():
        file.seek(int(rows[place]) * size)
        record = file.read(size)
        file.seek(place * size)
        file.write(record)
    file.flush()
    if len(rows) * size < _LEAST_MAPPED:
        file.seek(0)
        return np.fromfile(file, np.uint8, len(rows) * size).reshape(-1, size)
    return np.asarray(np.memmap(file, np.uint8, "r+", shape=(len(rows), size)))
