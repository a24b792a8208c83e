"""The images of two sets that a comparison looks at, pooled."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stylediff.base.arrays import Floats, Indices, Mask, random_rows
from stylediff.data.properties import Properties
from stylediff.embedding.embedded import Embedding

# Enough to detect a mode in about 0.2% of a set; more would buy only differences too small to act on.
SEARCH_LIMIT = 10_000


@dataclass(frozen=True, eq=False)
class Sample:
    """The images `a`, then `b`, which are these `rows` of the `whole` sets.

    `centred` is `vectors` less their mean and over `scale`, which makes float32 safe whatever their units.
    """

    whole: tuple[Embedding, Embedding]
    a: Embedding
    b: Embedding
    rows: Indices
    in_b: Mask
    vectors: Floats
    centred: Floats
    scale: float

    @classmethod
    def of(cls, a: Embedding, b: Embedding, limit: int | None = None) -> "Sample":
        rows = [random_rows(len(side), limit or SEARCH_LIMIT) for side in (a, b)]
        first, second = a.take(rows[0]), b.take(rows[1])
        vectors = np.concatenate([first.vectors, second.vectors])
        centred = vectors - vectors.mean(axis=0)
        scale = float(max(centred.max(), -centred.min())) or 1.0
        centred /= scale
        in_b = np.repeat([False, True], [len(first), len(second)])
        return cls((a, b), first, second, np.concatenate(rows), in_b, vectors, np.asarray(centred, np.float32), scale)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, rows: Indices) -> "Sample":
        """`rows` are in order."""
        in_b = self.in_b[rows]
        a, b = self.a.take(rows[~in_b]), self.b.take(rows[in_b] - len(self.a))
        vectors, centred = self.vectors[rows], self.centred[rows]
        return replace(self, a=a, b=b, rows=self.rows[rows], in_b=in_b, vectors=vectors, centred=centred)

    @property
    def is_whole(self) -> bool:
        return len(self) == sum(map(len, self.whole))

    @cached_property
    def properties(self) -> Properties | None:
        a, b = self.a.properties, self.b.properties
        return None if a is None or b is None else np.concatenate([a, b])

    @cached_property
    def within_sides(self) -> Floats:
        """`centred`, less each side's own mean."""
        return np.vstack([side - side.mean(axis=0) for side in self.split(self.centred)])

    def split(self, values: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """A's rows and B's."""
        return values[: len(self.a)], values[len(self.a) :]
