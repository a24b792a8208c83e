"""Thins two samples until a score is distributed alike in both: overlap weights, drawn by systematic sampling."""

import numpy as np
from scipy.optimize import isotonic_regression

from stylediff.base.arrays import Floats, Indices


def overlap_weights(fewer: Floats, more: Floats) -> tuple[Floats, Floats]:
    """Each value's chance of being kept. `more` has more of the high scores.

    Whichever sample is denser at a score is thinned there. Their ratio comes from isotonic regression.
    """
    places = np.unique(np.concatenate([fewer, more]), return_inverse=True)[1]
    sides = np.split(places, [len(fewer)])
    low, high = (np.bincount(side, minlength=places.max() + 1) / len(side) for side in sides)
    chance = isotonic_regression(high / (low + high), weights=low + high).x
    least = np.minimum(chance, 1 - chance)
    first, second = least[sides[0]] / (1 - chance[sides[0]]), least[sides[1]] / chance[sides[1]]
    return first, second


def thinned(weights: Floats, random: np.random.Generator) -> Indices:
    """Rows, each drawn with its weight as the chance, and in nearly the expected number at every weight."""
    order = np.lexsort([random.random(len(weights)), weights])
    passed = np.floor(random.random() + np.cumsum(weights[order]))
    return np.sort(order[np.diff(passed, prepend=0) > 0])
