"""A set of images as vectors, with what is known about each image."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from stylediff.base.arrays import Floats, Indices, as_matrix, as_rows, random_rows, require_finite
from stylediff.data.items import LISTED_TWICE, Column, Table
from stylediff.data.properties import Properties
from stylediff.encoders.spec import EncoderSpec


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str

    @property
    def unreadable(self) -> bool:
        """False for a sound file that its list merely repeats."""
        return self.reason != LISTED_TWICE


class CountedSet(Protocol):
    """What a report says of any set. One of unknown size has length 0."""

    @property
    def name(self) -> str: ...

    @property
    def skipped(self) -> tuple[Skipped, ...]: ...

    @property
    def sampled_from(self) -> int | None: ...

    def __len__(self) -> int: ...


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """Row i of `vectors` and of `properties` is row i of `table`. `probe` shows how the machine computed `encoder`.

    A subset keeps `skipped`, and counts the images that it leaves out in `not_taken`. A random sample of a source
    has that source's size in `sampled_from`.
    """

    table: Table
    vectors: Floats
    properties: Properties | None = None
    skipped: tuple[Skipped, ...] = ()
    encoder: EncoderSpec | None = None
    probe: Floats | None = None
    not_taken: int = 0
    sampled_from: int | None = None

    @classmethod
    def of_vectors(cls, values: ArrayLike, name: str) -> "Embedding":
        vectors = as_matrix(values, name)
        require_finite(vectors, name)
        return cls(Table(name, None, np.arange(len(vectors))), vectors)

    def __len__(self) -> int:
        return len(self.vectors)

    def __repr__(self) -> str:
        key = self.encoder.key if self.encoder else "unknown origin"
        return f"Embedding({self.name}: {len(self):,} x {self.vectors.shape[1]}, {key}, {len(self.skipped)} skipped)"

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def indices(self) -> Indices:
        """Each row's position in its source."""
        return self.table.positions

    @property
    def columns(self) -> Mapping[str, Column]:
        return self.table.columns

    @property
    def paths(self) -> list[str]:
        return [self.path(row) for row in range(len(self))]

    def path(self, row: int) -> str:
        """The file's path, or for an image without one its position in the source."""
        return self.table.name_of(row)

    def sampled(self, at_most: int | None) -> "Embedding":
        if at_most is None or at_most >= len(self):
            return self
        return replace(self.take(random_rows(len(self), at_most)), sampled_from=self.sampled_from or len(self))

    def take(self, rows: ArrayLike) -> "Embedding":
        """The subset in these rows, given as numbers or as a boolean mask."""
        chosen = as_rows(rows, len(self))
        if np.array_equal(chosen, np.arange(len(self))):
            return self
        properties = None if self.properties is None else self.properties[chosen]
        subset = replace(self, table=self.table.take(chosen), vectors=self.vectors[chosen], properties=properties)
        return replace(subset, not_taken=self.not_taken + len(self) - len(subset))
