"""How much of the real set has a labelled image nearby, as the picks are added."""

import numpy as np

from stylediff.base.arrays import Floats, Indices, blocks, random_rows
from stylediff.stats.herding import Sphere, cosine_distances, radii
from stylediff.tasks.select.results import Coverage

_MEASURED, _NEIGHBOURS, _RANDOM_DRAWS, _POINTS = 1000, 10, 5, 100


def coverage(dev: Floats, real: Floats, picks: Indices, sampled_from: int | None = None) -> Coverage:
    """As in Naeem et al. (2020): an image is covered if a labelled one is as near as its tenth neighbour."""
    sphere, rng = Sphere(dev, real), np.random.default_rng(1)
    measured = sphere(real[own := rng.permutation(len(real))[:_MEASURED]])
    balls = radii(cosine_distances(measured, measured), min(_NEIGHBOURS, 1 + len(real) // 20))

    # A sample's images are picked more often than its source's, so only that share of them may cover themselves.
    own[: round(len(own) * len(real) / (sampled_from or len(real)))] = -1

    def first_to_cover(vectors: Floats, rows: Indices, uncovered: Indices) -> Floats:
        """For each measured image, how many of the rows it takes to cover it."""
        needed = np.zeros(len(measured))
        needed[uncovered] = np.inf
        for part in blocks(len(rows), 2048):
            if not len(uncovered := np.flatnonzero(np.isinf(needed))):
                break
            inside = cosine_distances(measured[uncovered], sphere(vectors[rows[part]])) <= balls[uncovered, None]
            if vectors is real:
                inside &= own[uncovered, None] != rows[part]
            needed[uncovered] = np.where(inside.any(axis=1), part.start + 1 + inside.argmax(axis=1), np.inf)
        return needed

    uncovered = np.flatnonzero(np.isinf(first_to_cover(dev, random_rows(len(dev), None), np.arange(len(measured)))))
    counts = np.unique(np.linspace(0, len(picks), _POINTS + 1).round().astype(int))

    def curve(rows: Indices) -> Floats:
        return np.asarray((first_to_cover(real, rows, uncovered) <= counts[:, None]).mean(axis=1))

    at_random = np.mean([curve(rng.permutation(len(real))[: len(picks)]) for _ in range(_RANDOM_DRAWS)], axis=0)
    return Coverage(tuple(counts.tolist()), tuple(curve(picks).tolist()), tuple(at_random.tolist()))
