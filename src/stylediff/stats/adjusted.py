"""Gaps between the sides, with earlier findings allowed for."""

import numpy as np

from stylediff.base.arrays import Floats, Mask
from stylediff.stats.neighbours import squared_lengths


class Adjusted:
    """Features' gaps between the sides, with chosen features regressed out.

    The regression is within sides. Across them, one feature that separates the sets would explain away all others.
    """

    def __init__(self, values: Floats, in_b: Mask) -> None:
        self._in_b = in_b
        self._balance = float(in_b.mean() * (1 - in_b.mean()))
        self._removed: list[tuple[Floats, float]] = []
        self._within, self.gaps = self._split(values)
        self.first_gaps = self.gaps.copy()
        self._variances = self._first_variances = self._measure_variances()

    def _split(self, values: Floats) -> tuple[Floats, Floats]:
        means = np.stack([values[~self._in_b].mean(axis=0), values[self._in_b].mean(axis=0)])
        return values - means[self._in_b.astype(np.intp)], means[1] - means[0]

    def _measure_variances(self) -> Floats:
        return squared_lengths(self._within.T) / len(self._within) + 1e-12

    def remove(self, features: Floats) -> None:
        """Regress out these columns too. One that does not vary within the sides explains nothing."""
        already = len(self._removed)
        within, gaps = self._split(features.astype(np.float32))
        for column, gap, deviation in zip(within.T, gaps.tolist(), features.std(axis=0), strict=True):
            for earlier, earlier_gap in self._removed:
                overlap = float(earlier @ column)
                column, gap = column - overlap * earlier, gap - overlap * earlier_gap
            if (length := float(np.linalg.norm(column))) > 1e-3 * deviation * len(column) ** 0.5:
                self._removed.append((column / length, gap / length))
        if self._removed[already:]:
            basis, basis_gaps = (np.array(part, np.float32) for part in zip(*self._removed[already:], strict=True))
            slopes = basis @ self._within
            self._within -= basis.T @ slopes
            self.gaps -= basis_gaps @ slopes
            self._variances = self._measure_variances()

    def strengths(self) -> Floats:
        """The size of each feature's correlation with the side."""
        between = self._balance * self.gaps**2
        return np.asarray(np.sqrt(between / (between + self._variances)))

    def kept(self) -> Floats:
        """The part of each gap that is left."""
        return self.gaps / np.where(self.first_gaps == 0, 1, self.first_gaps)

    def z_scores(self) -> Floats:
        return np.asarray(np.abs(self.gaps) / np.sqrt(self._variances / (self._balance * len(self._in_b))))

    def effect_sizes(self) -> Floats:
        return np.asarray(np.abs(self.gaps) / np.sqrt(self._first_variances))

    def correlations(self, column: int) -> Floats:
        """Of every feature with this one, within the sides."""
        covariances = self._within[:, column] @ self._within / len(self._within)
        return np.asarray(covariances / np.sqrt(self._variances * self._variances[column]))
