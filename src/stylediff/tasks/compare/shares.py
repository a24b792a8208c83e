"""Sizes that a person can use: the share of each set past a threshold."""

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.search.design import Design
from stylediff.stats.proportions import effective_trials, wilson_interval
from stylediff.tasks.compare.results import Profile, Share


def share_past(values: Floats, threshold: float, doubt: float, units: Indices, weights: Floats | None = None) -> Share:
    """The interval allows for sampling, and for a threshold that is wrong by `doubt`."""
    share, fewest, most = (
        float(np.average(values > threshold + error, weights=weights)) for error in (0, doubt, -doubt)
    )
    trials = effective_trials(values > threshold, units) * (1 if weights is None else float(weights.mean()))
    low, high = wilson_interval(share, trials)
    below, above = np.hypot([share - low, high - share], [share - fewest, most - share]).tolist()
    return Share(share, max(0.0, share - below), min(1.0, share + above))


def of_every_image(searched: tuple[Share, Share], profile: Profile) -> tuple[Share, Share]:
    """Counted on all images, so that a list of them gives the same shares. The intervals stay the searched images'."""
    weights = [None, None] if profile.weights is None else np.split(profile.weights, [len(profile.a)])
    shares = []
    for share, values, own in zip(searched, (profile.a, profile.b), weights, strict=True):
        value = float(np.average(profile.counts(values), weights=own))
        shares.append(Share(value, min(share.low, value), max(share.high, value)))
    return shares[0], shares[1]


def separating_threshold(values: Floats, design: Design, more_in_b: bool) -> float:
    """The cut that best tells the sides apart: the median of all cuts, weighted by how well each does.

    It is for columns that claim no thing is there. Between sets that are far apart, it gives any column a large gap.
    """
    order = np.argsort(-values, kind="stable")
    ordered, on_more_side = values[order].astype(np.float64), (design.high == more_in_b)[order]
    weights, cuts = (
        (design.weights / design.unit_sizes[design.units])[order],
        np.flatnonzero(ordered[:-1] > ordered[1:]),
    )
    if not len(cuts):
        return float(ordered[0])
    more, less = (np.cumsum(weights * side) for side in (on_more_side, ~on_more_side))
    fit = _log_likelihood(more[cuts], less[cuts]) + _log_likelihood(more[-1] - more[cuts], less[-1] - less[cuts])
    fit -= 1e6 * (more[cuts] / more[-1] <= less[cuts] / less[-1])
    if not design.two_sided:
        # A slice that holds most images tells nobody where to look.
        fit -= 1e3 * (more[cuts] + less[cuts] > (more[-1] + less[-1]) / 2)
    # Each cut also counts by the width of its gap, so that a clear gap between two groups is cut in the middle.
    mass = np.cumsum(np.exp((fit - fit.max()) / 2) * (ordered[cuts] - ordered[cuts + 1]))
    cut = cuts[np.searchsorted(mass, mass[-1] / 2)]
    return float(ordered[cut] + ordered[cut + 1]) / 2


def _log_likelihood(hits: Floats, misses: Floats) -> Floats:
    hits, misses = hits.clip(1e-9), misses.clip(1e-9)
    likelihood: Floats = hits * np.log(hits / (hits + misses)) + misses * np.log(misses / (hits + misses))
    return likelihood
