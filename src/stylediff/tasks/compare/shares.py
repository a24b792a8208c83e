"""Sizes that a person can use: the share of each set past a threshold."""

import numpy as np

from stylediff.base.arrays import Floats, Indices, Mask
from stylediff.stats.significance import wilson_interval
from stylediff.tasks.compare.results import Share
from stylediff.tasks.compare.sample import Sample


def count_shares(values: Floats, sample: Sample, more_in_b: bool) -> tuple[float, Share, Share]:
    """The threshold to show, and the shares of A and B above it.

    A threshold picked to separate the sets flatters the images that picked it. So each half of the units is counted
    with the threshold that the other half chose.
    """
    shuffled = np.random.default_rng(0).permutation(len(sample.unit_sizes))
    halves = np.empty(len(shuffled), bool)
    halves[shuffled[np.argsort(sample.unit_in_b[shuffled], kind="stable")]] = np.arange(len(shuffled)) % 2
    half = halves[sample.units]
    on_more_side, weights = sample.in_b == more_in_b, 1 / sample.unit_sizes[sample.units]
    first, second = (_threshold(values[part], on_more_side[part], weights[part]) for part in (half, ~half))
    return (first + second) / 2, *_shares(values > np.where(half, second, first), sample)


def count_matches(values: Floats, matches: Mask, sample: Sample) -> tuple[float, Share, Share]:
    """For a phrase on which the sets agree, and so suggest no cut: as many images count as match the phrase."""
    threshold = float(np.quantile(values, 1 - matches.mean()))
    return threshold, *_shares(values > threshold, sample)


def _shares(counted: Mask, sample: Sample) -> tuple[Share, Share]:
    share_a, share_b = (_share(counted[side], sample.units[side]) for side in (~sample.in_b, sample.in_b))
    return share_a, share_b


def _threshold(values: Floats, on_more_side: Mask, weights: Floats) -> float:
    """The cut that best tells the sides apart: the median of all cuts, weighted by how well each does."""
    order = np.argsort(-values, kind="stable")
    ordered = values[order].astype(np.float64)
    cuts = np.flatnonzero(ordered[:-1] > ordered[1:])
    more, less = (np.cumsum((weights * side)[order]) for side in (on_more_side, ~on_more_side))
    if not len(cuts) or not more[-1] or not less[-1]:
        return float(np.median(values))
    fit = _log_likelihood(more[cuts], less[cuts]) + _log_likelihood(more[-1] - more[cuts], less[-1] - less[cuts])
    fit -= 1e6 * (more[cuts] / more[-1] <= less[cuts] / less[-1])
    # Each cut also counts by the width of its gap, so that a clear gap between two groups is cut in the middle.
    mass = np.cumsum(np.exp((fit - fit.max()) / 2) * (ordered[cuts] - ordered[cuts + 1]))
    cut = cuts[np.searchsorted(mass, mass[-1] / 2)]
    return float(ordered[cut] + ordered[cut + 1]) / 2


def _log_likelihood(hits: Floats, misses: Floats) -> Floats:
    hits, misses = hits.clip(1e-9), misses.clip(1e-9)
    likelihood: Floats = hits * np.log(hits / (hits + misses)) + misses * np.log(misses / (hits + misses))
    return likelihood


def _share(counted: Mask, units: Indices) -> Share:
    share = float(counted.mean())
    # Images of one unit move together, which leaves fewer independent trials than images.
    variance = np.square(np.bincount(units, counted - share)).sum() / len(counted) ** 2
    trials = share * (1 - share) / variance if variance > 0 else np.count_nonzero(np.bincount(units))
    return Share(share, *wilson_interval(share, float(min(trials, len(counted)))))
