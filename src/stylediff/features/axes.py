"""Attribute axes as named directions in an encoder's space."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Indices, blocks
from stylediff.base.blas import product
from stylediff.stats.components import principal_components
from stylediff.stats.wasserstein import wasserstein

_PAPER_VARIANCE_KEPT = 0.99999
_SCORES_PER_BLOCK = 2**26


@dataclass(frozen=True, eq=False)
class Axes:
    """With no `directions`, the vectors' own coordinates are the axes."""

    names: Sequence[str]
    directions: Floats | None = None

    def __len__(self) -> int:
        return len(self.names)

    def scores(self, vectors: Floats, which: slice | Indices = slice(None)) -> Floats:
        if self.directions is None:
            return vectors[:, which]
        return product(vectors, self.directions[which].T.astype(vectors.dtype))

    def directions_of(self, which: Indices) -> Floats:
        if self.directions is None:
            return np.asarray(which[:, None] == np.arange(len(self)), np.float32)
        return self.directions[which]

    def take(self, which: Indices) -> "Axes":
        return Axes([self.names[index] for index in which], self.directions_of(which))

    def distances(self, a: Floats, b: Floats, normalize: bool) -> Floats:
        parts = blocks(len(self), max(64, _SCORES_PER_BLOCK // (len(a) + len(b))))
        return np.concatenate([wasserstein(self.scores(a, part), self.scores(b, part), normalize) for part in parts])


def pca_axes(a: Floats, b: Floats) -> Axes:
    directions = principal_components([a, b], _PAPER_VARIANCE_KEPT)
    return Axes([f"component {index}" for index in range(len(directions))], directions)
