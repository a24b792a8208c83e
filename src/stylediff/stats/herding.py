"""Greedy kernel coverage: MaxHerding (Bae et al., 2024)."""

from collections.abc import Callable, Iterator

import numpy as np

from stylediff.base.arrays import Floats, blocks, random_rows
from stylediff.stats.neighbours import squared_lengths

_CENTRE_ROWS = 4000


class Sphere:
    """Maps vectors to the unit sphere around the centre of some, so that those near the centre are not near everything.

    One more small coordinate keeps apart the points that differ only in how far out they are.
    """

    def __init__(self, *parts: Floats) -> None:
        some = np.vstack([part[random_rows(len(part), _CENTRE_ROWS)] for part in parts]).astype(np.float64)
        self._centre = some.mean(axis=0)
        self._height = float(np.sqrt(np.median(squared_lengths(some - self._centre)))) / 10 or 1.0

    def __call__(self, vectors: Floats) -> Floats:
        lifted = np.ones((len(vectors), vectors.shape[1] + 1), np.float32)
        lifted[:, :-1] = (vectors - self._centre.astype(vectors.dtype)) / self._height
        lifted /= np.sqrt(squared_lengths(lifted))[:, None]
        return lifted


def cosine_distances(first: Floats, second: Floats) -> Floats:
    """[first, second], of unit vectors."""
    products = first @ second.T
    return np.subtract(1, products, out=products).clip(0, out=products)


def radii(distances: Floats, rank: int) -> Floats:
    """From the distances among some points: how far each is from its neighbour of this rank, or from its last."""
    rank = min(rank, distances.shape[1] - 1)
    parts = [np.partition(distances[rows], rank)[:, rank].copy() for rows in blocks(len(distances), 512)]
    return np.concatenate(parts).clip(1e-6)


def herd(kernel: Floats, covered: Floats, mass: Floats, preference: Callable[[int], Floats]) -> Iterator[int]:
    """Again and again, the candidate that most raises the sum of `mass` times each point's best kernel value.

    `kernel` is [points, candidates], and `covered` is each point's best value so far. At each step the gains are
    multiplied by `preference(step)`, and a candidate for which that is negative is never picked.
    """
    covered, mass = covered.astype(np.float32), mass.astype(np.float32)
    gains = np.zeros(kernel.shape[1])
    for rows in blocks(len(kernel), 256):
        gains += mass[rows] @ (kernel[rows] - covered[rows, None]).clip(0)
    left = np.ones(len(gains), bool)
    for step in range(len(gains)):
        wish = preference(step)
        if not (left := left & (wish >= 0)).any():
            return
        yield (best := int(np.where(left, gains.clip(1e-12) * wish, -1).argmax()))
        left[best] = False
        # Only the points that it covers better change the other candidates' gains.
        better = np.flatnonzero(kernel[:, best] > covered)
        for part in blocks(len(better), 64):
            points = better[part]
            before, after = covered[points, None], kernel[points, best, None]
            gains -= mass[points] @ (np.minimum(np.maximum(kernel[points], before), after) - before)
            covered[points] = after[:, 0]
