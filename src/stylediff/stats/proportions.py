"""Shares: their intervals, a test of two, and the share of pairs that a score puts in order."""

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask


def wilson_interval(share: float, count: float) -> tuple[float, float]:
    """The 95% interval of a share seen in `count` independent trials."""
    z = 1.96
    centre = (share + z * z / (2 * count)) / (1 + z * z / count)
    half = z / (1 + z * z / count) * (share * (1 - share) / count + (z / (2 * count)) ** 2) ** 0.5
    return max(0.0, min(share, centre - half)), min(1.0, max(share, centre + half))


def effective_trials(counted: Mask, groups: Indices) -> float:
    """Images of one group move together, which leaves fewer independent trials than images."""
    share = float(counted.mean())
    variance = np.square(np.bincount(groups, counted - share)).sum() / len(counted) ** 2
    trials = share * (1 - share) / variance if variance > 0 else np.count_nonzero(np.bincount(groups))
    return float(min(trials, len(counted)))


def excess_p_value(count: int, total: int, other_count: int, other_total: int) -> float:
    """Fisher's exact test, one-sided: that `count` of `total` is a larger share than the other's."""
    from scipy.special import gammaln

    both = count + other_count
    counts = np.arange(max(0, both - other_total), min(total, both) + 1)
    cells = counts, total - counts, both - counts, other_total - both + counts
    log_chances = -gammaln(np.array(cells) + 1).sum(axis=0)
    chances = np.exp(log_chances - log_chances.max())
    return float(chances[counts >= count].sum() / chances.sum())


def area_under_curve(scores: Floats, positive: Mask) -> float:
    """The chance that a positive row scores above another, with ties counting half."""
    others, own = np.sort(scores[~positive]), np.sort(scores[positive])
    return float(
        (np.searchsorted(others, own, "left") + np.searchsorted(others, own, "right")).mean() / 2 / len(others)
    )
