"""How much of a Fréchet distance is due to the sets being finite."""

from dataclasses import dataclass

import numpy as np

from stylediff.base.arrays import Floats, Indices
from stylediff.stats.frechet import Gaussian, Moments, between

_PARTS = 8
LEAST_IMAGES = 4 * _PARTS
# Student's t at 97.5%, with 7 degrees of freedom.
_T = 2.365


@dataclass(frozen=True)
class Noise:
    """`floor` is what two samples of one distribution give at these sizes. `limit` is the distance extrapolated to
    infinite samples, and `low` and `high` are a 95% interval for it."""

    floor: float
    limit: float
    low: float
    high: float


def frechet_noise(x: Floats, y: Floats, distance: float) -> Noise:
    random = np.random.default_rng(0)
    # In few dimensions one draw is noisy, and many are cheap.
    repeats = int(np.clip(2e8 // ((len(x) + len(y)) * x.shape[1] ** 2), 1, 10))

    def on_parts(count: int) -> list[float]:
        splits = (np.array_split(random.permutation(len(side)), count) for side in (x, y))
        pairs = zip(*splits, strict=True)
        return [between(_fit([(x, rows)]), _fit([(y, others)])) for rows, others in pairs]

    def shuffled() -> float:
        sides = np.split(random.permutation(len(x) + len(y)), [len(x)])
        return between(*(_fit([(x, rows[rows < len(x)]), (y, rows[rows >= len(x)] - len(x))]) for rows in sides))

    floor = float(np.mean([shuffled() for _ in range(repeats)]))
    # The bias falls as 1 / n, so halving the sets doubles it.
    limit = 2 * distance - float(np.mean([on_parts(2) for _ in range(repeats)]))
    margin = _T * float(np.sqrt(np.mean([np.var(on_parts(_PARTS), ddof=1) for _ in range(repeats)]) / _PARTS))
    # With few images a dimension it falls more slowly, and the limit is too high. Less the floor, it is too low.
    low, high = sorted([limit, distance - floor])
    return Noise(floor, max(0.0, limit), max(0.0, low - margin - 0.1 * floor), max(0.0, high) + margin)


def _fit(parts: list[tuple[Floats, Indices]]) -> Gaussian:
    """To these rows of these sets together."""
    if sum(len(rows) for _, rows in parts) <= parts[0][0].shape[1]:
        return Gaussian.of_features(np.concatenate([features[rows] for features, rows in parts]))
    moments = Moments()
    for features, rows in parts:
        moments.add(features, np.sort(rows))
    return moments.gaussian()
