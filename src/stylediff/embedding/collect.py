"""Gathers one set's vectors, in any order, in a file: memory does not grow with the set."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Indices, random_order
from stylediff.base.errors import StyleDiffError
from stylediff.base.files import scratch_file
from stylediff.base.progress import tell
from stylediff.embedding.batch import Outcome
from stylediff.embedding.embedded import Embedding, Skipped
from stylediff.encoders.protocol import Origin
from stylediff.images.picture import Picture
from stylediff.images.properties import PROPERTIES
from stylediff.images.sources import Listing

# A map holds a file open, and a program may keep thousands of small sets.
_LEAST_MAPPED = 2**23


class Collector:
    """Rows are the sampled images in the source's order. `order` lists them in the order of their turns."""

    def __init__(self, name: str, listing: Listing, sample: int | None, files: tuple[IO[bytes], IO[bytes]]) -> None:
        self.name, self._listing, self._files = name, listing, files
        chosen = random_order(len(listing))[:sample]
        self._indices = np.sort(chosen)
        self.order = np.searchsorted(self._indices, chosen)
        self._settled = np.zeros(len(chosen), bool)
        self._reasons: dict[int, str] = {}
        self._sizes = 0, 0
        for row in np.flatnonzero(np.isin(self._indices, list(listing.excluded))).tolist():
            self.put(row, listing.excluded[self._indices[row]])

    @classmethod
    @contextmanager
    def open(cls, name: str, listing: Listing, sample: int | None) -> Iterator["Collector"]:
        with scratch_file() as vectors, scratch_file() as properties:
            yield cls(name, listing, sample, (vectors, properties))

    def __len__(self) -> int:
        return len(self._indices)

    def picture(self, row: int) -> Picture:
        return self._listing.pictures[int(self._indices[row])]

    def lacks(self, row: int) -> bool:
        return not self._settled[row]

    def missing_turns(self) -> Indices:
        return np.flatnonzero(~self._settled[self.order])

    def put(self, row: int, outcome: Outcome) -> None:
        self._settled[row] = True
        if isinstance(outcome, str):
            self._reasons[row] = outcome
            return
        self._sizes = len(outcome.vector), len(outcome.properties)
        for file, record in zip(self._files, outcome, strict=True):
            file.seek(row * len(record))
            file.write(record)

    def result(self, origin: Origin) -> Embedding:
        """Up to the first turn that was not reached: what the cache held beyond it need not be a random sample."""
        reached = np.sort(self.order[: self.missing_turns().min(initial=len(self))])
        if len(reached) < len(self):
            tell(f"Time is up: using {len(reached):,} random images of the {len(self):,} in {self.name}.")
        failed = np.isin(reached, list(self._reasons))
        names = (self._listing.name_of(self._indices[row]) for row in reached[failed])
        skipped = tuple(Skipped(name, self._reasons[row]) for name, row in zip(names, reached[failed], strict=True))
        if failed.all():
            raise StyleDiffError(
                f"No image in {self.name} can be read. The first is {skipped[0].path}: {skipped[0].reason}."
            )
        rows, indices = reached[~failed], self._indices[reached[~failed]]
        vectors, properties = (_packed(*pair, rows) for pair in zip(self._files, self._sizes, strict=True))
        return Embedding(
            name=self.name,
            vectors=vectors.view(np.float32),
            indices=indices,
            pictures=[self._listing.pictures[index] for index in indices],
            properties=properties.view(PROPERTIES)[:, 0],
            columns={column: [cells[index] for index in indices] for column, cells in self._listing.columns.items()},
            skipped=skipped,
            origin=origin,
        )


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
