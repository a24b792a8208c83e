"""The Fréchet distance between the Gaussians fitted to two sets of features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

# All products go through SciPy: NumPy has a thread pool of its own, and the two would wait for each other.
from scipy.linalg import blas, eigvalsh, lapack

from stylediff.base.arrays import Floats, Indices, as_matrix, blocks, require_finite, require_same_width
from stylediff.base.errors import StyleDiffError

_VALUES_PER_BLOCK = 2**24


@dataclass(frozen=True, eq=False)
class Gaussian:
    """The covariance is factor.T @ factor, which stays exact and small when it is singular."""

    mean: Floats
    factor: Floats

    @classmethod
    def of_covariance(cls, mean: Floats, covariance: Floats) -> "Gaussian":
        """Reads the upper triangle only."""
        upper, singular = lapack.dpotrf(covariance)
        if singular:  # With pivoting, Cholesky's method stops at the rank.
            upper, pivots, rank, _ = lapack.dpstrf(covariance)
            upper = np.triu(upper[:rank]).take(pivots.argsort(), axis=1)
        return cls(mean, upper)

    @classmethod
    def of_features(cls, features: Floats) -> "Gaussian":
        if len(features) > features.shape[1]:
            return Moments().add(features).gaussian()
        mean = features.mean(axis=0, dtype=np.float64)
        return cls(mean, (features - mean) / np.sqrt(len(features) - 1))


class Moments:
    """Count, mean and scatter in float64. Parts merge exactly, however far from the origin they lie (Chan et al.)."""

    def __init__(self) -> None:
        self.count = 0
        self.mean: Floats = np.zeros(0)
        self._scatter: Floats = np.zeros((0, 0))  # Its upper triangle.

    def add(self, features: Floats, rows: Indices | None = None) -> Self:
        """The given rows, or all."""
        for part in blocks(len(features if rows is None else rows), _VALUES_PER_BLOCK // features.shape[1]):
            self._add_block(features[part if rows is None else rows[part]])
        return self

    def _add_block(self, features: Floats) -> None:
        mean = features.mean(axis=0, dtype=np.float64)
        # The last row carries the gap between the old and the new mean, which saves a pass over the scatter.
        centred = np.empty((len(features) + 1, features.shape[1]))
        np.subtract(features, mean, out=centred[:-1])
        centred[-1] = self._move(len(features), mean)
        self._scatter = blas.dsyrk(1, centred.T, 1, self._scatter, overwrite_c=True)

    def merge(self, other: "Moments") -> None:
        if other.count:
            gap = self._move(other.count, other.mean)
            self._scatter += other._scatter + np.outer(gap, gap)

    def covariance(self) -> Floats:
        return np.asarray((np.triu(self._scatter) + np.triu(self._scatter, 1).T) / (self.count - 1))

    def gaussian(self) -> Gaussian:
        return Gaussian.of_covariance(self.mean, self._scatter / (self.count - 1))

    def _move(self, count: int, mean: Floats) -> Floats:
        if not self.count:
            self.mean, self._scatter = mean, np.zeros((len(mean), len(mean)), order="F")
        require_same_width(self.mean[None], mean[None])
        gap, share = mean - self.mean, count / (self.count + count)
        weighted: Floats = gap * np.sqrt(self.count * share)
        self.count, self.mean = self.count + count, self.mean + share * gap
        return weighted


def between(first: Gaussian, second: Gaussian) -> float:
    """|m1 - m2|^2 + tr S1 + tr S2 - 2 tr sqrt(S1 S2). The last trace sums the singular values of F1 F2^T."""
    smaller, larger = sorted([first.factor, second.factor], key=len)
    squares: Floats = np.zeros(0)
    if len(smaller):
        # Squared singular values, as eigenvalues: three times quicker. Those at rounding level are zeros.
        gram = blas.dsyrk(1, blas.dgemm(1, smaller, larger, trans_b=True))
        squares = eigvalsh(gram, lower=False, overwrite_a=True, check_finite=False, driver="ev")
    shared = np.sqrt(squares[squares > np.finfo(float).eps * squares.max(initial=0)]).sum()
    gap = first.mean - second.mean
    return max(
        0.0, float(gap @ gap + sum(np.einsum("ij,ij", factor, factor) for factor in (smaller, larger)) - 2 * shared)
    )


def frechet_distance(x: ArrayLike, y: ArrayLike) -> float:
    """The squared Fréchet distance between features x [n, d] and y [m, d]: on Inception's features, the FID."""
    first, second = as_matrix(x, "x"), as_matrix(y, "y")
    require_same_width(first, second)
    for name, features in ("x", first), ("y", second):
        require_finite(features, name)
        if len(features) < 2:
            raise StyleDiffError(f"{name} has one row, and a covariance needs two or more.")
    return between(Gaussian.of_features(first), Gaussian.of_features(second))
