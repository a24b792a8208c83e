"""The Fréchet distance between the Gaussians fitted to two sets of features."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from stylediff.base.arrays import Floats, Indices, as_matrix, blocks, require_finite, require_same_width
from stylediff.base.errors import StyleDiffError

_VALUES_PER_BLOCK = 2**23


@dataclass(frozen=True, eq=False)
class Gaussian:
    """The covariance is factor.T @ factor, which stays exact and small when it is singular."""

    mean: Floats
    factor: Floats

    @classmethod
    def of_covariance(cls, mean: Floats, covariance: Floats) -> "Gaussian":
        from scipy.linalg.lapack import dpstrf

        # Cholesky with pivoting stops at the rank, where the plain one would fail.
        upper, pivots, rank, _ = dpstrf(covariance.T)
        return cls(mean, np.triu(upper[:rank]).take(pivots.argsort(), axis=1))

    @classmethod
    def of_features(cls, features: Floats) -> "Gaussian":
        if len(features) > features.shape[1]:
            return Moments().add(features).gaussian()
        mean = features.mean(axis=0, dtype=np.float64)
        return cls(mean, (features - mean) / np.sqrt(len(features) - 1))

    @property
    def covariance(self) -> Floats:
        return self.factor.T @ self.factor


class Moments:
    """Count, mean and scatter in float64. Parts merge exactly, however far from the origin they lie (Chan et al.)."""

    def __init__(self) -> None:
        self.count = 0
        self.mean: Floats = np.zeros(0)
        self.scatter: Floats = np.zeros((0, 0))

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
        self.scatter += centred.T @ centred

    def merge(self, other: "Moments") -> None:
        if other.count:
            gap = self._move(other.count, other.mean)
            self.scatter = self.scatter + other.scatter + np.outer(gap, gap)

    def gaussian(self) -> Gaussian:
        return Gaussian.of_covariance(self.mean, self.scatter / (self.count - 1))

    def _move(self, count: int, mean: Floats) -> Floats:
        if not self.count:
            self.mean, self.scatter = mean, np.zeros((len(mean), len(mean)))
        require_same_width(self.mean[None], mean[None])
        gap, share = mean - self.mean, count / (self.count + count)
        weighted: Floats = gap * np.sqrt(self.count * share)
        self.count, self.mean = self.count + count, self.mean + share * gap
        return weighted


def between(first: Gaussian, second: Gaussian) -> float:
    """|m1 - m2|^2 + tr S1 + tr S2 - 2 tr sqrt(S1 S2). The last trace sums the singular values of F1 F2^T."""
    smaller, larger = sorted([first.factor, second.factor], key=len)
    cross = smaller @ larger.T
    # Squared singular values, as eigenvalues: three times quicker. Those at rounding level are zeros.
    squares = np.linalg.eigvalsh(cross @ cross.T)
    shared = np.sqrt(squares[squares > np.finfo(float).eps * squares.max(initial=0)]).sum()
    gap = first.mean - second.mean
    return max(0.0, float(gap @ gap + np.vdot(smaller, smaller) + np.vdot(larger, larger) - 2 * shared))


def frechet_distance(x: ArrayLike, y: ArrayLike) -> float:
    """The squared Fréchet distance between features x [n, d] and y [m, d]: on Inception's features, the FID."""
    first, second = as_matrix(x, "x"), as_matrix(y, "y")
    require_same_width(first, second)
    for name, features in ("x", first), ("y", second):
        require_finite(features, name)
        if len(features) < 2:
            raise StyleDiffError(f"{name} has one row, and a covariance needs two or more.")
    return between(Gaussian.of_features(first), Gaussian.of_features(second))
