"""A permutation test of many features at once.

Every statistic is a log likelihood ratio against "no difference", and is linear in the side labels or a function of
such sums. One matrix product therefore gives it for all features under all relabellings.
"""

from functools import partial

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask, blocks
from stylediff.base.blas import array_map, product

# Together they keep false alarms to 5%.
LEVEL, HEALTH_LEVEL = 0.04, 0.01
RELABELLINGS = 999
# The prior variance of a z-score where there is a difference: about the size that can be detected.
_Z_VARIANCE = 16
_KEYS_PER_BLOCK = 2**18


class Relabellings:
    """The true target in row 0 of every result, then shuffles of it.

    The target is two sides, or a number with a mean of 0 in each of the `strata`, within which it is shuffled.
    """

    def __init__(self, target: Floats | Mask, strata: Indices) -> None:
        self.count, self.share_b = RELABELLINGS + 1, float(target.mean())
        # [units, relabellings]
        self._labels = np.empty((len(target), self.count), np.float32)
        if target.dtype == bool:
            shuffle = partial(self._shuffle_sides, int(target.sum()))
            array_map(shuffle, blocks(self.count, max(64, _KEYS_PER_BLOCK // len(target) // 2 * 2)))
        else:
            random = np.random.default_rng(0)
            for rows in np.split(np.argsort(strata, kind="stable"), np.bincount(strata).cumsum()[:-1]):
                self._labels[rows] = random.permuted(np.tile(target[rows], (self.count, 1)), axis=1).T
        self._labels[:, 0] = target
        centred, freedom = target - self.share_b, (np.bincount(strata) - 1).clip(1)
        self._variances, self._skews = (
            (np.bincount(strata, centred**power) / freedom)[strata].astype(np.float32) for power in (2, 3)
        )

    def _shuffle_sides(self, in_b: int, which: slice) -> None:
        """Counting the smallest of random keys is a quicker shuffle of two sides than a permutation is."""
        units = len(self._labels)
        # Each block takes its own stretch of one stream, whose draws give two keys each.
        random = np.random.Generator(np.random.PCG64(0).advance(which.start * units // 2))
        keys = random.random((which.stop - which.start, units), np.float32)
        self._labels[:, which] = (keys <= np.partition(keys, in_b - 1, axis=1)[:, [in_b - 1]]).T

    def mean_evidence(self, features: Floats, among: Indices | slice = slice(None)) -> Floats:
        """That each feature's mean follows the target, `among` the rows of some strata."""
        centred = features[among] - features[among].mean(axis=0)
        powers = centred * centred
        variance = self._variances[among] @ powers + np.finfo(np.float32).tiny
        sums = np.abs(product(self._labels[among].T, centred))
        # Bernstein's term: with unequal sides, a skewed feature has a heavier tail than the normal.
        powers *= centred
        skew = np.abs(self._skews[among] @ powers) / variance / 3
        return _z_evidence(sums * sums / (variance + skew * sums))

    def direction_evidence(self, centred: Floats) -> Floats:
        """That the means differ in any direction at all."""
        lengths = np.square(product(self._labels.T, centred)).sum(axis=1, keepdims=True)
        # The cube root makes a sum of squares nearly normal.
        roots = np.cbrt(lengths)
        return _z_evidence(np.square((roots - roots[1:].mean()).clip(0) / (roots[1:].std() + 1e-9)))

    def membership_evidence(self, memberships: Floats) -> Floats:
        """That the members of each soft set all come from one side. For a target of two sides only."""
        from scipy.sparse import csr_array

        # A set has few members.
        units, sets = np.divmod(np.flatnonzero(memberships > 0), memberships.shape[1])
        degrees = memberships[units, sets]

        def in_b(weights: Floats) -> Floats:
            return np.asarray(csr_array((weights, (sets, units)), memberships.shape[::-1]) @ self._labels).T

        def in_all(weights: Floats) -> Floats:
            return np.bincount(sets, weights, memberships.shape[1]).astype(np.float32)

        outside = np.log1p(-degrees)
        inside_b, inside_a = (np.log1p(degrees * (1 / share - 1)) for share in (self.share_b, 1 - self.share_b))
        gain_b = in_b(inside_b - outside)
        loss_a = gain_b if self.share_b == 0.5 else in_b(inside_a - outside)
        evidence: Floats = np.maximum(in_all(inside_a) - loss_a, in_all(outside) + gain_b) - np.float32(np.log(2))
        return evidence


def _z_evidence(z_squared: Floats) -> Floats:
    return z_squared * (_Z_VARIANCE / (_Z_VARIANCE + 1) / 2) - float(np.log(_Z_VARIANCE + 1) / 2)


def z_needed(evidence: float) -> float:
    """The z-score that gives this much evidence."""
    return float(np.sqrt(max(0, 2 * evidence + np.log(_Z_VARIANCE + 1)) * (_Z_VARIANCE + 1) / _Z_VARIANCE))


def total_evidence(evidence: Floats) -> Floats:
    """The log of each row's summed likelihood ratios."""
    peak = evidence.max(axis=1)
    # Clipped, because denormal numbers are slow.
    total: Floats = peak + np.log(np.exp((evidence - peak[:, None]).clip(-60)).sum(axis=1))
    return total


class Null:
    """The evidence summed over the whole search, under each random relabelling.

    One of several searches has a `level_share` of the false alarms, and its p-values allow for the others (Bonferroni).
    """

    def __init__(self, totals: Floats, level_share: float = 1.0) -> None:
        self._sorted, self._level_share = np.sort(totals).astype(np.float64), level_share
        allowed = LEVEL * level_share * (len(totals) + 1)
        self.critical = float(self._sorted[-max(1, int(allowed))] - np.log(min(1, allowed)))

    def p_values(self, evidence: Floats) -> Floats:
        # Rounding must not break a tie in favour of a finding.
        as_large = len(self._sorted) - np.searchsorted(self._sorted, evidence - 1e-3)
        # Past the last relabelling, the chance of a likelihood ratio falls at least as its inverse.
        beyond = (evidence - self._sorted[-1]).clip(0, 200)
        p_values: Floats = (as_large + 1) / (len(self._sorted) + 1) * np.exp(-beyond)
        return (p_values / self._level_share).clip(max=1)
