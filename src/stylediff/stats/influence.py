"""Standard errors of a distance between two sets, from each image's influence on it (the infinitesimal jackknife)."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import blas, eigh

from stylediff.base.arrays import Floats, blocks
from stylediff.stats.frechet import Gaussian

_ROWS_PER_BLOCK = 4_096


@dataclass(frozen=True, eq=False)
class Influence:
    """What each image adds to a distance's error. A set that is taken as fixed has no entries."""

    real: Floats
    generated: Floats

    @property
    def error(self) -> float:
        return float(np.linalg.norm(np.concatenate([self.real, self.generated])))

    def less(self, other: "Influence") -> "Influence":
        """For the difference of two distances to one real set. What a real image does to both cancels."""
        return Influence(self.real - other.real, np.concatenate([self.generated, other.generated]))


def frechet_influence(first: Gaussian, second: Gaussian, x: Floats | None, y: Floats) -> Influence:
    """`first` and `second` are fitted to x and y. An image's influence is the transport's potential at it."""
    # With F1 F2^T = U S V^T, the optimal map is F2^T V S^-1 V^T F2, and its inverse is F1^T U S^-1 U^T F1.
    cross = blas.dgemm(1, first.factor, second.factor, trans_b=True) if first.factor.size * second.factor.size else None
    roots = [np.zeros((0, len(first.mean)))] * 2
    if cross is not None:
        squares, right = eigh(blas.dsyrk(1, cross, trans=True), lower=False, check_finite=False, driver="evd")
        kept = squares > 1e-13 * squares.max()
        right, singular = right[:, kept], np.sqrt(squares[kept])
        roots = [(right / singular**0.5).T @ second.factor, (cross @ (right / singular**1.5)).T @ first.factor]
    real = np.zeros(0) if x is None else _potentials(x, first.mean, second.mean, roots[0])
    return Influence(real, _potentials(y, second.mean, first.mean, roots[1]))


def _potentials(features: Floats, mean: Floats, other_mean: Floats, root: Floats) -> Floats:
    """Centred, and over their number. The map to the other set is root.T @ root."""
    values = np.empty(len(features))
    for rows in blocks(len(features), _ROWS_PER_BLOCK):
        centred = features[rows] - mean
        values[rows] = 2 * centred @ (mean - other_mean) + (centred**2).sum(1) - ((centred @ root.T) ** 2).sum(1)
    return np.asarray((values - values.mean()) / (len(values) - 1))
