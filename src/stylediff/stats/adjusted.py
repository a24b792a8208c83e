"""How features follow a target, with other features allowed for."""

import numpy as np

from stylediff.base.arrays import Floats, Mask
from stylediff.stats.neighbours import squared_lengths


class Adjusted:
    """Each feature's slope on the target, which for two sides is the gap between them, with chosen ones regressed out.

    That regression is at a fixed target. Across targets, one feature that separates the sets would explain away all.
    """

    def __init__(self, features: Floats, target: Floats | Mask) -> None:
        self._target = (target - target.mean()).astype(np.float32)
        self._target_variance = float(np.mean(self._target**2)) + 1e-20
        self._removed: list[tuple[Floats, float]] = []
        self._residuals, self.gaps = self._split(features)
        self.first_gaps = self.gaps.copy()
        self._variances = self._measure_variances()

    def _split(self, features: Floats) -> tuple[Floats, Floats]:
        centred = np.asarray(features - features.mean(axis=0), np.float32)
        gaps = self._target @ centred / np.float32(self._target_variance * len(centred))
        centred -= np.outer(self._target, gaps)
        return centred, gaps

    def _measure_variances(self) -> Floats:
        return squared_lengths(self._residuals.T) / len(self._residuals) + 1e-12

    def remove(self, features: Floats) -> None:
        """Regress out these columns too. One that does not vary at a fixed target explains nothing."""
        already = len(self._removed)
        residuals, gaps = self._split(features)
        for column, gap, deviation in zip(residuals.T, gaps.tolist(), features.std(axis=0), strict=True):
            for earlier, earlier_gap in self._removed:
                overlap = float(earlier @ column)
                column, gap = column - overlap * earlier, gap - overlap * earlier_gap
            if (length := float(np.linalg.norm(column))) > 1e-3 * deviation * len(column) ** 0.5:
                self._removed.append((column / length, gap / length))
        if self._removed[already:]:
            basis, basis_gaps = (np.array(part, np.float32) for part in zip(*self._removed[already:], strict=True))
            slopes = basis @ self._residuals
            self._residuals -= basis.T @ slopes
            self.gaps -= basis_gaps @ slopes
            self._variances = self._measure_variances()

    def strengths(self) -> Floats:
        """The size of each feature's correlation with the target."""
        between = self._target_variance * self.gaps**2
        return np.asarray(np.sqrt(between / (between + self._variances)))

    def kept(self) -> Floats:
        """The part of each gap that is left."""
        return self.gaps / np.where(self.first_gaps == 0, 1, self.first_gaps)

    def z_scores(self) -> Floats:
        """Of the gaps, with their signs."""
        return np.asarray(self.gaps / np.sqrt(self._variances / (self._target_variance * len(self._target))))
