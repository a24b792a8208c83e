"""A set of images as vectors, with what is known about each image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from stylediff.base.arrays import Floats, Indices, as_matrix, require_finite
from stylediff.encoders.protocol import Origin
from stylediff.images.picture import Picture
from stylediff.images.properties import Properties


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


class CountedSet(Protocol):
    """What a report says of any set. One of unknown size has length 0."""

    @property
    def name(self) -> str: ...

    @property
    def skipped(self) -> tuple[Skipped, ...]: ...

    def __len__(self) -> int: ...


@dataclass(frozen=True, eq=False, repr=False)
class Embedding:
    """Row i of `vectors` is the image `paths[i]`, which was entry `indices[i]` of its source."""

    name: str
    vectors: Floats
    indices: Indices
    pictures: Sequence[Picture] | None = None
    properties: Properties | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    skipped: tuple[Skipped, ...] = ()
    origin: Origin | None = None

    @classmethod
    def of_vectors(cls, values: ArrayLike, name: str) -> "Embedding":
        vectors = as_matrix(values, name)
        require_finite(vectors, name)
        return cls(name, vectors, np.arange(len(vectors)))

    def __len__(self) -> int:
        return len(self.vectors)

    def __repr__(self) -> str:
        origin = self.origin.key if self.origin else "unknown origin"
        return f"Embedding({self.name}: {len(self):,} x {self.vectors.shape[1]}, {origin}, {len(self.skipped)} skipped)"

    @property
    def paths(self) -> list[str]:
        return [self.path(row) for row in range(len(self))]

    def path(self, row: int) -> str:
        """The file's path, or for an image without one its position in the source."""
        return picture if self.pictures and isinstance(picture := self.pictures[row], str) else str(self.indices[row])

    def take(self, rows: Sequence[int] | Indices) -> "Embedding":
        """The subset in these rows."""
        rows = np.asarray(rows, np.intp)
        if np.array_equal(rows, np.arange(len(self))):
            return self
        return replace(
            self,
            vectors=self.vectors[rows],
            indices=self.indices[rows],
            pictures=None if self.pictures is None else [self.pictures[row] for row in rows],
            properties=None if self.properties is None else self.properties[rows],
            columns={name: [cells[row] for row in rows] for name, cells in self.columns.items()},
        )
