"""Serial dependence: rows that resemble the rows just before them, as the frames of a video do.

`series` numbers stretches of rows, such as folders. Only rows of one stretch are compared.
"""

import math

import numpy as np

from stylediff.base.arrays import Floats, Indices, random_rows
from stylediff.stats.neighbours import squared_lengths

# Rows depend on each other at a lag if this share are nearer at that lag than at four times it. Chance gives half.
_NEARER_SHARE, _LEAST_Z = 0.6, 3
_PAIRS_COMPARED = 1000


def dependence_range(vectors: Floats, series: Indices) -> float:
    """The lag, a power of two, at which the variogram stops rising: 1 for independent rows, infinite if it never does.

    Lags are compared with each other and not with random pairs, so that a set merely sorted by class does not count.
    """
    lag = 1
    while len(starts := np.flatnonzero(series[: -4 * lag] == series[4 * lag :])) > _LEAST_Z**2:
        # Pairs that overlap say the same thing.
        least = max(_NEARER_SHARE, 0.5 + _LEAST_Z / 2 / len(starts) ** 0.5, 0.5 + 0.5 * (lag / len(starts)) ** 0.5)
        starts = starts[random_rows(len(starts), _PAIRS_COMPARED)]
        near, far = (squared_lengths(vectors[starts] - vectors[starts + step]) for step in (lag, 4 * lag))
        if np.mean(near < far) < least:
            return lag
        lag *= 2
    return 1 if lag == 1 else math.inf


def serial_blocks(vectors: Floats, series: Indices, reach: float) -> Indices:
    """A number for each row. A block begins with a stretch, or at the largest step within `reach` rows.

    That step is where one shot or subject gives way to the next.
    """
    from scipy.ndimage import maximum_filter1d

    steps = np.where(series[:-1] == series[1:], squared_lengths(np.diff(vectors, axis=0)), np.inf)
    steps = np.concatenate([[np.inf], steps])
    largest = maximum_filter1d(steps, 2 * int(min(reach, len(steps))) + 1)
    return np.asarray(((steps == largest) & (steps > 0)).cumsum())
