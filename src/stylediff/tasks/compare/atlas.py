"""What a result keeps for a map of both sets."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from stylediff.base.arrays import Floats, Indices, random_rows
from stylediff.embedding.embedded import Embedding
from stylediff.stats.layout import neighbour_layout

# The layout's time grows with the square of the points.
_RANDOM_PER_SET, _MOST_ADDED = 400, 100


@dataclass(frozen=True, eq=False)
class Atlas:
    """The `vectors` of these `rows` of A and then of B."""

    rows: tuple[Indices, Indices]
    vectors: Floats

    @classmethod
    def of(cls, a: Embedding, b: Embedding, also_in_b: Sequence[int] = ()) -> "Atlas":
        in_a, in_b = (random_rows(len(side), _RANDOM_PER_SET) for side in (a, b))
        in_b = np.union1d(in_b, np.array(also_in_b[:_MOST_ADDED], np.intp))
        return cls((in_a, in_b), np.concatenate([a.vectors[in_a], b.vectors[in_b]]))

    @cached_property
    def places(self) -> Floats:
        """[images, 2]. Vectors of two dimensions are their own map."""
        return self.vectors if self.vectors.shape[1] == 2 else neighbour_layout(self.vectors)

    def flattened(self) -> "Atlas":
        return replace(self, vectors=self.places)
